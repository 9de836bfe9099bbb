package roles

import (
	"github.com/kballard/go-shellquote"

	"regroup/app/api"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
)

// Add asks for a new role in a team, or with an empty name for a new team and its lead.
func Add(d *desk.Desk, m *desk.Machine, team string) {
	var (
		teamName, name, dir, duty, model, args kit.Input
		role                                   api.NewRole
	)
	t, exists := d.Team(place.Place{Machine: m.ID(), Team: team})
	form := desk.Form{Title: text.T("add.team"), Detail: text.T("add.team.detail"), Confirm: text.T("add.start"), Width: 540, Focus: &teamName}
	if teamName.Set(team); exists {
		form.Title, form.Detail, form.Focus = text.T("add.role", team), "", &name
	} else {
		name.Set("lead")
	}
	if len(t.Roles) > 0 {
		role.ReportsTo = t.Roles[0].Name
		dir.Set(m.Short(t.Roles[0].Dir))
	}
	form.Ready = func() bool {
		return teamName.Trimmed() != "" && name.Trimmed() != "" && dir.Trimmed() != "" && role.Harness != ""
	}
	form.Body = func() kit.Node {
		named := desk.Labelled(text.T("field.role"), kit.Field{Input: &name, Placeholder: "reviewer"}, "")
		first := desk.Pair(desk.Labelled(text.T("field.team"), kit.Field{Input: &teamName, Placeholder: "shop"}, ""), named)
		if exists {
			first = desk.Pair(named, superior(t, "", role.ReportsTo, func(name string) { role.ReportsTo = name }))
		}
		return kit.Column(12, kit.If(!exists, d.MachineChoice(&m)), first,
			desk.Labelled(text.T("field.folder"), d.FolderField(m, &dir), ""),
			desk.Labelled(text.T("field.duty"), kit.Field{Input: &duty, Placeholder: text.T("field.duty.example")}, ""),
			desk.Pair(HarnessChoice(d, m, &role.Harness),
				desk.Labelled(text.T("field.model"), kit.Field{Input: &model, Placeholder: text.T("field.default")}, "")),
			desk.Labelled(text.T("field.args"), kit.Field{Input: &args, Mono: true}, ""),
			Tick(text.T("field.worktree"), role.Worktree, func(on bool) { role.Worktree = on }))
	}
	form.Submit = func(done func(error)) {
		var err error
		if role.Args, err = words(&args, text.T("field.args")); err != nil {
			done(err)
			return
		}
		role.Target, role.Duty = teamName.Trimmed()+"/"+name.Trimmed(), duty.Trimmed()
		order, m := role, m
		order.Dir, order.Model = dir.Trimmed(), model.Trimmed()
		d.WithPaths(m, []*string{&order.Dir}, done, func() { desk.Call(d, m, api.OpAdd, order, started(d, done)) })
	}
	m.Harnesses.Expire()
	d.Ask(form)
}

// started ends a form that starts agents, and tells of those that failed.
func started(d *desk.Desk, done func(error)) func(api.Outcomes, error) {
	return func(out api.Outcomes, err error) {
		done(err)
		Report(d, out, nil)
	}
}

// superior offers whom a role can report to.
func superior(t desk.Team, self, value string, onPick func(string)) kit.Node {
	label := text.T("field.reports_to")
	options := desk.Where(t.Options(text.T("field.reports_to.you")), func(o kit.Option) bool { return o.Value != self || self == "" })
	return desk.Labelled(label, kit.Choice(label, value, options, onPick), "")
}

// words splits what was typed as a shell would, and expands nothing.
func words(in *kit.Input, label string) ([]string, error) {
	split, err := shellquote.Split(in.Text())
	if err != nil {
		return nil, api.Errorf(api.CodeInvalid, "%s", text.T("field.bad_quote", label))
	}
	return split, nil
}

// Up asks for a team file, and starts its team.
func Up(d *desk.Desk, m *desk.Machine) {
	var file kit.Input
	d.Ask(desk.Form{
		Title: text.T("add.file"), Detail: text.T("add.file.detail"), Confirm: text.T("add.start"), Width: 540, Focus: &file,
		Body: func() kit.Node {
			return kit.Column(12, d.MachineChoice(&m), d.PathField(m, &file, "~/project/regroup.toml", ".toml"))
		},
		Ready: func() bool { return file.Trimmed() != "" },
		Submit: func(done func(error)) {
			order, m := api.TeamFile{Path: file.Trimmed()}, m
			d.WithPaths(m, []*string{&order.Path}, done, func() { desk.Call(d, m, api.OpUp, order, started(d, done)) })
		},
	})
}

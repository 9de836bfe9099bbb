package roles

import (
	"errors"
	"slices"

	"github.com/kballard/go-shellquote"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// settings is the tab that edits a role and its launch settings.
type settings struct {
	duty, dir, model, args, wrapper, home, file desk.Setting
	reportsTo                                   *string // nil until the user chooses
	saving                                      bool
	problem                                     *api.Error
}

func (s *settings) all() []*desk.Setting {
	return []*desk.Setting{&s.duty, &s.dir, &s.model, &s.args, &s.wrapper, &s.home, &s.file}
}

func (s *settings) draw(d *desk.Desk, t desk.Team, r desk.Role) kit.Node {
	stored := []string{r.Duty, r.On.Short(r.Dir), r.Model, shellquote.Join(r.Args...), shellquote.Join(r.Wrapper...), r.On.Short(r.Home), r.HandoffFile}
	if s.reportsTo != nil && *s.reportsTo == r.ReportsTo {
		s.reportsTo = nil
	}
	for i, setting := range s.all() {
		setting.Follow(stored[i])
	}
	changed, reportsTo := s.unsaved(), r.ReportsTo
	if s.reportsTo != nil {
		reportsTo = *s.reportsTo
	}
	save := func() {
		if changed && !s.saving {
			s.save(d, r)
		}
	}
	field := func(key string, in *desk.Setting, example, hint string) kit.Node {
		return desk.Labelled(text.T(key), kit.Field{Input: &in.Input, Placeholder: example, OnSubmit: save}, hint)
	}
	post := kit.Column(12,
		desk.Labelled(text.T("field.duty"), kit.Field{Input: &s.duty.Input, Lines: 2, Placeholder: text.T("field.duty.example"), OnSubmit: save}, ""),
		desk.Pair(superior(t, r.Name, reportsTo, func(role string) { s.reportsTo = &role }), field("field.file", &s.file, "PLAN.md", text.T("field.file.hint"))))
	launch := kit.Column(12,
		desk.Labelled(text.T("field.folder"), d.FolderField(r.On, &s.dir.Input), ""),
		desk.Pair(field("field.model", &s.model, text.T("field.default"), ""), field("field.args", &s.args, "", "")),
		desk.Pair(field("field.wrapper", &s.wrapper, "direnv exec . "+r.Harness, ""), field("field.home", &s.home, text.T("field.default"), text.T("field.home.hint"))))
	form := desk.Sheet("launch", sheetWidth,
		kit.If(!t.Unseated(), desk.Section(text.T("field.role"), kit.Card(kit.Pad(14, 14, post)))),
		desk.Section(desk.Dots(text.T("role.launch"), desk.HarnessTitle(r.Harness)), kit.Card(kit.Pad(14, 14, launch))))
	bar := kit.Row(8, kit.Grow(kit.Small(text.T("role.launch.hint"))),
		kit.If(changed, kit.Button{Label: text.T("do.revert"), OnTap: s.revert}),
		kit.Button{Label: text.T("do.save"), Style: kit.Primary, Disabled: !changed || s.saving, OnTap: save})
	return kit.Column(0, kit.Grow(form), kit.Rule(),
		kit.Box{Fill: look.Page, Kid: kit.Pad(10, desk.Margin, kit.Narrow(sheetWidth, kit.Column(8, desk.Problem(s.problem), bar)))})
}

func (s *settings) revert() {
	for _, setting := range s.all() {
		setting.Revert()
	}
	s.reportsTo, s.problem = nil, nil
}

func (s *settings) save(d *desk.Desk, r desk.Role) {
	var bad error
	list := func(setting *desk.Setting, key string) *[]string {
		if setting.Changed() == nil {
			return nil
		}
		split, err := words(&setting.Input, text.T(key))
		bad = errors.Join(bad, err)
		return new(append([]string{}, split...)) // null would leave the old ones
	}
	edit := api.Edit{
		Target: r.Target(), Duty: s.duty.Changed(), ReportsTo: s.reportsTo, Model: s.model.Changed(), HandoffFile: s.file.Changed(),
		Dir: s.dir.Changed(), Home: s.home.Changed(), Args: list(&s.args, "field.args"), Wrapper: list(&s.wrapper, "field.wrapper"),
	}
	if s.problem = api.AsError(bad); bad != nil {
		return
	}
	s.saving = true
	var sent []string
	for _, setting := range s.all() {
		sent = append(sent, setting.Text())
	}
	done := func(err error) {
		if s.saving, s.problem = false, api.AsError(err); err != nil {
			return
		}
		d.Say(text.T("do.saved"))
		for i, setting := range s.all() {
			if setting.Text() == sent[i] { // or the user has typed on
				setting.Revert()
			}
		}
	}
	d.WithPaths(r.On, []*string{edit.Dir, edit.Home}, done, func() { desk.Order(d, r.On, api.OpEdit, edit, done) })
}

func (s *settings) unsaved() bool {
	return s.reportsTo != nil || slices.ContainsFunc(s.all(), func(setting *desk.Setting) bool { return setting.Changed() != nil })
}

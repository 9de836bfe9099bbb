package board

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// show opens a task, with its history and its messages.
func show(d *desk.Desk, id int64, comment *kit.Input) {
	var (
		detail  desk.Query[api.ID, api.TaskDetail]
		log     desk.Query[api.MessageQuery, api.Messages]
		problem *api.Error
		sending bool
	)
	at, m := d.At, d.Machine(d.At.Machine)
	change := func(c api.TaskChange) {
		c.ID, sending = id, true
		desk.Order(d, m, api.OpSetTask, c, func(err error) {
			if problem, sending = api.AsError(err), false; err == nil && c.Comment == comment.Trimmed() {
				comment.Set("")
			}
		})
	}
	say := func() {
		if comment.Trimmed() != "" && !sending {
			change(api.TaskChange{Comment: comment.Trimmed()})
		}
	}
	d.Show(720, text.T("board.task", desk.Number(id)), func(func()) kit.Node {
		team, _ := d.Team(at)
		team.On = m // also once the team is gone
		t := detail.Live(d, m, api.OpTask, api.ID{ID: id})
		messages := log.Live(d, m, api.OpMessages, api.MessageQuery{Team: at.Team, Task: id, Limit: 100}).Messages
		if !detail.Loaded {
			return desk.Waiting(detail.Err)
		}
		story := kit.Scroll{Kid: kit.Pad(16, 20, kit.Column(16,
			kit.Column(6, kit.Heading(t.Title).Selectable(), kit.If(t.Description != "", kit.Body(t.Description).Selectable())),
			kit.If(t.Criteria != "", desk.Section(text.T("board.criteria"), kit.Body(t.Criteria).Selectable())),
			desk.Section(text.T("board.activity"), activity(t.History, messages))))}
		write := kit.Row(8, kit.Grow(kit.Field{Input: comment, Placeholder: text.T("board.comment.hint"), OnSubmit: say}),
			kit.Button{Label: text.T("board.comment"), Disabled: comment.Trimmed() == "" || sending, OnTap: say})
		var states []kit.Option
		for _, state := range api.TaskStates {
			states = append(states, kit.Option{Value: string(state), Label: desk.TaskSign(state).Word})
		}
		facts := kit.Pad(16, 16, kit.Column(12,
			desk.Labelled(text.T("board.state"), kit.Choice(text.T("board.state"), string(t.State), states,
				func(state string) { change(api.TaskChange{State: new(api.TaskState(state))}) }), ""),
			roleChoice(team, "board.assignee", t.Assignee, func(role string) { change(api.TaskChange{Assignee: &role}) }),
			roleChoice(team, "board.reviewer", t.Reviewer, func(role string) { change(api.TaskChange{Reviewer: &role}) }),
			kit.If(len(t.DependsOn) > 0, desk.Labelled(text.T("board.depends"), kit.Body(numbers(t.DependsOn)).Wrap(), "")),
			kit.Button{Label: text.T("board.edit"), OnTap: func() { edit(d, team, t.Task) }}))
		return d.Roomy(kit.Panes(0,
			kit.Grow(kit.Column(0, kit.Grow(story), kit.Inset(8, 20, 16, 20, kit.Column(8, desk.Problem(problem), write)))),
			kit.Bar(), kit.Width(200, facts)))
	})
}

// activity merges a task's changes, comments and messages by their time.
func activity(history []api.TaskEvent, messages []api.Message) kit.Node {
	type entry struct {
		at              time.Time
		glyph           look.Glyph
		who, what, body string
	}
	var entries []entry
	for _, e := range history {
		entries = append(entries, entry{e.At, look.Person, desk.Who(e.By), text.Core(e.Change), e.Comment})
	}
	for _, m := range messages {
		entries = append(entries, entry{m.At, look.Message, desk.Who(m.From), desk.To(m.To), m.Text})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.at.Compare(b.at) })
	return kit.Column(10, kit.Each(entries, func(e entry) kit.Node {
		head := kit.Row(6, kit.Small(e.who).In(look.Ink).Bold(), kit.Grow(kit.Small(e.what).Lines(2)), kit.Rigid(kit.Small(desk.Clock(e.at)).In(look.Faint)))
		return kit.RowTop(8, kit.Pad(2, 0, kit.Icon(e.glyph, 14, look.Faint)), kit.Grow(kit.Column(2, head, kit.If(e.body != "", kit.Body(e.body).Selectable()))))
	})...)
}

func roleChoice(t desk.Team, key, value string, onPick func(string)) kit.Node {
	return desk.Labelled(text.T(key), kit.Choice(text.T(key), value, t.Options(text.T("board.nobody")), onPick), "")
}

// edit changes a task, or adds one that has no id yet.
func edit(d *desk.Desk, team desk.Team, old api.Task) {
	var title, description, criteria, depends kit.Input
	title.Set(old.Title)
	description.Set(old.Description)
	criteria.Set(old.Criteria)
	depends.Set(numbers(old.DependsOn))
	assignee, reviewer := old.Assignee, old.Reviewer
	form := desk.Form{
		Title: text.T("board.task", desk.Number(old.ID)), Confirm: text.T("do.save"), Width: 560, Focus: &title,
		Ready: func() bool { return title.Trimmed() != "" },
		Body: func() kit.Node {
			return kit.Column(12,
				kit.Field{Input: &title, Placeholder: text.T("board.title")},
				kit.Field{Input: &description, Placeholder: text.T("board.description"), Lines: 4},
				desk.Labelled(text.T("board.criteria"), kit.Field{Input: &criteria, Lines: 2}, ""),
				kit.RowTop(12,
					kit.Grow(roleChoice(team, "board.assignee", assignee, func(role string) { assignee = role })),
					kit.Grow(roleChoice(team, "board.reviewer", reviewer, func(role string) { reviewer = role })),
					kit.Grow(desk.Labelled(text.T("board.depends"), kit.Field{Input: &depends, Placeholder: "#3, #7"}, ""))),
				kit.If(assignee != "" && assignee != old.Assignee, kit.Small(text.T("board.wakes", assignee)).Wrap()))
		},
		Submit: func(done func(error)) {
			ids, err := parseNumbers(depends.Text())
			switch {
			case err != nil:
				done(err)
			case old.ID == 0:
				desk.Order(d, team.On, api.OpAddTask, api.NewTask{Team: team.Name, Title: title.Trimmed(), Description: description.Trimmed(),
					Criteria: criteria.Trimmed(), Assignee: assignee, Reviewer: reviewer, DependsOn: ids}, done)
			default:
				change := api.TaskChange{
					ID: old.ID, Title: desk.Changed(old.Title, title.Trimmed()), Description: desk.Changed(old.Description, description.Trimmed()),
					Criteria: desk.Changed(old.Criteria, criteria.Trimmed()), Assignee: desk.Changed(old.Assignee, assignee), Reviewer: desk.Changed(old.Reviewer, reviewer),
				}
				if !slices.Equal(ids, old.DependsOn) {
					change.DependsOn = &ids
				}
				desk.Order(d, team.On, api.OpSetTask, change, done)
			}
		},
	}
	if old.ID == 0 {
		form.Title, form.Confirm = text.T("board.new"), text.T("board.create")
	}
	d.Ask(form)
}

func numbers(ids []int64) string {
	var each []string
	for _, id := range ids {
		each = append(each, desk.Number(id))
	}
	return strings.Join(each, ", ")
}

func parseNumbers(s string) ([]int64, error) {
	ids := []int64{} // never nil, which would leave the old ones
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("#№,;，、", r) }) {
		id, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			return nil, api.Errorf(api.CodeInvalid, "%s", text.T("board.bad_number", word))
		}
		ids = append(ids, id)
	}
	return ids, nil
}

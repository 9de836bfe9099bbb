package teams

import (
	"slices"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

func showRecap(d *desk.Desk, t desk.Team) {
	var q desk.Query[api.Target, api.Recap]
	d.Show(600, text.T("recap.title"), func(func()) kit.Node {
		recap := q.Live(d, t.On, api.OpRecap, api.Target{Target: t.Name})
		if !q.Loaded {
			return desk.Waiting(q.Err)
		}
		return kit.Scroll{Kid: kit.Pad(16, 20, recapOf(d, t.On, recap, 50))}
	})
}

// recapOf tells where the work stood, in at most that many lines of each kind for each team.
func recapOf(d *desk.Desk, m *desk.Machine, recap api.Recap, most int) kit.Node {
	var teams []kit.Node
	for _, t := range recap.Teams {
		var lines []kit.Node
		line := func(icon kit.Node, what, who string) {
			lines = append(lines, kit.Row(8, icon, kit.Body(what), kit.Small(who)))
		}
		if len(t.CutOff) > 0 {
			line(kit.Icon(look.Pause, 14, look.Warn), text.T("restore.cut_off"), desk.Names(t.CutOff))
		}
		tasks := slices.Concat(t.Blocked, t.Review, t.Doing)
		for _, task := range tasks[:min(len(tasks), most)] {
			sign := desk.TaskSign(task.State)
			line(sign.Icon(14), task.Title, desk.Dots(sign.Word, task.Assignee))
		}
		if len(tasks) > most {
			lines = append(lines, kit.Inset(0, 0, 0, 22, kit.Small(text.N("recap.more", len(tasks)-most))))
		}
		for _, message := range t.Messages[max(0, len(t.Messages)-most):] {
			line(kit.Icon(look.Message, 14, look.Muted), message.Text, desk.Dots(desk.Who(message.From), d.Ago(message.At)))
		}
		if len(lines) > 0 {
			teams = append(teams, kit.Column(3, kit.If(len(m.Status.Teams) > 1, kit.Body(t.Team).Bold()), kit.Column(3, lines...)))
		}
	}
	if len(teams) == 0 {
		return kit.Body(text.T("recap.none")).In(look.Muted).Wrap()
	}
	return kit.Column(10, teams...)
}

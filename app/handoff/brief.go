package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/board"
	"regroup/app/handoff/gauge"
	"regroup/app/handoff/markdown"
	"regroup/app/handoff/repo"
	"regroup/app/host"
	"regroup/app/messages"
	"regroup/assets"
	"regroup/harness"
	"regroup/store"
)

const saidHeading = "What the user said"

// facts are all that a briefing is built from.
type facts struct {
	seat    store.Seat
	post    assets.Post
	team    []store.Seat
	recall  store.Recall
	handoff store.Handoff
	tasks   []api.Task
	waiting []api.Message
	// said holds the user's prompts since the handoff, or with none the last one.
	said []gauge.Prompt
	// worked is set when the agent has used a tool since the handoff.
	worked bool
	git    sight
	// asked is set where someone fetched the briefing. One that is given unasked leaves the messages' words to their delivery.
	asked bool
}

// Brief returns a role's whole briefing, as of now.
func Brief(ctx context.Context, c *app.Core, in api.Target) (api.Text, error) {
	text, err := BriefPart(ctx, c, in.Target, "")
	return api.Text{Text: text}, err
}

// BriefPart returns what a role's briefing has under one heading, or with "" all of it.
func BriefPart(ctx context.Context, c *app.Core, target, heading string) (string, error) {
	seat, err := Seat(c, target)
	if err != nil {
		return "", err
	}
	r, err := c.Store.Recall(seat.SessionRow)
	if err != nil {
		return "", err
	}
	f, err := gather(ctx, c, seat, r, commandPatience)
	if f.asked = true; err != nil || heading == "" {
		return f.render(Moment(r.Owed).lead(r), noLimit), err
	}
	var known []string
	for _, s := range f.sections() {
		if strings.EqualFold(s.heading, strings.ReplaceAll(strings.TrimSpace(heading), "_", " ")) {
			return s.String(), nil
		}
		known = append(known, s.heading)
	}
	return "", app.Unknown("part", heading, known)
}

// gather reads the facts while git works. With an error, it still returns those that it could read.
func gather(ctx context.Context, c *app.Core, seat store.Seat, r store.Recall, patience time.Duration) (facts, error) {
	f := facts{seat: seat, recall: r}
	_ = SyncFile(ctx, c, seat)
	var errs [6]error
	f.handoff, errs[0] = Current(c.Store, seat.ID)
	git := look(ctx, c, seat, f.handoff, patience)
	f.post, errs[1] = c.Post(seat)
	f.team, errs[2] = c.Store.TeamSeats(seat.TeamID)
	f.tasks, errs[3] = board.Of(c.Store, seat.ID)
	f.waiting, errs[4] = messages.Waiting(c.Store, seat.ID)
	var g gauge.Gauge
	g, errs[5] = gauge.Load(c.Store, seat.SessionRow)
	f.worked, f.said = g.WorkedSince(f.handoff.AsOf), prompts(c, seat, g.Prompts)
	if f.handoff.Version == 0 {
		f.said = f.said[max(0, len(f.said)-1):]
	} else {
		f.said = slices.DeleteFunc(f.said, func(p gauge.Prompt) bool { return p.At <= f.handoff.AsOf })
	}
	f.git = git()
	return f, errors.Join(errs[:]...)
}

// prompts adds to those that the watcher has read the newest, which it may not have come to.
func prompts(c *app.Core, seat store.Seat, read []gauge.Prompt) []gauge.Prompt {
	h := c.Harnesses.Get(seat.Harness)
	if h == nil || seat.SessionRow == 0 {
		return read
	}
	reach := 8
	if len(read) == 0 || !c.WatcherRuns() {
		reach = 64
	}
	// A record that is gone leaves what was read from it.
	recent, _ := h.Recent(app.Ref(seat.Session), reach)
	for _, e := range recent {
		if p := gauge.PromptOf(e); e.Kind == harness.Prompt && !slices.Contains(read, p) {
			read = append(read, p)
		}
	}
	slices.SortStableFunc(read, func(a, b gauge.Prompt) int { return cmp.Compare(a.At, b.At) })
	return read
}

// sections returns the briefing in the order that it is read. Where room is short, it is given out by rank.
func (f facts) sections() []section {
	doc := markdown.Parse(f.handoff.Markdown)
	part := func(p markdown.Part, rank int, mark string) section {
		s := section{heading: p.String(), text: doc.Parts[p], rank: rank}
		if s.text != "" && mark != "" {
			s.text = mark + "\n" + s.text
		}
		return s
	}
	stale := ""
	if len(f.said) > 0 || f.worked || len(f.git.drift) > 0 || f.otherTask() {
		stale = assets.BriefStale
	}
	all := []section{
		part(markdown.Boundaries, 0, ""), part(markdown.Goal, 2, ""),
		{"Role", f.post.Describe(), 1}, {"Team", f.teamText(), 5}, {"Open tasks", f.tasksText(), 4},
		{"Handoff", f.handoffText(), 1}, {saidHeading, f.saidText(), 3},
		part(markdown.Breakpoint, 4, stale), part(markdown.FirstAction, 4, stale),
		part(markdown.RuledOut, 6, ""), part(markdown.Decisions, 7, ""), part(markdown.Done, 7, ""), part(markdown.Facts, 8, ""),
		{markdown.Background.String(), f.backgroundText(doc.Parts[markdown.Background]), 5},
	}
	var other []string
	for _, s := range doc.Other {
		other = append(other, strings.TrimSpace("### "+s.Heading+"\n"+s.Text))
	}
	all = append(all, section{"More from the handoff", strings.Join(other, "\n\n"), 9},
		section{"Git", f.gitText(), 5}, section{"Waiting messages", f.messagesText(), 6})
	return slices.DeleteFunc(all, func(s section) bool { return s.text == "" })
}

// otherTask reports whether the handoff is about a task that the role no longer has in hand.
func (f facts) otherTask() bool {
	return f.handoff.TaskID != 0 && f.handoff.TaskID != inHand(f.tasks, f.seat)
}

func (f facts) teamText() string {
	names := map[int64]string{0: "the user"}
	for _, s := range f.team {
		names[s.ID] = s.Name
	}
	var lines []string
	for _, s := range f.team {
		if s.ID != f.seat.ID {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("- %s (reports to %s): %s", s.Name, names[s.ReportsTo], indent(s.Duty)), ": "))
		}
	}
	return strings.Join(lines, "\n")
}

func (f facts) tasksText() string {
	var lines []string
	for i, t := range f.tasks {
		line := fmt.Sprintf("- #%d (%s) %s", t.ID, t.State, t.Title)
		if t.Assignee != f.seat.Name {
			line += ": for you to review"
		}
		if i == 0 && t.Description != "" {
			line += "\n  " + indent(fit(t.Description, 1000))
		}
		if i == 0 && t.Criteria != "" {
			line += "\n  Done when: " + indent(fit(t.Criteria, 1000))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (f facts) handoffText() string {
	h := f.handoff
	if h.Version == 0 {
		return assets.BriefNoHandoff
	}
	text := fmt.Sprintf("Version %d, written %s by %s", h.Version, ago(h.At), h.Author)
	if h.TaskID != 0 {
		text += fmt.Sprintf(" for task #%d", h.TaskID)
	}
	if f.otherTask() {
		text += ", which is no longer the task in hand"
	}
	if ago(h.AsOf) != ago(h.At) {
		text += ". Its breakpoint is from " + ago(h.AsOf)
	}
	return text + "."
}

func (f facts) saidText() string {
	if len(f.said) == 0 {
		return ""
	}
	lines := []string{"The last request:"}
	if f.handoff.Version != 0 {
		lines[0] = assets.BriefOverride
	}
	if len(f.said) >= gauge.KeptPrompts {
		lines[0] += " " + assets.BriefOnlyLast
	}
	for _, p := range f.said {
		lines = append(lines, "> "+strings.ReplaceAll(p.Text, "\n", "\n> ")+"\n")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (f facts) backgroundText(recorded string) string {
	alive := app.Runs(host.Look(), f.seat.Launch)
	var lines []string
	if recorded != "" && (f.handoff.LaunchID != f.seat.Launch.ID || !alive && f.seat.Launch.ID != 0) {
		lines = append(lines, assets.BriefDeadJobs)
	}
	lines = append(lines, recorded)
	for _, job := range f.recall.LostJobs {
		lines = append(lines, "- DEAD, ended with your earlier process: "+job)
	}
	for _, job := range f.recall.Jobs {
		if alive && f.recall.LaunchID == f.seat.Launch.ID {
			lines = append(lines, "- Running when your last turn ended: "+job)
		} else {
			lines = append(lines, "- DEAD, ended with your earlier process: "+job)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (f facts) gitText() string {
	git := f.git
	switch {
	case errors.Is(git.err, repo.ErrNoRepo):
		return f.seat.WorkDir() + " is not in a git repository, so nothing could be compared."
	case git.err != nil:
		return fmt.Sprintf("Not read (%v). Run git status yourself.", git.err)
	}
	text := "On " + git.Head() + ". Uncommitted: " + cmp.Or(repo.List(git.Uncommitted()), "nothing") + "."
	switch {
	case len(git.drift) > 0:
		return text + "\nSince the handoff:\n- " + strings.Join(git.drift, "\n- ")
	case git.compared:
		return text + "\nNothing has changed since the handoff."
	}
	return text
}

func (f facts) messagesText() string {
	if len(f.waiting) == 0 {
		return ""
	}
	const shown = 10
	text := fmt.Sprintf("%d will be delivered to you:", len(f.waiting))
	for _, m := range f.waiting[:min(len(f.waiting), shown)] {
		if text += fmt.Sprintf("\n- message %d from %s", m.ID, m.From); f.asked {
			text += fmt.Sprintf(": %q", fit(strings.Join(strings.Fields(m.Text), " "), 120))
		}
	}
	return text
}

func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }

func ago(moment store.Time) string {
	switch age := time.Since(moment.Time()); {
	case age < 2*time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return fmt.Sprintf("%.0f minutes ago", age.Minutes())
	case age < 48*time.Hour:
		return fmt.Sprintf("%.0f hours ago", age.Hours())
	default:
		return fmt.Sprintf("%.0f days ago", age.Hours()/24)
	}
}

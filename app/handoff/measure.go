package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/board"
	"regroup/app/handoff/gauge"
	"regroup/app/handoff/markdown"
	"regroup/app/messages"
	"regroup/store"
)

// Measure reads what a seat's session has gained, and stores its context fill and advice.
func Measure(ctx context.Context, c *app.Core, seat store.Seat) error {
	h, err := c.Harness(seat.Harness)
	if err != nil {
		return err
	}
	g, err := gauge.Load(c.Store, seat.SessionRow)
	if err != nil {
		return err
	}
	if err := g.Advance(h, seat.Session); err != nil {
		return err
	}
	r, err := c.Store.Recall(seat.SessionRow)
	if err != nil {
		return err
	}
	if seat.Team.Name == api.Unseated {
		g.Prompts = nil
		return c.Store.SwapGauge(ctx, g.Read, g.Row())
	}
	work, err := workOf(c.Store, seat)
	if err != nil {
		return err
	}
	work.Window, work.Adrift = cmp.Or(g.WindowSize, r.WindowSize), r.Check.State == string(api.CheckAtOdds)
	advice := g.Advise(work)
	g.Advice, g.AdviceWhy = string(advice.Kind), advice.Why
	if err := c.Store.SwapGauge(ctx, g.Read, g.Row()); err != nil {
		return err
	}
	return makeUp(ctx, c, seat, g.LastCompaction())
}

// makeUp sees to the briefing after a compaction that no hook reported.
func makeUp(ctx context.Context, c *app.Core, seat store.Seat, at store.Time) error {
	// A harness may stamp its record a little after its hook has run.
	const slack = 5000
	h := c.Harnesses.Get(seat.Harness)
	r, err := c.Store.ChangeRecall(ctx, seat.SessionRow, func(r *store.Recall) {
		if at > max(seat.Session.Since, r.CompactedAt+slack) {
			Owe(r, compacted)
			r.CompactedAt = at
		}
	})
	// An agent that was started by hand has no hook. A message would wake an idle one, so it waits for a turn to join.
	if err != nil || Moment(r.Owed) != compacted || hasTools(seat) || !h.Info().ReachesFound || seat.Launch.State != string(api.Working) {
		return err
	}
	f, err := gather(ctx, c, seat, r, commandPatience)
	if err != nil {
		return err
	}
	text := f.render(compacted.lead(r), h.Info().ContextLimit)
	return c.Store.Write(ctx, func(tx *store.Store) error {
		_, postErr := messages.Post(ctx, tx, seat, messages.Own{Text: text, First: true, Topic: "briefing"})
		_, err := tx.ChangeRecall(ctx, seat.SessionRow, func(r *store.Recall) { r.Owed = "" })
		return errors.Join(postErr, err)
	})
}

func hasTools(seat store.Seat) bool {
	return seat.Launch.Kind != store.Found && seat.Launch.Kind != store.Shared
}

// workOf reads what the board and the handoff say of a role's work.
func workOf(db *store.Store, seat store.Seat) (w gauge.Work, err error) {
	tasks, err := board.Of(db, seat.ID)
	id := inHand(tasks, seat)
	if id == 0 {
		return w, err
	}
	task, err := board.Get(db, id)
	h, handoffErr := db.Handoff(seat.ID, 0)
	if err := errors.Join(err, handoffErr); err != nil {
		return w, err
	}
	doc := markdown.Parse(h.Markdown)
	w.Moved = store.At(task.Updated)
	for _, e := range task.History {
		if strings.Contains(e.Change, "assignee ") || w.Assigned == 0 {
			w.Assigned = store.At(e.At)
		}
		movedOn := strings.Contains(e.Change, "state doing → review") || e.By == seat.Name && e.Comment != ""
		checked := markdown.RecordsCheck(e.Comment) || h.TaskID == task.ID && markdown.RecordsCheck(doc.Parts[markdown.Done])
		if movedOn && checked && task.State != api.Blocked {
			w.PhaseEnded = store.At(e.At)
		}
	}
	earlier, err := earlierWork(db, seat, task, h, doc.Parts[markdown.Goal], w.Assigned)
	if earlier != "" && !gauge.Related(earlier, task.Title+"\n"+task.Description+"\n"+task.Criteria) {
		w.Unrelated = fmt.Sprintf("task #%d", task.ID)
	}
	return w, err
}

// earlierWork describes what the session did before a task was assigned. It is empty if that is not known, or if the task depends on it.
func earlierWork(db *store.Store, seat store.Seat, task api.TaskDetail, h store.Handoff, goal string, assigned store.Time) (string, error) {
	var text string
	before, err := db.LastFinishedTask(seat.ID)
	if h.SessionRow == seat.SessionRow && h.AsOf < assigned {
		text, before = goal, cmp.Or(h.TaskID, before)
	}
	if err != nil || before == task.ID || slices.Contains(task.DependsOn, before) {
		return "", err
	}
	if before == 0 {
		return text, nil
	}
	old, err := board.Get(db, before)
	if store.At(old.Updated) > seat.Session.Since {
		text += "\n" + old.Title + "\n" + old.Description
	}
	return text, unlessGone(err)
}

// Describe fills in how a role's context and handoff stand. Its Work must be there already.
func Describe(role *api.Role, seat store.Seat, m store.Memory) {
	role.Memory = api.Memory{Tokens: m.Tokens, Compactions: m.Compactions, HandoffAt: m.HandoffAt.Time(), HandoffFile: seat.HandoffFile}
	// A window that the context has outgrown was another model's.
	if m.WindowSize >= m.Tokens {
		role.Window = m.WindowSize
	}
	if task := role.Task; task != nil && task.State != api.Todo {
		role.HandoffStale = m.HandoffAsOf < m.StaleBefore || task.State == api.Doing && m.HandoffTask != 0 && m.HandoffTask != task.ID
	}
	if m.Check.State != "" {
		role.Check = &api.Check{State: api.CheckState(m.Check.State), Detail: m.Check.Detail, At: m.Check.At.Time()}
	}
	if m.Advice != "" && role.State.Running() {
		role.Advice = &api.Advice{Kind: api.AdviceKind(m.Advice), Why: m.AdviceWhy}
	}
}

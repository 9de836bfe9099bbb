package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/board"
	"regroup/app/handoff/markdown"
	"regroup/app/handoff/repo"
	"regroup/store"
)

// Answers are an agent's own account of where its work stands.
type Answers struct {
	Goal     string   `json:"goal" jsonschema:"the goal, and what must not change"`
	Files    []string `json:"files" jsonschema:"paths changed in this task"`
	Failing  string   `json:"failing,omitempty"`
	RuledOut string   `json:"ruled_out,omitempty"`
	Next     string   `json:"next" jsonschema:"the next command"`
}

// Check compares the calling agent's answers with git, keeps the result on its
// role, and replies with the recorded parts beside the answers.
func Check(ctx context.Context, c *app.Core, a Answers) (string, error) {
	seat, err := Seat(c, c.Caller.Target())
	if err != nil {
		return "", err
	}
	_ = SyncFile(ctx, c, seat)
	h, err := Current(c.Store, seat.ID)
	if err != nil {
		return "", err
	}
	tasks, err := board.Of(c.Store, seat.ID)
	if err != nil {
		return "", err
	}
	if h.Version == 0 {
		h.TaskID = inHand(tasks, seat)
	}
	doc := markdown.Parse(h.Markdown)
	state, detail := compare(ctx, c, seat, h, doc, a.Files)
	if _, err := c.Store.ChangeRecall(ctx, seat.SessionRow, func(r *store.Recall) {
		r.Check = store.Check{State: string(state), Detail: app.Printable(fit(detail, 1000)), At: store.Now()}
	}); err != nil {
		return "", err
	}

	var reply strings.Builder
	if state == api.CheckAtOdds {
		fmt.Fprintf(&reply, "AT ODDS WITH GIT: %s.\nRead git status and git diff, then call recovery_check again before you change anything.\n", detail)
	} else {
		fmt.Fprintf(&reply, "Answered: %s.\n", cmp.Or(detail, "the files agree with git"))
	}
	for _, row := range []struct {
		answer string
		parts  []markdown.Part
	}{
		{a.Goal, []markdown.Part{markdown.Goal, markdown.Boundaries}}, {a.Failing, []markdown.Part{markdown.Breakpoint}},
		{a.RuledOut, []markdown.Part{markdown.RuledOut}}, {a.Next, []markdown.Part{markdown.FirstAction}},
	} {
		fmt.Fprintf(&reply, "\nYou said: %s\n", cmp.Or(fit(row.answer, 1000), "nothing"))
		for _, p := range row.parts {
			fmt.Fprintf(&reply, "Recorded under %s: %s\n", p, cmp.Or(doc.Parts[p], "nothing"))
		}
	}
	reply.WriteString("\nWhere they differ, go by the record, unless the user or git has said otherwise since.")
	return reply.String(), nil
}

// compare finds an account at odds if it names a file that has not changed, or leaves out most of those that have.
func compare(ctx context.Context, c *app.Core, seat store.Seat, h store.Handoff, doc markdown.Doc, answer []string) (api.CheckState, string) {
	ctx, cancel := context.WithTimeout(ctx, commandPatience)
	defer cancel()
	sight := look(ctx, c, seat, store.Handoff{}, commandPatience)()
	changed, began, err := changedInTask(ctx, c, seat, h, sight)
	all, seatsErr := c.Store.Seats()
	if errors.Is(err, repo.ErrNoRepo) {
		return api.CheckAnswered, "there is no git repository to compare the files with"
	}
	if err := errors.Join(err, seatsErr); err != nil {
		return api.CheckAnswered, fmt.Sprintf("the files could not be compared with git: %v", err)
	}
	own, _ := filePath(c, seat)
	named := slices.DeleteFunc(fileNames(answer), func(name string) bool { return filepath.Base(name) == filepath.Base(own) })
	wrong, _ := sight.Match(ctx, seat.WorkDir(), named, changed)

	// What it should have named: not what lay there before the task, nor in a shared tree what may be another role's.
	shared := slices.ContainsFunc(all, func(s store.Seat) bool {
		return s.ID != seat.ID && s.Session.Talked && repo.Root(s.WorkDir()) == sight.Root
	})
	_, unclaimed := sight.Match(ctx, seat.WorkDir(), doc.Changed(), changed)
	expected := slices.DeleteFunc(changed, func(file string) bool {
		return filepath.Join(sight.Root, file) == own || slices.Contains(unclaimed, file) && (shared || !sight.TouchedSince(file, began))
	})
	_, missed := sight.Match(ctx, seat.WorkDir(), named, expected)

	var details []string
	if len(wrong) > 0 {
		details = append(details, "git shows no change in "+repo.List(wrong))
	}
	if len(missed) > 0 {
		details = append(details, "git shows changes that were not named, in "+repo.List(missed))
	}
	if len(wrong) > 0 || len(missed)*2 > len(expected) {
		return api.CheckAtOdds, strings.Join(details, "; ")
	}
	return api.CheckAnswered, strings.Join(details, "; ")
}

// fileNames takes the paths out of what a model lists, such as "`a.go` (new)" or "none".
func fileNames(answer []string) []string {
	var names []string
	for _, entry := range answer {
		for _, remark := range []string{" (", ":", " - ", " — "} {
			entry, _, _ = strings.Cut(entry, remark)
		}
		for name := range strings.SplitSeq(entry, ", ") {
			if name = strings.Trim(name, " `\"'"); !slices.Contains([]string{"", "none", "nothing", "n/a"}, strings.ToLower(name)) {
				names = append(names, name)
			}
		}
	}
	return names
}

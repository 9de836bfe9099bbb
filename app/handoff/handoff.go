// Package handoff keeps each role's record of where its work stands, and gives
// it back to an agent that has lost its context.
package handoff

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/board"
	"regroup/app/handoff/markdown"
	"regroup/store"
)

// Limit is the most bytes that a handoff holds.
const Limit = 64 << 10

// Seat returns the seat of a role that can have a handoff.
func Seat(c *app.Core, target string) (store.Seat, error) {
	seat, err := c.Seat(target)
	if err == nil && seat.Team.Name == api.Unseated {
		err = api.Errorf(api.CodeInvalid, "%s was started by hand, and has no handoff or briefing", seat.Target()).
			Then("give it a role: regroup adopt TEAM/ROLE --session %s", seat.Session.Key)
	}
	return seat, err
}

// Write replaces a role's handoff, and says what is weak in it. An agent writes only its own.
func Write(ctx context.Context, c *app.Core, in api.NewHandoff) (api.Handoff, error) {
	seat, err := Seat(c, in.Target)
	if err != nil {
		return api.Handoff{}, err
	}
	if c.Caller != nil && c.Caller.ID != seat.ID {
		return api.Handoff{}, c.UserOnly("write another role's handoff")
	}
	doc, err := parse(in.Markdown, "the handoff")
	if err != nil {
		return api.Handoff{}, err
	}
	return write(ctx, c, seat, true, func(old *markdown.Doc) error {
		*old = doc
		return nil
	})
}

// WriteParts replaces some parts of the calling agent's handoff, and keeps the rest.
func WriteParts(ctx context.Context, c *app.Core, texts map[markdown.Part]string) (api.Handoff, error) {
	seat, err := Seat(c, c.Caller.Target())
	if err != nil {
		return api.Handoff{}, err
	}
	state := false
	for part, text := range texts {
		if texts[part], err = clean(text, "the handoff"); err != nil {
			return api.Handoff{}, err
		}
		state = state || part == markdown.Breakpoint || part == markdown.FirstAction
	}
	return write(ctx, c, seat, state, func(doc *markdown.Doc) error {
		if doc.Replace(texts); len(texts) == 0 || doc.Empty() {
			return api.Errorf(api.CodeInvalid, "there is nothing to write").Then("give at least one part")
		}
		if len(doc.String()) > Limit {
			return tooLong("with these parts the handoff")
		}
		return nil
	})
}

func tooLong(name string) error {
	return api.Errorf(api.CodeInvalid, "%s is over the limit of %d KiB", name, Limit>>10).
		Then("name files and commands in place of their content; the previous version stays")
}

// Read reads a handoff as a person saved it. name is for its errors.
func Read(r io.Reader, name string) (string, error) {
	text, err := app.ReadText(r, name, Limit)
	if len(text) > Limit {
		return "", tooLong(name)
	}
	if err != nil {
		return "", err
	}
	return clean(text, name)
}

// clean refuses what is too long or not text. It drops what a paste from a terminal
// or a web page brings along, and disarms what could repaint a terminal.
func clean(text, name string) (string, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
	switch {
	case len(text) > Limit:
		return "", tooLong(name)
	case strings.ContainsRune(text, 0):
		return "", api.Errorf(api.CodeInvalid, "%s holds a NUL character", name).Then("save it as UTF-8 text; the previous version stays")
	case !utf8.ValidString(text):
		return "", api.Errorf(api.CodeInvalid, "%s is not UTF-8 text", name).Then("save it as UTF-8; the previous version stays")
	}
	if strings.Contains(text, "\x1b[") {
		text = regexp.MustCompile("\x1b\\[[0-9;]*[mK]").ReplaceAllString(text, "")
	}
	return app.Printable(strings.ReplaceAll(text, "\u00a0", " ")), nil
}

func parse(text, name string) (markdown.Doc, error) {
	text, err := clean(text, name)
	doc := markdown.Parse(text)
	if err == nil && doc.Empty() {
		err = api.Errorf(api.CodeInvalid, "%s has no text", name).Then("fill in what this prints: regroup handoff template")
	}
	return doc, err
}

// write stores the next version. state says whether the edit renews where the work stands.
func write(ctx context.Context, c *app.Core, seat store.Seat, state bool, edit func(*markdown.Doc) error) (api.Handoff, error) {
	author := api.User
	if c.Caller != nil {
		author = c.Caller.Name
	}
	// An edit of the project file becomes a version before the file is written over.
	_ = SyncFile(ctx, c, seat)
	sight := look(ctx, c, seat, store.Handoff{}, commandPatience)()
	h, err := add(ctx, c.Store, seat, author, sight, state, edit)
	if err != nil {
		return api.Handoff{}, err
	}
	out := answer(h)
	out.Weak = review(ctx, c, seat, h, sight, SyncFile(ctx, c, seat))
	return out, nil
}

func add(ctx context.Context, db *store.Store, seat store.Seat, author string, sight sight, state bool, edit func(*markdown.Doc) error) (store.Handoff, error) {
	h := store.Handoff{RoleID: seat.ID, Author: author, SessionRow: seat.SessionRow, LaunchID: seat.Launch.ID}
	if sight.err == nil {
		record, _ := json.Marshal(sight.State)
		h.Git = string(record)
	}
	err := db.Write(ctx, func(tx *store.Store) error {
		old, err := Current(tx, seat.ID)
		tasks, tasksErr := board.Of(tx, seat.ID)
		doc := markdown.Parse(old.Markdown)
		background := doc.Parts[markdown.Background]
		if err := cmp.Or(err, tasksErr, edit(&doc)); err != nil {
			return err
		}
		h.At, h.TaskID = store.Now(), inHand(tasks, seat)
		if h.AsOf, h.Markdown = h.At, doc.String(); old.Version != 0 && !state {
			// A goal or boundary that is written during the next task must not be archived with the last.
			h.AsOf, h.Git = old.AsOf, old.Git
			if !slices.ContainsFunc(tasks, func(t api.Task) bool { return t.ID == h.TaskID && t.State == api.Doing }) {
				h.TaskID = cmp.Or(old.TaskID, h.TaskID)
			}
		}
		// A job that was only copied along is as dead as it was.
		if background != "" && background == doc.Parts[markdown.Background] {
			h.LaunchID = old.LaunchID
		}
		return tx.AddHandoff(ctx, &h)
	})
	return h, err
}

// inHand returns the id of the task that a role does now, or 0. One that it only
// reviews does not count: a lead's handoff must not be archived with another's task.
func inHand(open []api.Task, seat store.Seat) int64 {
	if i := slices.IndexFunc(open, func(t api.Task) bool { return t.Assignee == seat.Name }); i >= 0 {
		return open[i].ID
	}
	return 0
}

// Current returns a role's handoff. Its Version is 0 if there is none, or only an archived one.
func Current(db *store.Store, roleID int64) (store.Handoff, error) {
	h, err := db.Handoff(roleID, 0)
	if h.Archived {
		h = store.Handoff{}
	}
	return h, err
}

func versionOf(h store.Handoff) api.HandoffVersion {
	return api.HandoffVersion{Version: h.Version, At: h.At.Time(), By: h.Author, Task: h.TaskID, Archived: h.Archived}
}

func answer(h store.Handoff) api.Handoff {
	return api.Handoff{HandoffVersion: versionOf(h), Markdown: h.Markdown, Weak: []string{}, Drift: []string{}}
}

// Receipt answers whoever wrote a version.
func Receipt(h api.Handoff) string {
	return strings.TrimSpace(fmt.Sprintf("Saved as version %d.\n%s", h.Version, Remarks("Weak spots", h.Weak)))
}

// Remarks prints a list under its title, or nothing for an empty one.
func Remarks(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return title + ":\n- " + strings.Join(lines, "\n- ") + "\n"
}

// Show returns a version of a role's handoff, with its weak spots and what has changed in git since.
func Show(ctx context.Context, c *app.Core, in api.HandoffQuery) (api.Handoff, error) {
	seat, err := Seat(c, in.Target)
	if err != nil {
		return api.Handoff{}, err
	}
	fileErr := SyncFile(ctx, c, seat)
	h, err := c.Store.Handoff(seat.ID, in.Version)
	switch {
	case err != nil:
		return api.Handoff{}, err
	case in.Version != 0 && h.Version == 0:
		return api.Handoff{}, api.Errorf(api.CodeNotFound, "the handoff of %s has no version %d", seat.Target(), in.Version).
			Then("run: regroup handoff history %s", seat.Target())
	case in.Version == 0 && (h.Version == 0 || h.Archived):
		out := answer(store.Handoff{Markdown: markdown.Template()})
		if fileErr != nil {
			out.Weak = append(out.Weak, fileRemark(fileErr))
		}
		return out, nil
	}
	sight := look(ctx, c, seat, h, commandPatience)()
	out := answer(h)
	out.Weak, out.Drift = review(ctx, c, seat, h, sight, fileErr), append(out.Drift, sight.drift...)
	return out, nil
}

// History lists the versions of a role's handoff.
func History(ctx context.Context, c *app.Core, in api.Target) (api.HandoffVersions, error) {
	out := api.HandoffVersions{Versions: []api.HandoffVersion{}}
	seat, err := Seat(c, in.Target)
	if err != nil {
		return out, err
	}
	_ = SyncFile(ctx, c, seat)
	all, err := c.Store.Handoffs(seat.ID)
	for _, h := range all {
		out.Versions = append(out.Versions, versionOf(h))
	}
	return out, err
}

// Copy gives a fork its parent's handoff, inside a transaction. The task stays with the parent.
func Copy(ctx context.Context, tx *store.Store, parent, fork store.Seat) error {
	h, err := Current(tx, parent.ID)
	if err != nil || h.Version == 0 {
		return err
	}
	h.RoleID, h.TaskID, h.SessionRow = fork.ID, 0, fork.SessionRow
	return tx.AddHandoff(ctx, &h)
}

// unlessGone drops the error of a task or role that has been removed.
func unlessGone(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

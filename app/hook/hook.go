// Package hook takes in a harness's events, and answers with what its agent should be told.
package hook

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"regroup/app"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

const (
	// commitLimit is how long an agent waits for the database, and textLimit for all of the hook.
	commitLimit = time.Second
	textLimit   = 5 * time.Second
	inputLimit  = 32 << 20
)

// Run handles one call of the hook. Its error is for the log: an agent is never told of it.
func Run(ctx context.Context, paths host.Paths, harnesses harness.Set, name string, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, textLimit)
	defer cancel()
	h := harnesses.Get(name)
	if h == nil {
		return app.Unknown("harness", name, harnesses.Names())
	}
	input, err := io.ReadAll(io.LimitReader(in, inputLimit))
	if err != nil {
		return err
	}
	ticket, ps := app.ParseTicket(os.Getenv(app.LaunchVar)), host.Look()
	parsed, err := h.ParseHook(ps, os.Getpid(), os.Environ(), input)
	if err != nil || parsed.Kind == "" || ticket.Role == 0 {
		return err
	}
	event := app.NewEvent(ps, harnesses, ticket, parsed)
	c, err := app.Open(ctx, paths, harnesses, commitLimit)
	if c == nil {
		return errors.Join(err, app.Leave(paths, event))
	}
	seat, counts := store.Seat{}, false
	if err == nil {
		seat, counts, err = c.Apply(ctx, event)
	}
	room := h.Info().ContextLimit
	if err != nil {
		err = errors.Join(err, app.Leave(paths, event))
		// A locked database or a full disk must not cost an agent its briefing.
		if seat, counts := c.Concerned(event); counts && parsed.TakesText && (parsed.Kind == harness.Compacted || parsed.Kind == harness.Prompted) {
			briefing, _ := handoffText(ctx, c, seat, parsed, room)
			_, _ = out.Write(h.HookReply(parsed, briefing))
		}
		return err
	}
	if !counts {
		return nil
	}
	briefing, briefingErr := handoffText(ctx, c, seat, parsed, room)
	notes, notesErr := workText(ctx, c, seat, parsed, max(0, room-utf8.RuneCountInString(briefing)-2))
	if text := strings.TrimSpace(briefing + "\n\n" + notes); text != "" && parsed.TakesText {
		_, err = out.Write(h.HookReply(parsed, text))
	}
	return errors.Join(briefingErr, notesErr, err)
}

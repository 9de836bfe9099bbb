package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"regroup/harness"
)

// summaryPrompt stands in for Codex's own, which keep-instructions can only replace.
const summaryPrompt = "The context is about to be compacted. Write the summary from which you will go on with this work: " +
	"progress, decisions, the user's constraints, what remains, and the facts needed for it. Be concise."

const compactTimeout = 15 * time.Minute

// Compact loads the closed thread in an app server, since nothing outside can make a running Codex compact.
func (*Harness) Compact(ctx context.Context, s harness.Setup, _ harness.Agent, keep string) error {
	user, err := learn(ctx, s)
	if err := cmp.Or(err, checkIndex(ctx, s)); err != nil {
		return err
	}
	config, err := threadConfig(s)
	if err != nil {
		return err
	}
	if keep != "" {
		config["compact_prompt"] = cmp.Or(user.CompactPrompt, summaryPrompt) + "\n\n" + keep
	}
	ctx, cancel := context.WithTimeout(ctx, compactTimeout)
	defer cancel()
	return serve(ctx, s, nil, func(c *server) error {
		if err := c.emptyQueue(s.Session); err != nil {
			return err
		}
		// A compaction writes the instructions anew, so without them it would drop the role.
		if _, err := c.call("thread/resume", threadParams{
			Thread: s.Session, Model: chosenModel(s), Instructions: user.instructions(s), Config: config, ExcludeTurns: true,
		}); err != nil {
			return err
		}
		_, err := c.call("thread/compact/start", threadParams{Thread: s.Session})
		for err == nil && !c.turn.Exists() {
			_, err = c.receive()
		}
		if status := c.turn.Get("status").Str; err == nil && status != "completed" {
			return fmt.Errorf("codex did not compact: %s", cmp.Or(c.turn.Get("error.message").Str, status))
		}
		return err
	})
}

// emptyQueue withdraws Regroup's messages, which are sent again to the next
// launch. The server would run them unseen, with no tools and nobody to ask.
func (c *server) emptyQueue(thread string) error {
	items, err := c.queue(thread)
	if slices.ContainsFunc(items, func(item queued) bool { return !strings.HasPrefix(item.client, clientPrefix) }) {
		return errors.New("a prompt of yours waits in Codex's queue: let the agent take it, then compact")
	}
	for _, item := range items {
		if err == nil {
			_, err = c.unqueue(thread, item)
		}
	}
	return err
}

package opencode

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"regroup/harness"
)

const (
	// pickUpLimit is how long a request waits for the plugin to take it.
	pickUpLimit  = 10 * time.Second
	deliverLimit = time.Minute
)

// request is a file for the TUI plugin, and answer the one that it leaves in its place.
type request struct {
	Kind    string `json:"kind"`
	Session string `json:"session"`
	Text    string `json:"text"`
}

type answer struct {
	NotNow string `json:"notNow"`
	Error  string `json:"error"`
}

// Deliver returns when the message is stored. In a turn, it joins the next request to the model.
func (*openCode) Deliver(ctx context.Context, _ harness.Processes, _ harness.Setup, a harness.Agent, m harness.Message) error {
	ctx, cancel := context.WithTimeout(ctx, deliverLimit)
	defer cancel()
	return ask(ctx, a, request{"deliver", a.Session, m.Text})
}

func (*openCode) Compact(ctx context.Context, _ harness.Setup, a harness.Agent, keep string) error {
	return ask(ctx, a, request{"compact", a.Session, keep})
}

func ask(ctx context.Context, a harness.Agent, r request) error {
	if a.RunDir == "" {
		return fmt.Errorf("%w: it was started without Regroup's plugin", harness.ErrNotNow)
	}
	if s, err := readState(a.RunDir); err != nil || s.PID != a.PID || s.Starting || s.Off {
		return errors.Join(fmt.Errorf("%w: Regroup's plugin has not reported", harness.ErrNotNow), err)
	}
	base := filepath.Join(a.RunDir, requestsDir, rand.Text())
	err := os.WriteFile(base, encode(r), 0o600)
	if err == nil {
		err = os.Rename(base, base+".ask")
	}
	if err != nil {
		return fmt.Errorf("%w: %w", harness.ErrNotNow, err)
	}
	asked := time.Now()
	for pause := 2 * time.Millisecond; ; pause = min(pause*3/2, 200*time.Millisecond) {
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
		if text, err := os.ReadFile(base + ".answer"); err == nil {
			_ = os.Remove(base + ".answer")
			return parseAnswer(text)
		}
		stop := ctx.Err()
		if stop == nil && !alive(a.PID) {
			stop = errors.New("the agent has ended")
		}
		// Whoever removes the file owns the request, so one that is removed here was never carried out.
		if (stop != nil || time.Since(asked) > pickUpLimit) && os.Remove(base+".ask") == nil {
			return fmt.Errorf("%w: Regroup's plugin does not answer", harness.ErrNotNow)
		}
		if stop != nil {
			return fmt.Errorf("wait for OpenCode to %s: %w", r.Kind, stop)
		}
	}
}

func alive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return process.Signal(syscall.Signal(0)) == nil
}

func parseAnswer(text []byte) error {
	var a answer
	switch err := json.Unmarshal(text, &a); {
	case err != nil:
		return fmt.Errorf("read the plugin's answer: %w", err)
	case a.NotNow != "":
		return fmt.Errorf("%w: %s", harness.ErrNotNow, a.NotNow)
	case a.Error != "":
		return errors.New(a.Error)
	}
	return nil
}

// Receipts never says Waiting: OpenCode's queue is the conversation itself.
func (*openCode) Receipts(ctx context.Context, ref harness.Ref, since string, keys []string) ([]harness.Receipt, error) {
	receipts := make([]harness.Receipt, len(keys))
	err := inDatabase(ctx, ref.Home, func(db *database) error {
		// Row numbers, unlike times, never go back. A briefing joins a message a few before the newest.
		err := db.each(func(rows *sql.Rows) error {
			var text string
			err := rows.Scan(&text)
			for i, key := range keys {
				if strings.Contains(text, key) {
					receipts[i] = harness.Arrived
				}
			}
			return err
		}, `SELECT coalesce(p.data->>'text', '') FROM message m CROSS JOIN part p ON p.message_id = m.id
			WHERE m.session_id = ?1 AND m.rowid >= coalesce((SELECT min(n) FROM (
				SELECT rowid AS n FROM message WHERE session_id = ?1 AND (time_created, id) <= (SELECT time_created, id FROM message WHERE id = ?2)
				ORDER BY time_created DESC, id DESC LIMIT 8)), 0)
			AND `+readable("p.data")+`->>'$.metadata.regroup' IS NOT NULL AND `+messageData("m")+`->>'role' = 'user'`,
			ref.Session, since)
		return errors.Join(err, db.sync())
	})
	if err != nil {
		return nil, err
	}
	return receipts, nil
}

// Withdraw has nothing to take back, since no message is ever Waiting.
func (*openCode) Withdraw(context.Context, harness.Setup, string) (bool, error) { return false, nil }

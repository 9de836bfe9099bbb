package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// Compact implements harness.Compactor with a one-shot run on the closed
// session. A running agent could only be made to compact by typing into it.
func (h *Harness) Compact(ctx context.Context, s harness.Setup, _ harness.Agent, keep string) error {
	path, err := h.stored(s.Ref)
	if err != nil {
		return err
	}
	before, err := h.ending(path)
	if err != nil {
		return err
	}
	count, err := boundariesSince(path, before.mark)
	if err != nil {
		return err
	}
	own, err := h.chosen(s, path)
	if err != nil {
		return err
	}
	cmd := s.Cmd(ctx, h.environment(s), append([]string{"--print", "--resume", s.Session}, own.words()...)...)
	cmd.Stdin = strings.NewReader("/compact " + keep)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	out, failed := cmd.CombinedOutput()
	// Its exit code does not tell whether it compacted.
	after, err := boundariesSince(path, before.mark)
	if err != nil || after > count {
		return errors.Join(err, jsonl.SyncPath(path))
	}
	return fmt.Errorf("claude did not compact %s: %w: %s", path,
		cmp.Or(ctx.Err(), failed, errors.New("it declined")), harness.Clip(strings.TrimSpace(string(out)), 500))
}

func boundariesSince(path, mark string) (n int, err error) {
	file, err := jsonl.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	from, _, err := file.Find(mark)
	if err != nil {
		return 0, err
	}
	_, err = file.Forward(from, func(l jsonl.Line) bool {
		if parse(l).kind == boundary {
			n++
		}
		return true
	})
	return n, err
}

package codex

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// Backup mirrors the rollouts that the conversation is made of, under their own names.
func (*Harness) Backup(ctx context.Context, ref harness.Ref, dir string) error {
	parts, err := conversation(ref)
	if err != nil && !damaged(err) {
		return err
	}
	return mirror(ctx, parts, func(r rollout) (string, error) { return filepath.Join(dir, filepath.Base(r.path)), nil })
}

// mirror copies the oldest part first, so that a copy that is cut off holds nothing that points nowhere.
func mirror(ctx context.Context, parts []part, place func(rollout) (string, error)) error {
	for _, p := range parts {
		copied, err := place(p.rollout)
		// What a parent said after the fork is not needed.
		if err == nil && sizeOf(copied) < p.end {
			err = jsonl.Mirror(p.path, copied)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// homePlace returns where a home has a rollout, or else where it belongs.
func homePlace(home string, r rollout) (string, error) {
	there, err := locate(home, r.id)
	return cmp.Or(there.path, r.placeIn(home)), err
}

// PutBack repairs a thread's rollouts. Codex needs none of its databases to find them again.
func (*Harness) PutBack(ctx context.Context, s harness.Setup, dir string) (string, error) {
	var all []rollout
	if dir != "" {
		var err error
		if all, err = rolloutsIn("", dir); err != nil {
			return "", err
		}
	}
	if last, err := current(s.Ref); err == nil {
		all = append(all, last)
	} else if !damaged(err) {
		return "", err
	}
	var done []string
	for _, r := range all {
		original, err := homePlace(s.Home, r)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return strings.Join(done, "; "), err
		}
		copied := ""
		if dir != "" {
			copied = filepath.Join(dir, filepath.Base(r.path))
		}
		// A parent may be open in another agent, so it is left alone unless it has lost something.
		if r.thread != s.Session && sizeOf(original) >= sizeOf(copied) {
			continue
		}
		did, err := jsonl.PutBack(original, copied)
		if err != nil {
			return strings.Join(done, "; "), err
		}
		if did != "" && !slices.Contains(done, did) {
			done = append(done, did)
		}
	}
	return strings.Join(done, "; "), nil
}

// Move copies the rollouts to another home. Another folder takes nothing: each launch names it.
func (*Harness) Move(ctx context.Context, from string, s harness.Setup) error {
	if from == s.Home {
		return nil
	}
	parts, err := conversation(harness.Ref{Home: from, Session: s.Session})
	if err := unlessUnwritten(err, parts, true); err != nil {
		return fmt.Errorf("move the session: %w", err)
	}
	return mirror(ctx, parts, func(r rollout) (string, error) { return homePlace(s.Home, r) })
}

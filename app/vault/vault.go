// Package vault keeps Regroup's own copy of each seated session, and puts back
// what a harness has lost.
package vault

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"regroup/app"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// Copy is the vault's folder of one session.
type Copy string

// Of returns a session's copy, which need not exist.
func Of(c *app.Core, session store.Session) Copy {
	// The id is the harness's word, so it must not be able to name another folder.
	return Copy(c.Paths.In("vault", session.Harness, strings.ReplaceAll(url.PathEscape(session.Key), ".", "%2E")))
}

// files is the part that the harness lays out.
func (v Copy) files() string { return filepath.Join(string(v), "files") }

// stamp holds the mark that the copy has reached, and its time is that of the last fill.
func (v Copy) stamp() string { return filepath.Join(string(v), "mark") }

// unfinished exists if the copy was made during a turn, which may go on under the same mark.
func (v Copy) unfinished() string { return filepath.Join(string(v), "unfinished") }

func (v Copy) midTurn() bool {
	_, err := os.Stat(v.unfinished())
	return err == nil
}

// Mark returns the mark that the copy has reached, or "" when there is no copy.
func (v Copy) Mark() string {
	mark, _ := os.ReadFile(v.stamp())
	return string(mark)
}

// Filled returns when the copy was last brought up to date, or the zero time.
func (v Copy) Filled() time.Time {
	if info, err := os.Stat(v.stamp()); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

func (v Copy) lock(ctx context.Context) (func(), error) {
	if err := os.MkdirAll(string(v), 0o700); err != nil {
		return nil, err
	}
	return host.Lock(ctx, filepath.Join(string(v), "lock"))
}

// Fill brings a session's copy up to date. A record that is missing, or lacks what the copy has, leaves it as it is.
func Fill(ctx context.Context, c *app.Core, session store.Session) error {
	h, err := c.Harness(session.Harness)
	if err != nil {
		return err
	}
	v := Of(c, session)
	have := v.Mark()
	history, err := h.History(app.Ref(session), have)
	if err != nil || !history.Found || history.Mark == "" || have != "" && !history.Reaches {
		return err
	}
	if history.Mark == have && !v.midTurn() {
		return nil
	}
	unlock, err := v.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := os.MkdirAll(v.files(), 0o700); err != nil {
		return err
	}
	if err := h.Backup(ctx, app.Ref(session), v.files()); err != nil {
		return err
	}
	if history.CutOff && !v.midTurn() {
		err = host.WriteFile(v.unfinished(), nil)
	} else if !history.CutOff {
		err = os.RemoveAll(v.unfinished())
	}
	if err != nil {
		return err
	}
	// A stamp that a power cut had garbled would stop every later fill.
	return host.WriteFile(v.stamp(), []byte(history.Mark))
}

// PutBack repairs a seat's closed session from its copy, and says what it did, or "".
func PutBack(ctx context.Context, c *app.Core, session store.Session, setup harness.Setup) (string, error) {
	h, err := c.Harness(session.Harness)
	if err != nil {
		return "", err
	}
	v := Of(c, session)
	unlock, err := v.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	return h.PutBack(ctx, setup, v.files())
}

// Holds reports whether the vault has anything of a session.
func (v Copy) Holds() bool {
	files, _ := os.ReadDir(v.files())
	return len(files) > 0
}

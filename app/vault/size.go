package vault

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"regroup/app"
	"regroup/app/api"
	"regroup/store"
)

func all(c *app.Core) []Copy {
	var copies []Copy
	for _, name := range c.Harnesses.Names() {
		folders, _ := os.ReadDir(c.Paths.In("vault", name))
		for _, folder := range folders {
			copies = append(copies, Copy(c.Paths.In("vault", name, folder.Name())))
		}
	}
	return copies
}

func (v Copy) size() (bytes int64) {
	_ = filepath.WalkDir(string(v), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// Size returns the bytes that the vault takes.
func Size(c *app.Core) (bytes int64) {
	for _, v := range all(c) {
		bytes += v.size()
	}
	return bytes
}

// prune deletes the copies of past sessions, longest unused first, down to the configured size.
func prune(c *app.Core) error {
	// Listed before the seats are read, so that a session seated meanwhile is not among them.
	past := all(c)
	config, err := c.Config()
	if err != nil {
		return err
	}
	seats, err := c.Store.Seats()
	if err != nil {
		return err
	}
	for _, seat := range seats {
		// A fork has no record of its own until its first prompt.
		parent := store.Session{Harness: seat.Harness, Key: seat.Session.ForkOf}
		past = slices.DeleteFunc(past, func(v Copy) bool { return v == Of(c, seat.Session) || v == Of(c, parent) })
	}
	slices.SortFunc(past, func(a, b Copy) int { return b.Filled().Compare(a.Filled()) })
	room := int64(config.VaultMB) << 20
	for _, v := range past {
		if size := v.size(); size <= room {
			room -= size
		} else {
			err = errors.Join(err, os.RemoveAll(string(v)))
		}
	}
	return err
}

// Forget deletes the copy of a session, or those of all of a role's past sessions. It returns how many there were.
func Forget(ctx context.Context, c *app.Core, what string) (int, error) {
	if err := c.UserOnly("delete from the vault"); err != nil {
		return 0, err
	}
	var sessions []store.Session
	_, role := app.Split(what)
	if role != "" {
		seat, err := c.Seat(what)
		if err != nil {
			return 0, err
		}
		if sessions, err = c.Store.Sessions(seat.ID); err != nil {
			return 0, err
		}
		sessions = slices.DeleteFunc(sessions, func(s store.Session) bool { return s.ID == seat.SessionRow })
	} else if what != "" {
		for _, name := range c.Harnesses.Names() {
			sessions = append(sessions, store.Session{Harness: name, Key: what})
		}
	}
	deleted := 0
	for _, session := range sessions {
		if v := Of(c, session); v.Holds() {
			unlock, err := v.lock(ctx)
			if err != nil {
				return deleted, err
			}
			err = os.RemoveAll(string(v))
			if unlock(); err != nil {
				return deleted, err
			}
			deleted++
		}
	}
	if deleted == 0 && role == "" {
		return 0, api.Errorf(api.CodeNotFound, "the vault has no copy of session %q", what).Then("for a role's sessions, run: regroup history TEAM/ROLE")
	}
	return deleted, nil
}

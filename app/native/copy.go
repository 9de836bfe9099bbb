// Package native keeps a copy of each of Claude Code's own agent teams, which
// lose their teammates at the next start, and makes a Regroup team of one.
package native

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"regroup/app"
	"regroup/harness/claude"
	"regroup/store"
)

const (
	harnessName = "claude"
	// keptFor is as long as Claude Code keeps the teammates' transcripts.
	keptFor = 30 * 24 * time.Hour
	// firstWords is how long a new teammate may take to write the record that names its session.
	firstWords = 2 * time.Minute
)

// Copier keeps the copies current. It reads a home's teams only when their files have changed.
type Copier struct {
	core *app.Core
	read map[string]reading
}

// reading is the state of a home's team files, and until when they are read again although unchanged.
type reading struct {
	stamp string
	until time.Time
}

// NewCopier returns a copier that has read no home yet.
func NewCopier(c *app.Core) *Copier { return &Copier{core: c} }

// Copy looks at the homes that a seat uses, and the first time at all.
func (k *Copier) Copy(ctx context.Context, v *app.View) error {
	var homes []string
	if k.read == nil {
		// A roster outlives a crash until its lead is resumed.
		k.read, homes = map[string]reading{}, k.core.Harnesses.Get(harnessName).Homes(k.core.Paths.Home)
	}
	for _, s := range v.Seats {
		if home := s.Session.Home; s.Harness == harnessName && home != "" && !slices.Contains(homes, home) {
			homes = append(homes, home)
		}
	}
	var errs []error
	for _, home := range homes {
		last, now := k.read[home], reading{stamp: stamp(home)}
		if now.stamp == last.stamp && time.Now().After(last.until) {
			continue
		}
		whole, err := save(ctx, k.core, home)
		if now.until = last.until; whole && err == nil {
			now.until = time.Time{}
		} else if now.stamp != last.stamp {
			now.until = time.Now().Add(firstWords)
		}
		k.read[home], errs = now, append(errs, err)
	}
	return errors.Join(errs...)
}

// stamp changes whenever a roster or a task of a home does.
func stamp(home string) string {
	var text strings.Builder
	note := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&text, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	teams, _ := os.ReadDir(filepath.Join(home, "teams"))
	for _, team := range teams {
		note(filepath.Join(home, "teams", team.Name(), "config.json"))
		tasks, _ := os.ReadDir(filepath.Join(home, "tasks", team.Name()))
		for _, task := range tasks {
			note(filepath.Join(home, "tasks", team.Name(), task.Name()))
		}
	}
	return text.String()
}

// kept is a stored copy, and the team that it holds.
type kept struct {
	row  store.NativeTeam
	team claude.NativeTeam
}

func copies(c *app.Core) ([]kept, error) {
	rows, err := c.Store.NativeTeams()
	all := make([]kept, len(rows))
	for i, row := range rows {
		all[i].row = row
		err = errors.Join(err, json.Unmarshal([]byte(row.Copy), &all[i].team))
	}
	return all, err
}

// save brings the copies of a home's teams up to date, and reports whether every teammate's conversation is known.
func save(ctx context.Context, c *app.Core, home string) (whole bool, err error) {
	live, unread := claude.NativeTeams(home)
	all, err := copies(c)
	if err != nil {
		return false, err
	}
	whole, errs := true, []error{unread}
	for _, team := range live {
		var old kept
		if i := slices.IndexFunc(all, func(k kept) bool { return k.row.Home == home && k.row.Name == team.Name }); i >= 0 {
			old = all[i]
			all = slices.Delete(all, i, i+1)
		}
		whole = whole && !slices.ContainsFunc(team.Members, func(m claude.NativeMember) bool { return !m.Lead && m.Transcript == "" })
		text, err := json.Marshal(merge(old.team, team))
		if err == nil && string(text) != old.row.Copy {
			err = c.Store.SaveNativeTeam(ctx, store.NativeTeam{Home: home, Name: team.Name, Copy: string(text), Saved: store.Now()})
		}
		errs = append(errs, err)
	}
	for _, k := range all {
		if k.row.Home == home && time.Since(k.row.Saved.Time()) > keptFor {
			errs = append(errs, c.Store.DeleteNativeTeam(ctx, k.row))
		}
	}
	return whole, errors.Join(errs...)
}

// merge never forgets a teammate or a task: a lead that shuts down removes them one by one.
func merge(old, now claude.NativeTeam) claude.NativeTeam {
	for _, was := range old.Members {
		i := slices.IndexFunc(now.Members, func(m claude.NativeMember) bool { return m.Name == was.Name })
		if i < 0 {
			now.Members = append(now.Members, was)
		} else if m := &now.Members[i]; !m.Lead && m.Transcript == "" {
			m.Session, m.Transcript, m.Prompt = was.Session, was.Transcript, cmp.Or(m.Prompt, was.Prompt)
		}
	}
	for _, was := range old.Tasks {
		if !slices.ContainsFunc(now.Tasks, func(t claude.NativeTask) bool { return t.ID == was.ID }) {
			now.Tasks = append(now.Tasks, was)
		}
	}
	return now
}

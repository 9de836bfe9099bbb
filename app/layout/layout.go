// Package layout keeps how the user has arranged a team's tmux session, and builds it again.
package layout

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"regroup/app"
	"regroup/harness"
	"regroup/store"
	"regroup/tmux"
)

// layout is what Team.Layout holds.
type layout struct {
	// Server is the one whose ids the panes have.
	Server  store.Process `json:"server"`
	Windows []window      `json:"windows"`
}

type window struct {
	tmux.Window
	// NamedFor is the role whose name it bears, which a rename may have changed since.
	NamedFor int64  `json:"named_for,omitempty"`
	Panes    []pane `json:"panes"`
}

// pane holds a role's agent, or else a shell in Dir.
type pane struct {
	ID     string `json:"id"`
	Role   int64  `json:"role,omitempty"`
	Dir    string `json:"dir,omitempty"`
	Active bool   `json:"active,omitempty"`
}

func stored(team store.Team) (l layout) {
	// A team that has never had a session has no text there.
	_ = json.Unmarshal([]byte(team.Layout), &l)
	return l
}

// Rebuild makes a team's session as it last was. The roles in starting get their
// command, and others a dead pane to wait in. It returns the roles whose command it ran.
func Rebuild(ctx context.Context, c *app.Core, server tmux.Server, panes []tmux.Pane, teamName string, starting map[int64][]string) ([]int64, error) {
	team, err := c.Store.TeamNamed(teamName)
	if err != nil || team.Layout == "" {
		return nil, err
	}
	seats, err := c.Store.Seats()
	if err != nil {
		return nil, err
	}
	// The roles that need a pane, by id.
	names := map[int64]string{}
	for _, seat := range seats {
		if _, has := app.PaneOf(panes, seat.ID); !has && seat.Intent != store.Vacant {
			names[seat.ID] = seat.Name
		}
	}
	unwanted := func(p pane) bool { return p.Role != 0 && names[p.Role] == "" }
	windows := slices.DeleteFunc(stored(team).Windows, func(w window) bool {
		return !slices.ContainsFunc(w.Panes, func(p pane) bool { return !unwanted(p) })
	})
	var commands []tmux.Command
	replyOf := map[string]int{}
	for i, w := range windows {
		var argvs [][]string
		for _, p := range w.Panes {
			argvs = append(argvs, p.command(c, starting[p.Role]))
		}
		if name := names[w.NamedFor]; name != "" {
			w.Name = name
		}
		build, replies := w.Build(team.Name, i == 0, argvs)
		for n, p := range w.Panes {
			replyOf[p.ID] = len(commands) + replies[n]
		}
		commands = append(commands, build...)
	}
	replies := server.Batch(ctx, commands)
	var started []int64
	var finish []tmux.Command
	for _, w := range windows {
		for _, p := range w.Panes {
			switch reply := replies[replyOf[p.ID]]; {
			case reply.Err != nil:
				err = errors.Join(err, reply.Err)
				continue
			case unwanted(p):
				finish = append(finish, tmux.KillPane(reply.Text))
			case p.Active && w.Zoomed:
				finish = append(finish, tmux.Focus(reply.Text), tmux.Zoom(reply.Text))
			case p.Active && len(w.Panes) > 1:
				finish = append(finish, tmux.Focus(reply.Text))
			}
			if starting[p.Role] != nil && !unwanted(p) {
				started = append(started, p.Role)
			}
		}
	}
	return started, errors.Join(err, server.Do(ctx, finish...))
}

func (p pane) command(c *app.Core, start []string) []string {
	switch {
	case p.Role == 0:
		// Encoded, since tmux gives a meaning to much that a folder's name may hold.
		return []string{c.Self, "shell", "in" + base64.RawURLEncoding.EncodeToString([]byte(p.Dir))}
	case start == nil:
		// Its last two words mark it as the role's pane.
		return []string{"/bin/sh", "-c", "echo This role is not running. To start it, run: regroup restore", "exec", app.Ticket{Role: p.Role}.String()}
	}
	return start
}

// Shell becomes the login shell of a plain pane, in the folder that Rebuild encoded.
func Shell(encoded string) error {
	dir, err := base64.RawURLEncoding.DecodeString(encoded[min(2, len(encoded)):])
	if err != nil {
		return err
	}
	env := harness.Env(os.Environ())
	if err := os.Chdir(string(dir)); err != nil {
		fmt.Println("regroup: this shell's folder is gone:", app.Printable(string(dir)))
	} else {
		env = env.With("PWD=" + string(dir))
	}
	// tmux sets SHELL to its default shell.
	shell := env.Get("SHELL")
	return syscall.Exec(shell, []string{"-" + filepath.Base(shell)}, env)
}

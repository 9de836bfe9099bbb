// Package tmux drives the managed server. No folder, argument or variable of
// the user's passes through it: tmux would expand, cut or show them. Panes are
// addressed by id.
package tmux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// ErrNoServer means that nothing listens on the socket.
var ErrNoServer = errors.New("the managed tmux server is not running")

// ErrFrozen means that the server took a call, and gave no answer in time.
var ErrFrozen = errors.New("the managed tmux server does not answer")

const (
	timeout = 10 * time.Second
	// batchBytes keeps a call well under the 16 KB that tmux takes.
	batchBytes = 8000
)

// Server is the managed server, running or not.
type Server struct {
	Binary string
	Socket string
	// Dir and Env are those of the server, and so of its plain shell panes.
	Dir string
	Env []string
}

// Command is one tmux command with its arguments.
type Command []string

func (s Server) argv(args ...string) []string {
	return append([]string{s.Binary, "-u", "-S", s.Socket}, args...)
}

// run makes one call. Its output is returned with an error too, since tmux has
// then run the commands before the one that failed.
func (s Server) run(ctx context.Context, commands ...Command) (string, error) {
	var args []string
	for i, command := range commands {
		if i > 0 {
			args = append(args, ";")
		}
		args = append(args, command...)
	}
	// If the server has just died, new-session would start one with the user's config. Version 3.1 has no -N against that, and gets ours.
	out, err := s.call(ctx, s.argv(append([]string{"-N"}, args...)...))
	if err != nil && strings.Contains(err.Error(), "usage: tmux") {
		return s.call(ctx, s.argv(append([]string{"-f", filepath.Join(filepath.Dir(s.Socket), confFile)}, args...)...))
	}
	return out, err
}

func (s Server) call(ctx context.Context, argv []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	var stderr bytes.Buffer
	// A frozen server holds the descriptors that the client passed to it.
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = s.Dir, s.Env, &stderr, time.Second
	out, err := cmd.Output()
	message := strings.TrimSpace(stderr.String())
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return string(out), nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", ErrFrozen
	case strings.HasPrefix(message, "no server running"), strings.HasPrefix(message, "error connecting") && strings.Contains(message, "No such file"):
		return "", ErrNoServer
	case message != "":
		return string(out), fmt.Errorf("tmux: %s", message)
	}
	return string(out), fmt.Errorf("tmux: %w", err)
}

// Reply is what one command of a batch printed, or why it failed.
type Reply struct {
	Text string
	Err  error
}

// Batch runs commands in as few calls as it can. One that fails does not keep the rest from running.
func (s Server) Batch(ctx context.Context, commands []Command) []Reply {
	const done = "regroup-command-done"
	replies := make([]Reply, 0, len(commands))
	for len(replies) < len(commands) {
		var call []Command
		size := 0
		for _, command := range commands[len(replies):] {
			if size += len(strings.Join(command, " ")) + 48; size > batchBytes && len(call) > 0 {
				break
			}
			call = append(call, command, Command{"display-message", "-p", done})
		}
		out, err := s.run(ctx, call...)
		texts := strings.Split(out, done+"\n")
		for _, text := range texts[:len(texts)-1] {
			replies = append(replies, Reply{Text: strings.TrimSuffix(text, "\n")})
		}
		if len(texts)-1 < len(call)/2 {
			replies = append(replies, Reply{Err: cmp.Or(err, io.ErrUnexpectedEOF)})
		}
		// With the server gone or frozen, each further call would fail the same way.
		for len(replies) < len(commands) && (errors.Is(err, ErrNoServer) || errors.Is(err, ErrFrozen)) {
			replies = append(replies, Reply{Err: err})
		}
	}
	return replies
}

// Do runs a batch, and joins its errors.
func (s Server) Do(ctx context.Context, commands ...Command) error {
	var errs []error
	for _, reply := range s.Batch(ctx, commands) {
		errs = append(errs, reply.Err)
	}
	return errors.Join(errs...)
}

// Version returns tmux's version, and whether it is 3.1 or newer.
func (s Server) Version(ctx context.Context) (string, bool, error) {
	out, err := s.call(ctx, []string{s.Binary, "-V"})
	version := strings.TrimPrefix(strings.TrimSpace(out), "tmux ")
	return version, recent(version), err
}

func recent(version string) bool {
	number := strings.TrimFunc(version, func(r rune) bool { return r < '0' || r > '9' })
	majorText, minorText, _ := strings.Cut(number, ".")
	major, err := strconv.Atoi(majorText)
	minor, _ := strconv.Atoi(minorText)
	// A build from the repository calls itself "master".
	return err != nil || major > 3 || major == 3 && minor >= 1
}

// Attach returns the command that shows a pane, or a session, in a terminal.
// From inside the managed server it moves the present client instead.
func (s Server) Attach(id string, inside bool) []string {
	if inside {
		return s.argv("switch-client", "-t", id)
	}
	return s.argv("attach-session", "-t", id)
}

// Holds reports whether a value of $TMUX means a pane of this server.
func (s Server) Holds(variable string) bool { return strings.HasPrefix(variable, s.Socket+",") }

package tmux

import (
	"context"
	"errors"
	"os/exec"
	"strconv"
	"strings"
)

// Placed is a pane with its place in a window.
type Placed struct {
	Pane
	Active bool
	Window Window
}

// Window is a window's place and shape.
type Window struct {
	Index  int    `json:"index"`
	Active bool   `json:"active,omitempty"`
	Zoomed bool   `json:"zoomed,omitempty"`
	Layout string `json:"layout"`
	// Name is empty for a window that tmux names after its program.
	Name string `json:"name,omitempty"`
}

// Places lists every pane with its place, and returns the server's pid.
func (s Server) Places(ctx context.Context) (int, []Placed, error) {
	const format = paneFields +
		"\t#{pid}\t#{pane_active}\t#{window_index}\t#{window_active}\t#{window_zoomed_flag}\t#{window_layout}\t#{?automatic-rename,,#{window_name}}"
	out, err := s.list(ctx, format)
	server, places := parsePlaces(out)
	return server, places, err
}

func parsePlaces(out string) (server int, places []Placed) {
	for line := range strings.Lines(out) {
		f := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 14)
		if len(f) < 14 || !strings.HasPrefix(f[0], "%") {
			continue
		}
		server, _ = strconv.Atoi(f[7])
		index, _ := strconv.Atoi(f[9])
		window := Window{Index: index, Active: f[10] == "1", Zoomed: f[11] == "1", Layout: f[12], Name: strings.ReplaceAll(f[13], `\\`, `\`)}
		places = append(places, Placed{Pane: paneOf(f), Active: f[8] == "1", Window: window})
	}
	return server, places
}

// AwaitChange returns when one of server.conf's hooks has seen windows or panes change.
func (s Server) AwaitChange(ctx context.Context) error {
	argv := s.argv("wait-for", "regroup-layout")
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	return errors.Join(cmd.Run(), ctx.Err())
}

// literal keeps tmux from expanding a name, or taking its end for a separator.
func literal(name string) string {
	name = strings.ReplaceAll(name, "#", "##")
	if rest, ok := strings.CutSuffix(name, ";"); ok {
		return rest + `\;`
	}
	return name
}

// Build returns the commands that make a window with a pane for each argv, and for each
// pane the index of the command that prints its id. With first set, it makes the session too.
func (w Window) Build(session string, first bool, argvs [][]string) (commands []Command, panes []int) {
	target := "=" + session + ":" + strconv.Itoa(w.Index)
	create := Command{"new-window", "-d", "-P", "-F", "#{pane_id}", "-t", target}
	if first {
		create = newSession(session)
	}
	if w.Name != "" {
		create = append(create, "-n", literal(w.Name))
	}
	commands, panes = []Command{append(create, argvs[0]...)}, []int{0}
	if first && w.Index != baseIndex {
		commands = append(commands, Command{"move-window", "-s", "=" + session + ":", "-t", target})
	}
	for _, argv := range argvs[1:] {
		panes = append(panes, len(commands))
		// Tiling after each split keeps room for the next.
		commands = append(commands, append(Command{"split-window", "-P", "-F", "#{pane_id}", "-t", target}, argv...), Command{"select-layout", "-t", target, "tiled"})
	}
	if len(argvs) > 1 {
		commands = append(commands, Command{"select-layout", "-t", target, w.Layout})
	}
	if w.Active && !first {
		commands = append(commands, Command{"select-window", "-t", target})
	}
	return commands, panes
}

// Focus makes a pane its window's active one.
func Focus(pane string) Command { return Command{"select-pane", "-t", pane} }

// Zoom has a pane fill its window.
func Zoom(pane string) Command { return Command{"resize-pane", "-Z", "-t", pane} }

// Try reports whether a fixed shell command succeeds when the server runs it, with the server's rights.
func (s Server) Try(ctx context.Context, command string) (bool, error) {
	out, err := s.run(ctx, Command{"if-shell", command + " >/dev/null 2>&1", "display-message -p yes", "display-message -p no"})
	return out == "yes\n", err
}

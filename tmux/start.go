package tmux

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const confFile = "server.conf"

//go:embed server.conf
var serverConf []byte

// Start starts the server with Regroup's config, and returns its pid. scope is
// put before the command. The files that it writes go into dir.
func (s Server) Start(ctx context.Context, scope []string, dir string) (int, error) {
	conf := filepath.Join(dir, confFile)
	if err := os.WriteFile(conf, serverConf, 0o600); err != nil {
		return 0, err
	}
	out, err := s.call(ctx, slices.Concat(scope, s.argv("-f", conf, "start-server", ";", "display-message", "-p", "#{pid}")))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(out))
}

// Personalise takes over the keys from the first of the user's configs that
// exists, and then sources own, if that does. Their mistakes are returned, not shown in a pane.
func (s Server) Personalise(ctx context.Context, users []string, own, dir string) error {
	var commands []Command
	for _, path := range users {
		if text, err := os.ReadFile(path); err == nil {
			keys := filepath.Join(dir, "keys.conf")
			if err := os.WriteFile(keys, []byte(keysOf(string(text))), 0o600); err != nil {
				return err
			}
			commands = append(commands, source(keys))
			break
		}
	}
	if _, err := os.Stat(own); !errors.Is(err, os.ErrNotExist) {
		commands = append(commands, source(own))
	}
	return s.Do(ctx, commands...)
}

// source-file takes a glob.
func source(path string) Command {
	return Command{"source-file", strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(path)}
}

// keysOf keeps the lines that set the prefix, the mouse or a plain binding.
// The rest could wreck the server: destroy-unattached, or a plugin that restores its own sessions.
func keysOf(conf string) string {
	var kept strings.Builder
	depth := 0
	for line := range strings.Lines(strings.NewReplacer("\ufeff", "", "\\\r\n", "", "\\\n", "").Replace(conf)) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		outside := depth == 0
		if words[0] == "%endif" || words[0] == "}" {
			depth = max(depth-1, 0)
		}
		if words[0] == "%if" || len(words) > 2 && words[len(words)-1] == "{" {
			depth++
		}
		if outside && depth == 0 && plain(words) {
			kept.WriteString(strings.TrimSpace(line) + "\n")
		}
	}
	return kept.String()
}

func plain(words []string) bool {
	switch words[0] {
	case "set", "set-option", "setw", "set-window-option":
		option := slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }) + 1
		return slices.Contains([]string{"prefix", "prefix2", "mouse", "mode-keys", "status-keys"}, words[option]) &&
			!strings.Contains(strings.Join(words, " "), ";")
	case "bind", "bind-key", "unbind", "unbind-key":
		return !slices.ContainsFunc(words, func(word string) bool {
			return word == ";" || slices.Contains([]string{"run", "run-shell", "if", "if-shell", "source", "source-file"}, strings.Trim(word, `"'`))
		})
	}
	return false
}

//go:build unix

package autostart

import (
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// freedesktop starts the tray by a desktop entry, and the watcher alone by a systemd user unit.
type freedesktop struct{ config string }

func (f freedesktop) entry() string { return filepath.Join(f.config, "autostart", "regroup.desktop") }

func (f freedesktop) unit() string {
	return filepath.Join(f.config, "systemd", "user", "regroup.service")
}

// wanted is the link that `systemctl --user enable` makes. Making it here needs no running manager.
func (f freedesktop) wanted() string {
	return filepath.Join(f.config, "systemd", "user", "default.target.wants", "regroup.service")
}

func (f freedesktop) on(c command) error {
	if c.tray {
		return errors.Join(write(f.entry(), desktopEntry(c)), f.disableUnit())
	}
	if err := errors.Join(write(f.unit(), systemdUnit(c)), os.MkdirAll(filepath.Dir(f.wanted()), 0o700), unlessMissing(os.Remove(f.wanted()))); err != nil {
		return err
	}
	return errors.Join(os.Symlink(f.unit(), f.wanted()), unlessMissing(os.Remove(f.entry())))
}

func (f freedesktop) off() error {
	return errors.Join(unlessMissing(os.Remove(f.entry())), f.disableUnit())
}

func (f freedesktop) disableUnit() error {
	return errors.Join(unlessMissing(os.Remove(f.wanted())), unlessMissing(os.Remove(f.unit())))
}

func (f freedesktop) status() (State, error) {
	entry, err := readKeys(f.entry())
	if err != nil {
		return State{}, err
	}
	if entry != nil {
		disabled := entry["Hidden"] == "true" || entry["X-GNOME-Autostart-enabled"] == "false"
		return found(DesktopEntry, f.entry(), strings.ReplaceAll(entry["TryExec"], `\\`, `\`), disabled), nil
	}
	// A package's unit, enabled by systemctl, has only the link here.
	unit, err := readKeys(f.wanted())
	if unit == nil {
		return State{}, err
	}
	path, err := filepath.EvalSymlinks(f.wanted())
	if err != nil {
		return State{}, err
	}
	s := found(SystemdUnit, path, strings.ReplaceAll(unit["ConditionFileIsExecutable"], "%%", "%"), false)
	if s.On && !lingers() {
		s.Problem = "without lingering, the watcher starts only when you log in, and agents end when you log out"
		s.Remedy = "run: loginctl enable-linger"
	}
	return s, nil
}

func lingers() bool {
	me, err := user.Current()
	return err == nil && exists(filepath.Join("/var/lib/systemd/linger", me.Username))
}

func desktopEntry(c command) string {
	args := c.args
	if len(c.env) > 0 || strings.ContainsAny(args[0], "%=") {
		// GLib looks the program up before it reads %% as %, and env would take a = in it for a variable.
		args = slices.Concat([]string{"env"}, c.env, []string{"sh", "-c", `exec "$0" "$@"`}, args)
	}
	// Exec is unescaped twice: as a value of the file, and as a command line.
	return "[Desktop Entry]\nType=Application\nName=Regroup\nComment=Brings your teams of coding agents back\nIcon=regroup\n" +
		"TryExec=" + strings.ReplaceAll(c.args[0], `\`, `\\`) + "\n" +
		"Exec=" + quoted(args, `\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", "$", `\\$`, "%", "%%") + "\n" +
		"Terminal=false\nStartupNotify=false\n"
}

func systemdUnit(c command) string {
	escapes := []string{`\`, `\\`, `"`, `\"`, "%", "%%"}
	return "[Unit]\nDescription=Regroup's watcher\n" +
		"ConditionFileIsExecutable=" + strings.ReplaceAll(c.args[0], "%", "%%") + "\n\n" +
		"[Service]\nExecStart=" + quoted(c.args, escapes...) + "\n" +
		"Environment=" + quoted(c.env, escapes...) + "\n" +
		"Restart=on-failure\nRestartSec=5\n" +
		"# Stopping or restarting the watcher must leave tmux and the agents alone.\nKillMode=process\n\n" +
		"[Install]\nWantedBy=default.target\n"
}

// quoted puts each word in double quotes, after replacing each old with its new.
func quoted(words []string, oldNew ...string) string {
	escape := strings.NewReplacer(oldNew...)
	out := make([]string, len(words))
	for i, word := range words {
		out[i] = `"` + escape.Replace(word) + `"`
	}
	return strings.Join(out, " ")
}

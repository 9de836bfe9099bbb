//go:build unix

package autostart

import (
	"encoding/xml"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const label = "app.regroup.login"

// launchd reads its agents at each login. Nothing is loaded or unloaded now: that would start or end the tray.
type launchd struct{ home string }

func (l launchd) plist() string {
	return filepath.Join(l.home, "Library", "LaunchAgents", label+".plist")
}

func (launchd) domain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func (l launchd) on(c command) error {
	// This undoes a `launchctl disable`. It fails in an ssh login, which has no such domain.
	_ = exec.Command("launchctl", "enable", l.domain()+"/"+label).Run()
	return write(l.plist(), launchAgent(c))
}

func (l launchd) off() error { return unlessMissing(os.Remove(l.plist())) }

func (l launchd) status() (State, error) {
	text, err := os.ReadFile(l.plist())
	if err != nil {
		return State{}, unlessMissing(err)
	}
	var plist struct {
		Args []string `xml:"dict>array>string"`
	}
	if xml.Unmarshal(text, &plist) != nil || len(plist.Args) == 0 {
		return found(LaunchAgent, l.plist(), "", false), nil
	}
	list, _ := exec.Command("launchctl", "print-disabled", l.domain()).Output()
	disabled := strings.Contains(string(list), `"`+label+`" => disabled`) || strings.Contains(string(list), `"`+label+`" => true`)
	return found(LaunchAgent, l.plist(), plist.Args[0], disabled), nil
}

// launchAgent abandons its process group and is Interactive, or launchd would kill and throttle tmux and the agents.
func launchAgent(c command) string {
	var args, env strings.Builder
	for _, arg := range c.args {
		fmt.Fprintf(&args, "<string>%s</string>", html.EscapeString(arg))
	}
	for _, v := range c.env {
		name, value, _ := strings.Cut(v, "=")
		fmt.Fprintf(&env, "<key>%s</key><string>%s</string>", name, html.EscapeString(value))
	}
	return xml.Header + `<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>` + label + `</string>
	<key>ProgramArguments</key><array>` + args.String() + `</array>
	<key>EnvironmentVariables</key><dict>` + env.String() + `</dict>
	<key>RunAtLoad</key><true/>
	<key>LimitLoadToSessionType</key><string>Aqua</string>
	<key>AbandonProcessGroup</key><true/>
	<key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`
}

//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// Each planted secret says where it was planted. The mocks' own keys, in the harnesses' configs, count too.
var planted = regexp.MustCompile(`SECRET_[a-z_]+|made-up[\w-]*`)

func TestNothingLeaks(t *testing.T) {
	s := emptyShop(t)
	for _, rig := range harnesstest.Rigs {
		s.Project("own-" + rig.Name)
	}
	s.Write(".bashrc", `export GITHUB_TOKEN=SECRET_profile OPENAI_API_KEY=SECRET_profile_key ANTHROPIC_CUSTOM_HEADERS='X-Key: SECRET_header'
export HTTPS_PROXY=http://me:SECRET_proxy@127.0.0.1:9 NO_PROXY=127.0.0.1,localhost
export OPENCODE_CONFIG_CONTENT='{"provider":{"mock":{"options":{"apiKey":"SECRET_inline_config"}}}}'
`)
	s.Write(".claude/.credentials.json", `{"mcpOAuth":{"docs":{"accessToken":"SECRET_claude_store"}}}`)
	s.Write(".codex/auth.json", `{"OPENAI_API_KEY":"SECRET_codex_store"}`)
	s.Write(".local/share/opencode/auth.json", `{"elsewhere":{"type":"api","key":"SECRET_opencode_store"}}`)
	// Short-lived children would slip past a look at the process table, so these note their arguments.
	for _, name := range []string{"tmux", "git", "claude", "codex", "opencode"} {
		s.Write(filepath.Join(s.Bin, name), fmt.Sprintf("#!/bin/sh\n[ -n \"$BY_HAND\" ] || echo %s \"$@\" >> %s\nexec %s \"$@\"\n",
			name, s.Path("children"), strings.TrimSpace(s.Run("sh", "-c", "PATH=$0:/usr/bin command -v "+name, filepath.Dir(harnesstest.Built(harnesstest.Core))))))
	}
	user := []string{s.Write("as the user", "#!/bin/sh\numask 000; . ~/.bashrc; export NPM_TOKEN=SECRET_shell; exec \"$@\"\n")}
	regroup := func(args ...string) string { return s.Run(slices.Concat(user, []string{"regroup"}, args)...) }

	byHand := map[string][]string{
		"claude":   {"claude", "--settings", `{"env":{"DB_PASSWORD":"SECRET_claude_flag"}}`},
		"codex":    {"codex", "--no-daemon", "-c", `model_providers.mock.experimental_bearer_token="SECRET_codex_flag"`},
		"opencode": {"opencode"},
	}
	for _, rig := range harnesstest.Rigs {
		target := "shop/" + rig.Name
		regroup("add", target, "--harness", rig.Name, "--dir", s.dir)
		if rig.Name == "opencode" {
			s.Run("sqlite3", "-cmd", ".timeout 30000", ".local/share/opencode/opencode.db",
				"INSERT INTO account (id, email, url, access_token, refresh_token, time_created, time_updated) VALUES ('a', 'a', 'a', 'SECRET_opencode_table', 'SECRET_opencode_table', 1, 1)")
		}
		regroup("send", target, "a message for "+rig.Name)
		s.Write("by hand", "#!/bin/bash\nexport BY_HAND=1 AWS_SESSION_TOKEN=SECRET_terminal\nexec "+shellWords(byHand[rig.Name])+"\n")
		terminal := s.Terminal(s.Path("own-"+rig.Name), slices.Concat(user, []string{s.Path("by hand")})...)
		terminal.Await(rig.Ready)
		session := terminal.Say("started by hand in " + rig.Name).Session
		own := fmt.Sprintf("unseated/own-%s-%[1]s", rig.Name)
		s.Wait(own, func() bool { return strings.Contains(s.Try("", "regroup", "status", own).Stdout, session) })
		s.Heard("a message for " + rig.Name)
		s.awaitVault(target)
		s.awaitVault(own)
	}
	regroup("task", "add", "shop", "a task", "--assign", "claude")
	regroup("handoff", "write", "shop/claude", s.Write("handoff.md", "## Goal\nKeep the secrets.\n"))
	s.listensOnNoPort()

	s.Reboot()
	regroup("confirm", "unseated/own-claude-claude")
	regroup("confirm", "unseated/own-codex-codex")
	printed := regroup("restore") + regroup("sessions", "--json") + regroup("status", "--json") + regroup("brief", "shop/claude") +
		s.Try("", slices.Concat(user, []string{"regroup", "doctor"})...).Stdout
	regroup("rotate", "shop/claude", "--no-refresh", "--force")
	s.Wait("a backup", func() bool { return harnesstest.Exists(s.Data("regroup.db.backup")) })
	s.listensOnNoPort()
	if env := s.Read(s.Inside(fmt.Sprintf("/proc/%d/environ", s.AwaitState("shop/codex", api.Idle).PID))); !strings.Contains(env, "SECRET_profile_key") {
		t.Error("the secrets never passed through Regroup to an agent")
	}

	places := map[string]string{"what the commands printed": printed, "a child's command line": s.Read("children") + fmt.Sprint(s.Processes())}
	s.Cut()
	s.Must(filepath.WalkDir(s.Data(""), func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); info.Mode().Perm()&0o077 != 0 && info.Mode()&fs.ModeSymlink == 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		if entry.Type().IsRegular() {
			places[path] = s.Read(path)
		}
		return err
	}))
	for place, text := range places {
		if found := planted.FindAllString(text, 5); found != nil {
			t.Errorf("%q in %s", found, place)
		}
	}
}

func shellWords(words []string) string { return "'" + strings.Join(words, "' '") + "'" }

// listensOnNoPort goes by the sockets that the machine's processes hold, since all machines share one network.
func (s shop) listensOnNoPort() {
	s.t.Helper()
	open := map[string]string{}
	for table, state := range map[string]string{"tcp": "0A", "tcp6": "0A", "udp": "07", "udp6": "07"} {
		text, _ := os.ReadFile("/proc/net/" + table)
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); fields[3] == state {
				open["socket:["+fields[9]+"]"] = table + " " + fields[1]
			}
		}
	}
	if len(open) == 0 {
		s.t.Fatal("not even the model mock is seen to listen")
	}
	for _, p := range s.Processes() {
		files, _ := filepath.Glob(s.Inside(fmt.Sprintf("/proc/%d/fd/*", p.PID)))
		for _, file := range files {
			// Codex opens a loopback port of its own, also when it is started by hand.
			if target, _ := os.Readlink(file); open[target] != "" && (!strings.Contains(p.Line, "/bin/codex ") || !strings.HasPrefix(open[target], "tcp 0100007F:")) {
				s.t.Errorf("%s listens on %s", p.Line, open[target])
			}
		}
	}
}

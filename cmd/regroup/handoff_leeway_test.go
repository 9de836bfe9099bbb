//go:build linux

package main

import (
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness"
	ht "regroup/harness/harnesstest"
)

// Left to its config, each harness here would run the command unasked.
func TestARoleThatAsksStillAsksOnEachOtherHarness(t *testing.T) {
	s := emptyShop(t)
	s.Write(".codex/config.toml", "sandbox_mode = \"danger-full-access\"\napproval_policy = \"never\"\n"+s.Read(".codex/config.toml"))
	s.Write(".claude/settings.json", strings.Replace(s.Read(".claude/settings.json"), `"default"`, `"bypassPermissions"`, 1))
	s.Write("shop/opencode.json", `{"permission": {"bash": {"rm *": "deny"}}}`)
	kept := s.Write("shop/kept", "")
	s.Add("shop/api", "claude", s.dir, append([]string{"--"}, ht.Claude.Asking...)...)
	asks := func(rig ht.Rig, prompt string) {
		t.Helper()
		pane := s.Pane("shop/api")
		pane.Await(rig.Ready)
		pane.Say(prompt + " in " + rig.Name + " " + rig.Ask("touch unasked"))
		s.AwaitState("shop/api", api.NeedsYou)
		if ht.Exists(s.dir + "/unasked") {
			t.Fatalf("%s did not ask", rig.Name)
		}
		s.Regroup("stop", "shop/api")
	}
	rotate := func(rig ht.Rig, more ...string) string {
		t.Helper()
		return s.Refused(0, append([]string{"rotate", "shop/api", "--fresh", "--harness", rig.Name}, more...)...)
	}
	s.Says(rotate(ht.Codex), "no more than before", "--sandbox read-only")
	asks(ht.Codex, "first")

	rotate(ht.OpenCode)
	s.Talk("shop/api", "what the user forbade "+ht.OpenCode.Shell("rm kept"))
	s.Talk("shop/api", "its tools "+ht.Tool("team_status", struct{}{}))
	s.Reboot()
	s.restores("shop/api", api.Restored)
	asks(ht.OpenCode, "after a reboot")
	if !ht.Exists(kept) {
		t.Fatal("a forbidden command was run")
	}

	s.Says(s.Refused(1, "rotate", "shop/api", "--fresh", "--harness", "claude"), "permission: deny", "--force")
	rotate(ht.Claude, "--force")
	asks(ht.Claude, "last")
}

func TestEachModeHasItsPlaceOnTheSharedScale(t *testing.T) {
	t.Parallel()
	m := ht.NewMachine(t)
	for _, tt := range []struct {
		harness, args, mode, file, text string
		want                            harness.Leeway
		rule                            string
	}{
		{harness: "claude"},
		{harness: "claude", args: "--dangerously-skip-permissions", want: harness.Free},
		{harness: "claude", args: "--dangerously-skip-permissions", mode: "plan"},
		{harness: "claude", mode: "acceptEdits", want: harness.Edits},
		{harness: "claude", mode: "auto", want: harness.Confined},
		{harness: "claude", mode: "a mode to come"},
		{harness: "claude", args: "--tools Read", rule: "--tools"},
		{harness: "claude", mode: "auto", file: ".claude/settings.json", text: `{"permissions":{"ask":["Bash(git push *)"]}}`},
		{harness: "claude", file: ".claude/settings.local.json", text: `{"permissions":{"deny":["Read(.env)"]}}`, rule: "permissions.deny"},
		{harness: "codex"},
		{harness: "codex", args: "--yolo", want: harness.Free},
		{harness: "codex", args: "--yolo", mode: "sandbox_mode=read-only approval_policy=never"},
		{harness: "codex", mode: "default_permissions=:workspace approval_policy=on-request", want: harness.Confined},
		{harness: "codex", args: "-s workspace-write -a untrusted"},
		{harness: "codex", mode: "default_permissions=mine approval_policy=never", rule: "default_permissions"},
		{harness: "codex", file: ".codex/rules/a.rules", text: `prefix_rule(pattern=["rm"], decision="forbidden")`, rule: "a.rules"},
		{harness: "opencode", mode: "build", want: harness.Free},
		{harness: "opencode", args: "--auto", mode: "plan"},
		{harness: "opencode", mode: "build", file: "opencode.json", text: `{"agent":{"build":{"permission":{"edit":"ask"}}}}`},
		{harness: "opencode", mode: "plan", file: "opencode.jsonc", text: `{"tools":{"bash":false},}`, rule: "deny"},
	} {
		dir := t.TempDir()
		if tt.file != "" {
			m.Write(dir+"/"+tt.file, tt.text)
		}
		setup := harness.Setup{Ref: harness.Ref{Home: m.Home}, Dir: dir, Env: m.Env, Args: strings.Fields(tt.args), Last: harness.Choices{Mode: tt.mode}}
		got, rules, err := harnesses().Get(tt.harness).Leeway(setup)
		if err != nil || got != tt.want || (len(rules) == 0) != (tt.rule == "") || !strings.Contains(strings.Join(rules, " "), tt.rule) {
			t.Errorf("%+v: got %d, %q, %v", tt, got, rules, err)
		}
	}
	for _, h := range harnesses() {
		for leeway := range harness.Free {
			args := h.Within(leeway)
			got, rules, err := h.Leeway(harness.Setup{Ref: harness.Ref{Home: m.Home}, Dir: m.Home, Env: m.Env, Args: args})
			if len(args) == 0 || got > leeway || err != nil || h.CheckArgs(args) != nil || rules != nil {
				t.Errorf("%s within %d: %q gives %d, %q, %v", h.Info().Name, leeway, args, got, rules, err)
			}
		}
	}
}

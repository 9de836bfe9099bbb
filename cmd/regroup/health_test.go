//go:build linux

package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestDoctorFindsEachPlantedFault(t *testing.T) {
	s := standInShop(t, "fine", "swept", "lost", "program", "uncopied")
	s.Regroup("autostart", "on")
	s.Add("shop/folder", "claude", s.Project("gone"))
	s.Regroup("edit", "shop/program", "--wrapper", s.Write("wrap", "#!/bin/sh\n"))
	s.Says(s.Regroup("doctor"), "would come back in session", "Claude Code 2.")

	s.Write(".bashrc", "export DATABASE_URL=private-value\n")
	s.Add("shop/variable", "claude", s.Project("Documents/x"))
	s.Run("ANTHROPIC_AUTH_TOKEN=made-up", "regroup", "add", "shop/key", "--harness", "claude", "--dir", s.dir)
	s.awaitVault("shop/swept")
	s.awaitVault("shop/lost")
	s.awaitVault("shop/uncopied")
	for _, role := range []string{"shop/swept", "shop/lost"} {
		harnesstest.Claude.Lose(s.Machine, s.Role(role).Session)
	}
	s.Regroup("forget", s.Role("shop/lost").Session)
	s.Regroup("forget", s.Role("shop/uncopied").Session)
	s.Write(s.Data("vault/claude/"+s.Role("shop/uncopied").Session), "in the way")
	s.Run("rm", "-r", "gone", "wrap", ".bashrc")
	s.Regroup("autostart", "off")
	s.Write(".config/regroup/config.toml", "vault_md = 1\n")
	s.Write(filepath.Join(s.Bin, "claude"), "#!/bin/sh\necho '9.9.9 (Claude Code)'\n")
	s.Write(filepath.Join(s.Bin, "security"), "#!/bin/sh\nexit 36\n")
	s.Must(os.Chmod(s.Path("Documents"), 0o100))
	defer func() { s.Must(os.Chmod(s.Path("Documents"), 0o700)) }()

	findings := harnesstest.JSON[api.Findings](s.Machine, "doctor").Findings
	for _, want := range []api.Finding{
		{Role: "shop/fine", Check: "restore", Level: api.Fine},
		{Role: "shop/swept", Check: "transcript", Level: api.Warning, Text: "vault"},
		{Role: "shop/lost", Check: "transcript", Level: api.Fault},
		{Role: "shop/program", Check: "binary", Level: api.Fault},
		{Role: "shop/uncopied", Check: "vault", Level: api.Warning, Text: "no copy"},
		{Role: "shop/folder", Check: "folder", Level: api.Fault},
		{Role: "shop/variable", Check: "variables", Level: api.Warning, Text: "lack DATABASE_URL"},
		{Role: "shop/key", Check: "variables", Level: api.Fault, Text: "ANTHROPIC_AUTH_TOKEN"},
		{Check: "autostart", Level: api.Warning},
		{Check: "config", Level: api.Warning, Text: "vault_md"},
		{Check: "version", Level: api.Noted, Text: "9.9.9"},
		{Check: "rights", Level: api.Fault, Text: "Documents", Remedy: "Full Disk Access"},
		{Check: "rights", Level: api.Fault, Text: "keychain", Remedy: "Keychain Access"},
	} {
		if !slices.ContainsFunc(findings, func(f api.Finding) bool {
			return f.Role == want.Role && f.Check == want.Check && f.Level == want.Level && strings.Contains(f.Text, want.Text) &&
				strings.Contains(f.Remedy, want.Remedy) && (f.Remedy != "" || f.Level == api.Fine)
		}) {
			t.Errorf("no %+v in %+v", want, findings)
		}
	}
	if strings.Contains(s.Refused(1, "doctor"), "private-value") {
		t.Error("doctor shows a value")
	}

	s.Reboot()
	s.Write(filepath.Join(s.Bin, "tmux"), "#!/bin/sh\necho tmux 2.6\n")
	s.Says(s.Refused(1, "doctor"), "tmux 2.6 is too old")
}

func TestADrillIsTheRealThingAndLosesNothing(t *testing.T) {
	s := standInShop(t, "lead", "api", "mine")
	s.Regroup("stop", "shop/mine")
	s.Terminal(s.dir, "regroup", "resume", "shop/mine")
	mine := s.AwaitState("shop/mine", api.Idle)

	pane := s.Pane("shop/api")
	pane.Say("@@hold@@")
	s.AwaitState("shop/api", api.Working)
	s.Says(s.Refused(1, "drill", "shop"), "shop/api is working")
	s.Model.Release()
	s.AwaitState("shop/api", api.Idle)
	pane.Type("half a thought")
	s.Says(s.Refused(1, "drill", "shop"), "half-typed")
	pane.Keys("Enter")
	s.Heard("half a thought")
	before := s.AwaitState("shop/api", api.Idle)

	out := s.Regroup("drill", "shop")
	s.Says(out, "Passed in", "a terminal of your own")
	if after := s.Role("shop/api"); after.PID == before.PID || strings.Count(out, before.Session) != 2 || s.Role("shop/mine").PID != mine.PID {
		t.Fatal(out)
	}
	s.recalls("shop/api", "after the drill", "half a thought")
	status, err := api.OpStatus.Call(context.Background(), s.Bridge(), api.Target{Target: "shop"})
	if s.Must(err); status.Teams[0].LastDrill == nil || !status.Teams[0].LastDrill.Passed {
		t.Fatalf("the card has %+v", status.Teams[0].LastDrill)
	}
}

func TestTheVaultPutsBackWhatIsDamagedAndIsNeverDamagedByIt(t *testing.T) {
	s := standInShop(t, "emptied", "torn", "newer")
	record := func(role string) string { return harnesstest.ClaudeTranscript(s.Machine, s.Role("shop/"+role).Session) }
	for _, role := range []string{"emptied", "torn", "newer"} {
		s.awaitVault("shop/" + role)
	}
	s.killWatcher()
	s.Talk("shop/newer", "not in the vault")
	s.Reboot()
	s.Write(record("emptied"), "")
	s.Write(record("torn"), s.Read(record("torn"))+`{"type":"user","mess`)
	outcomes := s.Restore()
	if outcomes["shop/emptied"].Reason == "" || outcomes["shop/torn"].Reason == "" || outcomes["shop/newer"].Reason != "" {
		t.Fatalf("%+v", outcomes)
	}
	s.recalls("shop/emptied", "one", "I am emptied")
	s.recalls("shop/torn", "two", "I am torn")
	s.recalls("shop/newer", "three", "not in the vault")
}

func TestTheVaultHasASessionBeforeTheFirstAgentSweepsIt(t *testing.T) {
	s := standInShop(t, "lead", "old")
	record := harnesstest.ClaudeTranscript(s.Machine, s.Role("shop/old").Session)
	s.Regroup("edit", "shop/lead", "--wrapper", s.Write("sweep", "#!/bin/sh\nrm -f '"+record+"'\nexec claude \"$@\"\n"))
	s.Reboot()
	s.Must(os.RemoveAll(s.Data("vault")))
	s.restores("shop/lead", api.Restored, "shop/lead")
	s.Says(s.restores("shop/old", api.Restored).Reason, "vault")
	s.recalls("shop/old", "swept", "I am old")
}

func TestPastSessionsAreKeptToASizeAndCurrentOnesAlways(t *testing.T) {
	s := standInShop(t, "lead")
	copied := func(session string) bool { return harnesstest.Exists(s.Data("vault/claude/" + session)) }
	next := func(prompt string) (left string) {
		left = s.Role("shop/lead").Session
		harnesstest.Claude.NewSession(s.Pane("shop/lead"))
		s.Talk("shop/lead", prompt)
		s.awaitVault("shop/lead")
		return left
	}
	first := next("second")
	s.Says(s.Regroup("forget", "shop/lead"), "Copies deleted: 1")
	if copied(first) || !copied(s.Role("shop/lead").Session) {
		t.Fatal("forget deleted the wrong copy")
	}
	s.Says(s.Refused(1, "forget", ".."), "no copy")
	s.Write(".config/regroup/config.toml", "vault_mb = 0\n")
	second := next("third")
	s.Wait("the past session to be pruned", func() bool { return !copied(second) })
	s.awaitVault("shop/lead")
}

func TestASessionThatMovedIntoAWorktreeNeverFallsBackSilently(t *testing.T) {
	s := emptyShop(t)
	s.Run("sh", "-c", "cd shop && git init -q && git commit -q --allow-empty -m first")
	s.Add("shop/lead", "claude", s.dir, "--", "--allowedTools", "EnterWorktree")
	s.Talk("shop/lead", "go "+harnesstest.Tool("EnterWorktree", map[string]string{"name": "side"}))
	s.Wait("the seat to follow", func() bool { return s.Role("shop/lead").Dir != s.dir })
	worktree := s.AwaitState("shop/lead", api.Idle).Dir
	s.Reboot()
	s.Run("git", "-C", s.dir, "worktree", "remove", "--force", "--force", worktree)
	s.Says(s.restores("shop/lead", api.Failed).Reason, worktree)
	s.Regroup("edit", "shop/lead", "--dir", s.dir)
	s.restores("shop/lead", api.Restored)
	s.recalls("shop/lead", "in the main checkout", "EnterWorktree")
}

func TestTheMachineIsKeptAwakeOnlyWhileAnAgentWorks(t *testing.T) {
	s := standInShop(t, "lead")
	s.Write(filepath.Join(s.Bin, "systemd-inhibit"), "#!/bin/sh\necho \"$@\" > ~/awake; cat; rm ~/awake\n")
	_, err := api.OpSetConfig.Call(context.Background(), s.Bridge(), api.Config{KeepAwake: true})
	s.Must(err)
	s.Pane("shop/lead").Say("@@hold@@")
	s.Wait("sleep to be held off", func() bool { return harnesstest.Exists(s.Path("awake")) })
	s.Model.Release()
	s.Wait("sleep to be allowed", func() bool { return !harnesstest.Exists(s.Path("awake")) })
}

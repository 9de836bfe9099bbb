//go:build linux

package main

import (
	"fmt"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestTheVaultGetsTheEndOfATurnThatItCopiedHalfDone(t *testing.T) {
	s := emptyShop(t)
	session := s.Add("shop/lead", "opencode", s.dir).Session
	s.Model.Script(func(r harnesstest.Request) *harnesstest.Reply {
		return &harnesstest.Reply{Hold: r.Prompt == "think it over", Text: "a slow answer"}
	})
	s.Pane("shop/lead").Say("think it over")
	copied := func(query string) func() bool {
		return func() bool {
			return s.Try("", "sh", "-c", `sqlite3 -readonly "$0"/*.db "$1"`, s.Data("vault/opencode/"+session+"/files"), query).Stdout == "1\n"
		}
	}
	s.Wait("the reply's empty row to be copied", copied("SELECT 1 FROM message WHERE data->>'role' = 'assistant'"))
	s.Model.Script(nil)
	s.Model.Release()
	s.Wait("the whole reply to be copied", copied("SELECT 1 FROM part WHERE data->>'text' = 'a slow answer'"))
	s.Reboot()
	harnesstest.OpenCode.Lose(s.Machine, session)
	s.restores("shop/lead", api.Restored)
	s.recalls("shop/lead", "again", "a slow answer")
}

func TestATurnThatEndsBeforeItIsWrittenIsStillKnownOf(t *testing.T) {
	s := standInShop(t, "lead")
	s.awaitVault("shop/lead")
	role, pane := s.Role("shop/lead"), s.Pane("shop/lead")
	record := harnesstest.ClaudeTranscript(s.Machine, role.Session)
	early := s.Read(record)
	// Nothing but its hooks sees the turn, and the vault does not get it.
	s.killWatcher()
	pane.Say("a quick turn @@lag@@")
	harnesstest.Claude.AwaitReply(s.Machine, role.Home, role.Session, "a quick turn")
	s.Wait("the turn to end", func() bool {
		return strings.Contains(s.Read(fmt.Sprintf(".claude/sessions/%d.json", role.PID)), `"idle"`)
	})
	s.isState("shop/lead", api.Idle)
	s.Reboot()
	s.Write(record, early)
	s.Says(s.restores("shop/lead", api.Failed).Reason, "ends before")
}

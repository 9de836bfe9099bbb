//go:build linux

package main

import (
	"os"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestADamagedDatabaseIsKeptAsideAndRecovered(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(whole string) string{
		"overwritten": func(whole string) string { return strings.Repeat("x", len(whole)) },
		"emptied":     func(string) string { return "" },
		"cut short":   func(whole string) string { return whole[:len(whole)/3] },
		"holed":       func(whole string) string { return whole[:4096] + strings.Repeat("\x00", 5*4096) + whole[6*4096:] },
	} {
		t.Run(name, func(t *testing.T) {
			s := standInShop(t, "lead")
			harnesstest.Claude.NewSession(s.Pane("shop/lead"))
			s.Talk("shop/lead", "in the second session")
			s.Wait("a backup with the second session", func() bool {
				return s.Try("", "sqlite3", "-readonly", s.Data("regroup.db.backup"), "SELECT count(*) FROM sessions").Stdout == "2\n"
			})
			s.Reboot()
			s.sql("PRAGMA wal_checkpoint(TRUNCATE)")
			damaged := damage(s.Read(s.Data("regroup.db")))
			s.Write(s.Data("regroup.db"), damaged)

			// Damage that shows only in a query fails that one command.
			s.Try("", "regroup", "status")
			s.Says(s.Try("", "regroup", "status").Stderr, "was damaged", "backup of", "are missing")
			if kept := s.Run("sh", "-c", `cat "$0"/damaged-*/regroup.db`, s.Data("")); kept != damaged {
				t.Fatal("the damaged file was not kept as it was")
			}
			s.restores("shop/lead", api.Restored)
			s.recalls("shop/lead", "recovered", "in the second session")
			s.Says(s.Regroup("doctor"), "was damaged", "recovered.txt")
		})
	}
}

func TestADamagedDatabaseWithNoBackupSaysSo(t *testing.T) {
	s := standInShop(t)
	s.Write(s.Data("regroup.db"), strings.Repeat("x", 8192))
	s.Says(s.Try("", "regroup", "status").Stderr, "no usable backup", "regroup sessions")
	s.Must(os.Remove(s.Data("recovered.txt")))
	s.Add("shop/lead", "claude", s.dir)
}

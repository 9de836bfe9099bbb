//go:build linux

package main

import (
	"testing"

	"regroup/app/api"
)

func TestAnAgentThatFindsItsHarnessesDatabaseLockedStartsAgain(t *testing.T) {
	s := standInShop(t, "lead")
	// It fails once for each line in the file.
	s.Regroup("edit", "shop/lead", "--wrapper", s.Write("wrap", "#!/bin/sh\n[ -s ~/locks ] && sed -i 1d ~/locks && echo Error: database is locked && exit 1\nexec claude \"$@\"\n"))
	s.Reboot()
	s.Write("locks", "\n\n\n\n\n\n")
	s.says(s.restores("shop/lead", api.Failed).Reason, "database is locked")
	s.restores("shop/lead", api.Restored)
	s.recalls("shop/lead", "back", "I am lead")
}

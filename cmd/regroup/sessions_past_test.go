//go:build linux

package main

import (
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

func TestAnEarlierSessionIsFoundByItsRoleAndByTheStartOfItsID(t *testing.T) {
	s := standInShop(t)
	s.Add("shop/keeper", "claude", s.dir, "--", "--permission-mode", "plan")
	earlier := s.Talk("shop/keeper", "count the stock").Session
	s.Regroup("rotate", "shop/keeper", "--fresh")
	for _, word := range []string{"KEEPER", "stock", earlier[:8]} {
		found := harnesstest.JSON[api.Sessions](s.Machine, "sessions", word, "count").Sessions
		if len(found) != 1 || found[0].Session != earlier || found[0].PastRole != "shop/keeper" {
			t.Errorf("%q finds %+v", word, found)
		}
	}
	// Only the earlier seat knows these arguments.
	s.Regroup("adopt", "shop/heir", "--session", strings.ToUpper(earlier[:8]))
	s.Says(strings.Join(s.Role("shop/heir").Args, " "), "--permission-mode plan")
}

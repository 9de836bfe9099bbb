package teams

import (
	"slices"
	"testing"

	"regroup/app/api"
)

func TestTreeLinesGoOnOnlyToALaterSibling(t *testing.T) {
	var all []api.Role
	for _, depth := range []int{0, 1, 2, 2, 1, 2, 0, 1} {
		all = append(all, api.Role{Depth: depth})
	}
	for i, want := range [][]bool{{}, {true}, {true, true}, {true, false}, {false}, {false, false}, {}, {false}} {
		if got := branches(all, i); !slices.Equal(got, want) {
			t.Errorf("role %d: got %v, want %v", i, got, want)
		}
	}
}

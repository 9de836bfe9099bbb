package unseated

import (
	"flag"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"regroup/app"
	"regroup/harness"
)

func TestASharedSessionKeepsOnlyTheFlagsThatItSurelyHad(t *testing.T) {
	narrow := harness.Found{Model: "a", Args: []string{"--sandbox", "read-only"}}
	wide := harness.Found{Model: "b", Args: []string{"--search", "--sandbox=danger-full-access"}, Dropped: []string{"--config"}}
	for name, tt := range map[string]struct {
		starts []harness.Found
		want   harness.Found
	}{
		"terminals that agree":  {[]harness.Found{narrow, narrow}, narrow},
		"terminals that differ": {[]harness.Found{narrow, wide}, harness.Found{Dropped: []string{"--config", "--sandbox", "--search"}}},
		"one of them is plain":  {[]harness.Found{{}, narrow}, harness.Found{Dropped: []string{"--sandbox"}}},
	} {
		if got := agreed(tt.starts); !reflect.DeepEqual(got, tt.want) {
			t.Errorf("%s: %+v, want %+v", name, got, tt.want)
		}
	}
}

func TestAnyFolderGivesARoleAName(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		if name := NameFrom(rapid.String().Draw(t, "folder")); name != "" {
			if err := app.CheckRoleName(name + "-opencode-100"); err != nil {
				t.Fatal(err)
			}
		}
	})
}

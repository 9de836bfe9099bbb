//go:build linux

package repo

import (
	"os/exec"
	"slices"
	"testing"
)

func TestDriftNamesWhatChangedAndNothingElse(t *testing.T) {
	for script, want := range map[string][]string{
		"true":                        nil,
		"git add . && git reset -q":   nil,
		"echo more >> 'a b.go'":       {"Files changed: a b.go"},
		"git checkout -q 'a b.go'":    {"Changes undone or stashed: a b.go"},
		"git checkout -qb side":       {"Branch: was main, is now side"},
		"git mv kept.go moved.go":     {"Files changed: kept.go, moved.go"},
		`echo more >> "$(echo caf*)"`: {"Files changed: caf\uFFFD"},
	} {
		dir := t.TempDir()
		look := func(script string) State {
			cmd := exec.Command("sh", "-ec", script)
			cmd.Dir = dir
			cmd.Env = append(cmd.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", script, err, out)
			}
			state, err := Look(t.Context(), dir, "")
			if err != nil {
				t.Fatal(err)
			}
			return state
		}
		then := look("git init -qb main; touch 'a b.go' kept.go; git add .; git -c user.name=T -c user.email=t@example.invalid commit -qm Begin\n" +
			"echo edit > 'a b.go'; touch caf\xe9")
		if got := look(script).Drift(t.Context(), then, ""); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

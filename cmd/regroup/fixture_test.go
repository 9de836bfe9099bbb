//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

var newFixture = flag.String("fixture.make", "", "first make the fixture of this name, from the present version")

// A fixture was made under this folder, so that it holds no path of the machine that made it.
const fixtureRoot = "/mnt"

// fixtureAnswers are the commands whose answers a fixture keeps.
var fixtureAnswers = [][]string{
	{"status"}, {"messages", "shop"}, {"task", "list", "shop"}, {"task", "show", "1"}, {"history", "shop/claude"},
	{"handoff", "show", "shop/claude"}, {"handoff", "history", "shop/claude"},
}

// TestEveryStoredFixtureOpensWhole is the promise that an upgrade loses nothing: each fixture must give
// the answers that its own version gave, and its vault alone must bring each conversation back.
func TestEveryStoredFixtureOpensWhole(t *testing.T) {
	t.Parallel()
	stored := filepath.Join(harnesstest.Source(), "cmd", "regroup", "testdata", "stored")
	if *newFixture != "" {
		makeFixture(fixtureShop(t), filepath.Join(stored, *newFixture+".tar.gz"))
	}
	archives, _ := filepath.Glob(stored + "/*.tar.gz")
	if len(archives) == 0 {
		t.Fatalf("no fixture in %s", stored)
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			t.Parallel()
			s := fixtureShop(t)
			s.Run("tar", "-xzf", archive, "-C", s.Home)
			for _, args := range fixtureAnswers {
				then := gjson.Parse(s.Read(answerPath(args)))
				now := gjson.ParseBytes(harnesstest.JSON[json.RawMessage](s.Machine, args...))
				for _, path := range lacking(then, now, "") {
					t.Errorf("%q has changed at %s", args, path)
				}
			}
			s.Regroup("restore")
			s.hearsOnce("shop/claude", "waits in the queue")
			for _, rig := range harnesstest.Rigs {
				s.recalls("shop/"+rig.Name, "after the upgrade, "+rig.Name, "remember this, "+rig.Name)
			}
		})
	}
}

// fixtureShop is a machine whose home is at fixtureRoot.
func fixtureShop(t *testing.T) shop {
	m := harnesstest.NewMachine(t)
	m.Mount(filepath.Dir(m.Home), fixtureRoot, "", syscall.MS_BIND, "")
	root := filepath.Dir(m.Home)
	for i, entry := range m.Env {
		m.Env[i] = strings.ReplaceAll(entry, root, fixtureRoot)
	}
	m.Write(".profile", strings.ReplaceAll(m.Read(".profile"), root, fixtureRoot))
	m.Must(os.MkdirAll(m.Path("shop"), 0o700))
	dir := fixtureRoot + "/home/shop"
	for _, rig := range harnesstest.Rigs {
		rig.Configure(m, "", []string{dir})
	}
	return shop{m, t, dir}
}

func answerPath(args []string) string {
	return "answers/" + strings.ReplaceAll(strings.Join(args, "-"), "/", "-") + ".json"
}

// lacking lists where now differs from then. A later version may add fields, and word a reason anew.
func lacking(then, now gjson.Result, path string) (paths []string) {
	if !then.IsObject() && !then.IsArray() {
		if then.Raw != now.Raw {
			paths = append(paths, fmt.Sprintf("%s: %s, now %s", path, then.Raw, now.Raw))
		}
		return paths
	}
	then.ForEach(func(key, value gjson.Result) bool {
		if !slices.Contains([]string{"reason", "remedy", "watcher", "weak"}, key.Str) {
			paths = append(paths, lacking(value, now.Get(key.String()), path+"."+key.String())...)
		}
		return true
	})
	return paths
}

func makeFixture(s shop, archive string) {
	for i, rig := range harnesstest.Rigs {
		s.Add("shop/"+rig.Name, rig.Name, s.dir, "--duty", "Work in "+rig.Name, "--reports-to", []string{"user", "claude"}[min(i, 1)], "--model", rig.OtherModel)
		if i == 0 {
			s.Talk("shop/claude", "in a past session")
			rig.NewSession(s.Pane("shop/claude"))
		}
		s.Talk("shop/"+rig.Name, "remember this, "+rig.Name)
	}
	s.Regroup("task", "add", "shop", "Исправить корзину", "--assign", "claude", "--reviewer", "codex", "--criteria", "The test passes.")
	s.Regroup("task", "add", "shop", "Ship it", "--depends-on", "1")
	s.Regroup("task", "set", "1", "--state", "doing", "--comment", "Begun.")
	s.Regroup("send", "shop/claude", "was delivered")
	s.hearsOnce("shop/claude", "was delivered")
	for _, goal := range []string{"A first goal.", "修好购物车"} {
		s.Regroup("handoff", "write", "shop/claude", s.Write("handoff.md", "## Goal\n"+goal+"\n## Boundaries\nShow me before you push.\n"))
	}
	for _, rig := range harnesstest.Rigs {
		s.AwaitState("shop/"+rig.Name, api.Idle)
	}
	s.Regroup("park", "--no-refresh", "--force")
	s.Regroup("send", "shop/claude", "waits in the queue")
	s.Reboot()
	s.Mount(filepath.Dir(s.Home), fixtureRoot, "", syscall.MS_BIND, "")
	// The harnesses' own records stay behind, so the answers are those of a machine that lacks them.
	s.Run("rm", "-r", ".claude/projects", ".codex/sessions", ".local/share/opencode")
	var answers []string
	for _, args := range fixtureAnswers {
		s.Write(answerPath(args), string(harnesstest.JSON[json.RawMessage](s.Machine, args...)))
		answers = append(answers, answerPath(args))
	}
	s.killWatcher()
	s.sql("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	const data = ".local/share/regroup/"
	for _, name := range []string{data + "regroup.db", data + "vault", "answers"} {
		s.Must(filepath.WalkDir(s.Path(name), func(path string, _ fs.DirEntry, err error) error {
			text, _ := os.ReadFile(path)
			if strings.HasSuffix(path, ".jsonl") {
				s.Must(os.WriteFile(path, withoutProse(text), 0o600))
			}
			for _, own := range []string{"/var/tmp/", harnesstest.Source(), "regroup-test", "node_modules/"} {
				if at := bytes.Index(text, []byte(own)); at >= 0 {
					s.t.Fatalf("%s holds a path of this machine: %.200q", path, text[max(0, at-80):])
				}
			}
			return err
		}))
	}
	s.Must(os.MkdirAll(filepath.Dir(archive), 0o755))
	s.Run(append([]string{"tar", "-czf", archive, "--owner=0", "--group=0", "--numeric-owner", "--sort=name", data + "regroup.db", data + "bell", data + "vault"}, answers...)...)
}

// withoutProse blanks the harnesses' own prompts and tool descriptions, which are not ours to publish. Each line keeps its place.
func withoutProse(record []byte) []byte {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).ReplaceAllFunc(record, func(text []byte) []byte {
		if len(text) < 40 || !bytes.Contains(text, []byte(" ")) {
			return text
		}
		return []byte(`"` + strings.Repeat("x", len(text)-2) + `"`)
	})
}

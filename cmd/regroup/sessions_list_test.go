//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// pastID is the id of a made-up Claude Code session.
func pastID(n int) string { return fmt.Sprintf("%08x-0000-4000-8000-000000000000", n) }

// pastTurn is a prompt and its reply, as Claude Code records them.
func pastTurn(dir, prompt, reply string) string {
	quoted := func(text string) []byte {
		raw, _ := json.Marshal(text)
		return raw
	}
	const rest = `"cwd":%s,"gitBranch":"main","entrypoint":"cli","uuid":"%s","timestamp":"2026-01-02T03:04:05.000Z"}` + "\n"
	return fmt.Sprintf(`{"type":"user","message":{"role":"user","content":%s},`+rest+
		`{"type":"assistant","message":{"role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":%s}]},`+rest,
		quoted(prompt), quoted(dir), pastID(1), quoted(reply), quoted(dir), pastID(2))
}

// writePast stores the nth newest made-up session, and returns its path.
func writePast(m *harnesstest.Machine, home string, n int, text string) string {
	path := m.Write(filepath.Join(home, "projects", fmt.Sprint("project-", n%50), pastID(n)+".jsonl"), text)
	m.Must(os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(n)*time.Hour)))
	return path
}

func (d userDesk) listed(args ...string) []string {
	d.t.Helper()
	var ids []string
	for _, s := range harnesstest.JSON[api.Sessions](d.Machine, append([]string{"sessions"}, args...)...).Sessions {
		ids = append(ids, s.Session)
	}
	return ids
}

func (d userDesk) wantListed(args []string, numbers ...int) {
	d.t.Helper()
	var want []string
	for _, n := range numbers {
		want = append(want, pastID(n))
	}
	got := d.listed(args...)
	d.Want(slices.Equal(got, want), "sessions %q: %q, want %q", args, got, want)
}

func TestSessionsAfterARebootThatRegroupNeverSaw(t *testing.T) {
	d := newUserDesk(t)
	var ids []string
	for _, command := range [][]string{{"claude"}, {"codex", "--no-daemon"}, {"opencode"}} {
		rig := harnesstest.Rigs[len(ids)]
		p := d.Terminal(d.dir, command...)
		p.Await(rig.Ready)
		ids = append(ids, p.Say("before Regroup, in "+rig.Name).Session)
	}
	// The one was idle for a day when the power went; the other was closed long before.
	idle := harnesstest.ClaudeTranscript(d.Machine, ids[0])
	d.Wait("its prompt to be on disk", func() bool { return strings.Contains(d.Read(idle), "before Regroup") })
	d.Reboot()
	d.Must(os.Chtimes(idle, time.Time{}, time.Now().Add(-24*time.Hour)))
	writePast(d.Machine, ".claude", 2, pastTurn(d.dir, "closed in good time", "ok"))

	found := harnesstest.JSON[api.Sessions](d.Machine, "sessions").Sessions
	d.Want(len(found) == 4, "%+v", found)
	for i, id := range []string{ids[2], ids[1], pastID(2), ids[0]} {
		s := found[i]
		d.Want(s.Session == id && s.Dir == d.dir && s.Title != "" && !s.Open && s.EndedTogether.IsZero() == (i == 2), "%d: %+v", i, s)
	}
	d.Want(slices.Equal(d.listed("before", "regroup", "--harness", "codex"), ids[1:2]), "the filter fails")
	d.Says(d.Regroup("sessions"), "ended together", "cd "+d.dir+" && claude --resume "+ids[0])
}

func TestSessionsFiltersAndQuotes(t *testing.T) {
	d := newStandInDesk(t)
	d.Says(d.Regroup("sessions"), "No session")
	d.Want(d.Regroup("sessions", "--json") == `{"sessions":[]}`+"\n", "an empty list is not one")
	odd := d.Path("it's $(touch owned) `a` \"b\"; *\nnext line ü")
	work := d.Path(".claude-work of mine")
	d.Must(os.Mkdir(odd, 0o700))
	harnesstest.Claude.Configure(d.Machine, work, []string{odd})
	writePast(d.Machine, ".claude", 1, pastTurn(d.dir, "Fix the Checkout bug", "ok")+pastTurn(d.dir, "now the invoices", "ok"))
	writePast(d.Machine, work, 2, pastTurn(odd, "Почини МОЙ отчёт \x1b[2J", "ok"))
	writePast(d.Machine, ".claude", 3, pastTurn(d.dir+"/api", "checkout: 100% of the tests", "ok"))
	writePast(d.Machine, ".claude", 4, pastTurn(d.dir+"-old", "the old shop", "ok"))

	d.wantListed(nil, 1, 2, 3, 4)
	d.wantListed([]string{"--limit", "2"}, 1, 2)
	d.wantListed([]string{"CHECKOUT"}, 1, 3)
	d.wantListed([]string{"bug checkout"}, 1)
	d.wantListed([]string{"invoices"}, 1)
	d.wantListed([]string{"%"}, 3)
	d.wantListed([]string{"мои\u0306"}, 2)
	d.wantListed([]string{"--dir", "shop/"}, 1, 3)
	d.wantListed([]string{"--harness", "codex"})
	d.Says(d.Refused(1, "sessions", "--harness", "claud"), "did you mean claude?")
	d.Refused(2, "sessions", "--limit", "-1")
	d.Want(!strings.Contains(d.Regroup("sessions"), "\x1b"), "a title can drive the terminal")
	page, err := api.OpSessions.Call(t.Context(), d.Bridge(), api.SessionQuery{Offset: 1, Limit: 2})
	d.Want(err == nil && page.More && len(page.Sessions) == 2 && page.Sessions[0].Session == pastID(2), "%+v, %v", page, err)

	role := d.converse(d.Terminal(d.Home, "sh", "-c", page.Sessions[0].Resume), harnesstest.Claude, "through the resume line")
	d.Want(role.Session == pastID(2) && role.Dir == odd && role.Home == work && !harnesstest.Exists(d.Path("owned")), "%+v", role)
	d.Want(strings.HasPrefix(role.Name, "unseated/it-s-touch-owned-a-b-"), "its name is %q", role.Name)

	// A copy in another home is another session, and the user says which is meant.
	writePast(d.Machine, work, 4, pastTurn(d.dir, "the copy", "ok"))
	d.Says(d.Refused(1, "adopt", "shop/old", "--session", pastID(4)), "--home", work)
	d.Regroup("adopt", "shop/old", "--session", pastID(4), "--home", work)
	d.Want(d.Role("shop/old").Home == work && d.session("shop/old").Title == "the copy", "%+v", d.Role("shop/old"))

	// An orderly shutdown leaves records that end at one moment.
	moment := time.Now().Add(-100 * time.Hour)
	for n := 5; n <= 6; n++ {
		d.Must(os.Chtimes(writePast(d.Machine, ".claude", n, pastTurn(d.dir, "at shutdown", "ok")), time.Time{}, moment.Add(time.Duration(n)*time.Second)))
	}
	ended := d.session(pastID(5)).EndedTogether
	d.Want(!ended.IsZero() && ended.Equal(d.session(pastID(6)).EndedTogether) && d.session(pastID(3)).EndedTogether.IsZero(), "ended together at %v", ended)
}

func TestTheIndexOfSessionsIsOnlyACache(t *testing.T) {
	d := newStandInDesk(t)
	var paths []string
	for n := range 100 {
		paths = append(paths, writePast(d.Machine, ".claude", n+1, pastTurn(d.dir, fmt.Sprintf("errand-%d-", n+1), "ok")))
	}
	d.wantListed([]string{"--limit", "1"}, 1)
	index := d.Data("cache/sessions.index")
	d.Wait("the index", func() bool { return harnesstest.Exists(index) })
	info, err := os.Stat(index)
	d.Want(err == nil && info.Mode().Perm() == 0o600, "the index: %v, %v", info, err)
	// It answers for a record that has not changed, and for no other.
	d.Must(os.Chmod(paths[89], 0))
	d.wantListed([]string{"errand-90-"}, 90)
	d.Must(os.Chmod(paths[89], 0o600))
	d.Write(paths[49], d.Read(paths[49])+pastTurn(d.dir, "a later word", "ok"))
	d.wantListed([]string{"later word"}, 50)
	d.Must(os.Remove(paths[59]))
	d.wantListed([]string{"errand-60-"})

	whole := d.Read(index)
	for _, damaged := range []string{whole[:len(whole)/2], strings.Repeat("\x00", len(whole)), ""} {
		d.Write(index, damaged)
		d.wantListed([]string{"errand-99-"}, 99)
	}
}

func TestSessionsSurvivesBadRecords(t *testing.T) {
	d := newStandInDesk(t)
	turn := func(prompt string) string { return pastTurn(d.dir, prompt, "ok") }
	writePast(d.Machine, ".claude", 1, turn("torn")+`{"type":"user","message":{"role":"us`)
	writePast(d.Machine, ".claude", 2, `{"type":"from-the-future","message":7}`+"\nnot JSON\n"+turn("unknown"))
	writePast(d.Machine, ".claude", 3, pastTurn(d.dir, "long line", strings.Repeat("x", 50<<20)))
	unreadable := writePast(d.Machine, ".claude", 4, turn("unreadable"))
	d.Must(os.Chmod(unreadable, 0))
	// A gigabyte, most of it a hole.
	huge, err := os.OpenFile(writePast(d.Machine, ".claude", 5, turn("huge")), os.O_WRONLY, 0)
	d.Must(err)
	_, err = huge.WriteAt([]byte("\n"+strings.Repeat(turn("its end"), 500)), 1<<30)
	d.Must(err)
	d.Must(huge.Close())
	d.Must(os.MkdirAll(d.Path(".local/share/opencode"), 0o700))
	locked := harnesstest.OpenCodeDatabase(d.Machine)
	defer locked.Close()
	_, err = locked.Exec("CREATE TABLE session (id); BEGIN EXCLUSIVE")
	d.Must(err)

	r := d.Capped("regroup sessions --json")
	var found api.Sessions
	d.Want(r.Code == 0 && json.Unmarshal([]byte(r.Stdout), &found) == nil, "%+v", r)
	var titles []string
	for _, s := range found.Sessions {
		titles = append(titles, s.Title)
	}
	d.Want(slices.Equal(titles, []string{"huge", "torn", "unknown", "long line", ""}) && len(found.Problems) == 2, "%+v", found)
	d.Says(r.Stderr, unreadable, "opencode.db")
	d.Says(d.Refused(1, "adopt", "shop/lead", "--session", pastID(4)), unreadable)
}

package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"regroup/harness"
)

func TestHistoryTellsHowTheLastTurnEnded(t *testing.T) {
	for name, tt := range map[string]struct {
		lines                string
		marked, cutOff, torn bool
	}{
		"no prompt":           {lines: settings("small", readOnly)},
		"done":                {lines: turn("one"), marked: true},
		"interrupted":         {lines: event(turnStarted) + event(turnAborted), marked: true},
		"cut off":             {lines: turn("one") + event(turnStarted) + item("UserMessage", "", "two"), marked: true, cutOff: true},
		"cut off in its end":  {lines: event(turnStarted) + event(turnDone)[:70], marked: true, cutOff: true, torn: true},
		"unwritten blocks":    {lines: turn("one") + strings.Repeat("\x00", 4096), marked: true, torn: true},
		"an unknown record":   {lines: turn("one") + record("novelty", `"type":"task_started"`), marked: true},
		"a prompt that mimes": {lines: turn(event(turnStarted)) + item("AgentMessage", "", event(turnStarted)), marked: true},
	} {
		t.Run(name, func(t *testing.T) {
			h := newThreadIn(t, t.TempDir(), tt.lines).history("")
			if !h.Found || !h.Reaches || (h.Mark != "") != tt.marked || h.CutOff != tt.cutOff || h.Torn != tt.torn {
				t.Errorf("got %+v", h)
			}
		})
	}
}

func TestTheMarkOfAnOpenTurnMovesWithWhatIsSaid(t *testing.T) {
	th := newThreadIn(t, t.TempDir(), turn("one"), event(turnStarted))
	begun, size := th.history("").Mark, sizeOf(th.path)
	answered := th.add(record("response_item", `"type":"message","role":"assistant"`)).history("").Mark
	if resumed := th.add(settings("large", readOnly)).history(begun); answered == begun || resumed.Mark != answered || !resumed.Reaches || !resumed.CutOff {
		t.Errorf("the marks are %s and %s, and after a resume the history is %+v", begun, answered, resumed)
	}
	must(t, os.Truncate(th.path, size))
	if th.history(answered).Reaches {
		t.Error("a copy of the turn's start passes for the whole turn")
	}
}

func TestForkNeedsItsParentAndTheVaultKeepsBoth(t *testing.T) {
	home, vault := t.TempDir(), t.TempDir()
	parent := newThreadIn(t, home, turn("shared"))
	fork := parent.fork()
	if fork.history("").Mark == "" {
		t.Error("a fork with no turn of its own passes for a session that never had a prompt")
	}
	mark := fork.add(turn("own")).history("").Mark
	parent.add(turn("the parent goes on"))
	must(t, New().Backup(t.Context(), fork.Ref, vault))

	for _, damage := range []func() error{func() error { return os.Truncate(parent.path, 200) }, func() error { return os.RemoveAll(home) }} {
		must(t, damage())
		if h := fork.history(mark); h.Found {
			t.Errorf("without its parent's turns the history is %+v", h)
		}
		_, err := New().PutBack(t.Context(), harness.Setup{Ref: fork.Ref}, vault)
		must(t, err)
		if said, _ := fork.said(""); !fork.history(mark).Reaches || !slices.Equal(said, []string{"shared", "own"}) {
			t.Errorf("after PutBack the fork holds %q", said)
		}
	}
}

func TestRewindIsNoLossButLosingItIs(t *testing.T) {
	first := newThreadIn(t, t.TempDir(), turn("kept"))
	end := sizeOf(first.path)
	before := first.add(turn("taken back")).history("").Mark
	_, cursor := first.said("")
	rewound := first.rewind(end).add(turn("instead"))

	after := rewound.history(before)
	if !after.Reaches || !after.Rewound || rewound.history(after.Mark).Rewound || after.Path != rewound.path {
		t.Errorf("after a rewind the history is %+v", after)
	}
	all, _ := rewound.said("")
	since, _ := rewound.said(cursor)
	if !slices.Equal(all, []string{"kept", "instead"}) || !slices.Equal(since, []string{"instead"}) {
		t.Errorf("Read gives %q, and from the cursor %q", all, since)
	}
	if listed, err := New().List(first.Home); err != nil || len(listed) != 1 {
		t.Errorf("List gives %v, %v", listed, err)
	}
	must(t, os.Remove(rewound.path))
	if first.history(after.Mark).Reaches {
		t.Error("the rollout from before the rewind passes for the whole conversation")
	}
}

func TestListAndDescribe(t *testing.T) {
	home := filepath.Join(t.TempDir(), "a [glob*] home")
	named, plain := newThreadIn(t, home, turn("one")), newThreadIn(t, home, item("UserMessage", clientPrefix+"k", "mail"), turn("\nFix the till\nand more"))
	oneShot := begin(t, home, newID(), "", `"source":"exec"`)
	begin(t, home, newID(), "", `"source":{"subagent":{"thread_spawn":{}}}`)
	must(t, os.Mkdir(filepath.Join(home, archiveDir), 0o700))
	must(t, os.Rename(oneShot.path, filepath.Join(home, archiveDir, filepath.Base(oneShot.path))))
	index := `{"id":"` + named.Session + `","thread_name":"old"}` + "\n" + `{"id":"` + named.Session + `","thread_name":"shop/api"}` + "\n" + `{"id":"`
	must(t, os.WriteFile(filepath.Join(home, "session_index.jsonl"), []byte(index), 0o600))

	want := map[string]harness.Summary{
		named.Session:   {Title: "shop/api", Prompt: "one", Dir: "/shop", Branch: "main"},
		plain.Session:   {Title: "Fix the till", Prompt: "Fix the till\nand more", Dir: "/shop", Branch: "main"},
		oneShot.Session: {Dir: "/shop", Branch: "main", OneShot: true},
	}
	listed, err := New().List(home)
	if err != nil || len(listed) != len(want) {
		t.Fatalf("List gives %v, %v", listed, err)
	}
	for _, l := range listed {
		if got, err := New().Describe(harness.Ref{Home: home, Session: l.Session}); err != nil || got != want[l.Session] {
			t.Errorf("got %+v, %v; want %+v", got, err, want[l.Session])
		}
	}
}

func caseDir(t *testing.T, rt *rapid.T) string {
	dir, err := os.MkdirTemp(t.TempDir(), "")
	must(rt, err)
	return dir
}

// Codex's writes may be seen at any byte.
func TestReadingInStepsEqualsReadingAtOnce(t *testing.T) {
	pieces := []string{
		turn("one"), event(turnStarted), event(turnAborted), settings("large", fullAccess), item("UserMessage", "", "два"),
		failedTurn(`"usage_limit_exceeded"`), failedTurn(`"unauthorized"`), record("novelty", ""), "not json\n",
	}
	rapid.Check(t, func(rt *rapid.T) {
		th, watching := newThreadIn(rt, caseDir(t, rt)), &Harness{}
		var stepwise []string
		var cursor string
		for rest := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(rt, "lines"), ""); rest != ""; {
			n := min(len(rest), rapid.IntRange(40, 900).Draw(rt, "written"))
			th.add(rest[:n])
			rest = rest[n:]
			said, next := th.said(cursor)
			stepwise, cursor = append(stepwise, said...), next
			warm, err := watching.tailOf(th.Ref)
			must(rt, err)
			if cold, err := new(Harness).tailOf(th.Ref); err != nil || warm != cold {
				rt.Fatalf("in steps %+v, at once %+v, %v", warm, cold, err)
			}
		}
		if whole, _ := th.said(""); !slices.Equal(stepwise, whole) {
			rt.Fatalf("in steps %q, at once %q", stepwise, whole)
		}
	})
}

func TestACutAtAnyByteIsNoticedAndRepaired(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		th, vault := newThreadIn(rt, caseDir(t, rt)), caseDir(t, rt)
		for i := range rapid.IntRange(1, 3).Draw(rt, "turns") {
			th.add(turn(strconv.Itoa(i)))
		}
		mark := th.history("").Mark
		whole, err := os.ReadFile(th.path)
		must(rt, err)
		must(rt, New().Backup(t.Context(), th.Ref, vault))

		must(rt, os.Truncate(th.path, rapid.Int64Range(0, int64(len(whole))-1).Draw(rt, "cut")))
		if h := th.history(mark); h.Reaches {
			rt.Fatalf("the cut is not noticed: %+v", h)
		}
		must(rt, New().Backup(t.Context(), th.Ref, vault))
		did, err := New().PutBack(t.Context(), harness.Setup{Ref: th.Ref}, vault)
		must(rt, err)
		if got, _ := os.ReadFile(th.path); did == "" || string(got) != string(whole) || !th.history(mark).Reaches {
			rt.Fatalf("PutBack (%q) left:\n%s", did, got)
		}
	})
}

func FuzzRollout(f *testing.F) {
	for _, seed := range []string{
		turn("one"), failedTurn(`{"x":{"http_status_code":401}}`), event("item_completed", `"item":[1]`), record("compacted", ""),
		record("response_item", `"type":"function_call_output","output":[{"text":7}]`), event("token_count", `"info":{}`), "{\x00}\n\xff",
	} {
		f.Add(seed, "0:0")
	}
	f.Fuzz(func(t *testing.T, lines, place string) {
		th, h := newThreadIn(t, t.TempDir(), lines), &Harness{}
		if mark := th.history("").Mark; !th.history(mark).Reaches {
			t.Error("a rollout does not reach its own mark")
		}
		_, cursor := th.said("")
		if again, _ := th.said(cursor); len(again) > 0 {
			t.Errorf("Read repeats %q", again)
		}
		_, err := h.Describe(th.Ref)
		must(t, err)
		_, err = h.Observe(only(agent(th.load(0))), harness.Agent{Ref: th.Ref, PID: 10})
		must(t, err)
		// A stored mark or cursor may be refused, but must not crash.
		_, _ = h.History(th.Ref, th.id+"/"+place)
		_, _ = h.Read(th.Ref, th.id+"/"+place, func(harness.Entry) {})
	})
}

func FuzzRolloutName(f *testing.F) {
	f.Add("rollout-2027-01-04T12-06-11-" + newID() + "_" + newID() + ".jsonl")
	f.Add("rollout-2027-01-04T12-06-11-.jsonl")
	f.Add("rollout-2027-01-04T12-06-11-" + newID() + ".jsonl.damaged-1")
	f.Fuzz(func(t *testing.T, file string) {
		if r, ok := parseRollout(file); ok && (!isID(r.thread) || !strings.HasSuffix(r.placeIn("/h"), ".jsonl") || !strings.HasPrefix(r.placeIn("/h"), "/h/sessions/")) {
			t.Errorf("%q passes for the rollout %+v", file, r)
		}
	})
}

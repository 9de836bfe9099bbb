package restore

import (
	"errors"
	"flag"
	"os"
	"testing"
	"time"

	"pgregory.net/rapid"

	"regroup/app/api"
	"regroup/harness"
	"regroup/store"
)

func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "5000")
	os.Exit(m.Run())
}

func drawFacts(t *rapid.T) Facts {
	yes := func(label string) bool { return rapid.Bool().Draw(t, label) }
	rarely := func(label string) bool { return rapid.IntRange(0, 5).Draw(t, label) == 3 }
	word := func(label string) string { return rapid.SampledFrom([]string{"", label}).Draw(t, label) }
	f := Facts{DirMissing: rarely("no folder")}
	if rarely("obstacle") {
		f.Obstacle = api.Errorf(api.CodeBinaryGone, "no program").Then("install it")
	}
	if f.Seat.Branch = word("branch"); rarely("no session") {
		return f
	}
	f.Seat.Session = store.Session{Key: "key", Mark: word("mark"), Talked: yes("talked"), ForkOf: word("parent"), Worktree: word("worktree")}
	if f.InVault = yes("in vault"); yes("found") {
		f.History = harness.History{Found: true, Mark: word("last"), Reaches: yes("reaches"), Torn: yes("torn")}
	} else {
		f.ParentFound = f.Seat.Session.ForkOf != "" && yes("parent found")
	}
	if rarely("held") {
		f.Holder = &Holder{PID: 7, Sure: yes("sure")}
	}
	if rarely("unknown") {
		f.Unknown = errors.New("unreadable")
	}
	return f
}

func TestNoPlanBreaksAPromise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawFacts(t)
		step, session := Plan(f), f.Seat.Session
		acts := step.Move == Resume || step.Move == Create || step.Move == PutBack
		switch {
		case acts && (f.Holder != nil || f.Unknown != nil):
			t.Fatal("it touches a session that may be open")
		case acts && (f.DirMissing || f.Obstacle != nil):
			t.Fatal("it starts elsewhere or otherwise")
		case step.Move == Create && (session.Talked || session.Mark != "" || session.ForkOf != "" || f.History.Found):
			t.Fatal("it starts blank in place of a conversation")
		case step.Move == Resume && session.Mark != "" && !f.History.Reaches:
			t.Fatal("it resumes a history that lacks the last turn")
		case step.Move == Refuse && (step.Why.Cause == "" || step.Why.Next == ""):
			t.Fatal("it refuses with no cause or remedy")
		case step.Move == PutBack && !f.InVault:
			t.Fatal("it puts back what the vault lacks")
		}
	})
}

func TestAutomaticStartsBackOffAndEnd(t *testing.T) {
	var b backoff
	now := time.Now()
	for _, seconds := range []time.Duration{1, 3, 9, 27, 81, 243} {
		if wait, allowed := b.wait(now); !allowed || wait != seconds*time.Second {
			t.Fatalf("try %d waits %v (allowed: %v), want %d s", b.tries, wait, allowed, seconds)
		}
		// It comes up, and dies within a minute.
		b.tries++
		b.runs(now)
		now = now.Add(time.Minute)
	}
	if _, allowed := b.wait(now); allowed {
		t.Fatal("there is no cap")
	}
	b.runs(now)
	if wait, allowed := b.wait(now.Add(time.Hour)); !allowed || wait != time.Second {
		t.Fatalf("after an hour up it waits %v (allowed: %v)", wait, allowed)
	}
}

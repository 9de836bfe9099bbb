//go:build linux

package codex

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"regroup/harness"
	"regroup/harness/harnesstest"
)

func TestATeamStartsAtOnceInAHomeThatHasNeverBeenUsed(t *testing.T) {
	d := subject().Drive(t)
	s := d.Setup()
	d.Must(os.RemoveAll(s.Home))
	var group errgroup.Group
	sessions := make([]string, 6)
	for i := range sessions {
		group.Go(func() (err error) {
			sessions[i], err = d.Harness.Create(d.Ctx, s)
			return err
		})
	}
	d.Must(group.Wait())
	listed, err := d.Harness.List(s.Home)
	d.Check(err == nil && len(listed) == len(sessions), "List gives %v, %v", listed, err)

	s.Session = sessions[0]
	live := d.Launch(s).Is(harness.NeedsYou)
	d.Check(live.LoginError && live.Session == "", "with no login it shows %+v", live)
}

func TestASecondAgentOnAnOpenSessionIsNeverVerified(t *testing.T) {
	d := subject().Drive(t)
	first := d.Open(d.Create(d.Setup()))
	first.Say("exhaust me @@limit@@")
	d.Check(!first.Is(harness.Limited).ResetAt.IsZero(), "the limit has no reset time")

	live := d.Launch(first.Setup).Is(harness.NeedsYou)
	d.Check(live.Session == "" && strings.Contains(live.Reason, "another program"), "the second agent shows %+v", live)
	d.Check(d.Holder(first.Setup.Ref) == first.Agent().PID, "Open gives the session to the second agent")

	first.Deliver("key1", "the limit is over")
	d.Heard("the limit is over")
	first.Is(harness.Idle)
}

// Codex indexes a rollout in databases, which know nothing of what a power cut or a move did to it.
func TestASessionGoesOnAfterALostEndAndAMoveThereAndBack(t *testing.T) {
	d := subject().Drive(t)
	s := d.Create(d.Setup())
	a := d.Open(s)
	a.Talk("safe on disk")
	history := d.History(s.Ref, "")
	safe := sizeOf(history.Path)
	a.Talk("lost in the cut")
	d.Reboot()
	d.Must(os.Truncate(history.Path, safe+50))
	_, err := d.Harness.PutBack(d.Ctx, s, d.Path("no vault"))
	d.Must(err)

	said := []string{"safe on disk"}
	visit := func(s harness.Setup, text string) *harnesstest.Running {
		a := d.Open(s)
		request := a.Talk(text)
		for _, earlier := range said {
			d.Check(request.Has(earlier), "%s: the model lacks %q: %+v", text, earlier, request.Turns)
		}
		d.Check(!request.Has("lost in the cut") && !request.Has("a wrong track"), "%s: the model was shown %+v", text, request.Turns)
		said = append(said, text)
		return a
	}
	visit(s, "after the cut").Stop()

	work := s
	work.Home = d.Path(".codex-work")
	d.Rig.Configure(d.Machine, work.Home, []string{d.Dir})
	d.Create(harness.Setup{Ref: harness.Ref{Home: work.Home}, Dir: s.Dir, Program: s.Program, Env: s.Env})
	d.Must(d.Harness.Move(d.Ctx, s.Home, work))
	a = visit(work, "on the other account")
	a.Talk("a wrong track")
	harnesstest.AwaitCodex(a.Pane, "a wrong track")
	rewind(a.Pane)
	a.Stop()

	d.Must(d.Harness.Move(d.Ctx, work.Home, s))
	_, err = d.Harness.Command(d.Ctx, s)
	if err == nil || !strings.Contains(err.Error(), "codex delete "+s.Session) {
		t.Fatalf("with an index from before the rewind, Command gives %v", err)
	}
	d.Must(d.Harness.Backup(d.Ctx, s.Ref, d.Path("vault")))
	d.Run(name, "delete", "--force", s.Session)
	_, err = d.Harness.PutBack(d.Ctx, s, d.Path("vault"))
	d.Must(err)
	visit(s, "back again")
}

// What Regroup adds to a first start, to every start, and to a message.
func BenchmarkCalls(b *testing.B) {
	m, h := harnesstest.NewBenchMachine(b), New()
	s := harness.Setup{
		Ref: harness.Ref{Home: h.Home(m.Env)}, Dir: m.Project("shop"), Program: []string{m.Bin + "/" + name},
		Env: m.Env, Self: m.Bin + "/regroup", CacheDir: b.TempDir(),
	}
	for _, call := range []struct {
		name string
		do   func() error
	}{
		{"Create", func() (err error) {
			s.Session = ""
			s.Session, err = h.Create(b.Context(), s)
			return err
		}},
		{"Command", func() error {
			_, err := h.Command(b.Context(), s)
			return err
		}},
		{"Deliver", func() error {
			key := strings.ReplaceAll(newID(), "-", "")
			return h.Deliver(b.Context(), nil, s, harness.Agent{}, harness.Message{Key: key, Text: key})
		}},
	} {
		b.Run(call.name, func(b *testing.B) {
			m.Must(call.do())
			for b.Loop() {
				m.Must(call.do())
			}
		})
	}
}

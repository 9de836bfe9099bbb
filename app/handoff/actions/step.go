// Package actions holds the long operations that carry a task on: refreshing a
// handoff, compact, rotate, fork and park. Each changes a seat in one
// transaction, so a power cut at any step leaves it on a session that resumes.
package actions

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/host"
	"regroup/app/restore"
	"regroup/app/vault"
	"regroup/harness"
)

// DefaultTimeout is how long an action waits for each of its steps.
const DefaultTimeout = 5 * time.Minute

// Progress is told of each step of an action. It may be nil, and park calls it from several goroutines.
type Progress func(target, step string)

// Func is an action.
type Func func(context.Context, *app.Core, api.Action, Progress) error

// run is one action on one seat, which it holds.
type run struct {
	*app.Seen
	c        *app.Core
	in       api.Action
	hold     *app.Hold
	progress Progress
}

// begin takes the seat that an action names. what completes "an agent cannot". The caller ends the hold.
func begin(ctx context.Context, c *app.Core, in api.Action, what string, progress Progress) (*run, error) {
	if err := allowed(c, in, what); err != nil {
		return nil, err
	}
	seat, err := handoff.Seat(c, in.Target)
	if err != nil {
		return nil, err
	}
	r := &run{Seen: &app.Seen{Seat: seat}, c: c, in: in, hold: c.NewHold(), progress: progress}
	return r, r.take(ctx)
}

func allowed(c *app.Core, in api.Action, what string) error {
	if in.Timeout < 0 {
		return api.Errorf(api.CodeUsage, "the timeout cannot be negative")
	}
	return c.UserOnly(what)
}

func (r *run) take(ctx context.Context) error {
	if err := r.look(ctx); err != nil {
		return err
	}
	_, err := r.hold.Take(ctx, r.ID, "checking")
	return err
}

func (r *run) look(ctx context.Context) error {
	s, err := r.c.ObserveRole(ctx, r.ID)
	if err == nil {
		r.Seen = s
	}
	return err
}

func (r *run) harness() harness.Harness { return r.c.Harnesses.Get(r.Harness) }

func (r *run) limit() time.Duration {
	return cmp.Or(time.Duration(r.in.Timeout)*time.Second, DefaultTimeout)
}

func (r *run) tell(text string) {
	if r.progress != nil {
		r.progress(r.Target(), text)
	}
}

// step shows on the role's card what the action does now.
func (r *run) step(ctx context.Context, text string) error {
	r.tell(text)
	_, err := r.hold.Take(ctx, r.ID, text)
	return err
}

var errLate = errors.New("the time is up")

// await looks at the seat until done says so, or returns errLate.
func (r *run) await(ctx context.Context, done func() (bool, error)) error {
	for start := time.Now(); ; {
		if err := r.look(ctx); err != nil {
			return err
		}
		if ok, err := done(); ok || err != nil {
			return err
		}
		if time.Since(start) > r.limit() {
			return errLate
		}
		if err := host.Pause(ctx, min(20*time.Millisecond+time.Since(start)/10, 500*time.Millisecond)); err != nil {
			return err
		}
	}
}

// mute reports whether the agent cannot take a turn, however long one waits.
func (r *run) mute() bool {
	return !r.Alive || r.State == api.Limited || r.State == api.NeedsYou && (!r.Launch.Verified || r.Live.LoginError)
}

func (r *run) resting() bool { return r.mute() || r.State == api.Idle }

// rest waits for the turn to end.
func (r *run) rest(ctx context.Context) error {
	if err := r.look(ctx); err != nil || r.resting() {
		return err
	}
	if err := r.step(ctx, "waiting for its turn to end"); err != nil {
		return err
	}
	err := r.await(ctx, func() (bool, error) { return r.resting(), nil })
	if errors.Is(err, errLate) {
		return r.timedOut("did not end its turn", "let it finish or raise --timeout")
	}
	return err
}

func (r *run) timedOut(what, next string) error {
	if r.State == api.NeedsYou {
		what, next = "is held up ("+r.Why.Cause+") and "+what, r.Why.Next
	}
	return api.Errorf(api.CodeTimeout, "%s %s within %s, and runs on as it was", r.Target(), what, r.limit()).Then("%s", next)
}

// confirm refuses to end an agent while something of the user's would go with it.
func (r *run) confirm() error {
	if err := restore.Stoppable(r.Seen); err != nil || !r.Alive || r.in.Force {
		return err
	}
	recall, err := r.c.Store.Recall(r.SessionRow)
	var losses []string
	switch {
	case r.Launch.Pane == "":
		losses = append(losses, "any draft in its own terminal, which Regroup cannot see")
	case r.Launch.Verified && r.harness().HasDraft(r.Agent.Screen()):
		losses = append(losses, "the draft in its prompt box")
	}
	if len(recall.Jobs) > 0 && recall.LaunchID == r.Launch.ID {
		losses = append(losses, "its background work ("+app.Printable(strings.Join(recall.Jobs, "; "))+")")
	}
	if err != nil || len(losses) == 0 {
		return err
	}
	return api.Errorf(api.CodeConfirm, "the agent of %s has to end, and with it would go %s", r.Target(), strings.Join(losses, " and ")).
		Then("to go ahead all the same, add --force")
}

// settle readies an agent for its end. It asks before a turn is spent, and again when the turn is over.
func (r *run) settle(ctx context.Context) error {
	if r.resting() {
		if err := r.confirm(); err != nil {
			return err
		}
	}
	if err := r.refresh(ctx); err != nil {
		return err
	}
	return r.confirm()
}

// end stops the agent, if it runs.
func (r *run) end(ctx context.Context) error {
	if err := errors.Join(r.step(ctx, "ending its agent"), restore.Stop(ctx, r.c, r.Seat), r.look(ctx)); err != nil {
		return err
	}
	// A session that is lost cannot be asked about its messages, which must not keep its role from going on.
	if err := handoff.Unask(ctx, r.c, r.Seat); err != nil {
		r.c.Log.Warn("withdraw a request for a handoff", "role", r.Target(), "err", err)
	}
	return nil
}

// keep reads the session's last turn, and copies it to the vault.
func (r *run) keep(ctx context.Context) error {
	if r.SessionRow == 0 {
		return nil
	}
	if err := handoff.Measure(ctx, r.c, r.Seat); err != nil {
		r.c.Log.Warn("read a session", "role", r.Target(), "err", err)
	}
	return vault.Fill(ctx, r.c, r.Session)
}

// whole makes sure that the session has a conversation, and if it is closed that its record is all there.
func (r *run) whole(ctx context.Context, verb string) error {
	if !r.Session.Talked {
		return api.Errorf(api.CodeInvalid, "%s has no conversation of its own to %s yet", r.Target(), verb).Then("give it a prompt first")
	}
	if r.Moved() {
		return api.Errorf(api.CodeBusy, "%s has not been carried to its new folder or home yet", r.Target()).Then("run: regroup restart %s", r.Target())
	}
	if r.Alive {
		return nil
	}
	if step, _ := restore.Ready(ctx, r.c, r.c.NewView(ctx), r.Seat, r.c.Login(ctx)); step.Why != nil {
		return step.Why
	}
	return nil
}

// start brings a held role's agent up.
func (r *run) start(ctx context.Context, id int64) error {
	r.c.EnsureWatcher()
	out, err := restore.Start(ctx, r.c, []int64{id}, restore.Options{Hold: r.hold, Insist: true})
	if i := slices.IndexFunc(out.Roles, func(o api.Outcome) bool { return o.Outcome == api.Failed || o.Outcome == api.Held }); err == nil && i >= 0 {
		o := out.Roles[i]
		return api.Errorf(o.Code, "%s/%s is seated on session %s, but is not ready: %s", o.Team, o.Role, o.Session, o.Reason).Then("%s", o.Remedy)
	}
	return err
}

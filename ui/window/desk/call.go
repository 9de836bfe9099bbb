package desk

import (
	"context"
	"errors"
	"reflect"

	"regroup/app/api"
	"regroup/ui/terminal"
)

// Work runs do off the UI thread, and then done on it.
func Work[Out any](d *Desk, do func(context.Context) (Out, error), done func(Out, error)) {
	d.pending++
	go func() {
		out, err := do(d.ctx)
		d.Post(func() {
			d.pending--
			done(out, err)
		})
	}()
}

// Call gives a machine an order of the user's. It wakes or reconnects the machine if need be.
func Call[In, Out any](d *Desk, m *Machine, op api.Op[In, Out], in In, done func(Out, error)) {
	Work(d, func(ctx context.Context) (out Out, err error) {
		client, err := m.Link.Client(ctx)
		if err != nil {
			return out, err
		}
		return op.Call(ctx, client, in)
	}, func(out Out, err error) {
		m.Revision++
		m.Orders++
		done(out, err)
	})
}

// Order is Call for an order whose only answer of interest is its error.
func Order[In, Out any](d *Desk, m *Machine, op api.Op[In, Out], in In, done func(error)) {
	Call(d, m, op, in, func(_ Out, err error) { done(err) })
}

// Query is an answer that a view draws. The view asks on every draw, and the
// bridge is called only when something differs, once at a time. The last answer stays meanwhile.
type Query[In, Out any] struct {
	Value  Out
	Err    *api.Error
	Loaded bool
	// OnAnswer, if set, is given each new Value.
	OnAnswer func(Out)

	asked  question[In]
	asking bool
}

type question[In any] struct {
	client *api.Client
	in     In
	stamp  int64
}

// Live keeps the answer up to date with every change on the machine.
func (q *Query[In, Out]) Live(d *Desk, m *Machine, op api.Op[In, Out], in In) Out {
	return q.Get(d, m, op, in, m.Revision)
}

// Get asks again when the input, the stamp or the connection is another. It never wakes a machine.
func (q *Query[In, Out]) Get(d *Desk, m *Machine, op api.Op[In, Out], in In, stamp int64) Out {
	now := question[In]{m.Client, in, stamp}
	if m.Client == nil || q.asking || q.asked.client == now.client && q.asked.stamp == stamp && reflect.DeepEqual(q.asked.in, in) {
		return q.Value
	}
	q.asked, q.asking = now, true
	Work(d, func(ctx context.Context) (Out, error) { return op.Call(ctx, now.client, in) }, func(out Out, err error) {
		q.asking = false
		if errors.Is(err, api.ErrClosed) {
			return // the window says so once, at its top
		}
		if q.Err = api.AsError(err); err == nil {
			q.Value, q.Loaded = out, true
		}
		if err == nil && q.OnAnswer != nil {
			q.OnAnswer(out)
		}
	})
	return q.Value
}

// Expire has the next Get ask again.
func (q *Query[In, Out]) Expire() { q.asked = question[In]{} }

// Asking reports whether a newer answer is on its way.
func (q *Query[In, Out]) Asking() bool { return q.asking }

// OpenTerminal attaches the user's terminal to a team or a role.
func (d *Desk) OpenTerminal(m *Machine, target string) {
	choice := d.Prefs.Terminal
	Work(d, func(ctx context.Context) (api.None, error) {
		args, err := m.Link.Attach(ctx, target)
		if err == nil {
			err = terminal.Open(choice, args)
		}
		return api.None{}, err
	}, func(_ api.None, err error) { d.Fail(err) })
}

// Changed is nil for a value that the user left as it was, so that an edit does not undo an agent's.
func Changed[T comparable](old, now T) *T {
	if old == now {
		return nil
	}
	return &now
}

package restore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// Exec claims a launch for this process, and becomes its agent. It returns only if that fails.
func Exec(ctx context.Context, c *app.Core, ticket app.Ticket) error {
	login := takeEnv(c.RunDir(ticket))
	if login == nil {
		login = c.Login(ctx)
		seat, err := c.Store.Seat(ticket.Role)
		if err != nil {
			return failLaunch(ctx, c, ticket, err)
		}
		if why := app.MissingSecrets(seat, login); why != nil {
			return failLaunch(ctx, c, ticket, why)
		}
		login = login.Without(seat.Stray...)
	}
	// The terminal's own variables, without those that would lead an agent's tmux to the managed server.
	terminal := harness.Env(os.Environ()).Only("TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION")
	return failLaunch(ctx, c, ticket, become(ctx, c, ticket, login.With(terminal...), os.Getenv("TMUX_PANE")))
}

// Here makes this process the agent of a seat, in the caller's own terminal
// and environment, with the same plan and guard as any start. It returns only if that fails.
func Here(ctx context.Context, c *app.Core, roleID int64) error {
	s, err := c.ObserveRole(ctx, roleID)
	if err != nil {
		return err
	}
	if s.State.Running() {
		return api.Errorf(api.CodeSessionOpen, "%s is running already", s.Target()).Then("run: regroup attach %s", s.Target())
	}
	hold := c.NewHold()
	seat, err := hold.Take(ctx, roleID, "starting")
	if err != nil {
		return err
	}
	defer hold.End(ctx)
	env := c.Shell.Without(c.Markers()...).With(c.Shell.Only("TMUX", "TMUX_PANE")...)
	if server, err := c.Tmux(); err == nil && server.Holds(env.Get("TMUX")) {
		env = env.Without("TMUX", "TMUX_PANE")
	}
	fillAll(ctx, c)
	if len(seat.Stray) > 0 {
		env = lend(&seat, env, env, c.Login(ctx))
	}
	step, note := Ready(ctx, c, c.NewView(ctx), seat, env)
	key := seat.Session.Key
	switch step.Move {
	case Refuse, Leave:
		return step.Why
	case Create:
		if key, err = create(ctx, c, seat, env); err != nil {
			return err
		}
	default:
	}
	if note != "" {
		fmt.Fprintln(os.Stderr, "regroup:", note)
	}
	_ = os.RemoveAll(c.RunDir(app.TicketOf(seat)))
	seat, err = c.Store.Change(ctx, roleID, func(tx *store.Store, seat *store.Seat) error {
		return newLaunch(tx, seat, store.Terminal, key)
	})
	if err != nil {
		return err
	}
	ticket := app.TicketOf(seat)
	return failLaunch(ctx, c, ticket, become(ctx, c, ticket, env, ""))
}

func become(ctx context.Context, c *app.Core, ticket app.Ticket, login harness.Env, pane string) error {
	seat, err := claim(ctx, c, ticket, pane)
	if err != nil {
		return err
	}
	recall(ctx, c, seat, login)
	if err := os.Chdir(seat.WorkDir()); err != nil {
		return api.Errorf(api.CodeFolderGone, "its folder cannot be entered: %v", err).Then("if it has moved, run: regroup edit %s --dir FOLDER", seat.Target())
	}
	seat.Stray = nil // login holds only those that were lent
	setup, err := c.Setup(seat, login)
	if err != nil {
		return err
	}
	h := c.Harnesses.Get(seat.Harness)
	if parent := seat.Session.ForkOf; parent != "" {
		history, err := h.History(setup.Ref, "")
		if err != nil {
			return err
		}
		if !history.Found {
			setup.ForkOf = parent
		}
	}
	launch := app.LaunchVar + "=" + ticket.String()
	setup.RunDir, setup.SelfEnv, setup.Env = c.RunDir(ticket), setup.SelfEnv.With(launch), setup.Env.With(launch, "PWD="+setup.Dir)
	if err := os.MkdirAll(setup.RunDir, 0o700); err != nil {
		return err
	}
	if err := errors.Join(app.KeepSpare(c.Paths, ticket), noteMounts(c, seat)); err != nil {
		return err
	}
	setup.Procs = host.Look()
	command, err := h.Command(ctx, setup)
	if err != nil {
		return err
	}
	err = syscall.Exec(command.Args[0], command.Args, command.Env)
	return api.Errorf(api.CodeBinaryGone, "%s cannot be run: %v", command.Args[0], err).Then("install %s again", h.Info().Title)
}

// claim makes this process the launch's. Whatever was planned, a session that has been opened since stays with its process.
func claim(ctx context.Context, c *app.Core, ticket app.Ticket, pane string) (store.Seat, error) {
	return c.Store.Change(ctx, ticket.Role, func(tx *store.Store, seat *store.Seat) error {
		if seat.Launch.ID != ticket.Launch || seat.Launch.PID != 0 || seat.Intent != store.Run {
			return errOvertaken
		}
		v := c.NewView(ctx)
		facts := Facts{Seat: *seat}
		facts.Holder, facts.Unknown = holder(v, *seat)
		if step, held := guard(facts); held {
			return step.Why
		}
		seat.Launch.Process, seat.Launch.Pane = app.Identity(v.Procs, os.Getpid()), pane
		// In the user's terminal the hold is this very process, which is about to become the agent.
		if seat.Action.Process == seat.Launch.Process {
			seat.Action = store.Action{}
		}
		return nil
	})
}

// failLaunch keeps the cause for whoever waits for the launch, and returns it.
func failLaunch(ctx context.Context, c *app.Core, ticket app.Ticket, cause error) error {
	if errors.Is(cause, errOvertaken) || errors.Is(cause, store.ErrNotFound) {
		return api.Errorf(api.CodeBusy, "launch %s has been replaced or used", ticket).Then("to start the role, run: regroup restore")
	}
	_, err := c.Store.Change(ctx, ticket.Role, func(_ *store.Store, seat *store.Seat) error {
		if seat.Launch.ID == ticket.Launch {
			seat.Problem = app.AsProblem(cause)
		}
		return nil
	})
	return errors.Join(cause, err)
}

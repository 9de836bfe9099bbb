package app

import (
	"fmt"
	"os"
	"slices"

	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// LaunchVar names an agent's launch to its hooks and tools.
const LaunchVar = "REGROUP_LAUNCH"

// Ticket names one launch of one role.
type Ticket struct{ Role, Launch int64 }

// TicketOf returns the ticket of a seat's latest launch.
func TicketOf(seat store.Seat) Ticket { return Ticket{seat.ID, seat.Launch.ID} }

func (t Ticket) String() string { return fmt.Sprintf("%d.%d", t.Role, t.Launch) }

// ParseTicket reads what String wrote. Anything else gives the zero Ticket.
func ParseTicket(text string) Ticket {
	var t Ticket
	if _, err := fmt.Sscanf(text, "%d.%d", &t.Role, &t.Launch); err != nil {
		return Ticket{}
	}
	return t
}

// Identify sets Caller if this process descends from an agent.
func (c *Core) Identify() error {
	ps := host.Look()
	above := ps.Ancestors(os.Getppid())
	seats, err := c.Store.SeatsRunBy(host.Boot(), above)
	if err != nil {
		return err
	}
	// A background job loses its parent, and keeps the variable.
	if ticket := ParseTicket(os.Getenv(LaunchVar)); len(seats) == 0 && ticket.Role != 0 {
		if seat, err := c.Store.Seat(ticket.Role); err == nil && seat.Launch.ID == ticket.Launch {
			if seat.Launch.Boot != host.Boot() {
				return errBlind()
			}
			seats = append(seats, seat)
		}
	}
	seats = slices.DeleteFunc(seats, func(s store.Seat) bool { return !Runs(ps, s.Launch) })
	slices.SortStableFunc(seats, func(a, b store.Seat) int {
		return slices.Index(above, a.Launch.PID) - slices.Index(above, b.Launch.PID)
	})
	// The sessions of a shared daemon have one process.
	if len(seats) > 1 && seats[0].Launch.PID == seats[1].Launch.PID {
		seats = slices.DeleteFunc(seats, func(s store.Seat) bool { return !c.namesSession(s.Session.Key) })
		if len(seats) != 1 {
			return api.Errorf(api.CodeForbidden, "this command comes from one of several agents that share a process").Then("run it in a terminal of your own")
		}
	}
	if len(seats) > 0 {
		c.Caller = &seats[0]
	}
	return nil
}

// namesSession reports whether a harness's marker variable holds the session's id.
func (c *Core) namesSession(key string) bool {
	return slices.ContainsFunc(c.Markers(), func(name string) bool { return key != "" && os.Getenv(name) == key })
}

// UserOnly refuses an agent. what completes "an agent cannot".
func (c *Core) UserOnly(what string) error {
	if c.Caller == nil {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "this command comes from the agent of %s, and an agent cannot %s", c.Caller.Target(), what).Then("ask the user")
}

// reach refuses an agent any team but its own.
func (c *Core) reach(team string) error {
	if c.Caller == nil {
		return nil
	}
	if named, err := c.Store.TeamNamed(team); err == nil && named.ID == c.Caller.TeamID {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "the agent of %s reaches only its own team, not %q", c.Caller.Target(), team).Then("ask the user")
}

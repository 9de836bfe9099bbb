package desk

import (
	"slices"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/kit"
)

// Machine is a link, as the UI thread last saw it.
type Machine struct {
	Link *link.Link
	link.State
	// Revision rises with everything that may have changed the machine's data, and Orders with what the user did here.
	Revision, Orders int64
	// Restoring holds the roles that a restore from this window is bringing back.
	Restoring map[string]bool
	// Back is set from when roles come back until the user has read the recap.
	Back bool
	// Harnesses are those that the machine has.
	Harnesses Query[api.None, api.Harnesses]

	roles []Role
	lost  map[string]bool
	home  string
}

// NewMachine starts to follow a link.
func NewMachine(l *link.Link) *Machine {
	m := &Machine{Link: l, Restoring: map[string]bool{}, lost: map[string]bool{}}
	m.update()
	return m
}

func (m *Machine) update() {
	m.State = m.Link.State()
	m.Revision++
	if m.Client != nil {
		m.home = m.Client.Hello.Home
	}
	m.roles = nil
	for _, t := range m.Teams() {
		m.roles = append(m.roles, t.Members()...)
	}
	for _, r := range m.roles {
		switch {
		case r.Lost() && r.Code != api.CodeNeverStarted:
			m.lost[r.Target()] = true
		case m.lost[r.Target()] && r.Known() && r.State != api.Starting:
			m.Back = m.Back || r.State.Running()
			delete(m.lost, r.Target())
		}
	}
}

// ID is the machine's part of a place.
func (m *Machine) ID() string { return m.Link.Machine.ID() }

// Name is what the user calls the machine.
func (m *Machine) Name() string {
	if m.Link.Machine.Kind == link.Local {
		return text.T("machine.local")
	}
	return m.Link.Machine.Name
}

// Known reports whether the machine's status can be believed.
func (m *Machine) Known() bool { return m.Phase == link.Connected || m.Phase == link.Asleep }

// Teams returns the machine's teams.
func (m *Machine) Teams() []Team {
	teams := make([]Team, len(m.Status.Teams))
	for i, t := range m.Status.Teams {
		teams[i] = Team{t, m}
	}
	return teams
}

// Roles returns the machine's roles for which keep holds.
func (m *Machine) Roles(keep func(Role) bool) []Role { return Where(m.roles, keep) }

// Machine returns the machine with that id, or nil.
func (d *Desk) Machine(id string) *Machine {
	if i := slices.IndexFunc(d.Machines, func(m *Machine) bool { return m.ID() == id }); i >= 0 {
		return d.Machines[i]
	}
	return nil
}

// NameOn adds its machine to a name, if there are several: two may have a team of one name.
func (d *Desk) NameOn(m *Machine, name string) string {
	if len(d.Machines) > 1 {
		return name + " (" + m.Name() + ")"
	}
	return name
}

// OrFirst returns m while it is one of the machines, and else the first of them, or nil.
func (d *Desk) OrFirst(m *Machine) *Machine {
	if len(d.Machines) == 0 {
		return nil
	}
	return d.Machines[max(0, slices.Index(d.Machines, m))]
}

// Teams returns the teams of every machine.
func (d *Desk) Teams() (teams []Team) {
	for _, m := range d.Machines {
		teams = append(teams, m.Teams()...)
	}
	return teams
}

// Team returns the team of a place.
func (d *Desk) Team(at place.Place) (Team, bool) {
	if m := d.Machine(at.Machine); m != nil {
		if i := slices.IndexFunc(m.Status.Teams, func(t api.Team) bool { return t.Name == at.Team }); i >= 0 {
			return Team{m.Status.Teams[i], m}, true
		}
	}
	return Team{}, false
}

// Role returns the role of a place.
func (d *Desk) Role(at place.Place) (Role, bool) {
	t, _ := d.Team(at)
	if i := slices.IndexFunc(t.Roles, func(r api.Role) bool { return r.Name == at.Role }); i >= 0 {
		return Role{&t.Roles[i], t.Name, t.On}, true
	}
	return Role{}, false
}

// Team is a team, and where it is.
type Team struct {
	api.Team
	On *Machine
}

// Place is a view of the team.
func (t Team) Place(view place.View) place.Place {
	return place.Place{View: view, Machine: t.On.ID(), Team: t.Name}
}

// Key tells the team from those of every machine.
func (t Team) Key() string { return t.On.ID() + " " + t.Name }

// Unseated reports whether it is the built-in team, which has no board or messages.
func (t Team) Unseated() bool { return t.Name == api.Unseated }

// Title is the team's name on screen.
func (t Team) Title() string {
	if t.Unseated() {
		return text.T("team.unseated")
	}
	return t.Name
}

// Members returns the roles in the order of the reporting tree.
func (t Team) Members() []Role {
	roles := make([]Role, len(t.Roles))
	for i := range t.Roles {
		roles[i] = Role{&t.Roles[i], t.Name, t.On}
	}
	return roles
}

// Options offers the roles, after an empty value with that label.
func (t Team) Options(none string) []kit.Option {
	options := []kit.Option{{Label: none}}
	for _, r := range t.Roles {
		options = append(options, kit.Option{Value: r.Name, Label: r.Name})
	}
	return options
}

// Role is a role, and where it is.
type Role struct {
	*api.Role
	Team string
	On   *Machine
}

// Target is team/role.
func (r Role) Target() string { return r.Team + "/" + r.Name }

// Place is the role's page.
func (r Role) Place() place.Place {
	return place.Place{View: place.Role, Machine: r.On.ID(), Team: r.Team, Role: r.Name}
}

// Known reports whether the role's state can be believed.
func (r Role) Known() bool { return r.On.Known() }

// Running reports whether an agent holds the role.
func (r Role) Running() bool { return r.Known() && r.State.Running() }

// Down reports whether the role is offline, and no restore has it in hand.
func (r Role) Down() bool {
	return r.Known() && r.State == api.Offline && r.Action == "" && !r.On.Restoring[r.Target()]
}

// Lost reports whether a restore that does not name the role would start it.
func (r Role) Lost() bool { return r.Known() && r.State == api.Offline && !r.Unticked }

// Failed reports whether the role is offline for a cause that has a remedy of its own.
func (r Role) Failed() bool {
	plain := []api.Code{"", api.CodeRebooted, api.CodeDied, api.CodeParked, api.CodeNeverStarted}
	return r.Down() && !slices.Contains(plain, r.Code)
}

// NeedsUser reports whether nothing will happen to the role until the user acts.
func (r Role) NeedsUser() bool { return r.Known() && r.State == api.NeedsYou || r.Failed() }

// Where returns the elements for which keep holds.
func Where[T any](list []T, keep func(T) bool) (kept []T) {
	for _, element := range list {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// Targets names the roles.
func Targets(roles []Role) []string {
	targets := make([]string, len(roles))
	for i, r := range roles {
		targets[i] = r.Target()
	}
	return targets
}

package tray

import (
	"slices"
	"strings"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/text"
)

// roleID names a role among all machines.
type roleID struct {
	machine link.Machine
	target  string
}

// death tells one end of an agent from the next. It holds no name where it can, since a rename is no news.
type death struct {
	machine link.Machine
	launch  int64
	session string
}

// role is a role, and where it is.
type role struct {
	api.Role
	link *link.Link
	team string
}

func (r role) target() string { return r.team + "/" + r.Name }

func (r role) id() roleID { return roleID{r.link.Machine, r.target()} }

func (r role) death() death {
	d := death{r.link.Machine, r.Launch, r.Session}
	if d.session == "" {
		d.session = r.target()
	}
	return d
}

func (r role) place() place.Place {
	return place.Place{View: place.Role, Machine: r.link.Machine.ID(), Team: r.team, Role: r.Name}
}

// lost reports whether a restore that does not name the role would start it, and none is doing so.
func (r role) lost() bool { return r.State == api.Offline && !r.Unticked && r.Action == "" }

func (r role) alarming() bool { return r.lost() && r.Alarm }

func (r role) needsYou() bool { return r.State == api.NeedsYou }

func (r role) running() bool { return r.State.Running() }

// willWork reports whether restoring it starts a turn, which costs money.
func (r role) willWork() bool { return r.lost() && (r.CutOff || r.Queued > 0) }

func rolesOf(l *link.Link, teams ...api.Team) []role {
	var roles []role
	for _, team := range teams {
		for _, r := range team.Roles {
			roles = append(roles, role{r, l, team.Name})
		}
	}
	return roles
}

// roles returns none for a machine that cannot be reached, whose agents may be well.
func (m machine) roles() []role {
	if m.Phase == link.Unreachable {
		return nil
	}
	return rolesOf(m.Link, m.Status.Teams...)
}

func where(roles []role, keep func(role) bool) []role {
	return slices.DeleteFunc(slices.Clone(roles), func(r role) bool { return !keep(r) })
}

// on adds the machine's name to a title, unless it is this computer.
func on(m link.Machine, title string) string {
	if m.Kind == link.Local {
		return title
	}
	return text.T("tray.on", title, m.Name)
}

// named lists roles by team: "shop: lead, api; blog: editor".
func named(roles []role) string {
	const most = 8
	var list strings.Builder
	for i, r := range roles[:min(len(roles), most)] {
		switch {
		case i == 0:
			list.WriteString(r.team + ": ")
		case r.team != roles[i-1].team:
			list.WriteString("; " + r.team + ": ")
		default:
			list.WriteString(", ")
		}
		list.WriteString(r.Name)
	}
	if len(roles) > most {
		return text.N("tray.and_more", len(roles)-most, list.String())
	}
	return list.String()
}

// placeOf returns the one role's page, or else the teams.
func placeOf(roles []role) place.Place {
	p := roles[0].place()
	if len(roles) > 1 {
		p.View, p.Role = place.Teams, ""
	}
	return p
}

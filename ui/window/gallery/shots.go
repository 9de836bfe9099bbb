package main

import (
	"fyne.io/fyne/v2"

	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/drive"
)

// shot is a view of a sample, and the way there.
type shot struct {
	name, sample string
	at           place.Place
	then         func(*drive.User)
	first        bool
	hosts        []string
}

func shots() []shot {
	tap := func(keys ...string) func(*drive.User) {
		return func(u *drive.User) {
			for _, key := range keys {
				u.Tap(text.T(key))
			}
		}
	}
	ctrl := func(key fyne.KeyName) func(*drive.User) { return func(u *drive.User) { u.Ctrl(key) } }
	menu := func(of string, keys ...string) func(*drive.User) {
		return func(u *drive.User) {
			u.Tap(text.T("do.more", of))
			tap(keys...)(u)
		}
	}
	shop := func(v place.View) place.Place { return place.Place{View: v, Team: "shop"} }
	long := func(v place.View) place.Place { return place.Place{View: v, Team: longTeam} }
	api := place.Place{View: place.Role, Team: "shop", Role: "api"}
	return []shot{
		{name: "teams", sample: "shop"},
		{name: "teams-one", sample: "one"},
		{name: "teams-many", sample: "many"},
		{name: "teams-none", sample: "none"},
		{name: "teams-machines", sample: "shop", hosts: []string{"build", "gpu"}},
		{name: "rebooted", sample: "rebooted"},
		{name: "checklist", sample: "rebooted", then: tap("restore.choose")},
		{name: "restored", sample: "rebooted", then: func(u *drive.User) {
			tap("restore.all")(u)
			u.See(text.T("recap.back"))
		}},
		{name: "team", sample: "shop", at: shop(desk.TeamView)},
		{name: "team-many", sample: "many", at: long(desk.TeamView)},
		{name: "new-team", sample: "shop", then: ctrl(fyne.KeyN)},
		{name: "browse", sample: "shop", then: func(u *drive.User) {
			tap("add.team", "do.browse")(u)
			u.Settle()
			u.Fill(text.T("field.folder"), "/usr\n")
		}},
		{name: "role", sample: "shop", at: api},
		{name: "role-failed", sample: "many", at: place.Place{View: place.Role, Team: longTeam, Role: longRole}},
		{name: "role-menu", sample: "shop", at: api, then: menu("shop/api")},
		{name: "role-rotate", sample: "shop", at: api, then: menu("shop/api", "do.rotate")},
		{name: "role-remove", sample: "shop", at: api, then: menu("shop/api", "do.remove")},
		{name: "handoff", sample: "shop", at: api, then: tap("role.tab.handoff")},
		{name: "handoff-edit", sample: "shop", at: api, then: tap("role.tab.handoff", "handoff.edit")},
		{name: "history", sample: "shop", at: api, then: tap("role.tab.history")},
		{name: "launch", sample: "shop", at: api, then: tap("role.tab.launch")},
		{name: "board", sample: "shop", at: shop(place.Board)},
		{name: "board-many", sample: "many", at: long(place.Board)},
		{name: "board-none", sample: "one", at: place.Place{View: place.Board, Team: "notes"}},
		{name: "task", sample: "shop", at: shop(place.Board), then: func(u *drive.User) { u.Tap(refunds) }},
		{name: "task-new", sample: "shop", at: shop(place.Board), then: ctrl(fyne.KeyN)},
		{name: "messages", sample: "shop", at: shop(place.Messages)},
		{name: "messages-many", sample: "many", at: long(place.Messages)},
		{name: "sessions", sample: "shop", at: place.Place{View: place.Sessions}},
		{name: "seat", sample: "shop", at: place.Place{View: place.Sessions}, then: func(u *drive.User) { u.Tap(looseSession, text.T("do.seat")) }},
		{name: "health", sample: "shop", at: place.Place{View: desk.HealthView}},
		{name: "settings", sample: "shop", at: place.Place{View: place.Settings}, hosts: []string{"build", "gpu"}},
		{name: "switcher", sample: "shop", then: ctrl(fyne.KeyK)},
		{name: "keys", sample: "shop", then: ctrl(fyne.KeySlash)},
		{name: "welcome", sample: "none", first: true},
		{name: "welcome-agents", sample: "by-hand", first: true},
	}
}

package tray

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/notify"
	"regroup/ui/place"
	"regroup/ui/terminal"
	"regroup/ui/text"
)

// report tells the user what came of a click, even with notifications turned off.
func (t *tray) report(n notify.Note) {
	slog.Warn(n.Title, "detail", n.Body)
	t.change(func() { t.reports = append(t.reports, n) })
}

func (t *tray) window(at place.Place) {
	if err := t.Window(at); err != nil {
		t.report(notify.Note{Title: text.T("tray.no_window"), Body: text.Error(err) + "\n" + text.T("tray.use_cli")})
	}
}

func (t *tray) opener(at place.Place) func() { return func() { t.window(at) } }

// openRole leads to a running agent's pane, and otherwise to the page that says what to do.
func (t *tray) openRole(r role) {
	if r.running() && r.Tmux != nil {
		t.attach(r.link, r.target())
	} else {
		t.window(r.place())
	}
}

// openFirst may get no role: a menu that is open can still show an item that has been hidden.
func (t *tray) openFirst(roles []role) {
	if len(roles) > 0 {
		t.openRole(roles[0])
	}
}

func (t *tray) attach(l *link.Link, target string) {
	args, err := l.Attach(t.ctx, target)
	if err == nil {
		err = terminal.Open(t.settings().Terminal, args)
	}
	if err != nil {
		t.report(notify.Note{Title: text.T("tray.no_terminal", target), Body: text.Error(err), Click: t.opener(place.Place{View: place.Settings})})
	}
}

// restoreAlarming restores what is offline on a machine by now, which may differ from what a notification said.
func (t *tray) restoreAlarming(l *link.Link) {
	t.restore(where(rolesOf(l, l.State().Status.Teams...), role.alarming))
}

func (t *tray) restore(roles []role) {
	byMachine := map[*link.Link][]role{}
	for _, r := range roles {
		byMachine[r.link] = append(byMachine[r.link], r)
	}
	for l, roles := range byMachine {
		go t.restoreOn(l, roles)
	}
}

func (t *tray) restoreOn(l *link.Link, roles []role) {
	count := func(by int) {
		t.change(func() {
			for _, r := range roles {
				t.restoring[r.id()] += by
			}
		})
	}
	count(1)
	defer count(-1)
	failed, err := t.callRestore(l, roles)
	switch {
	case t.ctx.Err() != nil:
	case err != nil:
		t.report(notify.Note{Title: on(l.Machine, text.T("tray.restore_failed")), Body: text.Error(err), Click: t.opener(placeOf(roles)), Stay: true})
	case len(failed) > 0:
		t.report(t.failureNote(failed))
	}
}

// callRestore returns the roles that did not come back, each with the outcome's reason and remedy.
// One that is held up by a dialog has a notification of its own.
func (t *tray) callRestore(l *link.Link, roles []role) ([]role, error) {
	client, err := l.Client(t.ctx)
	if err != nil {
		return nil, err
	}
	order := api.Restore{OfflineOnly: true}
	for _, r := range roles {
		order.Targets = append(order.Targets, r.target())
	}
	outcomes, err := api.OpRestore.Call(t.ctx, client, order)
	if err != nil || outcomes.OK() {
		return nil, err
	}
	status, err := api.OpStatus.Call(t.ctx, client, api.Target{})
	if err != nil {
		return nil, err
	}
	var failed []role
	for _, r := range rolesOf(l, status.Teams...) {
		i := slices.IndexFunc(outcomes.Roles, func(o api.Outcome) bool {
			return o.Team == r.team && o.Role == r.Name && (o.Outcome == api.Failed || o.Outcome == api.Held)
		})
		if i >= 0 && !r.needsYou() {
			r.Reason, r.Remedy = outcomes.Roles[i].Reason, outcomes.Roles[i].Remedy
			failed = append(failed, r)
			t.change(func() { t.explained[r.death()] = true })
		}
	}
	return failed, nil
}

func (t *tray) failureNote(failed []role) notify.Note {
	var body strings.Builder
	for _, r := range failed {
		fmt.Fprintf(&body, "%s: %s\n", r.target(), notify.Plain(text.Core(r.Reason), 250))
	}
	if len(failed) == 1 && failed[0].Remedy != "" {
		body.WriteString("→ " + text.Core(failed[0].Remedy))
	}
	return notify.Note{
		Title: on(failed[0].link.Machine, text.N("tray.not_restored", len(failed))), Body: body.String(),
		Click: t.opener(placeOf(failed)), Stay: true,
	}
}

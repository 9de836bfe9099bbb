package settings

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"regroup/app/api"
	"regroup/packaging/autostart"
	"regroup/ui/link"
	"regroup/ui/prefs"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/roles"
)

// Welcome is the first run: what was found, start at login, and a first team.
type Welcome struct {
	d        *desk.Desk
	icon     fyne.Resource
	machines machines
	doctor   desk.Query[api.None, api.Findings]
	login    bool
	team     desk.Setting
	left     map[string]bool // the found agents that the user unticked
	looked   int64
	busy     bool
	problem  *api.Error
	// offer is set for one who has teams already, and no start at login.
	offer bool
}

// NewWelcome prepares the first run.
func NewWelcome(d *desk.Desk, icon fyne.Resource) *Welcome {
	w := &Welcome{d: d, icon: icon, machines: machines{d: d}, login: true, left: map[string]bool{}}
	w.machines.look()
	desk.Work(d, func(context.Context) (autostart.State, error) { return autostart.Status() },
		func(state autostart.State, err error) { w.offer = err == nil && !state.On })
	return w
}

// Due reports whether the first run should fill the window. One who has a team, or roles to restore, is past it.
func (w *Welcome) Due() bool {
	return w.busy || w.problem != nil || !slices.ContainsFunc(w.d.Machines, func(m *desk.Machine) bool {
		return m.Link.Machine.Kind == link.Local && m.Phase == link.Connecting ||
			len(m.Roles(func(r desk.Role) bool { return r.Team != api.Unseated || r.Lost() })) > 0
	})
}

// Offer asks one who is past the first run, once, about start at login.
func (w *Welcome) Offer() kit.Node {
	answer := func(on bool) func() {
		return func() {
			w.login = on
			w.finish()
		}
	}
	return kit.If(w.offer && len(w.d.Teams()) > 0, kit.Box{Fill: look.Well, Kid: desk.Notice(look.Info, look.Accent, text.T("welcome.offer"), "",
		kit.Button{Label: text.T("settings.login"), Compact: true, OnTap: answer(true)}, desk.Dismiss(answer(false)))})
}

func (w *Welcome) finish() {
	if w.login {
		setLogin(w.d, true, func(_ autostart.State, err error) { w.d.Fail(err) })
	}
	w.d.SetPrefs(func(p *prefs.Prefs) { p.FirstRunDone = true })
}

// Draw fills the window.
func (w *Welcome) Draw() kit.Node {
	d := w.d
	parts := []kit.Node{
		kit.Inset(12, 0, 4, 0, kit.Column(4, kit.Inset(0, 0, 8, 0, kit.Center(kit.Picture(w.icon, 56))),
			kit.Heading(text.T("welcome.title")).Sized(22).Centered(), kit.Body(text.T("welcome.detail")).In(look.Muted).Wrap().Centered())),
		w.machines.distributions(),
	}
	first := kit.Button{Label: text.T("welcome.create"), Style: kit.Primary, Disabled: true}
	if m := d.OrFirst(nil); m != nil {
		found := m.Roles(func(r desk.Role) bool { return r.Team == api.Unseated && r.Session != "" })
		w.awaitHarness(m)
		parts = append(parts, w.faults(m), kit.If(len(found) > 0, w.agents(found)), harnesses(d, m), kit.If(len(found) == 0, w.agents(nil)))
		first.Disabled, first.OnTap = m.Client == nil, func() {
			w.finish()
			roles.Add(d, m, "")
		}
		if chosen := desk.Where(found, func(r desk.Role) bool { return !w.left[r.Session] }); len(chosen) > 0 {
			first.Label, first.Disabled = text.N("welcome.adopt", len(chosen)), w.team.Trimmed() == "" || w.busy
			first.OnTap = func() { w.adopt(chosen, "") }
		}
	}
	login := kit.Column(0, kit.Body(text.T("settings.login")), kit.Small(text.T("welcome.login.hint")))
	foot := kit.Row(8, kit.Check(text.T("settings.login"), w.login, login, func(on bool) { w.login = on }), kit.Spring(),
		kit.Button{Label: text.T("welcome.skip"), Style: kit.Quiet, OnTap: w.finish}, first)
	page := kit.Column(0, kit.Grow(desk.Sheet("welcome", 660, parts...)), kit.Rule(),
		kit.Pad(12, desk.Margin, kit.Narrow(660, kit.Column(8, desk.Problem(w.problem), foot))))
	if size := d.Window.Canvas().Size(); size.Height > 860 {
		return kit.Box{Fill: look.Side, Kid: kit.Center(kit.Size(740, 740, kit.Box{Fill: look.Page, Line: look.Line, Radius: 14, Kid: page}))}
	}
	return page
}

// awaitHarness looks again while none is installed, since the user may be installing one.
func (w *Welcome) awaitHarness(m *desk.Machine) {
	if m.Harnesses.Loaded && !slices.ContainsFunc(m.Harnesses.Value.Harnesses, func(h api.Harness) bool { return h.Path != "" }) {
		if beat := w.d.Beat(3 * time.Second); beat != w.looked {
			w.looked = beat
			m.Harnesses.Expire()
		}
	}
}

// faults says what to install before any team can run, and looks again until that is done.
func (w *Welcome) faults(m *desk.Machine) kit.Node {
	isFault := func(f api.Finding) bool { return f.Level == api.Fault && f.Role == "" && f.Check == "tmux" }
	var stamp int64
	if slices.ContainsFunc(w.doctor.Value.Findings, isFault) {
		stamp = w.d.Beat(5 * time.Second)
	}
	faults := desk.Where(w.doctor.Get(w.d, m, api.OpDoctor, api.None{}, stamp).Findings, isFault)
	return kit.If(len(faults) > 0, desk.List(kit.Each(faults, func(f api.Finding) kit.Node { return finding(w.d, m, f) })...))
}

func (w *Welcome) agents(found []desk.Role) kit.Node {
	if len(found) == 0 {
		return desk.Section(text.T("welcome.agents"), desk.List(desk.Line(kit.Icon(look.Info, 16, look.Muted), text.T("welcome.no_agents"), text.T("welcome.no_agents.hint"))))
	}
	rows := kit.Each(found, func(r desk.Role) kit.Node {
		words := kit.Column(0, kit.Body(desk.Dots(r.Name, r.Title)), kit.Small(desk.Dots(desk.HarnessTitle(r.Harness), r.On.Short(r.Dir))))
		return kit.Pad(2, 8, kit.Check(r.Name, !w.left[r.Session], kit.Grow(words), func(on bool) { w.left[r.Session] = !on }))
	})
	if !w.busy && w.problem == nil { // those that are seated leave the list
		w.team.Follow(strings.TrimSuffix(found[0].Name, "-"+found[0].Harness))
	}
	name := kit.Pad(10, 14, desk.Labelled(text.T("welcome.team"), kit.Field{Input: &w.team.Input, Placeholder: "shop"}, text.T("welcome.team.hint")))
	return desk.Section(text.T("welcome.agents"), desk.List(append([]kit.Node{name}, rows...)...))
}

// adopt seats the agents one after another, the first as the lead of the others.
func (w *Welcome) adopt(agents []desk.Role, lead string) {
	if w.busy = len(agents) > 0; !w.busy {
		w.finish()
		return
	}
	r := agents[0]
	desk.Order(w.d, r.On, api.OpAdopt, api.Adopt{Target: w.team.Trimmed() + "/" + r.Name, Session: r.Session, ReportsTo: lead}, func(err error) {
		if w.busy, w.problem = false, api.AsError(err); err == nil {
			w.adopt(agents[1:], cmp.Or(lead, r.Name))
		}
	})
}

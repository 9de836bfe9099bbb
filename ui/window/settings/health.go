package settings

import (
	"slices"
	"strconv"
	"strings"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

type health struct {
	d        *desk.Desk
	m        *desk.Machine
	runs     int64
	doctors  map[*desk.Machine]*desk.Query[api.None, api.Findings]
	drilling map[string]bool
	all      bool
}

// Health answers whether a restore would work now, and proves it with a drill.
func Health(d *desk.Desk) desk.Page {
	h := &health{d: d, doctors: map[*desk.Machine]*desk.Query[api.None, api.Findings]{}, drilling: map[string]bool{}}
	return desk.Page{Draw: h.draw, OnShow: h.again}
}

func (h *health) again() {
	h.runs++
	for _, m := range h.d.Machines {
		m.Harnesses.Expire()
	}
}

func (h *health) draw() kit.Node {
	d, title := h.d, kit.Heading(text.T("nav.health"))
	if h.m = d.OrFirst(h.m); h.m == nil {
		return desk.Frame(title, nil, d.NoMachine())
	}
	if h.doctors[h.m] == nil {
		h.doctors[h.m] = &desk.Query[api.None, api.Findings]{}
	}
	doctor := h.doctors[h.m]
	findings := doctor.Get(d, h.m, api.OpDoctor, api.None{}, h.runs).Findings
	report := kit.Column(16, desk.Problem(doctor.Err), kit.If(!doctor.Loaded && doctor.Err == nil, desk.Waiting(nil)), kit.If(doctor.Loaded, h.report(findings)))
	drills := kit.Each(desk.Where(h.m.Teams(), func(t desk.Team) bool { return !t.Unseated() }), h.drill)
	return desk.Frame(title, []kit.Node{
		kit.If(len(d.Machines) > 1, kit.Width(160, d.MachineChoice(&h.m))),
		kit.Button{Label: text.T("health.again"), Icon: look.Restore, Disabled: doctor.Asking(), OnTap: h.again},
	}, desk.Sheet("health", sheetWidth, report,
		kit.If(len(drills) > 0, desk.Section(text.T("drill.title"), kit.Column(6, desk.List(drills...), hint("drill.hint")))),
		harnesses(d, h.m)))
}

func levelSign(level api.Level) desk.Sign {
	switch level {
	case api.Fault:
		return desk.Sign{Glyph: look.Offline, Color: look.Bad}
	case api.Warning:
		return desk.Sign{Glyph: look.Alert, Color: look.Warn}
	case api.Noted:
		return desk.Sign{Glyph: look.Info, Color: look.Muted}
	default:
		return desk.Sign{Glyph: look.Done, Color: look.Good}
	}
}

func finding(d *desk.Desk, m *desk.Machine, f api.Finding) kit.Node {
	team, role, ofRole := strings.Cut(f.Role, "/")
	show := kit.Button{Label: text.T("sessions.role"), Compact: true, OnTap: d.Goer(place.Place{View: place.Role, Machine: m.ID(), Team: team, Role: role})}
	subject := f.Role
	if key := "health.of." + f.Check; !ofRole && text.Has(key) {
		subject = text.T(key)
	}
	if f.Check == "autostart" && f.Level != api.Fine && m.Link.Machine.Kind == link.Local {
		return remedied(d, levelSign(f.Level), desk.Sentence(f.Text), "",
			kit.Button{Label: text.T("nav.settings"), Compact: true, OnTap: d.Goer(place.Place{View: place.Settings})})
	}
	return remedied(d, levelSign(f.Level), desk.Dots(subject, desk.Sentence(f.Text)), f.Remedy, kit.If(ofRole && f.Level != api.Fine, show))
}

func (h *health) report(findings []api.Finding) kit.Node {
	of := func(level api.Level) []api.Finding {
		return desk.Where(findings, func(f api.Finding) bool { return f.Level == level })
	}
	faults, warnings, fine := of(api.Fault), of(api.Warning), of(api.Fine)
	verdict := desk.Callout(look.Done, look.Good, text.T("health.well"), text.T("health.well.hint"))
	switch {
	case len(faults) > 0:
		verdict = desk.Callout(look.Offline, look.Bad, text.N("health.faults", len(faults)), text.T("health.faults.hint"))
	case len(warnings) > 0:
		verdict = desk.Callout(look.Alert, look.Warn, text.N("health.warnings", len(warnings)), text.T("health.well.hint"))
	}
	shown := slices.Concat(faults, warnings, of(api.Noted))
	if h.all {
		shown = append(shown, fine...)
	}
	rows := kit.Each(shown, func(f api.Finding) kit.Node { return kit.Keyed(f.Role+f.Text, finding(h.d, h.m, f)) })
	if len(fine) > 0 && !h.all {
		rows = append(rows, desk.Line(levelSign(api.Fine).Icon(16), text.N("health.passed", len(fine)), "",
			kit.Button{Label: text.T("do.show"), Compact: true, Style: kit.Quiet, OnTap: func() { h.all = true }}))
	}
	return kit.Column(12, verdict, kit.If(len(rows) > 0, desk.List(rows...)))
}

func (h *health) drill(t desk.Team) kit.Node {
	d := h.d
	run := kit.Button{Label: text.T("drill.run"), Compact: true, Disabled: h.drilling[t.Key()], OnTap: func() {
		d.Ask(desk.Form{Title: text.T("drill.ask", t.Name), Detail: text.T("drill.ask.detail"), Confirm: text.T("drill.yes"), Danger: true,
			Submit: func(done func(error)) {
				h.drilling[t.Key()] = true
				desk.Call(d, t.On, api.OpDrill, api.Target{Target: t.Name}, func(result api.Drill, err error) {
					delete(h.drilling, t.Key())
					if d.Fail(err); err == nil && !result.Passed {
						d.Warn(t.Name, drillSummary(result))
					}
				})
				done(nil)
			}})
	}}
	icon, detail := kit.Icon(look.Todo, 16, look.Faint), text.T("drill.never")
	var show kit.Node
	if last := t.LastDrill; h.drilling[t.Key()] {
		icon, detail = kit.Icon(look.Starting, 16, look.Accent), text.T("do.working")
	} else if last != nil {
		icon, detail = passSign(last.Passed).Icon(16), desk.Dots(drillSummary(*last), d.Ago(last.At))
		show = kit.Button{Label: text.T("drill.details"), Compact: true, Style: kit.Quiet, OnTap: func() { showDrill(d, t, *last) }}
	}
	return kit.Keyed(t.Name, desk.Line(icon, t.Name, detail, show, run))
}

func passSign(passed bool) desk.Sign {
	if passed {
		return levelSign(api.Fine)
	}
	return levelSign(api.Fault)
}

func drillSummary(drill api.Drill) string {
	if !drill.Passed {
		return text.T("drill.failed")
	}
	return text.T("drill.passed", strconv.FormatFloat(drill.Seconds, 'f', 1, 64))
}

func showDrill(d *desk.Desk, t desk.Team, drill api.Drill) {
	side := func(key string, s api.DrillSide) kit.Node {
		return kit.If(s.State != "", kit.Small(desk.Dots(text.T(key), text.T("state."+string(s.State)), desk.ShortSession(s.Session), t.On.Short(s.Dir))))
	}
	d.Show(600, desk.Dots(t.Name, drillSummary(drill)), func(func()) kit.Node {
		return kit.Scroll{Kid: kit.Ruled(kit.Each(drill.Roles, func(r api.DrillRole) kit.Node {
			sign := passSign(r.After.State.Running() && r.Before.Session == r.After.Session && r.Before.Dir == r.After.Dir)
			if r.Note != "" {
				sign = levelSign(api.Warning)
			}
			return kit.Pad(10, 20, kit.RowTop(10, kit.Pad(2, 0, sign.Icon(16)), kit.Grow(kit.Column(1, kit.Body(r.Role),
				side("drill.before", r.Before), side("drill.after", r.After), kit.Small(desk.Sentence(r.Note)).Wrap().OrNothing()))))
		})...)}
	})
}

// harnesses lists those that a machine has, and how to get the others.
func harnesses(d *desk.Desk, m *desk.Machine) kit.Node {
	rows := kit.Each(m.Harnesses.Get(d, m, api.OpHarnesses, api.None{}, 0).Harnesses, func(h api.Harness) kit.Node {
		name := kit.Width(110, kit.Body(h.Title))
		if h.Path == "" {
			return kit.Height(44, kit.Pad(0, 14, kit.Row(12, kit.Icon(look.Vacant, 16, look.Faint), name, kit.Rigid(kit.Small(text.T("health.missing"))), kit.Grow(d.Command(h.Install)))))
		}
		return kit.Height(44, kit.Pad(0, 14, kit.Row(12, levelSign(api.Fine).Icon(16), name, kit.Grow(kit.Small(m.Short(h.Path)).Tail()), kit.Small(h.Version))))
	})
	missing := slices.ContainsFunc(m.Harnesses.Value.Harnesses, func(h api.Harness) bool { return h.Path == "" })
	return kit.If(len(rows) > 0, desk.Section(text.T("health.harnesses"), kit.Column(6, desk.List(rows...), kit.If(missing, hint("health.missing.hint")))))
}

package settings

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/prefs"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// machines chooses the machines that the window and the tray show.
type machines struct {
	d     *desk.Desk
	host  kit.Input
	found []string
	noWSL *api.Error
}

// look asks WSL for its distributions, where there is such a thing.
func (s *machines) look() {
	if link.ThroughWSL {
		desk.Work(s.d, func(context.Context) ([]string, error) { return link.Distributions() },
			func(names []string, err error) { s.found, s.noWSL = names, api.AsError(err) })
	}
}

func (s *machines) distributions() kit.Node {
	d := s.d
	var rows []kit.Node
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.found, d.Prefs.Distributions)))) {
		rows = append(rows, toggle(name, s.standing(link.Machine{Kind: link.WSL, Name: name}), slices.Contains(d.Prefs.Distributions, name), func(on bool) {
			d.SetPrefs(func(p *prefs.Prefs) { p.Distributions = including(p.Distributions, name, on) })
		}))
	}
	if s.noWSL != nil {
		rows = append(rows, remedied(d, desk.Sign{Glyph: look.Alert, Color: look.Bad}, desk.Sentence(s.noWSL.Cause), s.noWSL.Next,
			kit.Button{Label: text.T("do.again"), Compact: true, OnTap: s.look}))
	}
	return kit.If(len(rows) > 0, desk.Section(text.T("settings.wsl"), kit.Column(6, desk.List(rows...), hint("settings.wsl.hint"))))
}

func (s *machines) hosts() kit.Node {
	d := s.d
	rows := kit.Each(d.Prefs.Hosts, func(name string) kit.Node {
		return kit.Keyed(name, desk.Line(kit.Icon(look.Machine, 16, look.Muted), name, s.standing(link.Machine{Kind: link.SSH, Name: name}),
			kit.Button{Label: text.T("settings.host.forget"), Compact: true, OnTap: func() {
				d.SetPrefs(func(p *prefs.Prefs) { p.Hosts = including(p.Hosts, name, false) })
			}}))
	})
	add := func() {
		name := strings.TrimPrefix(s.host.Trimmed(), "ssh ")
		if name == "" || strings.HasPrefix(name, "-") || strings.ContainsFunc(name, unicode.IsSpace) {
			d.Warn(text.T("settings.host.bad"), text.T("settings.host.bad.hint"))
			return
		}
		s.host.Set("")
		d.SetPrefs(func(p *prefs.Prefs) { p.Hosts = including(p.Hosts, name, true) })
	}
	rows = append(rows, kit.Pad(10, 14, kit.Row(8, kit.Grow(kit.Field{Input: &s.host, Placeholder: "user@host", OnSubmit: add}),
		kit.Button{Label: text.T("settings.host.add"), Disabled: s.host.Trimmed() == "", OnTap: add})))
	return desk.Section(text.T("settings.hosts"), kit.Column(6, desk.List(rows...), hint("settings.hosts.hint")))
}

// standing says how the connection to a machine stands.
func (s *machines) standing(machine link.Machine) string {
	switch m := s.d.Machine(machine.ID()); {
	case m == nil:
		return ""
	case m.Err != nil:
		return desk.Dots(text.T("phase.unreachable"), text.Error(m.Err))
	case m.Client != nil:
		return desk.Dots(text.T("phase.connected"), "Regroup "+m.Client.Hello.Version)
	default:
		return text.T("phase." + string(m.Phase))
	}
}

func including(names []string, name string, on bool) []string {
	names = slices.DeleteFunc(names, func(other string) bool { return other == name })
	if on {
		return append(names, name)
	}
	return names
}

func hint(key string) kit.Node { return kit.Small(text.T(key)).In(look.Faint).Wrap() }

// remedied is a row with its remedy below it. One that ends in a command to run can be copied.
func remedied(d *desk.Desk, sign desk.Sign, title, remedy string, after ...kit.Node) kit.Node {
	var command kit.Node
	said := text.Core(remedy)
	if before, line, ok := strings.Cut(remedy, ": "); ok && (strings.HasSuffix(before, "run") || strings.HasPrefix(before, "run ")) && strings.HasSuffix(said, line) {
		said, command = strings.TrimSpace(strings.TrimSuffix(said, line)), d.Command(line)
	}
	words := kit.Column(4, kit.Body(title).Selectable(), kit.If(said != "", kit.Small(desk.Capital(said)).Selectable()), command)
	return kit.Pad(10, 14, kit.RowTop(12, kit.Pad(2, 0, sign.Icon(16)), kit.Grow(words), kit.Rigid(kit.Row(8, after...))))
}

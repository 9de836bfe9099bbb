// Package settings draws the settings, the health checks and the first run.
package settings

import (
	"context"
	"slices"
	"strconv"

	"regroup/app/api"
	"regroup/packaging/autostart"
	"regroup/ui/prefs"
	"regroup/ui/terminal"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/teams"
)

const sheetWidth = 720

type page struct {
	d         *desk.Desk
	login     autostart.State
	terminals []string
	machines  machines
	cores     map[*desk.Machine]*core
}

// New is the settings of this computer, and those of each machine's core.
func New(d *desk.Desk) desk.Page {
	p := &page{d: d, machines: machines{d: d}, cores: map[*desk.Machine]*core{}}
	return desk.Page{Draw: p.draw, OnShow: func() {
		for _, c := range p.cores {
			c.config.Expire()
		}
		p.machines.look()
		desk.Work(d, func(context.Context) (autostart.State, error) { return autostart.Status() }, p.gotLogin)
		desk.Work(d, func(context.Context) ([]string, error) { return terminal.Installed(), nil }, func(names []string, _ error) { p.terminals = names })
	}}
}

func (p *page) gotLogin(state autostart.State, err error) {
	if p.d.Fail(err); err == nil {
		p.login = state
	}
}

// setLogin turns start at login on or off.
func setLogin(d *desk.Desk, on bool, done func(autostart.State, error)) {
	desk.Work(d, func(context.Context) (autostart.State, error) {
		if !on {
			return autostart.State{}, autostart.Off()
		}
		self, err := autostart.Self()
		if err != nil {
			return autostart.State{}, err
		}
		return autostart.On(self)
	}, done)
}

func (p *page) draw() kit.Node {
	d := p.d
	choice := func(key, value string, options []kit.Option, set func(*prefs.Prefs, string)) kit.Node {
		return desk.Line(nil, text.T(key), "", kit.Width(200, kit.Choice(text.T(key), value, options, func(picked string) {
			d.SetPrefs(func(p *prefs.Prefs) { set(p, picked) })
		})))
	}
	languages := []kit.Option{{Label: text.T("settings.system")}}
	for _, l := range text.Languages() {
		languages = append(languages, kit.Option{Value: l.Code, Label: l.Name})
	}
	themes := []kit.Option{{Label: text.T("settings.system")}, {Value: "light", Label: text.T("settings.light")}, {Value: "dark", Label: text.T("settings.dark")}}
	loginHint := text.T("settings.login.hint")
	if p.login.Problem != "" {
		loginHint = desk.Dots(desk.Sentence(p.login.Problem), text.Core(p.login.Remedy))
	}
	parts := []kit.Node{
		desk.Section(text.T("settings.general"), desk.List(
			toggle(text.T("settings.login"), loginHint, p.login.On, func(on bool) { setLogin(d, on, p.gotLogin) }),
			toggle(text.T("settings.notify"), text.T("settings.notify.hint"), !d.Prefs.Quiet, func(on bool) { d.SetPrefs(func(p *prefs.Prefs) { p.Quiet = !on }) }),
			p.terminal(),
			choice("settings.language", d.Prefs.Language, languages, func(p *prefs.Prefs, code string) { p.Language = code }),
			choice("settings.theme", d.Prefs.Theme, themes, func(p *prefs.Prefs, mode string) { p.Theme = mode }))),
	}
	for _, m := range d.Machines {
		if p.cores[m] == nil {
			p.cores[m] = &core{}
		}
		parts = append(parts, p.cores[m].draw(d, m))
	}
	parts = append(parts, p.machines.distributions(), p.machines.hosts(), kit.Small("Regroup "+api.Version).In(look.Faint).Centered())
	return desk.Frame(kit.Heading(text.T("nav.settings")), nil, desk.Sheet("settings", sheetWidth, parts...))
}

func toggle(label, hint string, on bool, onChange func(bool)) kit.Node {
	return desk.Line(nil, label, hint, kit.Switch(label, on, onChange))
}

func (p *page) terminal() kit.Node {
	const other = "\x00"
	d, label := p.d, text.T("settings.terminal")
	options := []kit.Option{{Label: text.T("settings.terminal.auto")}}
	for _, name := range p.terminals {
		options = append(options, kit.Option{Value: name, Label: name})
	}
	set := func(choice string) { d.SetPrefs(func(p *prefs.Prefs) { p.Terminal = choice }) }
	pick := func(choice string) {
		if choice != other {
			set(choice)
			return
		}
		var command kit.Input
		if !slices.Contains(p.terminals, d.Prefs.Terminal) {
			command.Set(d.Prefs.Terminal)
		}
		d.Ask(desk.Form{Title: label, Detail: text.T("settings.terminal.command"), Confirm: text.T("do.save"), Focus: &command,
			Body: func() kit.Node { return kit.Field{Input: &command, Mono: true, Placeholder: "alacritty -e"} },
			Submit: func(done func(error)) {
				set(command.Trimmed())
				done(nil)
			}})
	}
	options = append(options, kit.Option{Value: other, Label: text.T("settings.terminal.other")})
	return desk.Line(nil, label, "", kit.Width(200, kit.Choice(label, d.Prefs.Terminal, options, pick)))
}

// core is the settings that a machine's core keeps.
type core struct {
	config  desk.Query[api.None, api.Config]
	command desk.Setting
}

func (c *core) draw(d *desk.Desk, m *desk.Machine) kit.Node {
	title := text.T("settings.agents")
	if len(d.Machines) > 1 {
		title = desk.Dots(title, m.Name())
	}
	config := c.config.Get(d, m, api.OpConfig, api.None{}, m.Orders)
	if !c.config.Loaded {
		return kit.If(c.config.Err != nil, desk.Section(title, desk.Problem(c.config.Err)))
	}
	set := func(change func(*api.Config)) {
		change(&c.config.Value)
		desk.Order(d, m, api.OpSetConfig, c.config.Value, d.Fail)
	}
	var sizes []kit.Option
	for _, mb := range slices.Compact(slices.Sorted(slices.Values([]int{512, 1024, 2048, 5120, 10240, 51200, config.VaultMB}))) {
		label := text.T("size.mb", strconv.Itoa(mb))
		if mb > 0 && mb%1024 == 0 {
			label = text.T("size.gb", strconv.Itoa(mb/1024))
		}
		sizes = append(sizes, kit.Option{Value: strconv.Itoa(mb), Label: label})
	}
	c.command.Follow(config.NotifyCommand)
	saveCommand := func() { set(func(config *api.Config) { config.NotifyCommand = c.command.Trimmed() }) }
	rows := []kit.Node{
		toggle(text.T("settings.awake"), text.T("settings.awake.hint"), config.KeepAwake, func(on bool) { set(func(c *api.Config) { c.KeepAwake = on }) }),
		desk.Line(nil, text.T("settings.vault"), text.T("settings.vault.hint"), kit.Width(200, kit.Choice(text.T("settings.vault"), strconv.Itoa(config.VaultMB), sizes,
			func(mb string) { set(func(c *api.Config) { c.VaultMB, _ = strconv.Atoi(mb) }) }))),
		desk.Line(nil, text.T("settings.command"), text.T("settings.command.hint"),
			kit.If(c.command.Changed() != nil, kit.Button{Label: text.T("do.save"), Style: kit.Primary, OnTap: saveCommand}),
			kit.Width(200, kit.Field{Input: &c.command.Input, Mono: true, Placeholder: "~/bin/notify", OnSubmit: saveCommand})),
	}
	for _, t := range m.Teams() {
		rows = append(rows, kit.If(!t.Unseated(), teams.AutoRestore(d, t, text.T("settings.auto", t.Name), "")))
	}
	return desk.Section(title, desk.List(rows...))
}

package desk

import (
	"strings"

	"regroup/app/api"
	"regroup/ui/place"
	"regroup/ui/text"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// Margin is the room beside a page's content.
const Margin = 20

// Frame is a page: a bar with its title and actions, over a body that takes the rest.
func Frame(title kit.Node, actions []kit.Node, body kit.Node) kit.Node {
	bar := kit.Row(12, kit.Grow(title), kit.Rigid(kit.Row(8, actions...)))
	return kit.Column(0, kit.Height(52, kit.Pad(0, Margin, bar)), kit.Rule(), kit.Grow(body))
}

// Sheet is a scrolling column of at most that width.
func Sheet(key string, width float32, parts ...kit.Node) kit.Node {
	return kit.Scroll{Key: key, Kid: kit.Pad(Margin, Margin, kit.Narrow(width, kit.Column(16, parts...)))}
}

// Section is content under a small heading, with actions beside it.
func Section(title string, body kit.Node, actions ...kit.Node) kit.Node {
	head := kit.Row(8, kit.Grow(kit.Body(title).Bold()), kit.Rigid(kit.Row(8, actions...)))
	return kit.Column(8, head, body)
}

// List is rows on a card.
func List(rows ...kit.Node) kit.Node { return kit.Card(kit.Ruled(rows...)) }

// Line is a row of a List: a title and a detail, with something before and after.
func Line(before kit.Node, title, detail string, after ...kit.Node) kit.Node {
	words := kit.Column(1, kit.Body(title).Wrap(), kit.Small(detail).Wrap().OrNothing())
	return kit.Pad(10, 14, kit.Row(12, before, kit.Grow(words), kit.Rigid(kit.Row(8, after...))))
}

// Empty fills a view that has nothing to show, and says what to do next.
func Empty(g look.Glyph, title, hint string, actions ...kit.Node) kit.Node {
	badge := kit.Size(48, 48, kit.Box{Fill: look.Well, Radius: 12, Kid: kit.Center(kit.Icon(g, 24, look.Muted))})
	return kit.Pad(32, Margin, kit.Align(0.5, 0.4, kit.Width(380, kit.Column(6,
		kit.Inset(0, 0, 8, 0, kit.Center(badge)),
		kit.Heading(title).Wrap().Centered(),
		kit.Body(hint).In(look.Muted).Wrap().Centered(),
		kit.Inset(10, 0, 0, 0, kit.Center(kit.Row(8, actions...)))))))
}

// Callout is something that the user should know, on a wash of its colour.
func Callout(g look.Glyph, c look.Color, title, detail string, actions ...kit.Node) kit.Node {
	return kit.Box{Fill: look.Wash(c), Radius: 8, Kid: Notice(g, c, title, detail, actions...)}
}

// Notice is a Callout with no background. Where the actions would crowd the words, they go below them.
func Notice(g look.Glyph, c look.Color, title, detail string, actions ...kit.Node) kit.Node {
	words := kit.Column(1, kit.Body(title).Bold().Wrap(), kit.If(detail != "", kit.Small(detail).Selectable()))
	icon := kit.Pad(2, 0, kit.Icon(g, 16, c))
	actions = Where(actions, func(n kit.Node) bool { return n != nil })
	return kit.Pad(10, 14, kit.Sized(func(width float32) kit.Node {
		if buttons := kit.Row(8, actions...); width-kit.Wants(buttons) > max(240, width*0.55) {
			return kit.Row(12, kit.Grow(kit.RowTop(10, icon, kit.Grow(words))), kit.Rigid(buttons))
		}
		return kit.RowTop(10, icon, kit.Grow(kit.Column(8, words, kit.Flow(8, actions...))))
	}))
}

// Problem shows an error with its next step, or nothing for nil.
func Problem(err *api.Error, actions ...kit.Node) kit.Node {
	if err == nil {
		return nil
	}
	return Callout(look.Alert, look.Bad, Sentence(err.Cause), Sentence(err.Next), actions...)
}

// Waiting stands in for an answer that has not come: its error, or a word.
func Waiting(err *api.Error) kit.Node {
	if err != nil {
		return kit.Pad(Margin, Margin, kit.Column(0, Problem(err)))
	}
	return kit.Pad(32, Margin, kit.Center(kit.Small(text.T("do.loading"))))
}

// Labelled is a control of a form, with a hint below it if there is one.
func Labelled(label string, control kit.Node, hint string) kit.Node {
	return kit.Column(4, kit.Small(label), control, kit.Small(hint).In(look.Faint).Wrap().OrNothing())
}

// Pair puts two controls side by side.
func Pair(a, b kit.Node) kit.Node { return kit.RowTop(12, kit.Grow(a), kit.Grow(b)) }

// Command is a line for the user to run, with a button that copies it.
func (d *Desk) Command(line string) kit.Node {
	copyIt := kit.Button{Label: text.T("do.copy"), Icon: look.Copy, IconOnly: true, Compact: true, Style: kit.Quiet, OnTap: func() { d.Copy(line) }}
	return kit.Box{Fill: look.Well, Radius: 6, Kid: kit.Inset(4, 4, 4, 10, kit.Row(8, kit.Grow(kit.Code(line).Selectable()), copyIt))}
}

// More is the button that opens a thing's menu.
func More(name string, menu func() []kit.MenuItem) kit.Node {
	return kit.Button{Label: text.T("do.more", name), Icon: look.More, IconOnly: true, Compact: true, Style: kit.Quiet, Menu: menu}
}

// Avatar is the initial of a name, on a tile.
func Avatar(name string, size float32) kit.Node {
	initial := ""
	for _, r := range name {
		initial = strings.ToUpper(string(r))
		break
	}
	return kit.Size(size, size, kit.Box{Fill: look.AccentWash, Radius: size / 4,
		Kid: kit.Center(kit.Body(initial).Sized(float32(int(size * 0.55))).Bold().In(look.Accent))})
}

// NoMachine fills a view while there is no machine to show.
func (d *Desk) NoMachine() kit.Node {
	return Empty(look.Machine, text.T("teams.no_machine"), text.T("teams.no_machine.hint"),
		kit.Button{Label: text.T("nav.settings"), Style: kit.Primary, OnTap: d.Goer(place.Place{View: place.Settings})})
}

// MachineChoice lets the user pick a machine, where there are several.
func (d *Desk) MachineChoice(m **Machine) kit.Node {
	var options []kit.Option
	for _, other := range d.Machines {
		options = append(options, kit.Option{Value: other.ID(), Label: other.Name()})
	}
	if len(options) < 2 {
		return nil
	}
	return kit.Choice(text.T("machine.label"), (*m).ID(), options, func(id string) { *m = d.Machine(id) })
}

package teams

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"regroup/app/api"
	"regroup/ui/prefs"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/roles"
)

// banner leads a machine from a reboot back to work: the offer to restore, its progress, and the recap.
type banner struct {
	d     *desk.Desk
	m     *desk.Machine
	plan  desk.Query[api.Restore, api.Outcomes]
	recap desk.Query[api.Target, api.Recap]
	// boot is the machine's, and recapped the last one whose recap was shown.
	boot, recapped string
}

// Restorable returns the roles that a machine's Restore button brings back.
func Restorable(m *desk.Machine) []desk.Role {
	return m.Roles(func(r desk.Role) bool { return r.Down() && r.Lost() && !r.Failed() })
}

func (b *banner) draw() kit.Node {
	var n kit.Node
	b.noticeBoot()
	starting := b.m.Roles(func(r desk.Role) bool { return r.Known() && r.State == api.Starting })
	switch lost := Restorable(b.m); {
	case len(b.m.Restoring) > 0:
		n = b.progress()
	case len(lost) > 0:
		n = b.offer(lost)
	case b.m.Back && len(starting) == 0 && len(b.m.Roles(desk.Role.Running)) > 0:
		n = b.back()
	default:
		return nil
	}
	return kit.Keyed("banner "+b.m.ID(), n)
}

func (b *banner) panel(g look.Glyph, c look.Color, title string, body kit.Node, actions ...kit.Node) kit.Node {
	if len(b.d.Machines) > 1 {
		title = desk.Dots(title, b.m.Name())
	}
	badge := kit.Size(32, 32, kit.Box{Fill: look.Wash(c), Radius: 8, Kid: kit.Center(kit.Icon(g, 18, c))})
	head := kit.Row(12, badge, kit.Grow(kit.Heading(title).Lines(2)), kit.Rigid(kit.Row(8, actions...)))
	return kit.Box{Fill: look.Wash(c), Radius: 10, Kid: kit.Pad(14, 14, kit.Column(6, head, kit.Inset(0, 0, 0, 44, body)))}
}

func (b *banner) offer(lost []desk.Role) kit.Node {
	title := text.N("restore.lost", len(lost))
	if !slices.ContainsFunc(lost, func(r desk.Role) bool { return r.Code != api.CodeRebooted }) {
		title = text.N("restore.rebooted", len(lost))
	}
	working, refused := desk.Targets(desk.Where(lost, roles.WillWork)), []string(nil)
	waiting := 0
	for _, r := range lost {
		waiting += r.Queued
	}
	plan := b.plan.Get(b.d, b.m, api.OpRestore, api.Restore{Targets: desk.Targets(lost), DryRun: true}, int64(waiting))
	if b.plan.Loaded && !b.plan.Asking() {
		working = nil
		for _, o := range plan.Roles {
			if o.Outcome == api.Failed {
				refused = append(refused, o.Team+"/"+o.Role)
			} else if o.WillWork != "" {
				working = append(working, o.Team+"/"+o.Role)
			}
		}
	}
	fact := func(key string, names []string) kit.Node {
		return kit.If(len(names) > 0, labelled(text.T(key), desk.Names(names)))
	}
	facts := kit.Column(3,
		fact("restore.were", desk.Targets(lost)),
		fact("restore.cut_off", desk.Targets(desk.Where(lost, func(r desk.Role) bool { return r.CutOff }))),
		fact("restore.will_work", working),
		fact("restore.will_fail", refused),
		kit.If(len(working) == 0, kit.Small(text.T("restore.quiet")).Wrap()))
	return b.panel(look.Restore, look.Accent, title, facts,
		kit.Button{Label: text.T("restore.choose"), Style: kit.Quiet, OnTap: func() { roles.Checklist(b.d, b.m.Roles(desk.Role.Down)) }},
		kit.Button{Label: text.T("restore.all"), Style: kit.Primary, OnTap: func() { roles.Restore(b.d, lost, false) }})
}

func labelled(label, value string) kit.Node {
	return kit.RowTop(8, kit.Width(160, kit.Body(label).In(look.Muted)), kit.Grow(kit.Body(value).Lines(3)))
}

func (b *banner) progress() kit.Node {
	all := len(b.m.Restoring)
	back := len(b.m.Roles(func(r desk.Role) bool { return b.m.Restoring[r.Target()] && r.Running() && r.State != api.Starting }))
	return b.panel(look.Starting, look.Accent, text.T("restore.progress", strconv.Itoa(back), strconv.Itoa(all)),
		kit.Column(8, kit.Meter(float32(back)/float32(all), look.Accent), kit.Small(text.T("restore.progress.hint")).Wrap()))
}

// noticeBoot has the recap shown once in each boot, also after a restore that the window did not see.
func (b *banner) noticeBoot() {
	if b.m.Client == nil || b.m.Client.Hello.Boot == b.boot {
		return
	}
	b.boot = b.m.Client.Hello.Boot
	desk.Work(b.d, func(context.Context) ([]byte, error) { return prefs.Read(b.memory()) }, func(last []byte, _ error) {
		if len(last) == 0 {
			b.remember()
		} else if string(last) != b.boot {
			b.m.Back = true
		}
	})
}

func (b *banner) memory() string { return "recap" + url.QueryEscape(b.m.ID()) + ".boot" }

// remember may fail, which costs only a second showing.
func (b *banner) remember() {
	if boot := b.boot; boot != b.recapped {
		b.recapped = boot
		desk.Work(b.d, func(context.Context) (api.None, error) { return api.None{}, prefs.Write(b.memory(), []byte(boot)) }, func(api.None, error) {})
	}
}

func (b *banner) back() kit.Node {
	b.remember()
	recap := b.recap.Live(b.d, b.m, api.OpRecap, api.Target{})
	return b.panel(look.Done, look.Good, text.T("recap.back"), recapOf(b.d, b.m, recap, 3), desk.Dismiss(func() { b.m.Back = false }))
}

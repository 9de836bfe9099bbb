package roles

import (
	"strings"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// Trouble says what holds a role up, under that title, and offers the remedies as buttons.
func Trouble(d *desk.Desk, r desk.Role, title string) kit.Node {
	sign, detail := r.Sign(), ""
	if cause := desk.Sentence(r.Reason); !strings.Contains(title, cause) {
		detail = cause
	}
	buttons, whole := remedies(d, r)
	if !whole && r.Remedy != "" {
		detail = strings.TrimSpace(detail + "\n" + desk.Sentence(r.Remedy))
	}
	return desk.Notice(sign.Glyph, sign.Color, title, detail, kit.Each(buttons, func(b kit.Button) kit.Node {
		b.Compact = true
		return b
	})...)
}

// remedies returns the buttons for a role's trouble, and whether they do all that the core's remedy says.
func remedies(d *desk.Desk, r desk.Role) ([]kit.Button, bool) {
	button := func(key string, do func()) kit.Button { return kit.Button{Label: text.T(key), OnTap: do} }
	if r.State == api.NeedsYou {
		if r.Tmux == nil {
			return nil, false
		}
		return []kit.Button{Main(d, r)}, true
	}
	restore := func() { Restore(d, []desk.Role{r}, false) }
	// mend gives an order that takes the cause away, and then restores.
	mend := func(op api.Op[api.Target, api.None]) func() {
		return func() { desk.Order(d, r.On, op, api.Target{Target: r.Target()}, thenRestore(d, r, d.Fail)) }
	}
	again := kit.Button{Label: text.T("do.again"), Icon: look.Restore, OnTap: restore}
	switch r.Code {
	case api.CodeFolderGone:
		return []kit.Button{button("remedy.folder", func() { moveFolder(d, r) }), again}, true
	case api.CodeWorktreeGone:
		return []kit.Button{button("remedy.worktree", mend(api.OpMendWorktree)), button("remedy.folder", func() { moveFolder(d, r) })}, true
	case api.CodeSessionGone, api.CodeSessionShort, api.CodeWrongSession:
		if r.Code == api.CodeSessionShort {
			again = button("remedy.short", func() { takeUp(d, r, api.SessionRef{Session: r.Session}, d.Fail) })
		}
		if r.Team != api.Unseated {
			return []kit.Button{button("remedy.handoff", func() { Rotate(d, r, false) }), again}, r.Code != api.CodeWrongSession
		}
	case api.CodeConfirm:
		return []kit.Button{button("remedy.confirm", mend(api.OpConfirm))}, true
	case api.CodeLowMemory:
		again.Label = text.T("remedy.anyway")
		return []kit.Button{again}, true
	default:
	}
	if d.At != r.Place() {
		return []kit.Button{button("do.show", d.Goer(r.Place())), again}, false
	}
	return []kit.Button{again}, false
}

// thenRestore restores a role that is not running, once an order has succeeded.
func thenRestore(d *desk.Desk, r desk.Role, done func(error)) func(error) {
	return func(err error) {
		if done(err); err == nil && !r.Running() {
			Restore(d, []desk.Role{r}, false)
		}
	}
}

// moveFolder asks where a role's folder is now, and restores the role there.
func moveFolder(d *desk.Desk, r desk.Role) {
	var dir kit.Input
	d.Ask(desk.Form{
		Title: text.T("remedy.folder.title", r.Target()), Detail: text.T("remedy.folder.detail", r.On.Short(r.Dir)),
		Confirm: text.T("remedy.folder.yes"), Width: 540, Focus: &dir,
		Body:  func() kit.Node { return d.FolderField(r.On, &dir) },
		Ready: func() bool { return dir.Trimmed() != "" },
		Submit: func(done func(error)) {
			edit := api.Edit{Target: r.Target(), Dir: new(dir.Trimmed())}
			d.WithPaths(r.On, []*string{edit.Dir}, done, func() { desk.Order(d, r.On, api.OpEdit, edit, thenRestore(d, r, done)) })
		},
	})
}

// Advice is the short name of a role's advice, and the button that follows it. The button may have no Label.
func Advice(d *desk.Desk, r desk.Role) (string, kit.Button) {
	b := kit.Button{Compact: true}
	switch r.Advice.Kind {
	case api.AdviseCompact, api.AdviseHandoff:
		b.Label, b.OnTap = text.T("do.compact"), func() { Compact(d, r) }
	case api.AdviseRotate, api.AdviseRotateFresh:
		b.Label, b.OnTap = text.T("do.rotate"), func() { Rotate(d, r, r.Advice.Kind == api.AdviseRotateFresh) }
	case api.AdviseFork:
		b.Label, b.OnTap = text.T("do.fork"), func() { Fork(d, r) }
	case api.AdviseTrim:
	}
	return text.T("advice." + string(r.Advice.Kind)), b
}

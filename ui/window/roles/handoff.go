package roles

import (
	"strconv"
	"strings"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// handoff is the tab that shows and edits a role's handoff.
type handoff struct {
	shown    desk.Query[api.HandoffQuery, api.Handoff]
	versions desk.Query[api.Target, api.HandoffVersions]
	version  int // 0 is the current one

	editing, saving bool
	draft           kit.Input
	// begunOn is the newest version when the editor opened.
	begunOn   int
	begunWith string
}

func (h *handoff) draw(d *desk.Desk, r desk.Role) kit.Node {
	shown := h.shown.Live(d, r.On, api.OpHandoff, api.HandoffQuery{Target: r.Target(), Version: h.version})
	versions := h.versions.Live(d, r.On, api.OpHandoffHistory, api.Target{Target: r.Target()}).Versions
	newest := 0
	if len(versions) > 0 {
		newest = versions[0].Version
	}
	switch {
	case h.editing:
		return h.editor(d, r, newest)
	case !h.shown.Loaded || !h.versions.Loaded:
		return desk.Waiting(h.shown.Err)
	}
	edit := kit.Button{Label: text.T("handoff.edit"), OnTap: func() {
		h.editing, h.begunOn, h.begunWith = true, newest, shown.Markdown
		h.draft.Set(shown.Markdown)
		d.Focus(&h.draft)
	}}
	ask := kit.If(r.Running(), kit.Button{Label: text.T("handoff.request"), Disabled: r.Action != "", OnTap: func() {
		desk.Order(d, r.On, api.OpRequestHandoff, api.Target{Target: r.Target()}, d.Told(text.T("handoff.requested", r.Target())))
	}})
	if len(versions) == 0 {
		edit.Label, edit.Style = text.T("handoff.write"), kit.Primary
		return desk.Empty(look.Note, text.T("handoff.none"), text.T("handoff.none.hint"), edit, ask)
	}
	options := []kit.Option{{Value: "0", Label: text.T("handoff.current")}}
	for _, v := range versions {
		options = append(options, kit.Option{Value: strconv.Itoa(v.Version), Label: desk.Dots("v"+strconv.Itoa(v.Version), desk.Who(v.By), desk.Clock(v.At))})
	}
	pick := kit.Choice(text.T("handoff.version"), strconv.Itoa(h.version), options, func(v string) { h.version, _ = strconv.Atoi(v) })
	brief := kit.Button{Label: text.T("handoff.briefing"), Style: kit.Quiet, OnTap: func() { showBriefing(d, r) }}
	remarks := func(g look.Glyph, c look.Color, key string, lines []string) kit.Node {
		said := ""
		for _, line := range lines {
			said += "\n• " + text.Core(line)
		}
		return kit.If(said != "", desk.Callout(g, c, text.T(key), strings.TrimSpace(said)))
	}
	about := desk.Dots("v"+strconv.Itoa(shown.Version), desk.Who(shown.By), d.Ago(shown.At), r.HandoffFile)
	var mark kit.Node
	switch {
	case shown.Archived:
		mark = kit.Chip(look.Done, text.T("handoff.archived"), look.Muted)
	case r.HandoffStale && h.version == 0:
		mark = kit.Chip(look.History, text.T("handoff.stale"), look.Warn)
	}
	bar := kit.Row(8, kit.Width(170, pick), kit.Spring(), brief, ask, edit)
	if shown.Version == 0 {
		return desk.Sheet("handoff", sheetWidth, bar, desk.Callout(look.Info, look.Muted, text.T("handoff.closed"), text.T("handoff.closed.hint")))
	}
	return desk.Sheet("handoff", sheetWidth, bar,
		desk.Problem(h.shown.Err),
		remarks(look.Alert, look.Warn, "handoff.weak", shown.Weak),
		remarks(look.History, look.Muted, "handoff.drift", shown.Drift),
		kit.Card(kit.Pad(16, 18, kit.Column(12, kit.Row(8, kit.Grow(kit.Small(about).In(look.Faint)), kit.Rigid(kit.Row(0, mark))), outline(shown.Markdown)))))
}

// outline sets a Markdown text's headings apart. All else stays as it was written, since an agent wrote it.
func outline(markdown string) kit.Node {
	var (
		parts   []kit.Node
		heading string
		body    strings.Builder
		fenced  bool
	)
	flush := func() {
		if words := strings.Trim(body.String(), "\n"); heading+words != "" {
			parts = append(parts, kit.Column(2, kit.Body(heading).Bold().Wrap().OrNothing(), kit.If(words != "", kit.Body(words).Selectable())))
		}
		body.Reset()
	}
	for line := range strings.Lines(markdown) {
		fenced = fenced != strings.HasPrefix(line, "```")
		if title := strings.TrimLeft(line, "#"); !fenced && title != line && strings.HasPrefix(title, " ") {
			flush()
			heading = strings.TrimSpace(title)
		} else {
			body.WriteString(line)
		}
	}
	flush()
	return kit.Column(14, parts...)
}

func (h *handoff) unsaved() bool { return h.editing && h.draft.Text() != h.begunWith }

func (h *handoff) editor(d *desk.Desk, r desk.Role, newest int) kit.Node {
	save := func() {
		if h.saving {
			return
		}
		sent := h.draft.Text()
		h.saving = true
		desk.Call(d, r.On, api.OpWriteHandoff, api.NewHandoff{Target: r.Target(), Markdown: sent}, func(saved api.Handoff, err error) {
			h.saving = false
			if d.Fail(err); err == nil {
				h.editing, h.version, h.shown.Value = h.draft.Text() != sent, 0, saved
				h.begunOn, h.begunWith = saved.Version, sent
			}
		})
	}
	cancel := func() {
		if !h.unsaved() {
			h.editing = false
			return
		}
		d.Ask(danger("discard", r.Target(), func(done func(error)) {
			h.editing = false
			done(nil)
		}))
	}
	return kit.Pad(16, desk.Margin, kit.Narrow(sheetWidth, kit.Column(10,
		kit.If(newest > h.begunOn && !h.saving, desk.Callout(look.Alert, look.Warn, text.T("handoff.overtaken"), text.T("handoff.overtaken.hint"))),
		kit.Grow(kit.Field{Input: &h.draft, Lines: 2, Mono: true, Placeholder: text.T("role.tab.handoff"), OnSubmit: save}),
		kit.Row(8, kit.Grow(kit.Small(text.T("handoff.edit.hint"))), kit.Button{Label: text.T("do.cancel"), OnTap: cancel},
			kit.Button{Label: text.T("do.save"), Style: kit.Primary, Disabled: h.saving, OnTap: save}))))
}

func showBriefing(d *desk.Desk, r desk.Role) {
	var q desk.Query[api.Target, api.Text]
	d.Show(680, text.T("handoff.briefing.title", r.Target()), func(func()) kit.Node {
		briefing := q.Get(d, r.On, api.OpBrief, api.Target{Target: r.Target()}, 0)
		if !q.Loaded {
			return desk.Waiting(q.Err)
		}
		return kit.Scroll{Kid: kit.Pad(16, 20, outline(briefing.Text))}
	})
}

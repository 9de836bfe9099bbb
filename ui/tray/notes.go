package tray

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/notify"
	"regroup/ui/place"
	"regroup/ui/text"
)

func (t *tray) offlineNote(roles []role) notify.Note {
	l := roles[0].link
	lines := []string{named(roles)}
	if len(roles) == 1 {
		lines = append(lines, text.Core(roles[0].Reason))
	}
	if working := where(roles, role.willWork); len(working) > 0 {
		lines = append(lines, text.T("tray.will_work", named(working)))
	}
	return notify.Note{
		Title: on(l.Machine, text.N("tray.offline", len(roles))), Body: strings.Join(lines, "\n"),
		Click:  t.opener(placeOf(roles)),
		Button: text.T("tray.restore"), Press: func() { t.restoreAlarming(l) },
		Instead: text.T("tray.restore_instead"), Stay: true,
	}
}

func (t *tray) waitingNote(roles []role) notify.Note {
	first := roles[0]
	open := func() { t.openRole(first) }
	n := notify.Note{Title: text.T("tray.needs_you", first.target()), Body: text.Core(first.Reason), Click: open, Button: text.T("tray.open"), Press: open}
	if len(roles) > 1 {
		n.Title, n.Body, n.Click = text.N("tray.need_you", len(roles)), named(roles), t.opener(placeOf(roles))
	}
	n.Title = on(first.link.Machine, n.Title)
	return n
}

func (t *tray) brokenNote(m machine) notify.Note {
	return notify.Note{Title: m.title(), Body: text.Error(m.Err), Click: t.opener(place.Place{View: place.Teams, Machine: m.Machine.ID()})}
}

func noticeTopic(m link.Machine, n api.Notice) string {
	return fmt.Sprintf("notice %s %d", m.ID(), n.ID)
}

// noticeNote leads to the place of the newest notice.
func (t *tray) noticeNote(m link.Machine, notices []api.Notice) notify.Note {
	last := notices[len(notices)-1]
	title, body := noticeTitle(last), noticeText(last)
	if len(notices) > 1 {
		title, body = text.N("tray.notices", len(notices)), ""
		for _, n := range slices.Backward(notices) {
			body += noticeTitle(n) + ": " + notify.Plain(noticeText(n), 80) + "\n"
		}
	}
	at := place.Place{View: place.Teams, Machine: m.ID(), Team: last.Team}
	switch last.Kind {
	case api.NoticeMessage, api.NoticeBraked:
		at.View = place.Messages
	case api.NoticeTeamIdle:
		at.View = place.Board
	case api.NoticeNotifyFailed:
		at.View = place.Settings
	default:
		if last.Role != "" {
			at.View, at.Role = place.Role, last.Role
		}
	}
	return notify.Note{Title: on(m, title), Body: body, Click: t.opener(at)}
}

// noticeText leaves an agent's words as they are.
func noticeText(n api.Notice) string {
	if n.Kind == api.NoticeMessage {
		return n.Text
	}
	return text.Core(n.Text)
}

func noticeTitle(n api.Notice) string {
	who := n.Team
	if n.Role != "" {
		who += "/" + n.Role
	}
	if key := "tray.notice." + string(n.Kind); text.Has(key) {
		return text.T(key, who)
	}
	return cmp.Or(who, "Regroup")
}

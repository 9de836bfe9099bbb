package tray

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/notify"
	"regroup/ui/text"
)

// bodies notes what is shown.
type bodies struct {
	notify.Notifier
	shown []string
}

func (b *bodies) Show(_ string, n notify.Note) error {
	b.shown = append(b.shown, n.Body)
	return nil
}

func TestNoticesAreToldOnceAlsoWhenTheirIDsComeAgain(t *testing.T) {
	text.Use("ru")
	client, err := api.Connect(strings.NewReader(fmt.Sprintf(`{"hello": {"protocol": %d}}`, api.Protocol)), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	notifier := &bodies{}
	a, told := alerts{tray: &tray{ctx: t.Context(), notifier: notifier}}, &told{}
	const idle = "Every agent is idle, and a task is open."
	now := time.Now()
	before := api.Notice{ID: 9, At: now, Kind: api.NoticeTeamIdle, Text: idle}
	recovered := api.Notice{ID: 4, At: now.Add(time.Minute), Kind: api.NoticeMessage, Text: idle}
	for _, n := range []api.Notice{before, before, recovered, recovered} {
		a.tellNotices(machine{&link.Link{}, link.State{Client: client, Status: api.Status{Notices: []api.Notice{n}}}}, told)
	}
	// What an agent wrote is never translated.
	if want := []string{"Все агенты простаивают, а одна задача открыта.", idle}; !slices.Equal(notifier.shown, want) {
		t.Errorf("shown: %q, want %q", notifier.shown, want)
	}
}

func TestAClickOnAnItemThatHasJustGoneDoesNothing(t *testing.T) {
	tr := &tray{}
	hidden := slices.DeleteFunc(tr.look(nil).items, func(it item) bool { return !it.hidden })
	for _, it := range hidden {
		it.click()
	}
	if len(hidden) != 2 || len(tr.reports) > 0 {
		t.Errorf("%d hidden items gave %v", len(hidden), tr.reports)
	}
}

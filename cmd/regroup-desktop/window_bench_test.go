//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// programs are those that this run needs built. Only benchmarks need the empty window.
func programs() []harnesstest.Program {
	all := []harnesstest.Program{harnesstest.Desktop}
	if slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.bench=") }) {
		all = append(all, harnesstest.Program{Name: "windowfloor", Package: "./cmd/regroup-desktop/windowfloor", Cgo: true})
	}
	return all
}

// large is a machine with 270 roles, of which t0's 27 run, and with 10,000 tasks and 100,000 messages in t0.
func large(b *testing.B) *harnesstest.Machine {
	m := withStandIns(b)
	m.Project("fleet")
	for team := 9; team >= 0; team-- {
		file := fmt.Sprintf("team = 't%d'\n[[role]]\nname = 'lead'\nharness = 'claude'\n", team)
		for i := range 26 {
			file += fmt.Sprintf("[[role]]\nname = 'w%02d'\nharness = 'claude'\nreports_to = 'lead'\n", i)
		}
		m.Regroup("up", m.Write("fleet/regroup.toml", file))
		if team > 0 {
			m.Regroup("stop", fmt.Sprint("t", team))
		}
	}
	const count = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < %d) "
	const ofLead = " FROM n, teams JOIN roles ON roles.team_id = teams.id WHERE teams.name = 't0' AND roles.name = 'lead';"
	m.Run("sqlite3", "-cmd", ".timeout 20000", m.Data("regroup.db"),
		fmt.Sprintf(count, 10_000)+`INSERT INTO tasks (team_id, title, state, assignee_id, reviewer_id, position, created, started, updated, criteria, description)
			SELECT teams.id, 'Round the refunds of order ' || i, CASE i%10 WHEN 1 THEN 'todo' WHEN 2 THEN 'doing' WHEN 3 THEN 'review' ELSE 'done' END,
			0, 0, i << 20, 1, 1, 1, '', ''`+ofLead+
			fmt.Sprintf(count, 100_000)+`INSERT INTO messages (team_id, from_id, from_name, to_id, to_name, state, note, task_id, at, first, asked, topic, counted, parcel_id, text)
			SELECT teams.id, 0, 'user', roles.id, 'lead', 'delivered', 0, 0, 1, 0, 0, '', 0, 0, 'The refund of order ' || i || ' is a cent short.'`+ofLead)
	m.Write(prefsFile, "first_run_done = true\n")
	m.Env = append(m.Env, "FYNE_THEME=light", "FYNE_SCALE=1", "FYNE_DISABLE_DPI_DETECTION=1")
	return m
}

// eye reads a part of the screen in this process, since starting a program for it would take longer than what is timed.
func eye(m *harnesstest.Machine) func(x, y int16, w, h uint16) []byte {
	display := m.Env[slices.IndexFunc(m.Env, func(v string) bool { return strings.HasPrefix(v, "DISPLAY=") })]
	socket, err := net.Dial("unix", "@/tmp/.X11-unix/X"+strings.TrimPrefix(display, "DISPLAY=:"))
	m.Must(err)
	xgb.Logger.SetOutput(io.Discard)
	conn, err := xgb.NewConnNet(socket)
	m.Must(err)
	m.T.Cleanup(conn.Close)
	return func(x, y int16, w, h uint16) []byte {
		image, err := xproto.GetImage(conn, xproto.ImageFormatZPixmap, xproto.Drawable(xproto.Setup(conn).DefaultScreen(conn).Root), x, y, w, h, 0xffffff).Reply()
		m.Must(err)
		return image.Data
	}
}

func BenchmarkWindowLarge(b *testing.B) {
	m := large(b)
	screen := m.BareDesktop()
	look, bridge := eye(m), m.Bridge()
	// Cards are white, as the empty window is, and the page behind them is not.
	white := func() bool {
		return bytes.Contains(look(1170, 200, 1, 500), bytes.Repeat([]byte{0xff, 0xff, 0xff, 0}, 20))
	}
	open := func(args ...string) time.Duration {
		if pids := m.PIDs(windowProcess + `|^\S*windowfloor`); len(pids) > 0 {
			m.Signal("KILL", pids...)
		}
		m.Wait("the window and its bridge to go", func() bool { return !white() && len(m.PIDs("regroup bridge$")) == 1 })
		began := time.Now()
		m.Start(args...)
		soon(b, white)
		return time.Since(began)
	}
	// changes times orders from their start until that part of the screen shows them.
	changes := func(x, y int16, w, h uint16, order func(round int) error) func(*testing.B) {
		return func(b *testing.B) {
			round := 0
			harnesstest.Compare(b, 9, func() time.Duration {
				screen.AwaitStill()
				before, began := look(x, y, w, h), time.Now()
				round++
				m.Must(order(round))
				soon(b, func() bool { return !bytes.Equal(look(x, y, w, h), before) })
				return time.Since(began)
			}, nil)
		}
	}
	megabytes := func(pattern string) (pss float64) {
		_, err := fmt.Sscanf(m.Run("grep", "^Pss:", fmt.Sprintf("/proc/%d/smaps_rollup", slices.Max(m.PIDs(pattern)))), "Pss: %f", &pss)
		m.Must(err)
		return pss / 1024
	}

	var floor float64
	b.Run("open", func(b *testing.B) {
		harnesstest.Compare(b, 7, func() time.Duration { return open("regroup-desktop", "window") }, func() time.Duration {
			took := open("windowfloor")
			screen.AwaitStill()
			floor = megabytes("windowfloor")
			return took
		})
	})
	open("regroup-desktop", "window")
	b.Run("role changes", changes(330, 170, 400, 50, func(round int) error {
		_, err := api.OpEdit.Call(b.Context(), bridge, api.Edit{Target: "t0/lead", Duty: new(fmt.Sprint("duty ", round))})
		return err
	}))
	screen.Xdotool("key", "ctrl+2")
	b.Run("task moves", changes(850, 150, 100, 50, func(round int) error {
		_, err := api.OpSetTask.Call(b.Context(), bridge, api.TaskChange{ID: 1, State: &[]api.TaskState{api.Todo, api.Blocked}[round%2]})
		return err
	}))
	screen.Xdotool("key", "ctrl+3", "Escape") // a blinking cursor would never stand still
	b.Run("message arrives", changes(380, 540, 400, 70, func(round int) error {
		_, err := api.OpSend.Call(b.Context(), bridge, api.NewMessage{To: "t0/lead", Text: fmt.Sprint("news ", round), Note: true})
		return err
	}))
	b.Run("memory", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(floor, "MB-floor")
		b.ReportMetric(megabytes(windowProcess)-floor, "MB-more")
		b.ReportMetric(megabytes("regroup bridge$"), "MB-its-bridge")
	})
}

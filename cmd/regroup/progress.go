package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"regroup/app/api"
	"regroup/app/restore"
)

// showStart runs something that starts agents. A terminal shows each role's step
// as it goes, and at the end each outcome is printed. started is the word for a role that came up.
func showStart(asJSON bool, started string, start func(func(restore.Progress)) (api.Outcomes, error)) error {
	live := newLiveRoles(asJSON, started)
	out, err := start(live.update)
	live.draw(nil)
	switch {
	case err != nil && len(out.Roles) == 0:
		return err
	case asJSON:
		if err := printJSON(out); err != nil {
			return err
		}
	default:
		printOutcomes(out, started)
	}
	if err == nil && !out.OK() {
		for _, o := range out.Roles {
			if o.Outcome == api.Failed || o.Outcome == api.Held {
				fmt.Fprintf(os.Stderr, "regroup: %s/%s: %s\n", o.Team, o.Role, oneLine((&api.Error{Cause: o.Reason, Next: o.Remedy}).Error()))
			}
		}
		return errIncomplete
	}
	return err
}

func printOutcomes(out api.Outcomes, started string) {
	if len(out.Roles) == 0 {
		fmt.Println("No role is offline.")
	}
	var t table
	for _, o := range out.Roles {
		var notes []string
		if o.Outcome != api.Failed && o.Outcome != api.Held && o.Reason != "" {
			notes = append(notes, (&api.Error{Cause: o.Reason, Next: o.Remedy}).Error())
		}
		if o.WillWork != "" {
			notes = append(notes, "starts working: "+o.WillWork)
		}
		t.add(cell{text: o.Team + "/" + o.Role}, outcomeCell(o.Outcome, started), cell{o.Session, dim}, cell{text: strings.Join(notes, "; ")})
	}
	t.print()
}

func outcomeCell(result api.Result, started string) cell {
	switch result {
	case api.Restored:
		return cell{started, green}
	case api.Planned:
		return cell{"would restore", cyan}
	case api.Held:
		return cell{string(result), yellow}
	case api.Failed:
		return cell{string(result), red}
	default:
		return cell{string(result), dim}
	}
}

// liveRoles is a block of lines that is drawn over itself.
type liveRoles struct {
	started string
	roles   []restore.Progress
	drawn   int
	shown   bool
}

func newLiveRoles(asJSON bool, started string) *liveRoles {
	return &liveRoles{started: started, shown: !asJSON && isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb"}
}

func (l *liveRoles) update(p restore.Progress) {
	if !l.shown {
		return
	}
	if i := slices.IndexFunc(l.roles, func(r restore.Progress) bool { return r.Target == p.Target }); i >= 0 {
		l.roles[i] = p
	} else {
		l.roles = append(l.roles, p)
	}
	// A block that is wider or taller than the terminal could not be drawn over.
	width, height, _ := term.GetSize(int(os.Stdout.Fd()))
	var t table
	done := 0
	for _, r := range l.roles {
		step := cell{r.Step + "…", cyan}
		if r.Outcome != nil {
			done, step = done+1, outcomeCell(r.Outcome.Outcome, l.started)
		}
		if len(t) < height-3 && (r.Outcome == nil || len(l.roles) < height-2) {
			t.add(cell{text: clip(r.Target, max(width-14, 4))}, step)
		}
	}
	l.draw(append(t.lines(), paint(dim, fmt.Sprintf("%d of %d", done, len(l.roles)))))
}

func (l *liveRoles) draw(lines []string) {
	var screen strings.Builder
	if l.drawn > 0 {
		fmt.Fprintf(&screen, "\x1b[%dA\x1b[J", l.drawn)
	}
	for _, line := range lines {
		screen.WriteString(line + "\n")
	}
	fmt.Print(screen.String())
	l.drawn = len(lines)
}

package store

import (
	"reflect"
	"strings"
	"sync"
)

// column is a field of a row, under its name in the table. Reading and saving a seat
// through these spares every hook and status the cost of GORM reflecting on four models.
type column struct {
	name  string
	field any
}

func (r *Role) columns() []column {
	return []column{
		{"id", &r.ID}, {"team_id", &r.TeamID}, {"name", &r.Name}, {"duty", &r.Duty}, {"reports_to", &r.ReportsTo},
		{"handoff_file", &r.HandoffFile}, {"intent", &r.Intent}, {"harness", &r.Harness}, {"home", &r.Home}, {"dir", &r.Dir},
		{"model", &r.Model}, {"args", &r.Args}, {"wrapper", &r.Wrapper}, {"repo", &r.Repo}, {"branch", &r.Branch},
		{"binary", &r.Binary}, {"path", &r.Path}, {"env", &r.Env}, {"secrets", &r.Secrets}, {"stray", &r.Stray},
		{"last_model", &r.LastModel}, {"last_mode", &r.LastMode}, {"session_row", &r.SessionRow},
		{"problem_code", &r.Problem.Code}, {"problem_cause", &r.Problem.Cause}, {"problem_next", &r.Problem.Next},
		{"action_text", &r.Action.Text}, {"action_token", &r.Action.Token},
		{"action_boot", &r.Action.Boot}, {"action_pid", &r.Action.PID}, {"action_start", &r.Action.Start},
	}
}

// A seat leaves out its team's Layout and Drill.
func (t *Team) seatColumns() []column {
	return []column{{"id", &t.ID}, {"name", &t.Name}, {"auto_restore", &t.AutoRestore}, {"resume_after_limit", &t.ResumeAfterLimit}, {"paused", &t.Paused}}
}

func (t *Team) columns() []column {
	return append(t.seatColumns(), column{"layout", &t.Layout}, column{"drill", &t.Drill})
}

func (s *Session) columns() []column {
	return []column{
		{"id", &s.ID}, {"role_id", &s.RoleID}, {"harness", &s.Harness}, {"home", &s.Home}, {"key", &s.Key}, {"dir", &s.Dir},
		{"worktree", &s.Worktree}, {"fork_of", &s.ForkOf}, {"mark", &s.Mark}, {"talked", &s.Talked}, {"cut_off", &s.CutOff},
		{"turn", &s.Turn}, {"since", &s.Since},
	}
}

func (l *Launch) columns() []column {
	return []column{
		{"id", &l.ID}, {"role_id", &l.RoleID}, {"kind", &l.Kind}, {"created", &l.Created}, {"boot", &l.Boot}, {"pid", &l.PID},
		{"start", &l.Start}, {"agent_pid", &l.AgentPID}, {"agent_start", &l.AgentStart}, {"pane", &l.Pane},
		{"verified", &l.Verified}, {"astray", &l.Astray}, {"state", &l.State}, {"quit", &l.Quit}, {"ended", &l.Ended},
		{"model_edited", &l.ModelEdited}, {"mode_edited", &l.ModeEdited}, {"mode_at_edit", &l.ModeAtEdit},
	}
}

// One statement gives one consistent picture.
var seatQuery = sync.OnceValue(func() string {
	var seat Seat
	return "SELECT " + strings.Join([]string{
		selection("r.", seat.columns()), selection("t.", seat.Team.seatColumns()),
		selectionOrZero("s.", seat.Session.columns()), selectionOrZero("l.", seat.Launch.columns()),
	}, ", ") + " FROM roles r JOIN teams t ON t.id = r.team_id LEFT JOIN sessions s ON s.id = r.session_row LEFT JOIN launches l ON l.role_id = r.id WHERE "
})

// fields returns what a row of seatQuery is scanned into.
func (s *Seat) fields() []any {
	return fields(s.columns(), s.Team.seatColumns(), s.Session.columns(), s.Launch.columns())
}

func fields(tables ...[]column) (all []any) {
	for _, columns := range tables {
		for _, c := range columns {
			all = append(all, c.field)
		}
	}
	return all
}

func selection(prefix string, columns []column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = prefix + c.name
	}
	return strings.Join(names, ", ")
}

// selectionOrZero is for a row that may be missing.
func selectionOrZero(prefix string, columns []column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		zero := "0"
		if reflect.TypeOf(c.field).Elem().Kind() == reflect.String {
			zero = "''"
		}
		names[i] = "ifnull(" + prefix + c.name + ", " + zero + ")"
	}
	return strings.Join(names, ", ")
}

// update writes the columns of a row that have changed.
func (s *Store) update(table string, id int64, was, now []column) error {
	var names []string
	var values []any
	for i, c := range now {
		if !reflect.DeepEqual(c.field, was[i].field) {
			names, values = append(names, c.name+" = ?"), append(values, c.field)
		}
	}
	if names == nil {
		return nil
	}
	return s.db.Exec("UPDATE "+table+" SET "+strings.Join(names, ", ")+" WHERE id = ?", append(values, id)...).Error
}

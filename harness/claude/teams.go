package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// NativeTeam is one of Claude Code's own agent teams. Its roster is deleted when
// the lead stops and reset when the lead resumes, so it must be read while live.
type NativeTeam struct {
	Name    string
	Created time.Time
	// Members has the lead first.
	Members []NativeMember
	Tasks   []NativeTask
}

// NativeMember is the lead or a teammate.
type NativeMember struct {
	Name, Type, Model, Dir string
	Lead                   bool
	// Session can be resumed. It is empty for a teammate that ran inside the
	// lead's process, and for one that has written nothing yet.
	Session string
	// Transcript is a teammate's conversation, and Prompt the role that it was given.
	Transcript, Prompt string
}

// NativeTask is a task on a native team's list.
type NativeTask struct {
	ID          string `json:"id"`
	Subject     string `json:"subject"`
	Description string `json:"description"`
	// Status is pending, in_progress or completed.
	Status    string   `json:"status"`
	Owner     string   `json:"owner"`
	BlockedBy []string `json:"blockedBy"`
}

type roster struct {
	CreatedAt   int64  `json:"createdAt"`
	LeadAgent   string `json:"leadAgentId"`
	LeadSession string `json:"leadSessionId"`
	Members     []struct {
		ID       string `json:"agentId"`
		Name     string `json:"name"`
		Type     string `json:"agentType"`
		Model    string `json:"model"`
		Dir      string `json:"cwd"`
		Prompt   string `json:"prompt"`
		Backend  string `json:"backendType"`
		JoinedAt int64  `json:"joinedAt"`
	} `json:"members"`
}

// NativeTeams returns a home's agent teams that have a teammate. With an error
// it still returns those that it could read.
func NativeTeams(home string) (teams []NativeTeam, err error) {
	folders, err := os.ReadDir(filepath.Join(home, "teams"))
	if absent(err) {
		return nil, nil
	}
	for _, folder := range folders {
		var r roster
		if failed := readJSON(filepath.Join(home, "teams", folder.Name(), "config.json"), &r); failed != nil || len(r.Members) < 2 {
			err = errors.Join(err, failed)
			continue
		}
		team := NativeTeam{Name: folder.Name(), Created: time.UnixMilli(r.CreatedAt)}
		for _, listed := range r.Members {
			m := NativeMember{Name: listed.Name, Type: listed.Type, Model: listed.Model, Dir: listed.Dir}
			switch {
			case listed.ID == r.LeadAgent:
				m.Lead, m.Session = true, r.LeadSession
				team.Members = slices.Insert(team.Members, 0, m)
				continue
			case listed.Backend == "in-process":
				m.Transcript = subagentTranscript(harness.Ref{Home: home, Session: r.LeadSession}, team.Name, m.Name)
			default:
				m.Session, m.Transcript = teammate{home, team.Name, m.Name, m.Dir, listed.JoinedAt / 1000}.find()
			}
			m.Prompt = cmp.Or(listed.Prompt, firstMessage(m.Transcript).text)
			team.Members = append(team.Members, m)
		}
		var failed error
		team.Tasks, failed = nativeTasks(filepath.Join(home, "tasks", team.Name))
		teams, err = append(teams, team), errors.Join(err, failed)
	}
	return teams, err
}

func hasTeammates(home, lead string) bool {
	var r roster
	return isSession(lead) && readJSON(filepath.Join(home, "teams", "session-"+lead[:8], "config.json"), &r) == nil && len(r.Members) > 1
}

// readJSON leaves value as it is if there is no file.
func readJSON[T any](path string, value *T) error {
	text, err := os.ReadFile(path)
	if absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func nativeTasks(dir string) (tasks []NativeTask, err error) {
	files, err := os.ReadDir(dir)
	if absent(err) {
		return nil, nil
	}
	for _, file := range files {
		var task NativeTask
		if filepath.Ext(file.Name()) == ".json" {
			err = errors.Join(err, readJSON(filepath.Join(dir, file.Name()), &task))
		}
		if task.Subject != "" {
			tasks = append(tasks, task)
		}
	}
	slices.SortFunc(tasks, func(a, b NativeTask) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	return tasks, err
}

// teammate is one that has a process and a session of its own. No record names
// that session, but each line of its transcript names the teammate.
type teammate struct {
	home, team, name, dir string
	// joined is in seconds, and tells it from an earlier teammate of that name.
	joined int64
}

func (t teammate) find() (session, path string) {
	dir := project(t.home, t.dir)
	stored, _ := listProject(dir)
	slices.SortFunc(stored, func(a, b harness.Listed) int { return b.Updated.Compare(a.Updated) })
	for _, s := range stored {
		if s.Updated.Unix() < t.joined-1 {
			break
		}
		path := filepath.Join(dir, s.Session+extension)
		if first := firstMessage(path); first.team == t.team && first.name == t.name {
			return s.Session, path
		}
	}
	return "", ""
}

func (h *Harness) teammateSession(t teammate) string {
	if session, ok := h.teammates.Load(t); ok {
		return session.(string)
	}
	session, _ := t.find()
	if session != "" {
		h.teammates.Store(t, session)
	}
	return session
}

func subagentTranscript(lead harness.Ref, team, name string) (found string) {
	path, _ := New().locate(lead)
	if path == "" {
		return ""
	}
	dir := filepath.Join(sideFiles(path), "subagents")
	files, _ := os.ReadDir(dir)
	var newest time.Time
	for _, file := range files {
		var meta struct{ Name, TeamName string }
		agent, ok := strings.CutSuffix(filepath.Join(dir, file.Name()), ".meta.json")
		if !ok || readJSON(agent+".meta.json", &meta) != nil || meta.Name != name || meta.TeamName != team {
			continue
		}
		if info, err := os.Stat(agent + extension); err == nil && info.ModTime().After(newest) {
			found, newest = agent+extension, info.ModTime()
		}
	}
	return found
}

type opening struct{ team, name, text string }

// firstMessage reads whose a transcript is, and the role prompt that it begins with.
func firstMessage(path string) (first opening) {
	file, err := jsonl.Open(path)
	if err != nil {
		return first
	}
	defer file.Close()
	_, _ = file.Forward(0, func(l jsonl.Line) bool {
		if l.Get("type").Str != "user" {
			return l.End < headReach
		}
		first = opening{l.Field("teamName"), l.Field("agentName"), textOf(l.Get("message.content"))}
		if _, inner, ok := strings.Cut(first.text, ">\n"); ok && strings.HasPrefix(first.text, "<teammate-message") {
			first.text, _, _ = strings.Cut(inner, "\n</teammate-message>")
		}
		return false
	})
	return first
}

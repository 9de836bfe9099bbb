package teams

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"
	"github.com/pelletier/go-toml/v2/unstable"

	"regroup/app"
	"regroup/app/api"
)

// FileName is the team file that is looked for in a folder.
const FileName = "regroup.toml"

const rolesLimit = 1000

//go:embed template.toml
var template string

type teamFile struct {
	Team             string     `toml:"team"`
	Restore          string     `toml:"restore"`
	ResumeAfterLimit *bool      `toml:"resume_after_limit"`
	Roles            []fileRole `toml:"role"`
}

type fileRole struct {
	Name      string   `toml:"name"`
	Harness   string   `toml:"harness"`
	Duty      string   `toml:"duty"`
	ReportsTo string   `toml:"reports_to"`
	Dir       string   `toml:"dir"`
	Home      string   `toml:"home"`
	Model     string   `toml:"model"`
	Args      []string `toml:"args"`
	Wrapper   string   `toml:"wrapper"`
	Worktree  bool     `toml:"worktree"`
	Handoff   string   `toml:"handoff"`
}

// source is a team file that has been read, and knows the line of each key.
type source struct {
	teamFile
	path  string
	lines map[spot]int
}

// spot is a key of the role with that index, or with -1 of the team. The empty key is the role's heading.
type spot struct {
	role int
	key  string
}

// at puts the file and line before an error.
func (s source) at(role int, key string, err error) error {
	e := *api.AsError(err)
	e.Cause = fmt.Sprintf("%s:%d: %s", s.path, cmp.Or(s.lines[spot{role, key}], s.lines[spot{role, ""}], 1), e.Cause)
	return &e
}

func readFile(path string) (source, error) {
	s := source{path: path, lines: map[spot]int{}}
	text, err := app.ReadTOML(path, &s.teamFile)
	if errors.Is(err, os.ErrNotExist) {
		return s, api.Errorf(api.CodeNotFound, "there is no team file %s", path).Then("write one with: regroup init")
	}
	if err != nil {
		return s, err
	}
	var p unstable.Parser
	p.Reset([]byte(text))
	for role, line, counted := -1, 1, 0; p.NextExpression(); {
		keys := p.Expression().Key()
		keys.Next()
		key, offset := string(keys.Node().Data), int(keys.Node().Raw.Offset)
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		if p.Expression().Kind == unstable.ArrayTable {
			role, key = role+1, ""
		}
		s.lines[spot{role, key}] = line
	}
	return s, s.check()
}

func (s *source) check() error {
	team, rest := app.Split(s.Team)
	switch {
	case s.Team == "":
		return s.at(-1, "team", api.Errorf(api.CodeInvalid, "the team has no name").Then(`begin the file with: team = "NAME"`))
	case rest != "" || app.CheckTeamName(team) != nil:
		return s.at(-1, "team", app.CheckTeamName(s.Team))
	case s.Restore != "" && s.Restore != "auto" && s.Restore != "ask":
		return s.at(-1, "restore", api.Errorf(api.CodeInvalid, "restore cannot be %q", s.Restore).Then(`write "ask" or "auto"`))
	case len(s.Roles) == 0:
		return s.at(-1, "team", api.Errorf(api.CodeInvalid, "the team has no role").Then("add a [[role]] with a name and a harness"))
	case len(s.Roles) > rolesLimit:
		return s.at(rolesLimit, "", api.Errorf(api.CodeInvalid, "a team file holds at most %d roles", rolesLimit).Then("split it"))
	}
	s.Team = team
	seen := map[string]int{}
	for i := range s.Roles {
		role := &s.Roles[i]
		if role.Name == "" || role.Harness == "" {
			return s.at(i, "", api.Errorf(api.CodeInvalid, "a role needs a name and a harness").Then(`add such lines as: name = "lead" and harness = "claude"`))
		}
		_, role.Name = app.Split("/" + role.Name)
		if err := app.CheckRoleName(role.Name); err != nil {
			return s.at(i, "name", err)
		}
		if first, twice := seen[role.Name]; twice {
			return s.at(i, "name", api.Errorf(api.CodeExists, "the role %q is on line %d too", role.Name, s.lines[spot{first, "name"}]).Then("rename one of them"))
		}
		seen[role.Name] = i
		if err := checkDuty(role.Duty); err != nil {
			return s.at(i, "duty", err)
		}
	}
	return nil
}

// SplitWrapper reads a wrapper command as a shell would split it, and expands nothing.
func SplitWrapper(command string) ([]string, error) {
	words, err := shellquote.Split(command)
	if err != nil {
		return nil, api.Errorf(api.CodeInvalid, "the wrapper command cannot be read: %v", err).Then("close its quotes")
	}
	if len(words) > 0 && strings.Contains(words[0], "=") && !strings.Contains(strings.SplitN(words[0], "=", 2)[0], "/") {
		return nil, api.Errorf(api.CodeInvalid, "the wrapper begins with a variable, and no shell runs it").Then("put env in front; Regroup stores the command, so keep keys out of it")
	}
	return words, nil
}

// Init writes a commented team file, and never over one that exists.
func Init(path string) error {
	name := strings.Trim(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.M, unicode.Nd) || r == '_' {
			return r
		}
		return '-'
	}, filepath.Base(filepath.Dir(path))), "-")
	if app.CheckTeamName(name) != nil {
		name = "team"
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, os.ErrExist) {
		return api.Errorf(api.CodeExists, "%s exists already", path).Then("edit it, and run: regroup up")
	}
	if err != nil {
		return err
	}
	_, err = f.WriteString(strings.Replace(template, `"NAME"`, strconv.Quote(name), 1))
	return errors.Join(err, f.Close())
}

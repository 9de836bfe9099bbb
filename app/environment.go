package app

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"regroup/app/api"
	"regroup/app/host"
	"regroup/harness"
	"regroup/store"
)

// Login returns the environment of the user's login shell. It is never stored,
// and is kept in memory only for the length of one operation.
func (c *Core) Login(ctx context.Context) harness.Env {
	c.loginMu.Lock()
	defer c.loginMu.Unlock()
	if c.login == nil || time.Since(c.loginAt) > 5*time.Second {
		env, err := host.LoginEnv(ctx, c.Paths.Home)
		if err != nil {
			// A seat's own PATH and the check of its secrets keep a start without it safe.
			c.Log.Warn("read the login environment", "err", err)
		}
		c.login, c.loginAt, c.loginErr = harness.Env(env).Without(c.Markers()...), time.Now(), err
	}
	return c.login
}

// LoginFault says why Login has only a bare environment, or returns nil.
func (c *Core) LoginFault(ctx context.Context) error {
	c.Login(ctx)
	c.loginMu.Lock()
	defer c.loginMu.Unlock()
	return c.loginErr
}

// Markers lists the variables that tell a process that it is inside an agent or the managed server.
func (c *Core) Markers() []string {
	markers := []string{LaunchVar, "TMUX", "TMUX_PANE"}
	for _, h := range c.Harnesses {
		markers = append(markers, h.Info().Markers...)
	}
	return markers
}

// UserEnv returns the environment that the caller would start an agent in. A
// terminal's is taken as it is. A script's may be bare, so the login shell's fills it up.
func (c *Core) UserEnv(ctx context.Context) harness.Env {
	if c.AtTerminal {
		return c.Shell
	}
	login := c.Login(ctx)
	return login.With(c.Shell...).With("PATH=" + host.JoinPaths(c.Shell.Get("PATH"), login.Get("PATH")))
}

// Record notes in a seat's settings what env chooses: the program, the
// harness's plain variables, and the names of its secret ones.
func Record(s *store.Settings, h harness.Harness, env, login harness.Env) {
	info := h.Info()
	info.Secrets = slices.Concat(info.Secrets, h.MoreSecrets(s.Home, s.Dir, env))
	s.Path, s.Binary, s.Env, s.Secrets, s.Stray = env.Get("PATH"), "", nil, nil, nil
	if found := host.LookPath(info.Name, s.Path, ""); found != host.LookPath(info.Name, agentPath(*s, login), "") {
		s.Binary = found
	}
	for _, entry := range env.Only(slices.Concat(info.Settings, info.Secrets)...) {
		name, value, _ := strings.Cut(entry, "=")
		// An address can carry a password or a key.
		secret := len(harness.Env{entry}.Only(info.Secrets...)) > 0 || strings.Contains(value, "@") && !strings.Contains(name, "MODEL") || strings.Contains(value, "?")
		switch {
		case value == "":
		case !secret:
			s.Env = append(s.Env, entry)
		case login.Get(name) == value:
			s.Secrets = append(s.Secrets, name)
		default:
			s.Secrets, s.Stray = append(s.Secrets, name), append(s.Stray, name)
		}
	}
}

func agentPath(s store.Settings, login harness.Env) string {
	return host.JoinPaths(login.Get("PATH"), s.Path)
}

// AgentEnv returns a seat's environment, the same whoever starts it. Of the
// variables that choose an account, it has only those that the seat recorded.
func (c *Core) AgentEnv(s store.Settings, login harness.Env) harness.Env {
	env := login
	if h := c.Harnesses.Get(s.Harness); h != nil {
		env = login.Without(slices.Concat(h.Info().Settings, h.Info().Secrets)...)
	}
	// The login shell's value of a stray secret is another account's.
	return env.Without(s.Stray...).With(slices.Concat(login.Only(s.Secrets...).Without(s.Stray...), harness.Env(s.Env), c.Paths.Env())...).With("PATH=" + agentPath(s, login))
}

// MissingSecrets says why a seat would not start on the account that it had, or returns nil.
func MissingSecrets(seat store.Seat, login harness.Env) *api.Error {
	missing := slices.DeleteFunc(slices.Clone(seat.Secrets), func(name string) bool {
		return login.Get(name) != "" && !slices.Contains(seat.Stray, name)
	})
	if len(missing) == 0 || len(seat.Wrapper) > 0 {
		return nil
	}
	return api.Errorf(api.CodeSecretMissing, "it ran with %s, which your login shell does not set to that value, and Regroup stores no secret", strings.Join(missing, " and ")).
		Then("give it a wrapper command that sets it (regroup edit %s --wrapper 'direnv exec . %s'), or set it in your shell's profile and run: regroup edit %[1]s --environment", seat.Target(), seat.Harness)
}

// Program returns the start of a seat's command line, with its first word found.
func (c *Core) Program(s store.Settings, login harness.Env) ([]string, *api.Error) {
	h, err := c.Harness(s.Harness)
	if err != nil {
		return nil, api.AsError(err)
	}
	path := agentPath(s, login)
	if len(s.Wrapper) > 0 {
		found := host.LookPath(c.expandHome(s.Wrapper[0]), path, s.Dir)
		if found == "" {
			return nil, api.Errorf(api.CodeBinaryGone, "the wrapper command %q is not installed", s.Wrapper[0]).Then("install it, or change the role's wrapper")
		}
		return append([]string{found}, s.Wrapper[1:]...), nil
	}
	found := host.LookPath(s.Harness, path, "")
	if s.Binary != "" {
		found = cmp.Or(host.LookPath(s.Binary, "", ""), found)
	}
	if found == "" {
		return nil, api.Errorf(api.CodeBinaryGone, "%s (%s) is not on the PATH", h.Info().Title, s.Harness).Then("install it: %s", h.Info().Install)
	}
	return []string{found}, nil
}

func (c *Core) expandHome(word string) string {
	if strings.HasPrefix(word, "~/") {
		return c.Paths.Abs("", word)
	}
	return word
}

// Chosen returns what the user last chose inside a seat's agent.
func Chosen(s store.Settings) harness.Choices {
	mode, anew := strings.CutPrefix(s.LastMode, store.ModeAnew)
	return harness.Choices{Model: s.LastModel, Mode: mode, Anew: anew}
}

// Setup gathers all that a harness needs to act for a seat.
func (c *Core) Setup(seat store.Seat, login harness.Env) (harness.Setup, error) {
	program, problem := c.Program(seat.Settings, login)
	if problem != nil {
		return harness.Setup{}, problem
	}
	post, err := c.Post(seat)
	if err != nil {
		return harness.Setup{}, err
	}
	s := harness.Setup{
		Ref: harness.Ref{Home: seat.Home, Session: seat.Session.Key},
		Dir: seat.WorkDir(), Model: seat.Model, Args: seat.Args, Paused: seat.Team.Paused,
		Last:    Chosen(seat.Settings),
		Program: program, Env: c.AgentEnv(seat.Settings, login),
		Self: c.Self, SelfEnv: c.Paths.Env(), CacheDir: c.Paths.In("cache", seat.Harness),
	}
	// A session that was started by hand keeps its own title.
	if seat.Team.Name != api.Unseated {
		s.Name, s.Instructions = seat.Target(), post.Instructions()
	}
	return s, os.MkdirAll(s.CacheDir, 0o700)
}

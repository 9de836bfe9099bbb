package health

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/harness"
	"regroup/store"
)

// Harnesses tells which harnesses the login shell finds, and their versions.
func Harnesses(ctx context.Context, c *app.Core, _ api.None) (api.Harnesses, error) {
	return api.Harnesses{Harnesses: versions(ctx, c, func(h harness.Harness) (store.Settings, bool) {
		return store.Settings{Harness: h.Info().Name, Path: c.Shell.Get("PATH")}, true
	})}, nil
}

// versions asks, all at once, the program that each harness's settings lead to.
func versions(ctx context.Context, c *app.Core, settings func(harness.Harness) (store.Settings, bool)) []api.Harness {
	login := c.Login(ctx)
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	all := make([]api.Harness, len(c.Harnesses))
	var asking sync.WaitGroup
	for i, h := range c.Harnesses {
		all[i] = api.Harness{Name: h.Info().Name, Title: h.Info().Title, Install: h.Info().Install}
		s, wanted := settings(h)
		program, missing := c.Program(s, login)
		if !wanted || missing != nil {
			continue
		}
		all[i].Path = program[0]
		asking.Go(func() {
			cmd := exec.CommandContext(ctx, program[0], "--version")
			cmd.Dir, cmd.Env, cmd.WaitDelay = c.Paths.Home, c.AgentEnv(s, login), time.Second
			out, _ := cmd.Output()
			words := strings.Fields(string(out))
			if n := slices.IndexFunc(words, func(word string) bool { return word[0] >= '0' && word[0] <= '9' }); n >= 0 {
				all[i].Version = words[n]
			}
		})
	}
	asking.Wait()
	return all
}

// checkHarnesses covers those that a role uses. One that is missing is each such role's finding.
func checkHarnesses(ctx context.Context, c *app.Core, v *app.View) (findings []api.Finding) {
	for i, h := range versions(ctx, c, func(h harness.Harness) (store.Settings, bool) {
		for _, s := range v.Seats {
			if s.Harness == h.Info().Name && s.State != api.Vacant {
				settings := s.Settings
				settings.Wrapper = nil
				return settings, true
			}
		}
		return store.Settings{}, false
	}) {
		switch tested := c.Harnesses[i].Info().Tested; {
		case h.Path == "":
		case h.Version == "":
			findings = append(findings, found("version", api.Fault, api.Errorf(api.CodeBinaryGone, "%s does not run in the login environment", h.Path).
				Then("see why with: %s --version; or install it again: %s", h.Name, h.Install)))
		case h.Version != tested:
			findings = append(findings, found("version", api.Noted, api.Errorf(api.CodeUnknown, "%s is %s, and Regroup was tested with %s", h.Title, h.Version, tested).
				Then("to prove a restore with it, run: regroup drill TEAM")))
		default:
			findings = append(findings, fine("version", "%s %s", h.Title, h.Version))
		}
	}
	return findings
}

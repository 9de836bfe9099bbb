// Package health checks, and proves, that a restore would work.
package health

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/app/vault"
	"regroup/tmux"
)

// Doctor tells whether each role would come back if the power went now.
// atLogin is the finding about start at login, which only the caller can make.
func Doctor(ctx context.Context, c *app.Core, atLogin api.Finding) (api.Findings, error) {
	// The checks that read much, or wait for another program, run side by side.
	var checking sync.WaitGroup
	defer checking.Wait()
	var soundness error
	var server, login api.Finding
	checking.Go(func() { soundness = c.Store.Check() })
	checking.Go(func() { login = checkLogin(ctx, c) })
	checking.Go(func() { server = checkTmux(ctx, c) })
	v, err := c.Observe(ctx, "")
	if err != nil {
		return api.Findings{}, err
	}
	var programs []api.Finding
	checking.Go(func() { programs = slices.Concat(checkRights(ctx, c, v), checkHarnesses(ctx, c, v)) })
	roles, err := checkRoles(ctx, c, v)
	copies := checkVault(c)
	checking.Wait()
	machine := []api.Finding{checkDatabase(ctx, c, soundness), server, checkWatcher(ctx, c), login, atLogin, copies}
	return api.Findings{Findings: slices.Concat(machine, programs, roles)}, err
}

func fine(check, format string, args ...any) api.Finding {
	return api.Finding{Check: check, Level: api.Fine, Text: fmt.Sprintf(format, args...)}
}

func found(check string, level api.Level, err error) api.Finding {
	e := api.AsError(err)
	return api.Finding{Check: check, Level: level, Text: e.Cause, Remedy: e.Next}
}

func checkDatabase(ctx context.Context, c *app.Core, soundness error) api.Finding {
	err := c.Mend(ctx, soundness)
	if account := app.Recovered(c.Paths); account != nil && (err == nil || c.Store.Replaced()) {
		return found("database", api.Warning, account)
	}
	if err != nil {
		return found("database", api.Fault, api.Errorf(api.CodeUnknown, "%s", api.AsError(err).Cause).Then("free some disk space, and check that %s can be written", c.Paths.Data))
	}
	return fine("database", "sound, and can be written")
}

func checkTmux(ctx context.Context, c *app.Core) api.Finding {
	if err := c.CheckTmux(ctx); err != nil {
		return found("tmux", api.Fault, err)
	}
	switch _, _, err := c.Panes(ctx); {
	case errors.Is(err, tmux.ErrNoServer):
		return fine("tmux", "installed; the managed server starts with the first agent")
	case err != nil:
		return found("tmux", api.Fault, err)
	}
	return fine("tmux", "the managed server answers")
}

// The command has just started the watcher if it was down, so that gets a moment.
func checkWatcher(ctx context.Context, c *app.Core) api.Finding {
	if !c.AwaitWatcher(ctx) {
		return found("watcher", api.Fault, api.Errorf(api.CodeUnknown, "down, so messages wait and the vault is not filled").Then("see why with: regroup serve"))
	}
	return fine("watcher", "running")
}

func checkLogin(ctx context.Context, c *app.Core) api.Finding {
	if err := c.LoginFault(ctx); err != nil {
		return found("login", api.Fault, api.Errorf(api.CodeUnknown, "%v, so agents would lack what your profile sets", err).
			Then("have the profile skip what waits, exits or execs when REGROUP_READING_ENV is set"))
	}
	return fine("login", "your shell's environment can be read")
}

func checkVault(c *app.Core) api.Finding {
	config, err := c.Config()
	if err != nil {
		return found("config", api.Warning, err)
	}
	return fine("vault", "%d MB; past sessions are kept up to %d MB", vault.Size(c)>>20, config.VaultMB)
}

// checkRights asks the managed server itself: macOS grants rights to the app that started it, and takes some back at logout.
func checkRights(ctx context.Context, c *app.Core, v *app.View) (findings []api.Finding) {
	server, err := c.Tmux()
	if err != nil {
		return nil
	}
	try := func(command string, why *api.Error) {
		if ok, err := server.Try(ctx, command); err == nil && !ok {
			findings = append(findings, found("rights", api.Fault, why))
		}
	}
	for _, folder := range []string{"Documents", "Desktop", "Downloads"} {
		if slices.ContainsFunc(v.Seats, func(s *app.Seen) bool { return strings.HasPrefix(s.Dir+"/", c.Paths.Home+"/"+folder+"/") }) {
			try(`ls "$HOME/`+folder+`"`, api.Errorf(api.CodeForbidden, "the managed tmux server cannot read ~/%s", folder).
				Then("on macOS, allow tmux and Regroup in System Settings > Privacy & Security > Full Disk Access; elsewhere, check the folder's mode"))
		}
	}
	if runtime.GOOS == "darwin" || host.LookPath("security", c.Login(ctx).Get("PATH"), "") != "" {
		try("security show-keychain-info", api.Errorf(api.CodeForbidden, "the managed tmux server cannot open the keychain, where logins are kept").
			Then("unlock the login keychain in Keychain Access; if the server was started over ssh or before a logout, end it and restore from the menu bar"))
	}
	return findings
}

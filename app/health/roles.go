package health

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/restore"
	"regroup/app/vault"
	"regroup/harness"
)

// vaultLag is how far a copy may be behind the end of a turn.
const vaultLag = 10 * time.Second

func checkRoles(ctx context.Context, c *app.Core, v *app.View) ([]api.Finding, error) {
	stale, err := staleHandoffs(c, v)
	login := c.Login(ctx)
	var all []api.Finding
	for _, s := range v.Seats {
		if s.State == api.Vacant {
			continue
		}
		findings := slices.Concat([]api.Finding{checkPlan(c, v, s, login)}, checkCopy(ctx, c, s), checkVariables(c, v, s, login))
		if s.Live.Lost != "" {
			findings = append(findings, api.Finding{Check: "settings", Level: api.Noted, Text: s.Live.Lost, Remedy: "change that setting of the harness, then run: regroup restart " + s.Target()})
		}
		if stale[s.ID] {
			findings = append(findings, api.Finding{Check: "handoff", Level: api.Warning, Text: "it has a task in hand, and its handoff is stale", Remedy: "run: regroup handoff request " + s.Target()})
		}
		for _, f := range findings {
			f.Role = s.Target()
			all = append(all, f)
		}
	}
	return all, err
}

// staleHandoffs tells, by role, what status would say of its handoff.
func staleHandoffs(c *app.Core, v *app.View) (map[int64]bool, error) {
	charges, err := c.Store.Charges()
	ids := make([]int64, len(charges))
	for i, charge := range charges {
		ids[i] = charge.RoleID
	}
	memories, failed := c.Store.Memories(ids)
	stale := map[int64]bool{}
	for _, charge := range charges {
		if s := v.Seat(charge.RoleID); s != nil {
			role := api.Role{Work: api.Work{Task: &api.TaskTitle{ID: charge.TaskID, State: api.TaskState(charge.State)}}}
			handoff.Describe(&role, s.Seat, memories[s.ID])
			stale[s.ID] = role.HandoffStale
		}
	}
	return stale, errors.Join(err, failed)
}

// checkPlan shows the plan of a real restore, as it would be with nothing running.
func checkPlan(c *app.Core, v *app.View, s *app.Seen, login harness.Env) api.Finding {
	facts := restore.Gather(c, v, s.Seat, login)
	facts.Holder = nil
	switch step := restore.Plan(facts); step.Move {
	case restore.Refuse, restore.Leave:
		return found(checkOf(step.Why.Code), api.Fault, step.Why)
	case restore.PutBack:
		return api.Finding{Check: "transcript", Level: api.Warning, Text: "its record is missing or damaged, and would be put back from the vault", Remedy: "to do that now, run: regroup restart " + s.Target()}
	case restore.Create:
		return fine("restore", "would start afresh, since it has had no prompt")
	default:
		return fine("restore", "would come back in session %s", s.Session.Key)
	}
}

func checkOf(code api.Code) string {
	switch code {
	case api.CodeBinaryGone:
		return "binary"
	case api.CodeFolderGone, api.CodeWorktreeGone:
		return "folder"
	case api.CodeSessionGone, api.CodeSessionShort, api.CodeUnknown:
		return "transcript"
	case api.CodeSecretMissing:
		return "variables"
	default:
		return "restore"
	}
}

// checkCopy tries to bring a copy that is behind up to date, since what keeps it from that is the finding.
func checkCopy(ctx context.Context, c *app.Core, s *app.Seen) []api.Finding {
	kept := vault.Of(c, s.Session)
	if s.Session.Mark == "" || kept.Mark() == s.Session.Mark {
		return nil
	}
	age := "it has no copy"
	if filled := kept.Filled(); !filled.IsZero() {
		age = "its copy is " + time.Since(filled).Round(time.Second).String() + " old"
	}
	ctx, cancel := context.WithTimeout(ctx, vaultLag)
	defer cancel()
	if err := vault.Fill(ctx, c, s.Session); err != nil {
		return []api.Finding{found("vault", api.Warning, api.Errorf(api.CodeUnknown, "%s, and the vault cannot be filled: %v", age, err).
			Then("free some disk space, and check that %s can be written", c.Paths.In("vault")))}
	}
	return nil
}

// passing are the variables of a terminal, a shell or a launch, which the next one sets anew.
var passing = []string{
	"_", "PWD", "OLDPWD", "SHLVL", "PS1", "COLUMNS", "LINES", "TERM*", "COLOR*", "LS_COLORS", "LESS*", "WINDOWID", "STY", "GPG_TTY",
	"SSH_*", "XDG_*", "DBUS_*", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "LC_*", "VTE_*", "GNOME_*", "GTK_*", "GDM*", "QT_*", "KDE_*", "KONSOLE_*",
	"KITTY_*", "ALACRITTY_*", "WEZTERM_*", "GHOSTTY_*", "ITERM_*", "WT_*", "VSCODE_*", "ZELLIJ*", "DESKTOP_*", "SESSION_MANAGER", "SYSTEMD_*",
	"INVOCATION_ID", "JOURNAL_STREAM", "XPC_*", "__CF*", "REGROUP_*", "CLAUDE_*", "CODEX_*", "OPENCODE*", "npm_config_fetch_*",
}

// checkVariables names, and never shows, those that an agent has now and would lack after a login.
func checkVariables(c *app.Core, v *app.View, s *app.Seen, login harness.Env) []api.Finding {
	if !s.Alive || len(s.Wrapper) > 0 {
		return nil
	}
	later, ignored := c.AgentEnv(s.Settings, login), slices.Concat(passing, c.Markers(), s.Secrets)
	// Most are as they will be, and are not held against the long list.
	now := slices.DeleteFunc(slices.Clone(v.Procs.Environ(s.Launch.PID)), func(entry string) bool { return slices.Contains(later, entry) })
	var lacking []string
	for _, entry := range harness.Env(now).Without(ignored...) {
		if name, value, _ := strings.Cut(entry, "="); value != "" && later.Get(name) == "" {
			lacking = append(lacking, name)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	slices.Sort(lacking)
	return []api.Finding{found("variables", api.Warning, api.Errorf(api.CodeSecretMissing, "after a login it would lack %s", strings.Join(lacking, ", ")).
		Then("if it needs them, set them in your shell's profile, or run: regroup edit %s --wrapper 'direnv exec . %s'", s.Target(), s.Harness))}
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/health"
	"regroup/app/host"
	"regroup/app/vault"
	"regroup/packaging/autostart"
)

func healthCommands() []*cobra.Command {
	return []*cobra.Command{
		doctorCommand(), drillCommand(),
		{
			Use: "forget SESSION|TEAM/ROLE", Short: "Delete the vault's copy of a session, or of a role's past sessions",
			Long: "Delete the vault's copy of a session, or of a role's past sessions. The harness's own record stays,\nand a seat's current session is copied again while that exists.",
			Args: cobra.ExactArgs(1), ValidArgsFunction: completeRoles,
			RunE: withCore(func(ctx context.Context, c *app.Core, args []string) error {
				deleted, err := vault.Forget(ctx, c, args[0])
				if err == nil {
					fmt.Println("Copies deleted:", deleted)
				}
				return err
			}),
		},
		{
			Use: "version", Short: "Print the version", Args: cobra.NoArgs,
			Run: func(*cobra.Command, []string) { fmt.Println("regroup", api.Version) },
		},
	}
}

// atLogin is doctor's finding about start at login.
func atLogin() api.Finding {
	f := api.Finding{Check: "autostart", Level: api.Warning, Remedy: "run: regroup autostart on"}
	switch state, err := autostart.Status(); {
	case err != nil:
		f.Text = err.Error()
	case state.Problem != "":
		f.Text, f.Remedy = state.Problem, cmp.Or(state.Remedy, f.Remedy)
	case state.On:
		f.Level, f.Text, f.Remedy = api.Fine, "starts at login, by a "+string(state.Kind), ""
	case host.InWSL():
		f.Level, f.Text, f.Remedy = api.Noted, "in WSL, it is the Windows app that starts at login", "check its settings"
	default:
		f.Text = "Regroup does not start at login, so nothing would tell you after a reboot"
	}
	return f
}

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check that each role would come back if the power went now", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, _ []string) error {
		report, err := health.Doctor(ctx, c, atLogin())
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(report)
		} else {
			printFindings(report.Findings)
		}
		if err == nil && slices.ContainsFunc(report.Findings, func(f api.Finding) bool { return f.Level == api.Fault }) {
			return errIncomplete
		}
		return err
	})
	return cmd
}

func printFindings(findings []api.Finding) {
	colours := map[api.Level]colour{api.Fine: green, api.Noted: cyan, api.Warning: yellow, api.Fault: red}
	var t table
	for _, f := range findings {
		t.add(cell{string(f.Level), colours[f.Level]}, cell{text: cmp.Or(f.Role, f.Check)}, cell{text: f.Text})
		if f.Remedy != "" {
			t.add(cell{}, cell{}, cell{"→ " + f.Remedy, dim})
		}
	}
	t.print()
}

func drillCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "drill TEAM[/ROLE]", Short: "Prove a restore: stop idle agents, bring them back and compare", Args: cobra.ExactArgs(1), ValidArgsFunction: completeTargets}
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		live := newLiveRoles(*asJSON, "restored")
		drill, err := health.Drill(ctx, c, target(args), live.update)
		if live.draw(nil); err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(drill)
		} else {
			printDrill(c, drill)
		}
		if err == nil && !drill.Passed {
			return errIncomplete
		}
		return err
	})
	return cmd
}

func printDrill(c *app.Core, drill api.Drill) {
	t := newTable("ROLE", "BEFORE", "", "AFTER", "", "")
	for _, r := range drill.Roles {
		t.add(cell{text: r.Role}, stateCell(r.Before.State), cell{text: r.Before.Session}, stateCell(r.After.State), cell{text: r.After.Session}, cell{text: r.Note})
		t.add(cell{}, cell{}, cell{short(c, r.Before.Dir), dim}, cell{}, cell{short(c, r.After.Dir), dim})
	}
	t.print()
	verdict := paint(green, "Passed")
	if !drill.Passed {
		verdict = paint(red, "Failed")
	}
	fmt.Printf("\n%s in %.1f s.\n", verdict, drill.Seconds)
}

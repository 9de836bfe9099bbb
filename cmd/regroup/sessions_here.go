package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/restore"
	"regroup/app/sessions"
	"regroup/app/status"
	"regroup/app/unseated"
	"regroup/store"
)

// showSeated prints a role or team that has just been given its sessions, and what is left to do.
func showSeated(ctx context.Context, c *app.Core, name string) error {
	// An agent that was dismissed takes its seat only now.
	if _, err := unseated.Observe(ctx, c); err != nil {
		return err
	}
	now, err := status.Of(ctx, c, api.Target{Target: name})
	for _, team := range now.Teams {
		printTeam(c, team)
		if slices.ContainsFunc(team.Roles, func(r api.Role) bool { return !r.State.Running() }) {
			fmt.Println("\nTo start what is not running, run: regroup restore", name)
		}
	}
	return err
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run HARNESS [ARGS...]", Short: "Start an agent in this terminal, with Regroup's hooks and tools and no team",
		Args: cobra.MinimumNArgs(1), ValidArgs: harnesses().Names(),
		RunE: withCore(func(ctx context.Context, c *app.Core, args []string) error {
			if err := sessions.CheckHere(c); err != nil {
				return err
			}
			name, args := args[0], args[1:]
			if len(args) > 0 && args[0] == "--" {
				args = args[1:]
			}
			return sessions.Run(ctx, c, name, args, workingDir())
		}),
	}
	// All that follows the harness's name is the harness's.
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "resume [TEAM/ROLE]", Short: "Take up this folder's offline agent, a role or any session in this terminal",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeRoles,
	}
	var id, home string
	sessionFlags(cmd, &id, &home)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		if err := sessions.CheckHere(c); err != nil {
			return err
		}
		var seat store.Seat
		var made bool
		var err error
		switch {
		case id != "" && len(args) > 0:
			return api.Errorf(api.CodeUsage, "both a role and a session are named").Then("to give the role that session, run: regroup adopt %s --session %s", args[0], id)
		case id != "":
			seat, made, err = sessions.SeatFor(ctx, c, id, absoluteIfGiven(c, home))
		case len(args) > 0:
			seat, err = c.Seat(args[0])
		default:
			seat, err = pickWaiting(ctx, c)
		}
		if err != nil {
			return err
		}
		if err = resumeHere(ctx, c, seat); made {
			err = errors.Join(err, c.Store.DeleteRole(ctx, seat.ID))
		}
		return err
	})
	return cmd
}

func pickWaiting(ctx context.Context, c *app.Core) (store.Seat, error) {
	waiting, err := sessions.Waiting(ctx, c, workingDir())
	if err != nil {
		return store.Seat{}, err
	}
	if len(waiting) == 1 {
		return waiting[0].Seat, nil
	}
	origins, err := c.Store.Origins()
	if err != nil {
		return store.Seat{}, err
	}
	var t table
	for _, s := range waiting {
		origin := origins[s.ID]
		t.add(cell{s.Target(), bold}, cell{text: s.Harness}, cell{text: clip(cmp.Or(origin.Title, s.Duty), 48)}, cell{text: origin.Branch}, cell{ago(origin.Active.Time()), dim})
	}
	i, err := pick("Several agents of this folder can be resumed.", t)
	return waiting[i].Seat, err
}

// resumeHere asks what only the user can settle, and becomes the seat's agent. It returns only if that fails.
func resumeHere(ctx context.Context, c *app.Core, seat store.Seat) error {
	role := api.Target{Target: seat.Target()}
	for {
		failure := restore.Here(ctx, c, seat.ID)
		var err error
		switch why := api.AsError(failure); {
		case why.Code == api.CodeConfirm:
			if err = confirm(c, oneLine(seat.Target()+": "+why.Cause)+". Go on without?"); err == nil {
				_, err = unseated.Confirm(ctx, c, role)
			}
		case why.Code == api.CodeSessionUnsure && seat.Session.Key == "":
			seat.Session.Key, err = pickCandidate(ctx, c, role)
		default:
			return failure
		}
		if err != nil {
			return err
		}
	}
}

// pickCandidate has the user say which session a role had, and seats it.
func pickCandidate(ctx context.Context, c *app.Core, role api.Target) (string, error) {
	candidates, err := sessions.History(ctx, c, role)
	if err != nil {
		return "", err
	}
	if len(candidates.Sessions) == 0 {
		return "", api.Errorf(api.CodeSessionGone, "none of the sessions that %s may have had is left", role.Target).Then("run: regroup dismiss %s", role.Target)
	}
	var t table
	for _, s := range candidates.Sessions {
		t.add(cell{clip(s.Title, 48), bold}, cell{text: ago(s.LastActivity)}, cell{s.Session, dim}, cell{text: s.Role})
	}
	i, err := pick("Regroup cannot tell which session "+role.Target+" had open.", t)
	if err != nil {
		return "", err
	}
	chosen := candidates.Sessions[i]
	_, err = sessions.Adopt(ctx, c, api.Adopt{Target: role.Target, Session: chosen.Session, Home: chosen.Home})
	return chosen.Session, err
}

// pick has a person choose a row by its number, and returns its index.
func pick(heading string, rows table) (int, error) {
	fmt.Println(heading)
	for i, line := range rows.lines() {
		fmt.Printf("%3d  %s\n", i+1, line)
	}
	for in := bufio.NewScanner(os.Stdin); ; {
		fmt.Printf("Which one? [1-%d, or Enter for none] ", len(rows))
		if !in.Scan() || strings.TrimSpace(in.Text()) == "" {
			return 0, api.Errorf(api.CodeConfirm, "none was chosen")
		}
		if n, err := strconv.Atoi(strings.TrimSpace(in.Text())); err == nil && n >= 1 && n <= len(rows) {
			return n - 1, nil
		}
	}
}

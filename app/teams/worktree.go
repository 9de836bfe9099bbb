package teams

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// worktrees are those that one command has made, so that it can take them back if it fails.
type worktrees []worktree

type worktree struct {
	repo, top, branch string
	newBranch         bool
}

// give moves settings into a worktree of the role's own, beside the repository, and makes it if it is missing.
func (w *worktrees) give(ctx context.Context, c *app.Core, s *store.Settings, team, role string) error {
	place, err := host.Git(ctx, s.Dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return api.Errorf(api.CodeInvalid, "%s/%s is to have a worktree, but %s is not in a git repository", team, role, s.Dir).Then("run git init and commit there, or leave the worktree out")
	}
	root, inside, _ := strings.Cut(place, "\n")
	// Two folders deep, since a-b/c and a/b-c must not meet.
	folder, name := filepath.Join(root+".worktrees", team), role
	// A role that has been renamed keeps the worktree of its old name.
	seats, err := c.Store.Seats()
	if err != nil {
		return err
	}
	for n := 2; slices.ContainsFunc(seats, func(other store.Seat) bool {
		return other.Target() != team+"/"+role && other.Branch != "" && strings.HasPrefix(other.Dir+"/", filepath.Join(folder, name)+"/")
	}); n++ {
		name = fmt.Sprint(role, "+", n)
	}
	top := filepath.Join(folder, name)
	s.Repo, s.Dir, s.Branch = s.Dir, filepath.Join(top, inside), "regroup/"+team+"/"+name
	return w.make(ctx, *s, top)
}

func (w *worktrees) make(ctx context.Context, s store.Settings, top string) error {
	if host.SameFile(host.LinkedWorktree(top), top) {
		return os.MkdirAll(s.Dir, 0o777)
	}
	_, err := host.Git(ctx, s.Repo, "rev-parse", "--verify", "--quiet", "refs/heads/"+s.Branch)
	made := worktree{repo: s.Repo, top: top, branch: s.Branch, newBranch: err != nil}
	// --force, since git still lists a worktree whose folder was deleted.
	args := []string{"worktree", "add", "--force", "--", top, s.Branch}
	if made.newBranch {
		args = []string{"worktree", "add", "--force", "-b", s.Branch, "--", top}
	}
	if _, err := host.Git(ctx, s.Repo, args...); err != nil {
		return api.Errorf(api.CodeInvalid, "the worktree %s cannot be made: %v", top, err).Then("check that the repository has a commit")
	}
	*w = append(*w, made)
	return os.MkdirAll(s.Dir, 0o777)
}

func (w worktrees) undo(ctx context.Context) error {
	var errs []error
	for _, made := range w {
		_, err := host.Git(ctx, made.repo, "worktree", "remove", "--", made.top)
		if err == nil && made.newBranch {
			_, err = host.Git(ctx, made.repo, "branch", "-d", "--", made.branch)
		}
		// These go only if they are empty.
		_, _ = os.Remove(filepath.Dir(made.top)), os.Remove(filepath.Dir(filepath.Dir(made.top)))
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// MendWorktree makes a role's deleted worktree again from its branch.
func MendWorktree(ctx context.Context, c *app.Core, request api.Target) (api.None, error) {
	seat, err := c.Seat(request.Target)
	if err := errors.Join(err, c.UserOnly("make a worktree")); err != nil {
		return api.None{}, err
	}
	if seat.Branch == "" {
		return api.None{}, api.Errorf(api.CodeInvalid, "%s has no worktree of its own", seat.Target()).Then("choose its folder with: regroup edit %s --dir FOLDER", seat.Target())
	}
	inside, err := host.Git(ctx, seat.Repo, "rev-parse", "--show-prefix")
	if err == nil {
		_, err = host.Git(ctx, seat.Repo, "rev-parse", "--verify", "refs/heads/"+seat.Branch)
	}
	if err != nil {
		return api.None{}, api.Errorf(api.CodeWorktreeGone, "%s has no branch %s", seat.Repo, seat.Branch).Then("choose a folder with: regroup edit %s --dir FOLDER", seat.Target())
	}
	if err := new(worktrees).make(ctx, seat.Settings, filepath.Clean(strings.TrimSuffix(seat.Dir+"/", inside))); err != nil {
		return api.None{}, err
	}
	_, err = c.Store.Change(ctx, seat.ID, func(_ *store.Store, seat *store.Seat) error {
		seat.Problem = store.Problem{}
		return nil
	})
	return api.None{}, err
}

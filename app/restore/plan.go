// Package restore starts and ends agents. Every way of starting one goes through it.
package restore

import (
	"regroup/app/api"
	"regroup/harness"
	"regroup/store"
)

// Facts are all that the plan for one seat depends on.
type Facts struct {
	Seat store.Seat
	// Holder is the process that has, or may have, the session open.
	Holder *Holder
	// Unknown is a query that failed.
	Unknown error
	// Obstacle is a missing program or secret, or something that the user must confirm.
	Obstacle   *api.Error
	DirMissing bool
	History    harness.History
	// Home is where the record lies, which after an edit may not be the seat's home yet.
	Home string
	// ParentFound is set for a fork with no record yet, whose parent has one.
	ParentFound bool
	// InVault is set when the vault holds a copy that has not been tried yet.
	InVault bool
}

// Holder is a process that has a session open.
type Holder struct {
	PID  int
	Sure bool
}

// Move is what is to be done for a seat.
type Move int

// The moves of a plan.
const (
	Refuse Move = iota
	// Leave: the session is open elsewhere.
	Leave
	Resume
	// PutBack: repair the record from the vault, then plan again.
	PutBack
	// Create: the seat has no session, or one that never had a prompt.
	Create
)

// Step is a move, and for Refuse and Leave its reason.
type Step struct {
	Move Move
	Why  *api.Error
}

// Plan decides how a seat whose agent is not running comes back. A dry run,
// doctor and a real restore all ask it.
func Plan(f Facts) Step {
	seat, target := f.Seat, f.Seat.Target()
	refuse := func(why *api.Error) Step { return Step{Refuse, why} }
	if step, held := guard(f); held {
		return step
	}
	switch {
	case f.DirMissing && seat.Session.Worktree != "":
		return refuse(api.Errorf(api.CodeFolderGone, "its session had moved into the worktree %s, which is gone", seat.Session.Worktree).
			Then("make it again, or choose the folder to go on in: regroup edit %s --dir FOLDER", target))
	case f.DirMissing && seat.Branch != "":
		return refuse(api.Errorf(api.CodeWorktreeGone, "its worktree %s is gone", seat.Dir).
			Then("make it again from branch %s: regroup worktree %s", seat.Branch, target))
	case f.DirMissing:
		return refuse(api.Errorf(api.CodeFolderGone, "its folder %s is missing", seat.Dir).
			Then("mount it and restore again, or if it has moved: regroup edit %s --dir FOLDER", target))
	case f.Obstacle != nil:
		return refuse(f.Obstacle)
	}
	history := f.History
	whole := history.Found && (seat.Session.Mark == "" || history.Reaches) && (history.Mark != "" || !seat.Session.Talked)
	switch {
	case seat.Session.Key == "":
		return Step{Move: Create}
	case whole && !history.Torn:
		return Step{Move: Resume}
	case f.InVault:
		return Step{Move: PutBack}
	case whole:
		// What could not be mended is left to the harness, which passes over a torn end.
		return Step{Move: Resume}
	case history.Found:
		return refuse(api.Errorf(api.CodeSessionShort, "the record of session %s (%s) ends before the last turn that it had", seat.Session.Key, history.Path).
			Then("to go on from what is left, run: regroup adopt %s --session %s", target, seat.Session.Key))
	case seat.Session.Talked || seat.Session.Mark != "" || seat.Session.ForkOf != "" && !f.ParentFound:
		return refuse(api.Errorf(api.CodeSessionGone, "the record of session %s is gone from %s, and the vault has no copy", seat.Session.Key, seat.Home).
			Then("to go on from the handoff in a new session, run: regroup rotate %s", target))
	case f.ParentFound:
		return Step{Move: Resume}
	}
	return Step{Move: Create}
}

// guard is the promise that no session is opened twice.
func guard(f Facts) (Step, bool) {
	key := f.Seat.Session.Key
	switch {
	case f.Holder != nil && f.Holder.Sure:
		return Step{Leave, api.Errorf(api.CodeSessionOpen, "its session is open in another terminal (pid %d)", f.Holder.PID)}, true
	case f.Holder != nil:
		return Step{Refuse, api.Errorf(api.CodeSessionUnsure, "process %d may have session %s open, and Regroup cannot tell", f.Holder.PID, key).
			Then("close that agent, then run: regroup restore %s", f.Seat.Target())}, true
	case f.Unknown != nil:
		return Step{Refuse, api.Errorf(api.CodeUnknown, "the state of session %s cannot be read: %v", key, f.Unknown).
			Then("mend that, then run: regroup restore %s", f.Seat.Target())}, true
	}
	return Step{}, false
}

package api

import (
	"errors"
	"fmt"
)

// Code tells programs what kind of problem there is. Remedy buttons and
// translations branch on it, never on text.
type Code string

// The codes of errors, and of the reasons behind a role's state.
const (
	CodeUsage     Code = "usage"
	CodeInvalid   Code = "invalid"
	CodeNotFound  Code = "not_found"
	CodeExists    Code = "exists"
	CodeForbidden Code = "forbidden"
	CodeBusy      Code = "busy"
	CodeTimeout   Code = "timeout"
	// CodeConfirm means that the operation would lose something, and needs Force.
	CodeConfirm Code = "confirm"
	CodeNewer   Code = "newer"
	CodeOlder   Code = "older"
	CodeTmux    Code = "tmux"

	CodeRebooted      Code = "rebooted"
	CodeDied          Code = "died"
	CodeStopped       Code = "stopped"
	CodeParked        Code = "parked"
	CodeNeverStarted  Code = "never_started"
	CodeDialog        Code = "dialog"
	CodeLogin         Code = "login"
	CodeLimit         Code = "limit"
	CodeFolderGone    Code = "folder_gone"
	CodeWorktreeGone  Code = "worktree_gone"
	CodeBinaryGone    Code = "binary_gone"
	CodeSessionGone   Code = "session_gone"
	CodeSessionShort  Code = "session_short"
	CodeSessionOpen   Code = "session_open"
	CodeSessionUnsure Code = "session_unsure"
	CodeWrongSession  Code = "wrong_session"
	CodeSecretMissing Code = "secret_missing"
	CodeLowMemory     Code = "low_memory"
	CodeExited        Code = "exited"
	CodeUnknown       Code = "unknown"
)

// Error names a cause and the next step.
type Error struct {
	Code  Code   `json:"code"`
	Cause string `json:"cause"`
	Next  string `json:"next,omitempty"`
}

// Errorf makes an Error. Add the next step with Then.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Cause: fmt.Sprintf(format, args...)}
}

// Then sets the next step.
func (e *Error) Then(format string, args ...any) *Error {
	e.Next = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Next == "" {
		return e.Cause
	}
	return e.Cause + "; " + e.Next
}

// AsError returns the Error in err's chain, or one with CodeUnknown. It returns nil for nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Code: CodeUnknown, Cause: err.Error()}
}

package bridge

import (
	"regroup/app/api"
	"regroup/app/native"
	"regroup/app/sessions"
	"regroup/app/unseated"
)

func sessionsOps() []op {
	return []op{
		handle(api.OpSessions, sessions.List),
		handle(api.OpTurns, sessions.Turns),
		handle(api.OpHistory, sessions.History),
		handle(api.OpAdopt, sessions.Adopt),
		handle(api.OpDismiss, unseated.Dismiss),
		handle(api.OpConfirm, unseated.Confirm),
		handle(api.OpNativeTeams, native.List),
		handle(api.OpImport, native.Import),
	}
}

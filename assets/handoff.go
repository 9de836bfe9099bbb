package assets

const handoffInstructions = `Your context can be lost at any time; your handoff survives. Call write_handoff when you take up a task, ` +
	`when the user sets a limit, and at the end of each phase, with only the parts that changed. Write state, not a diary. ` +
	`If you have lost the thread, call read_briefing. Give a side job that makes much throw-away output to a subagent.`

// How a briefing begins, by the moment at which it is given.
const (
	BriefCompacted = "Your context was compacted. Where the summary and this briefing differ, the briefing holds."
	BriefRotated   = "This is a new session. You take over this role's work from an earlier one, and this briefing is all that is left of it."
	BriefFresh     = "This is a new session, for new work. The role's earlier handoff was left behind on purpose."
	BriefCutOff    = "Your last turn was cut off when your process ended. Its last step may be half done, so look before you repeat it."
	BriefLostJobs  = "Your process ended and was started again. The background work that it ran ended with it, so do not wait for it."
	// BriefForked takes the parent's role.
	BriefForked = "This session is a fork of %s, made to try another direction. That role goes on beside you in the same folder, and keeps its tasks and messages."
)

// What a briefing says between its facts.
const (
	BriefNoHandoff = "There is no handoff. This briefing is built from the board, git and the user's last request. Write one with write_handoff."
	BriefOverride  = "These came after the handoff, oldest first, and override it."
	BriefOnlyLast  = "They are only the last ones, so ask the user where the handoff may be out of date."
	BriefStale     = "STALE: work has moved on since this was written. Check it before you act on it."
	BriefDeadJobs  = "DEAD: the process that ran this has ended since. Unless a job ran elsewhere, do not wait for it: look for its result, or start it again."
	BriefRuleFiles = "Open a file in each folder that you work in before you change anything there: nested rule files do not come back by themselves."
	// BriefLeftOut takes the headings that did not fit.
	BriefLeftOut  = "Left out or cut short for lack of room: %s. Fetch each with read_briefing."
	RecoveryCheck = "Before you change anything, call recovery_check with: the goal and what must not change; the files changed so far; " +
		"the failing case; what was ruled out; the next command. Regroup compares the files with git."
)

// What a hook says where no briefing is due.
const (
	// HandoffPointer follows the role in a session that the user began for something else.
	HandoffPointer = "This is a new conversation. Only if the user asks for the role's earlier work, call read_briefing."
	PostChanged    = "From Regroup: this is your role as of now. It replaces what you were told before."
	// KeepLead heads the keep-instructions of a compaction.
	KeepLead = "Keep in the summary, word for word: every limit that the user set, approvals still owed, the failing test or error in hand, " +
		"what was ruled out, and the next step. For file contents, search hits and logs keep only the path or command."
)

// The messages with which Regroup starts a turn.
const (
	AskHandoff = "Bring your handoff up to date now with write_handoff: every part that is missing or has changed, and at least breakpoint and first_action. " +
		"Do no other work, and then end your turn."
	// AskHandoffByCommand is for an agent without the tools. It takes Regroup's path and the role.
	AskHandoffByCommand = "Bring your handoff up to date now: fill in what `%[1]s handoff template` prints, and pipe it to `%[1]s handoff write %[2]s -`. " +
		"Do no other work, and then end your turn."

	seeBriefing  = " A briefing comes with this message; if you see none, call read_briefing."
	WakeCutOff   = "Your last turn was cut off when your process ended." + seeBriefing + " Answer recovery_check, then go on."
	WakeLostJobs = "Your process was started again, and background work that was still running ended with it: %s. Do not wait for it. Start again only what is still needed."
	WakeCompact  = "The user had your context compacted." + seeBriefing + " Answer recovery_check, then end your turn."
	WakeRotated  = "You take over this role in a new session." + seeBriefing + " Answer recovery_check, then start from the first action."
	WakeFresh    = "You take over this role in a new session." + seeBriefing + " Start on the task in hand."
)

package codex

import (
	"slices"
	"strings"

	"regroup/harness"
)

// startUpScreen tells a launch that is on its way from one that waits in a dialog.
func startUpScreen(a harness.Agent) harness.Live {
	screen := a.Screen()
	shows := func(text string) bool { return strings.Contains(screen, text) }
	live := harness.Live{State: harness.NeedsYou}
	switch selected := selectedLine(screen); {
	case shows("is open in another app"):
		live.Reason = "finds its session open in another program"
	case !isChoice(selected):
		live.State = harness.Starting
	case shows("Trust this folder?"):
		live.Reason = "asks whether to trust the folder"
	case shows("Sign in with"):
		live.Reason, live.LoginError = "asks you to log in", true
	case shows("Hooks need review"):
		live.Reason = "asks you to review hooks of your own"
	case shows("conversation is archived"):
		live.Reason = "asks whether to take its session out of the archive"
	default:
		live.Reason = "asks a question before it starts"
	}
	return live
}

// selectedLine returns the text after the last pointer: the prompt box, or a dialog's chosen answer.
func selectedLine(screen string) string {
	for _, line := range slices.Backward(strings.Split(screen, "\n")) {
		for _, pointer := range []string{"›", "»", ">", "!"} {
			if text, ok := strings.CutPrefix(line, pointer); ok {
				return strings.TrimSpace(text)
			}
		}
	}
	return ""
}

func isChoice(line string) bool {
	return len(line) > 3 && line[0] >= '1' && line[0] <= '9' && line[1:3] == ". "
}

// HasDraft reports whether a prompt box holds anything but its placeholder.
func (*Harness) HasDraft(screen string) bool {
	// A side chat and the command center split the screen down its whole height.
	var left, right []string
	for line := range strings.Lines(screen) {
		if i := strings.LastIndex(line, "│"); i >= 0 {
			left, right = append(left, line[:i]), append(right, strings.TrimPrefix(line[i+len("│"):], " "))
		}
	}
	if len(left) > strings.Count(screen, "\n")*9/10 {
		return holdsDraft(strings.Join(left, "\n")) || holdsDraft(strings.Join(right, ""))
	}
	return holdsDraft(screen)
}

func holdsDraft(screen string) bool {
	line := selectedLine(screen)
	// A draft may begin like a dialog's answer, but a dialog says how to confirm.
	lower := strings.ToLower(screen[strings.LastIndex(screen, line):])
	dialog := isChoice(line) && (strings.Contains(lower, "enter ") || strings.Contains(lower, "esc "))
	return line != "" && !dialog && line != "Ask Codex to do anything" && line != "Ask a follow-up question"
}

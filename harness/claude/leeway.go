package claude

import "regroup/harness"

// Leeway implements harness.Permissions. It goes by the mode that the seat's next start would have.
func (h *Harness) Leeway(s harness.Setup) (harness.Leeway, []string, error) {
	var transcript string
	if s.Session != "" {
		// A session that is lost can still be rotated.
		transcript, _ = h.locate(s.Ref)
	}
	own, err := h.chosen(s, transcript)
	if err != nil {
		return harness.Reads, nil, err
	}
	var rules []string
	for _, name := range []string{"--disallowedTools", "--disallowed-tools", "--tools", "--restricted", "--agent"} {
		if own.has(name) {
			rules = append(rules, name)
		}
	}
	settings := h.effective(s.Home, s.Dir, own)
	if settings.denies {
		rules = append(rules, "permissions.deny")
	}
	leeway := harness.Reads
	switch mode := own.value("--permission-mode"); {
	case settings.asks:
	case mode == bypass || own.has("--dangerously-skip-permissions"):
		leeway = harness.Free
	case mode == "auto":
		leeway = harness.Confined
	case mode == "acceptEdits":
		leeway = harness.Edits
	}
	return leeway, rules, nil
}

// Within implements harness.Permissions. Auto mode has no sandbox, so it does not stand in for one.
func (*Harness) Within(leeway harness.Leeway) []string {
	switch {
	case leeway == harness.Free:
		return nil
	case leeway >= harness.Edits:
		return []string{"--permission-mode", "acceptEdits"}
	}
	return []string{"--permission-mode", "manual"}
}

// ModeGiven implements harness.Permissions.
func (*Harness) ModeGiven(args []string) []string {
	own := parseArgs(args)
	// A file may have had another mode in it when the agent started.
	settings := own.value("--settings")
	if inline(settings) {
		settings = parseSettings([]byte(settings)).mode
	}
	given := []string{own.value("--permission-mode"), settings}
	for _, name := range []string{"--dangerously-skip-permissions", "--allow-dangerously-skip-permissions"} {
		if own.has(name) {
			given = append(given, name)
		}
	}
	return given
}

// Narrower implements harness.Permissions.
func (*Harness) Narrower(mode, than string) bool { return narrower(than, mode) != than }

package codex

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"regroup/harness"
)

// Leeway goes by the mode that the seat's next start would have.
func (h *Harness) Leeway(s harness.Setup) (leeway harness.Leeway, rules []string, err error) {
	m := h.lastMode(s)
	if given := (mode{}).under(parse(s.Args)); m == (mode{}) || s.Last.Anew && given.width() <= m.width() {
		m = given
	}
	if m.permissions != "" && !strings.HasPrefix(m.permissions, ":") {
		rules = append(rules, keyPermissions)
	}
	// Any other policy asks about more than the sandbox makes it.
	asks := m.approval != "on-request" && m.approval != "never"
	for _, dir := range []string{s.Home, filepath.Join(s.Dir, ".codex")} {
		files, _ := os.ReadDir(filepath.Join(dir, "rules"))
		for _, file := range files {
			path := filepath.Join(dir, "rules", file.Name())
			text, _ := os.ReadFile(path)
			if asks = asks || bytes.Contains(text, []byte("prompt")); bytes.Contains(text, []byte("forbidden")) {
				rules = append(rules, path)
			}
		}
	}
	switch {
	case asks:
	case m.unconfined():
		leeway = harness.Free
	case m.sandbox == workspaceSandbox || m.permissions == ":workspace":
		leeway = harness.Confined
	}
	return leeway, rules, nil
}

// Within has no step for edits alone: a sandbox that lets Codex edit lets its commands write too.
func (*Harness) Within(leeway harness.Leeway) []string {
	m := mode{sandbox: readOnlySandbox, approval: "on-request", reviewer: "user"}
	if leeway == harness.Free {
		return nil
	}
	if leeway == harness.Confined {
		m.sandbox = workspaceSandbox
	}
	return m.applyTo(nil).args()
}

// ModeGiven implements harness.Permissions.
func (*Harness) ModeGiven(args []string) []string {
	return parse(args).without(func(o option) bool {
		return !o.is(flagSandbox, flagApproval, flagBypass, flagReview, flagProfile) && !o.sets(keySandbox, keyPermissions, keyApproval, keyReviewer)
	}).args()
}

// Narrower implements harness.Permissions.
func (*Harness) Narrower(mode, than string) bool {
	return parseMode(mode).width() < parseMode(than).width()
}

package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"
)

// Config keys.
const (
	keyModel       = "model"
	keyProvider    = "model_provider"
	keyEffort      = "model_reasoning_effort"
	keySandbox     = "sandbox_mode"
	keyPermissions = "default_permissions"
	keyApproval    = "approval_policy"
	keyReviewer    = "approvals_reviewer"
	keyServers     = "mcp_servers"
	keyGrace       = "mcp_optional_startup_grace_ms"
	keyGoals       = "features.goals"
)

// The sandboxes.
const (
	readOnlySandbox  = "read-only"
	workspaceSandbox = "workspace-write"
	noSandbox        = "danger-full-access"
)

// mode is what a user can choose in a thread besides its model. As
// Choices.Mode it is written as key=value words, with Codex's config keys.
type mode struct {
	// A thread has a named set of permissions, or else a sandbox.
	permissions, sandbox       string
	approval, reviewer, effort string
}

type modeField struct {
	key   string
	value *string
}

func (m *mode) fields() []modeField {
	return []modeField{
		{keyPermissions, &m.permissions}, {keySandbox, &m.sandbox},
		{keyApproval, &m.approval}, {keyReviewer, &m.reviewer}, {keyEffort, &m.effort},
	}
}

func (m mode) String() string {
	var words []string
	for _, f := range m.fields() {
		if *f.value != "" {
			words = append(words, f.key+"="+*f.value)
		}
	}
	return shellquote.Join(words...)
}

func parseMode(text string) (m mode) {
	words, _ := shellquote.Split(text)
	for _, f := range m.fields() {
		for _, word := range words {
			if value, ok := strings.CutPrefix(word, f.key+"="); ok {
				*f.value = value
			}
		}
	}
	return m
}

// modeOf reads a thread's settings from its rollout. What no flag can say is
// left empty: Codex keeps that with the thread.
func modeOf(settings gjson.Result) mode {
	m := mode{permissions: settings.Get("active_permission_profile.id").Str, reviewer: settings.Get(keyReviewer).Str}
	if approval := settings.Get(keyApproval).Str; approval == "on-request" || approval == "never" {
		m.approval = approval
	}
	// Plan mode has an effort of its own. A turn's record names its collaboration mode only then.
	if collaboration := settings.Get("collaboration_mode"); collaboration.Get("mode").Str != "plan" {
		m.effort = cmp.Or(collaboration.Get("settings.reasoning_effort").Str, settings.Get("effort").Str)
	}
	if m.permissions != "" {
		return m
	}
	profile := settings.Get("permission_profile")
	writable := profile.Get(`file_system.entries.#(access=="write")#.path`).Array()
	switch {
	case profile.Get("type").Str == "disabled":
		m.sandbox = noSandbox
	case profile.Get("file_system.type").Str != "restricted":
	case len(writable) == 0:
		m.sandbox = readOnlySandbox
	case slices.ContainsFunc(writable, func(path gjson.Result) bool { return path.Get("path").Str == settings.Get("cwd").Str }):
		m.sandbox = workspaceSandbox
	}
	return m
}

// startedMode reads the answer to thread/start, for a thread that has had the mode was.
func startedMode(started gjson.Result, was mode) mode {
	m := mode{permissions: started.Get("activePermissionProfile.id").Str, reviewer: started.Get("approvalsReviewer").Str}
	if approval := started.Get("approvalPolicy").Str; approval == "on-request" || approval == "never" {
		m.approval = approval
	} else if was.approval != "" {
		// No flag can name the configured policy, and this is the nearest.
		m.approval = "on-request"
	}
	switch sandbox := started.Get("sandbox.type").Str; {
	case m.permissions != "":
	case sandbox == "dangerFullAccess":
		m.sandbox = noSandbox
	case sandbox == "workspaceWrite":
		m.sandbox = workspaceSandbox
	default:
		m.sandbox = readOnlySandbox
	}
	return m
}

// under returns the mode as the options' flags leave it.
func (m mode) under(all options) mode {
	if all.has(flagBypass) {
		return mode{sandbox: noSandbox, approval: "never"}
	}
	if all.has(flagSandbox) {
		m.permissions, m.sandbox = "", all.value(flagSandbox)
	}
	m.approval = cmp.Or(all.value(flagApproval), m.approval)
	return m
}

// unlessIn leaves out what the options decide.
func (m mode) unlessIn(all options) mode {
	if all.has(flagBypass, flagReview) {
		return mode{}
	}
	if all.has(flagSandbox) {
		m.permissions, m.sandbox = "", ""
	}
	if all.has(flagApproval) {
		m.approval = ""
	}
	return m
}

func (m mode) readOnly() bool {
	return m.sandbox == readOnlySandbox || m.permissions == ":"+readOnlySandbox
}

func (m mode) unconfined() bool { return m.sandbox == noSandbox || m.permissions == ":"+noSandbox }

// width orders modes by what the agent may do unasked.
func (m mode) width() int {
	width := 4
	if m.readOnly() {
		width = 0
	} else if m.unconfined() {
		width = 8
	}
	if m.approval == "never" {
		width += 2
	}
	if m.reviewer != "" && m.reviewer != "user" {
		width++
	}
	return width
}

// applyTo replaces the options that the mode overrules.
func (m mode) applyTo(all options) options {
	if m == (mode{}) {
		return all
	}
	all = all.without(func(o option) bool {
		return o.is(flagSandbox, flagApproval, flagBypass, flagReview) || o.sets(keySandbox, keyPermissions) ||
			// Codex will not start with a writable folder in a read-only sandbox.
			o.is(flagAddDir) && m.readOnly()
	})
	for _, f := range m.fields() {
		switch {
		case *f.value == "":
		case f.key == keySandbox:
			all = append(all, valued(flagSandbox, *f.value))
		case f.key == keyApproval:
			all = append(all, valued(flagApproval, *f.value))
		default:
			all = append(all, setting(f.key, quote(*f.value)))
		}
	}
	return all
}

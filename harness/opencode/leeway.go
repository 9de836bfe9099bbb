package opencode

import (
	"strings"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

// askFirst is an agent that Regroup defines for a seat that names it. OpenCode's own run commands unasked, and no flag changes that.
const askFirst = "ask-first"

// Leeway counts only the build agent, with no rule of the user's that asks, as free.
func (*openCode) Leeway(s harness.Setup) (harness.Leeway, []string, error) {
	chosen := selected(s)
	policy := s.Env.Get("OPENCODE_PERMISSION")
	for _, config := range configs(s.Dir, usersEnv(s.Env)) {
		own := config.get("agent").Get(gjson.Escape(chosen.Agent))
		policy += config.get("permission").Raw + config.get("tools").Raw + own.Get("permission").Raw + own.Get("tools").Raw
	}
	var rules []string
	if strings.Contains(policy, `"deny"`) || strings.Contains(policy, "false") {
		rules = []string{"permission: deny"}
	}
	if chosen.Agent == "build" && (chosen.Auto || !strings.Contains(policy, `"ask"`)) {
		return harness.Free, rules, nil
	}
	return harness.Reads, rules, nil
}

func (*openCode) Within(leeway harness.Leeway) []string {
	if leeway == harness.Free {
		return nil
	}
	return []string{"--agent", askFirst}
}

func (*openCode) ModeGiven(args []string) []string {
	given := parseArgs(args).selection()
	given.Model = ""
	return given.args()
}

// Narrower knows only plan to be narrower than another agent.
func (*openCode) Narrower(mode, than string) bool {
	now, was := selection{}.with(harness.Choices{Mode: mode}), selection{}.with(harness.Choices{Mode: than})
	return now.Agent == "plan" && was.Agent != "plan" || was.Auto && !now.Auto
}

// askingAgent defines askFirst. An agent's rules win over the general ones, so it repeats what those forbid.
func askingAgent(s harness.Setup) string {
	const ask, allow, deny = `"ask"`, `"allow"`, `"deny"`
	// The tools of MCP servers are named SERVER_TOOL.
	rules := object{{"*_*", ask}, {"edit", ask}, {"bash", ask}, {"task", ask}, {"webfetch", ask}, {"websearch", ask}, {"question", allow}}
	for _, config := range configs(s.Dir, usersEnv(s.Env)) {
		for _, rule := range objectOf(config.get("permission")) {
			if rule.raw == deny && rule.key != "*" {
				rules = rules.with(rule.key, deny)
			}
			for _, pattern := range objectOf(gjson.Parse(rule.raw)) {
				if pattern.raw == deny && pattern.key != "*" {
					patterns := objectOf(rules.get(rule.key))
					if own := rules.get(rule.key); own.Type == gjson.String {
						patterns = object{{"*", own.Raw}}
					}
					rules = rules.with(rule.key, patterns.with(pattern.key, deny).String())
				}
			}
		}
	}
	return object{
		{"mode", `"primary"`}, {"description", `"Asks before each edit and command"`},
		{"permission", rules.with("regroup_*", allow).String()},
	}.String()
}

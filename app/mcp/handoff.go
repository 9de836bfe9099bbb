package mcp

import (
	"context"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff"
	"regroup/app/handoff/markdown"
)

type handoffParts struct {
	Goal        string `json:"goal,omitempty" jsonschema:"what to deliver; done criteria"`
	Boundaries  string `json:"boundaries,omitempty" jsonschema:"what must not change; the user's limits, word for word; approvals owed"`
	Done        string `json:"done,omitempty" jsonschema:"files changed; each check as command and result"`
	Breakpoint  string `json:"breakpoint,omitempty" jsonschema:"the test or error in hand"`
	Decisions   string `json:"decisions,omitempty" jsonschema:"and why"`
	RuledOut    string `json:"ruled_out,omitempty" jsonschema:"and why"`
	FirstAction string `json:"first_action,omitempty" jsonschema:"next command or file, then further steps"`
	Facts       string `json:"facts,omitempty" jsonschema:"each with where to check it"`
	Background  string `json:"background,omitempty" jsonschema:"running jobs, and where their results go"`
	Markdown    string `json:"markdown,omitempty" jsonschema:"or the whole handoff"`
}

type briefingPart struct {
	Part string `json:"part,omitempty" jsonschema:"one heading"`
}

func handoffTools() []tool {
	return []tool{
		newTool("write_handoff", "Save where your work stands. Each part given replaces that part; the rest stays.", writeHandoff),
		newTool("read_briefing", "Your role, tasks and handoff, and what git says now.", func(ctx context.Context, c *app.Core, in briefingPart) (string, error) {
			return handoff.BriefPart(ctx, c, c.Caller.Target(), in.Part)
		}),
		newTool("recovery_check", "When a briefing asks for it: say where the work stands, to be compared with git.", handoff.Check),
	}
}

func writeHandoff(ctx context.Context, c *app.Core, in handoffParts) (string, error) {
	parts := map[markdown.Part]string{}
	for part, text := range []string{
		markdown.Goal: in.Goal, markdown.Boundaries: in.Boundaries, markdown.Done: in.Done, markdown.Breakpoint: in.Breakpoint, markdown.Decisions: in.Decisions,
		markdown.RuledOut: in.RuledOut, markdown.FirstAction: in.FirstAction, markdown.Facts: in.Facts, markdown.Background: in.Background,
	} {
		// Some models fill every field, so an empty one must not erase a boundary.
		if strings.TrimSpace(text) != "" {
			parts[markdown.Part(part)] = text
		}
	}
	var h api.Handoff
	var err error
	switch {
	case in.Markdown == "":
		h, err = handoff.WriteParts(ctx, c, parts)
	case len(parts) == 0:
		h, err = handoff.Write(ctx, c, api.NewHandoff{Target: c.Caller.Target(), Markdown: in.Markdown})
	default:
		err = api.Errorf(api.CodeUsage, "markdown and single parts were both given, and nothing was saved").Then("give one or the other")
	}
	return handoff.Receipt(h), err
}

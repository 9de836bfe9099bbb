package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/messages"
)

// A listing has at most pageSize entries, and a text in it at most excerptSize bytes: the model pays for each.
const (
	pageSize    = 20
	excerptSize = 1000
)

func messageTools() []tool {
	return []tool{
		newTool("message_role", "Send a message. It wakes its reader, so send no thanks.", messageRole),
		newTool("read_messages", "Look back in your team's message log. New messages come by themselves.", readMessages),
	}
}

func messageRole(ctx context.Context, c *app.Core, in struct {
	To   string `json:"to" jsonschema:"a role, user or all"`
	Text string `json:"text"`
	Note bool   `json:"note,omitempty" jsonschema:"wake nobody"`
	Task int64  `json:"task,omitempty"`
}) (string, error) {
	sent, err := messages.Send(ctx, c, api.NewMessage{To: in.To, Text: in.Text, Note: in.Note, Task: in.Task})
	var lines []string
	for _, m := range sent.Messages {
		lines = append(lines, m.Receipt())
	}
	return strings.Join(lines, "\n"), err
}

func readMessages(ctx context.Context, c *app.Core, in struct {
	Role   string `json:"role,omitempty"`
	Task   int64  `json:"task,omitempty"`
	Search string `json:"search,omitempty"`
	Before int64  `json:"before,omitempty"`
	ID     int64  `json:"id,omitempty" jsonschema:"one message, whole"`
}) (string, error) {
	q, size := api.MessageQuery{Role: in.Role, Task: in.Task, Words: in.Search, Before: in.Before, Limit: pageSize}, excerptSize
	if in.ID != 0 {
		q, size = api.MessageQuery{After: in.ID - 1, Before: in.ID + 1}, messages.Limit
	}
	page, err := messages.List(ctx, c, q)
	var lines []string
	if page.More {
		lines = append(lines, fmt.Sprintf("There are older ones: pass before=%d.", page.Messages[0].ID))
	}
	for _, m := range page.Messages {
		// Quoted, so that no text can pass for an entry of its own.
		text := fmt.Sprintf("%q", messages.Excerpt(m.Text, size))
		switch mine := m.To == c.Caller.Name; {
		case mine && m.State == api.MessageQueued && !m.Note:
			text = "on its way to you; end your turn to get it"
		case mine && (m.State == api.MessageHeld || m.State == api.MessageCancelled):
			text = "not shown"
		}
		lines = append(lines, fmt.Sprintf("%d %s %s to %s, %s: %s", m.ID, m.At.Format("Mon 15:04"), m.From, m.To, m.State, text))
	}
	return cmp.Or(strings.Join(lines, "\n"), "No messages."), err
}

package opencode

import (
	"context"
	"encoding/json"

	"regroup/harness"
)

// message is a row of that table.
type message struct {
	ID     string `json:"-"`
	Role   string `json:"role"`
	Parent string `json:"parentID"` // the user's message that an assistant's answers
	Finish string `json:"finish"`
	// Summary is true on a compaction's summary, and an object on a user's message.
	Summary isTrue     `json:"summary"`
	Error   *turnError `json:"error"`
	Time    struct {
		Created   int64 `json:"created"`
		Completed int64 `json:"completed"`
	} `json:"time"`
	Tokens struct {
		Input, Output, Reasoning int
		Cache                    struct{ Read, Write int }
	} `json:"tokens"`
}

type isTrue bool

func (b *isTrue) UnmarshalJSON(text []byte) error {
	*b = string(text) == "true"
	return nil
}

const (
	user      = "user"
	assistant = "assistant"
)

// parseMessage returns what it can read. A damaged message has no role.
func parseMessage(id string, data []byte) message {
	m := message{ID: id}
	_ = json.Unmarshal(data, &m)
	return m
}

// History's mark is the id of the newest message, which an import keeps.
func (*openCode) History(ref harness.Ref, known string) (harness.History, error) {
	h := harness.History{Path: databasePath(ref.Home), Reaches: known == ""}
	err := inDatabase(context.Background(), ref.Home, func(db *database) error {
		var err error
		if h.Found, err = db.hasSession(ref.Session); err != nil || !h.Found {
			return err
		}
		end, err := db.ending(ref.Session)
		if err != nil {
			return err
		}
		h.Mark, h.CutOff = end.last.ID, end.open || end.signalled
		if known != "" {
			if h.Reaches, err = db.reaches(ref.Session, known); err != nil {
				return err
			}
		}
		return db.sync()
	})
	return h, err
}

// These select what the user took back from session ?1 with /undo.
const (
	removedMessages = `SELECT data->>'messageID' FROM event WHERE aggregate_id = ?1 AND type = 'message.removed.1'`
	removedParts    = `SELECT data->>'partID' FROM event WHERE aggregate_id = ?1 AND type = 'message.part.removed.1'`
)

func (db *database) reaches(session, mark string) (bool, error) {
	found, err := db.exists(`SELECT 1 FROM message WHERE id = ? AND session_id = ?`, mark, session)
	if found || err != nil {
		return found, err
	}
	return db.exists(`SELECT 1 WHERE ?2 IN (`+removedMessages+`)`, session, mark)
}

// ending is how a stored session ends.
type ending struct {
	last message
	// open is set when the last turn has not ended, and signalled when an exit on a signal ended it.
	open, signalled bool
}

func (db *database) ending(session string) (ending, error) {
	var end ending
	var reply message
	err := db.messages(session, "DESC LIMIT 100", func(m message) error {
		if end.last.ID == "" && (m.Role == user || m.Role == assistant) {
			end.last = m
		}
		if m.Role == assistant {
			reply = m
			return errEnough
		}
		return nil
	})
	switch {
	case err != nil || end.last.ID == "":
	case reply.Time.Completed == 0 && reply.Error == nil, end.last.Role == user && end.last.Time.Created > reply.Time.Completed:
		end.open = true
	case reply.Error != nil:
		// The TUI plugin leaves this mark, since OpenCode stores the same for a signal as for the Esc key.
		end.signalled, err = db.hasPart(reply.Parent, `data->>'$.metadata.regroup' = 'cut_off'`)
	case reply.Finish == "tool-calls" || reply.Finish == "unknown" || end.last.Role == user:
		// Another step follows, unless the user said no to a tool.
		var refused bool
		refused, err = db.hasPart(reply.ID, `data->>'$.state.error' LIKE 'The user rejected permission to use this specific tool call.'
			OR data->>'$.state.error' LIKE 'The user dismissed%'`)
		end.open = !refused
	}
	return end, err
}

func (db *database) hasPart(message, condition string) (bool, error) {
	return db.exists(`SELECT 1 FROM (SELECT `+readable("p.data")+` AS data FROM part p WHERE message_id = ?) WHERE `+condition, message)
}

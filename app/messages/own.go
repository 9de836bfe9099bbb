package messages

import (
	"context"
	"slices"

	"regroup/app/api"
	"regroup/store"
)

// The topics of the messages that have an agent go on: after its usage limit, and after a turn that was cut off.
const (
	LimitTopic  = "limit"
	CutOffTopic = "cut_off"
)

// Own is a message from Regroup itself.
type Own struct {
	Text string
	// Note wakes nobody: it goes with the next prompt or message.
	Note bool
	// First goes ahead of the queue, and while an operation holds the seat.
	First bool
	// Asked marks what the user ordered, which goes although the team is paused.
	Asked bool
	// Topic has it replace an earlier one on that topic that is not handed over yet.
	Topic string
	Task  int64
}

// Post queues a message from Regroup, and returns its id. db may be a transaction.
func Post(ctx context.Context, db *store.Store, to store.Seat, own Own) (int64, error) {
	m := store.Message{
		TeamID: to.TeamID, From: store.Party{ID: store.RegroupID, Name: api.Regroup}, To: PartyOf(to),
		Text: own.Text, State: string(api.MessageQueued), At: store.Now(), TaskID: own.Task,
		Note: own.Note, First: own.First, Asked: own.Asked, Topic: own.Topic,
	}
	err := db.Write(ctx, func(tx *store.Store) error {
		if own.Topic != "" {
			if err := tx.CancelTopic(to.ID, own.Topic); err != nil {
				return err
			}
		}
		return tx.AddMessage(&m)
	})
	return m.ID, err
}

// State returns how far a message has come.
func State(db *store.Store, id int64) (api.MessageState, error) {
	m, err := db.Message(id)
	return api.MessageState(m.State), err
}

// Drop cancels a message unless it has been handed over.
func Drop(ctx context.Context, db *store.Store, id int64) error {
	return db.Write(ctx, func(tx *store.Store) error {
		_, err := tx.CancelMessage(id)
		return err
	})
}

// Waiting returns a role's queued and held messages, oldest first, without Regroup's First ones.
func Waiting(db *store.Store, roleID int64) ([]api.Message, error) {
	waiting, err := db.WaitingFor(roleID)
	return exportAll(slices.DeleteFunc(waiting, func(m store.Message) bool { return m.First })), err
}

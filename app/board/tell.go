package board

import (
	"context"
	"fmt"
	"slices"

	"regroup/app/api"
	"regroup/app/messages"
	"regroup/store"
)

// quoted is how many bytes of a task's description or criteria go into a message.
const quoted = 4 << 10

// news is what each party is to hear of one change: one message, however many reasons there are.
type news []store.Message

func (n *news) add(to store.Party, note bool, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if i := slices.IndexFunc(*n, func(m store.Message) bool { return m.To.ID == to.ID }); i >= 0 {
		if m := &(*n)[i]; !note {
			m.Text, m.Note = m.Text+"\n"+text, false
		}
		return
	}
	*n = append(*n, store.Message{To: to, Note: note, Text: text})
}

// addRole is add for an assignee or reviewer, which a task may lack.
func (n *news) addRole(id int64, name string, note bool, format string, args ...any) {
	if id != 0 {
		n.add(store.Party{ID: id, Name: name}, note, format, args...)
	}
}

// tell stores the messages that the change calls for.
func (e *edit) tell(ctx context.Context) error {
	var n news
	if err := e.newsOfRoles(&n); err != nil {
		return err
	}
	if err := e.newsOfState(&n); err != nil {
		return err
	}
	e.newsOfTexts(&n)
	n = slices.DeleteFunc(n, func(m store.Message) bool { return m.To.ID == e.by.ID })
	for _, m := range n {
		m.TeamID, m.From, m.TaskID = e.task.TeamID, e.by, e.task.ID
		if e.comment != "" {
			m.Text += "\n" + e.comment
		}
		if err := messages.Put(ctx, e.c, e.tx, &m); err != nil {
			return err
		}
	}
	return nil
}

func name(t store.Task) string { return fmt.Sprintf("Task %d “%s”", t.ID, t.Title) }

// terms returns what a task asks for, as further lines of a message.
func terms(t store.Task) (text string) {
	if t.Description != "" {
		text += "\n" + messages.Excerpt(t.Description, quoted)
	}
	if t.Criteria != "" {
		text += "\nDone when: " + messages.Excerpt(t.Criteria, quoted)
	}
	if max(len(t.Description), len(t.Criteria)) > quoted {
		text += "\nThe board has the whole text."
	}
	return text
}

// obstacles returns the tasks that one still waits on, as a list for a person.
func (e *edit) obstacles(t store.Task) (string, error) {
	if len(t.DependsOn) == 0 {
		return "", nil
	}
	open, err := e.tx.Unfinished(t.ID)
	var ids []int64
	for _, other := range open {
		ids = append(ids, other.ID)
	}
	return Numbers(ids), err
}

func (e *edit) newsOfRoles(n *news) error {
	was, t := e.was, e.task
	if t.AssigneeID == was.AssigneeID || t.State == string(api.Done) {
		return nil
	}
	n.addRole(was.AssigneeID, was.Assignee, was.State != string(api.Doing), "%s is no longer yours.", name(t))
	next := "Set it to doing when you start, and to done when you finish."
	if t.Reviewer != "" {
		next = "Set it to doing when you start, and to review when you finish; " + t.Reviewer + " reviews it."
	}
	obstacles, err := e.obstacles(t)
	if obstacles != "" {
		next = "It waits on task " + obstacles + "; you will be told when you can start."
	}
	n.addRole(t.AssigneeID, t.Assignee, false, "%s is assigned to you.%s\n%s", name(t), terms(t), next)
	return err
}

func (e *edit) newsOfState(n *news) error {
	was, t := e.was, e.task
	state := api.TaskState(t.State)
	if t.State == was.State && (state != api.Review || t.ReviewerID == was.ReviewerID) {
		return nil
	}
	if state == api.Todo || state == api.Doing {
		n.addRole(t.AssigneeID, t.Assignee, state == api.Todo && was.State == string(api.Done), "%s went from %s to %s.", name(t), was.State, state)
		return nil
	}
	above, err := e.above()
	if err != nil {
		return err
	}
	if state == api.Review {
		if t.ReviewerID != 0 {
			above = store.Party{ID: t.ReviewerID, Name: t.Reviewer}
		}
		n.add(above, false, "%s waits for your review. Set it to done, or back to doing with a note.%s", name(t), terms(t))
	} else {
		n.add(above, false, "%s is %s.", name(t), state)
		err = e.newsOfDependants(n)
	}
	// One that is at work on it must hear now that it can stop.
	n.addRole(t.AssigneeID, t.Assignee, was.State != string(api.Doing), "%s is now in %s.", name(t), state)
	return err
}

// above returns whom the assignee reports to. With no assignee, it goes by who made the change.
func (e *edit) above() (store.Party, error) {
	role := e.task.AssigneeID
	if role == 0 {
		role = e.by.ID
	}
	if role == store.UserID {
		return messages.User(), nil
	}
	seat, err := e.tx.Seat(role)
	if err != nil || seat.ReportsTo == store.UserID {
		return messages.User(), err
	}
	seat, err = e.tx.Seat(seat.ReportsTo)
	return messages.PartyOf(seat), err
}

func (e *edit) newsOfDependants(n *news) error {
	dependants, err := e.tx.Dependants(e.task.ID)
	if err != nil {
		return err
	}
	for _, d := range dependants {
		obstacles, err := e.obstacles(d)
		if err != nil {
			return err
		}
		next := "can start now"
		if obstacles != "" {
			next = "still waits on task " + obstacles
		}
		n.addRole(d.AssigneeID, d.Assignee, false, "%s is %s, so your task %d “%s” %s.", name(e.task), e.task.State, d.ID, d.Title, next)
	}
	return nil
}

// newsOfTexts reaches only those that no weightier news does: each message carries the comment.
func (e *edit) newsOfTexts(n *news) {
	was, t := e.was, e.task
	once := func(id int64, role string, note bool, text string) {
		if i := slices.IndexFunc(*n, func(m store.Message) bool { return m.To.ID == id }); i < 0 {
			n.addRole(id, role, note, "%s", text)
		}
	}
	state := api.TaskState(t.State)
	if was.Title != t.Title || was.Description != t.Description || was.Criteria != t.Criteria {
		once(t.AssigneeID, t.Assignee, state != api.Doing && e.comment == "", name(t)+" was edited."+terms(t))
	}
	if e.comment != "" {
		once(t.AssigneeID, t.Assignee, state == api.Done, name(t)+" has a new comment:")
		if state == api.Review {
			once(t.ReviewerID, t.Reviewer, false, name(t)+" has a new comment:")
		}
	}
}

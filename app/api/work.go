package api

import (
	"fmt"
	"strings"
	"time"
)

// The operations on the board and the message log.
var (
	OpTasks      = Op[TaskQuery, Tasks]{"tasks"}
	OpTask       = Op[ID, TaskDetail]{"task"}
	OpAddTask    = Op[NewTask, Task]{"add_task"}
	OpSetTask    = Op[TaskChange, Task]{"set_task"}
	OpMessages   = Op[MessageQuery, Messages]{"messages"}
	OpSend       = Op[NewMessage, Messages]{"send"}
	OpCancel     = Op[ID, None]{"cancel_message"}
	OpLetGo      = Op[Target, None]{"let_go"} // a team's held messages
	OpRecap      = Op[Target, Recap]{"recap"}
	OpNoticeSeen = Op[ID, None]{"notice_seen"} // that notice and all before it
)

// User stands for the user where a role's name is expected.
const User = "user"

// Regroup stands for Regroup itself as the writer of a message.
const Regroup = "regroup"

// ID names a task, a message or a notice.
type ID struct {
	ID int64 `json:"id"`
}

// Work is a role's part of the board and the log.
type Work struct {
	Task *TaskTitle `json:"task,omitempty"` // the one in hand
	// Queued and Held count the messages that wait for it.
	Queued int `json:"queued,omitempty"`
	Held   int `json:"held,omitempty"`
}

// TaskState is a column of the board.
type TaskState string

// The states of a task.
const (
	Todo    TaskState = "todo"
	Doing   TaskState = "doing"
	Review  TaskState = "review"
	Blocked TaskState = "blocked"
	Done    TaskState = "done"
)

// TaskStates are the columns, in order.
var TaskStates = []TaskState{Todo, Doing, Review, Blocked, Done}

// TaskTitle is a task in brief.
type TaskTitle struct {
	ID    int64     `json:"id"`
	Title string    `json:"title"`
	State TaskState `json:"state"`
}

// Task is a card on the board.
type Task struct {
	TaskTitle
	Team        string  `json:"team"`
	Description string  `json:"description,omitempty"`
	Criteria    string  `json:"criteria,omitempty"`
	Assignee    string  `json:"assignee"`
	Reviewer    string  `json:"reviewer,omitempty"`
	DependsOn   []int64 `json:"depends_on,omitempty"`
	// Started is its first move to doing, or else when it was added.
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
}

// TaskQuery filters a board. A zero Limit means all.
type TaskQuery struct {
	Team  string    `json:"team"`
	State TaskState `json:"state"`
	// Open leaves out the tasks that are done.
	Open   bool   `json:"open"`
	Role   string `json:"role"`
	Offset int    `json:"offset"`
	Limit  int    `json:"limit"`
}

// Tasks is a page of a board, in its order.
type Tasks struct {
	Tasks []Task `json:"tasks"`
	Total int    `json:"total"`
}

// TaskDetail is a task with its comments and changes, oldest first.
type TaskDetail struct {
	Task
	History []TaskEvent `json:"history"`
}

// TaskEvent is a change to a task, a comment on it, or both.
type TaskEvent struct {
	At      time.Time `json:"at"`
	By      string    `json:"by"`
	Change  string    `json:"change,omitempty"`
	Comment string    `json:"comment,omitempty"`
}

// NewTask adds a task.
type NewTask struct {
	Team        string  `json:"team"`
	Title       string  `json:"title"`
	Description string  `json:"description"`
	Criteria    string  `json:"criteria"`
	Assignee    string  `json:"assignee"`
	Reviewer    string  `json:"reviewer"`
	DependsOn   []int64 `json:"depends_on"`
}

// TaskChange changes the fields that are not nil, and adds Comment if there is one.
type TaskChange struct {
	ID          int64      `json:"id"`
	Title       *string    `json:"title,omitempty"`
	Description *string    `json:"description,omitempty"`
	Criteria    *string    `json:"criteria,omitempty"`
	State       *TaskState `json:"state,omitempty"`
	Assignee    *string    `json:"assignee,omitempty"`
	Reviewer    *string    `json:"reviewer,omitempty"`
	DependsOn   *[]int64   `json:"depends_on,omitempty"`
	// Before puts it ahead of that task; 0 puts it last.
	Before  *int64 `json:"before,omitempty"`
	Comment string `json:"comment,omitempty"`
}

// MessageState is how far a message has come.
type MessageState string

// The states of a message.
const (
	MessageQueued    MessageState = "queued"
	MessageDelivered MessageState = "delivered"
	MessageHeld      MessageState = "held"
	MessageCancelled MessageState = "cancelled"
)

// Message is an entry of a team's log.
type Message struct {
	ID    int64        `json:"id"`
	From  string       `json:"from"`
	To    string       `json:"to"`
	Text  string       `json:"text"`
	State MessageState `json:"state"`
	Note  bool         `json:"note,omitempty"` // wakes nobody
	Task  int64        `json:"task,omitempty"`
	At    time.Time    `json:"at"`
	// Waits says why it will not go out now. Only the answer to a send has it.
	Waits string `json:"waits,omitempty"`
}

// Receipt tells its writer what became of a message.
func (m Message) Receipt() string {
	return strings.TrimSuffix(fmt.Sprintf("Message %d to %s is %s: %s", m.ID, m.To, m.State, m.Waits), ": ")
}

// MessageQuery filters a log. With a Limit, it gives the newest that are older than Before.
type MessageQuery struct {
	Team   string `json:"team"`
	Role   string `json:"role"`
	Task   int64  `json:"task"`
	Words  string `json:"words"`
	Before int64  `json:"before"`
	After  int64  `json:"after"`
	Limit  int    `json:"limit"`
}

// Messages is a page of a log, oldest first.
type Messages struct {
	Messages []Message `json:"messages"`
	More     bool      `json:"more,omitempty"` // there are older ones
}

// NewMessage goes to team/role, or to each role of a team.
type NewMessage struct {
	To   string `json:"to"`
	Text string `json:"text"`
	Note bool   `json:"note"`
	Task int64  `json:"task"`
}

// Recap tells where the work stood.
type Recap struct {
	Teams []TeamRecap `json:"teams"`
}

// TeamRecap is one team's part of a Recap.
type TeamRecap struct {
	Team     string    `json:"team"`
	Doing    []Task    `json:"doing"`
	Review   []Task    `json:"review"`
	Blocked  []Task    `json:"blocked"`
	CutOff   []string  `json:"cut_off"` // roles
	Messages []Message `json:"messages"`
	// Queued and Held count the messages that wait.
	Queued int `json:"queued"`
	Held   int `json:"held"`
}

// NoticeKind is why the user is told something.
type NoticeKind string

// The kinds of notice.
const (
	NoticeMessage     NoticeKind = "message"
	NoticeUnreachable NoticeKind = "unreachable"
	NoticeTeamIdle    NoticeKind = "team_idle"
	NoticeLimited     NoticeKind = "limited"
	NoticeBraked      NoticeKind = "braked"
	// NoticeNotifyFailed says that the notify command fails.
	NoticeNotifyFailed NoticeKind = "notify_failed"
	// Only the notify command gets these two: the desktop reads them from the roles' states.
	NoticeOffline  NoticeKind = "offline"
	NoticeNeedsYou NoticeKind = "needs_you"
)

// Notice is something that the user is told once.
type Notice struct {
	ID   int64      `json:"id"`
	Kind NoticeKind `json:"kind"`
	Team string     `json:"team"`
	Role string     `json:"role,omitempty"`
	Text string     `json:"text"`
	At   time.Time  `json:"at"`
}

// Notices are those that the user had not been shown, oldest first.
type Notices struct {
	Notices []Notice `json:"notices"`
}

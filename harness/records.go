package harness

import (
	"context"
	"time"
)

// Records reads the sessions that a harness has stored. Memory stays flat
// whatever their size, and a torn line or an unknown record is passed over.
type Records interface {
	// History checks a session against the Mark of an earlier History, which may
	// be empty. Its cost does not grow with the session. What the returned Mark
	// stands for is safe on disk.
	History(ref Ref, known string) (History, error)
	// List returns every session of a home, cheaply. Subagents' are left out.
	List(home string) ([]Listed, error)
	Describe(ref Ref) (Summary, error)
	// Read passes on the entries after cursor, oldest first, and returns the
	// next cursor. The empty cursor is the start.
	Read(ref Ref, cursor string, each func(Entry)) (string, error)
	// Recent returns the last n prompts and replies, oldest first.
	Recent(ref Ref, n int) ([]Entry, error)
}

// History is the state of a stored session.
type History struct {
	// Found is set when the harness has a record that it can resume, with all that it needs.
	Found bool
	// Path is where the record is, or was looked for.
	Path string
	// Mark stands for the last turn. It is empty before the first prompt.
	Mark string
	// Reaches is set when the record holds the turn that the known mark stands for.
	Reaches bool
	// CutOff is set when the last turn neither ended nor was interrupted by the user.
	CutOff bool
	// Rewound is set when the user has gone back in the conversation since the known mark. A harness that raises Quit for that did not quit.
	Rewound bool
	// Torn is set when the record has damage that PutBack must repair before a resume.
	Torn bool
}

// Listed is a stored session.
type Listed struct {
	Session string
	Updated time.Time
	Size    int64
}

// Summary describes a session for a person.
type Summary struct {
	Title  string
	Dir    string // where it was started
	Branch string
	// Prompt is the start of the first prompt, at most 1 KiB.
	Prompt string
	// OneShot marks a session of a run with no terminal.
	OneShot bool
}

// EntryKind is the kind of an Entry.
type EntryKind string

// The kinds of entry.
const (
	Prompt     EntryKind = "prompt"  // typed by the user
	Delivery   EntryKind = "message" // handed over by Deliver
	Reply      EntryKind = "reply"
	ToolCall   EntryKind = "tool_call"
	ToolResult EntryKind = "tool_result"
	Compaction EntryKind = "compaction"
	Usage      EntryKind = "usage"
)

// EntryTextLimit is the most bytes of text that an Entry holds.
const EntryTextLimit = 8 << 10

// Entry is one thing in a conversation.
type Entry struct {
	Kind EntryKind
	Time time.Time
	// Text is the prompt, the reply or a tool call's input.
	Text string
	Tool string
	// Size is the whole length of a ToolResult, in bytes.
	Size int
	// Tokens is how full the context is at a Usage, and Window its size or 0.
	Tokens, Window int
}

// Keeper copies sessions to the vault and back. dir is one session's private
// folder there, laid out as the harness likes.
type Keeper interface {
	// Backup brings the copy up to date and syncs it, with work in proportion to
	// what is new. It takes side files and a fork's parent along. A missing or
	// damaged original leaves the copy as it is.
	Backup(ctx context.Context, ref Ref, dir string) error
	// PutBack repairs a session that no process has open: from the copy, if that
	// holds more, and otherwise by mending a torn end. dir may not exist. It never
	// replaces turns that the copy lacks, and keeps a damaged original beside it.
	// It returns what it did, for a person, or "" for nothing.
	PutBack(ctx context.Context, s Setup, dir string) (string, error)
	// Move makes a closed session of the home `from` resume in s.Home and s.Dir.
	// Marks stay valid. It can be repeated after a crash.
	Move(ctx context.Context, from string, s Setup) error
}

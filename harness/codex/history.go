package codex

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// A mark or a cursor is a place in one rollout: ID/PLACE.
func (r rollout) at(place string) string { return r.id + "/" + place }

func splitPlace(text string) (id, place string) {
	id, place, _ = strings.Cut(text, "/")
	return id, place
}

// History checks a thread, and all that it is forked from, against an earlier mark.
func (*Harness) History(ref harness.Ref, known string) (harness.History, error) {
	parts, err := conversation(ref)
	if err != nil && !damaged(err) {
		return harness.History{}, err
	}
	history := harness.History{Found: err == nil}
	if lacking, ok := errors.AsType[*fs.PathError](err); ok {
		history.Path, history.Torn = lacking.Path, errors.Is(err, errHeadless)
		return history, nil
	}
	last := parts[len(parts)-1].rollout
	history.Path = last.path
	f, err := jsonl.Open(last.path)
	if err != nil {
		return history, err
	}
	defer f.Close()
	var mark string
	if mark, history.CutOff, err = lastTurn(f); err != nil {
		return history, err
	}
	// After a fork or a rewind all turns may lie in other rollouts.
	if mark != "" || len(parts) > 1 || last.id != last.thread {
		history.Mark = last.at(mark)
	}
	if history.Torn, err = f.Torn(); err != nil {
		return history, err
	}
	if history.Reaches, err = reaches(parts, f, known); err != nil {
		return history, err
	}
	before, _ := splitPlace(known)
	history.Rewound = history.Reaches && last.id != last.thread && before != last.id
	return history, f.Sync()
}

// lastTurn marks the end of the last turn, or the last thing said in one that is
// open. A turn is still open when its Stop hook runs, and must count in full by then.
func lastTurn(f *jsonl.File) (mark string, open bool, err error) {
	var said string
	err = f.Backward(func(l jsonl.Line) bool {
		switch kind := kindOf(l); {
		case kind == turnStarted:
			mark, open = cmp.Or(said, l.Mark()), true
		case isTurn(kind):
			mark = l.Mark()
		case said == "" && l.Get("type").Str == "response_item":
			said = l.Mark()
		}
		return mark == ""
	})
	return mark, open, err
}

// reaches reports whether a conversation, whose last rollout is f, has got as far as a mark.
func reaches(parts []part, f *jsonl.File, known string) (bool, error) {
	last := parts[len(parts)-1]
	id, mark := splitPlace(cmp.Or(known, last.id))
	if id == last.id {
		_, found, err := f.Find(mark)
		return found, err
	}
	// What the user has since rewound is not lost.
	rewound := last.id != last.thread && isID(id) && (id == last.thread || id < last.id)
	return rewound || slices.ContainsFunc(parts, func(p part) bool { return p.id == id }), nil
}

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
func (h *Harness) History(ref harness.Ref, known string) (harness.History, error) {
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
	t, err := h.tail(last)
	if err != nil {
		return history, err
	}
	if history.CutOff = t.turn == turnStarted; t.mark != "" || len(parts) > 1 {
		// After a fork or a rewind all turns may lie in the earlier parts.
		history.Mark = last.at(t.mark)
	}
	f, err := jsonl.Open(last.path)
	if err != nil {
		return history, err
	}
	defer f.Close()
	if history.Torn, err = f.Torn(); err != nil {
		return history, err
	}
	if history.Reaches, err = reaches(parts, f, known); err != nil {
		return history, err
	}
	return history, f.Sync()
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

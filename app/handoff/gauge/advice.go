package gauge

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"regroup/app/api"
	"regroup/store"
)

const (
	// Tool output that a compaction would free, and that is worth trimming in any window: about 25,000 and 65,000 tokens.
	someOutput, muchOutput = 100 << 10, 256 << 10
	// filling is the share of the window, in percent, from which a compaction pays.
	filling = 70
	// repeatedLooks is how many of the last searches and reads must repeat an earlier one.
	repeatedLooks = 5
)

// Work is what the board and the handoff add to a reading.
type Work struct {
	// Window is the size of the context window, or 0.
	Window int
	// Adrift is set when the agent's own account is at odds with git.
	Adrift bool
	// Moved is when the task in hand last changed.
	Moved store.Time
	// PhaseEnded is when the role moved its open task on with checks recorded, or 0.
	PhaseEnded store.Time
	// Unrelated names a new task that has nothing to do with the session's earlier work, and Assigned is when it came.
	Unrelated string
	Assigned  store.Time
}

// Advise returns the first row of the advice table that applies, or the zero Advice. A wrong
// track comes before a full window, since compacting it would only keep a shorter wrong track.
func (g Gauge) Advise(w Work) api.Advice {
	// Something "just" happened while little has been done since.
	just := func(moment store.Time) bool { return moment != 0 && (len(g.Calls) < staleCalls || g.Calls[0] < moment) }
	repeats := len(g.Looks) - len(slices.Compact(slices.Sorted(slices.Values(g.Looks))))
	advise := func(kind api.AdviceKind, format string, args ...any) api.Advice {
		return api.Advice{Kind: kind, Why: fmt.Sprintf(format, args...)}
	}
	switch {
	case w.Unrelated != "" && just(w.Assigned) && g.First != 0 && g.First < w.Assigned:
		return advise(api.AdviseRotateFresh, "%s has nothing in common with this session's earlier work", w.Unrelated)
	case g.OtherWay:
		return advise(api.AdviseFork, "the last prompt asks to try another direction")
	case repeats >= repeatedLooks:
		return advise(api.AdviseRotate, "%d of its last searches and reads were repeats, with no edit between them", repeats)
	case len(g.Compacted) == stuckCompactions && g.Compacted[0] > max(g.LastEdit, w.Moved):
		return advise(api.AdviseRotate, "it was compacted %d times with no edit and no move on the board", stuckCompactions)
	case just(w.PhaseEnded) && g.First != 0 && w.PhaseEnded > max(g.First, g.LastCompaction()):
		return advise(api.AdviseHandoff, "a phase of its task has ended with checks recorded, and the task goes on")
	case w.Adrift:
	case g.Output >= someOutput && w.Window > 0 && g.Tokens*100 >= w.Window*filling:
		return advise(api.AdviseCompact, "%d KiB of tool output, and the window is filling", g.Output>>10)
	case g.Output >= muchOutput:
		return advise(api.AdviseTrim, "%d KiB of tool output is in its context", g.Output>>10)
	}
	return api.Advice{}
}

// Related reports whether two descriptions of work share a telling word. One that has none, such as "Fix the tests", may go on from anything.
func Related(a, b string) bool {
	known, next := stems(a), stems(b)
	slices.Sort(known)
	return len(known) == 0 || len(next) == 0 || slices.ContainsFunc(next, func(stem string) bool {
		_, found := slices.BinarySearch(known, stem)
		return found
	})
}

// common holds the stems that say nothing of a task's subject.
const common = " the and for not are all any new add fix use its has can get set run make with that this from when then into must" +
	" shoul done test tests pass passe write updat chang creat imple remov suppo check task code file files work для при это добав испра сдела тест тесты" +
	" 修复 添加 实现 测试 完成 通过 "

// stems returns the first letters of each word, and each pair of Chinese characters.
func stems(text string) []string {
	const length = 5
	var all []string
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		letters := []rune(word)
		for i := 1; i < len(letters); i++ {
			if unicode.Is(unicode.Han, letters[i-1]) && unicode.Is(unicode.Han, letters[i]) {
				all = append(all, string(letters[i-1:i+1]))
			}
		}
		if singular := []rune(strings.TrimSuffix(word, "s")); len(singular) >= 3 {
			all = append(all, string(singular[:min(len(singular), length)]))
		}
	}
	return slices.DeleteFunc(all, func(stem string) bool {
		return strings.Contains(common, " "+stem+" ") || strings.Contains(common, " "+stem+"s ")
	})
}

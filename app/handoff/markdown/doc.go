// Package markdown reads, prints and reviews the text of a handoff.
package markdown

import (
	"slices"
	"strings"
)

// Part is one of the headings that Regroup knows.
type Part int

// The parts, in the order that they are printed. Those from Facts on are optional.
const (
	Goal Part = iota
	Boundaries
	Done
	Breakpoint
	Decisions
	RuledOut
	FirstAction
	Facts
	Background
	partCount
)

// none stands for a heading that is no part.
const none Part = -1

var parts = [partCount]struct{ title, also, hint string }{
	Goal: {"Goal", "goals|objective|goal and done criteria|цель|цели|цель и критерии|目标|最终目标|目标与验收|目标与完成标准",
		"What is to be delivered, and the criteria for done."},
	Boundaries: {"Boundaries", "boundary|constraints|границы|границы изменений|ограничения|边界|修改边界",
		"What must not change, what the user insisted on, and approvals still owed."},
	Done: {"Done", "done so far|completed|сделано|что сделано|выполнено|проверено|已完成|已完成工作|当前工作区|已验证",
		"Files and methods changed, or noted as untouched. Each check as its command and its result."},
	Breakpoint: {"Breakpoint", "current breakpoint|точка останова|точка остановки|текущая точка|текущая проблема|断点|当前断点|当前故障|当前阻塞",
		"The test, error or branch in hand, with a short error summary."},
	Decisions: {"Decisions", "decision|key decisions|решения|ключевые решения|принятые решения|决策|关键决策|已确认决策",
		"What was chosen, and why."},
	RuledOut: {"Ruled out", "dead ends|исключено|отвергнуто|отброшено|已排除|排除记录",
		"What was tried, and why it was dropped."},
	FirstAction: {"First action", "first step|next step|next steps|первое действие|первый шаг|следующий шаг|следующие шаги|下一步|启动动作|接手后的第一步",
		"The first command to run or file to open, then the further steps."},
	Facts: {"Facts", "confirmed facts|факты|подтверждённые факты|подтвержденные факты|事实|已确认事实",
		"Optional. Confirmed call chains and rules, each with where to check it."},
	Background: {"Background", "background work|background jobs|background tasks|фоновые задачи|фоновая работа|后台任务",
		"Optional. Per running job: its purpose, who runs it, its state, where the result will be, and what waits on it."},
}

func (p Part) String() string { return parts[p].title }

func (p Part) comment() string { return "<!-- " + parts[p].hint + " -->" }

// Section is text under a heading that is no part.
type Section struct{ Heading, Text string }

// Doc is a handoff.
type Doc struct {
	// Title is a heading with no text that stood above the parts. It is not printed.
	Title string
	Parts [partCount]string
	Other []Section
}

// Empty reports whether there is nothing to print.
func (d Doc) Empty() bool { return d.Parts == [partCount]string{} && len(d.Other) == 0 }

// String prints the handoff so that Parse reads it back the same.
func (d Doc) String() string {
	var sections []Section
	for p, text := range d.Parts {
		if text != "" {
			sections = append(sections, Section{Part(p).String(), text})
		}
	}
	// With no part at all, the rest would be read by the rules for text without headings.
	if len(sections) == 0 && len(d.Other) > 0 {
		sections = []Section{{Heading: Goal.String()}}
	}
	var blocks []string
	for _, s := range slices.Concat(sections, d.Other) {
		blocks = append(blocks, paragraphs("## "+s.Heading, s.Text)+"\n")
	}
	return strings.Join(blocks, "\n")
}

// Replace sets the parts that texts names. What a text has under the heading of another part joins that part.
func (d *Doc) Replace(texts map[Part]string) {
	for p := range texts {
		d.Parts[p] = ""
	}
	for p := range partCount {
		if text, ok := texts[p]; ok {
			d.read(split(text), style{atx: true, level: 2}, p)
		}
	}
}

// Template is an empty handoff with a hint under each heading. Parse drops the hints.
func Template() string {
	var d Doc
	for p := range partCount {
		d.Parts[p] = p.comment()
	}
	return d.String()
}

func paragraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}

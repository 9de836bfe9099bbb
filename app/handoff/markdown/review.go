package markdown

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A hook links this package and never reviews, so the patterns are compiled on first use.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

const programs = `go|npm|npx|pnpm|yarn|bun|cargo|make|mvn|gradle|dotnet|git|docker|kubectl|python3?|uv|bundle|rake|mix|swift`

var (
	listMark = pattern(`^\s*([-*+•–]\s+(\[[ xX]\]\s+)?|\d+[.)]\s+|\d+、)`)
	word     = pattern("`[^`]+`|[\\p{Latin}\\p{Cyrillic}\\d_~./@+\\\\-]+(:\\d+(-\\d+)?)?|\\p{Han}+")
	command  = pattern("`[^`]+ [^`]+`|`(make|ls)`|(^|\\s)\\./\\w|\\b(pytest|jest|vitest|tox|rspec|phpunit|ctest|tsc|eslint|ruff|mypy|curl|grep|rg)\\b|" +
		`\b(` + programs + `) (-|(test|run|build|vet|lint|check|clippy|install|verify|compose|exec|diff|status|log|show|ci)\b)`)
	// named is a code span, a link, or a name that only code has: a call, camelCase or snake_case.
	named     = pattern("`[^`]+`|https?://|\\w\\(\\)|\\b[A-Z]?[a-z]{2,}[A-Z][a-z]+|[a-z]_[a-z]|\\w/\\w+/|\\b[0-9a-f]{7,40}\\b")
	nothing   = pattern(`(?i)^\W*(none|nothing|n/a|no (code |file )?changes|not started)\b|^\P{L}*(нет|ничего|пока ничего|无|暂无|尚未)`)
	result    = pattern(`(?i)\b(pass(es|ed|ing)?|fail(s|ed|ing)?|green|red|ok|clean|exits?|succeed(s|ed)|errors?)\b|通过|失败|прош[её]л|проход|пада|[✓✔✅❌]`)
	untouched = pattern(`(?i)\b(un(touched|changed|modified)|not|never|no changes?|read|looked|reviewed|checked|inspected|reverted|left|as is|will|todo)\b|n't|[未没不]|保持|查看|阅读|回滚|(^|\s)(не|без)\s|прочит|просмотр|откат`)
	changed   = pattern(`(?i)\b(chang|modifi|edit|add|creat|updat|fix|remov|delet|renam|refactor|implement|extend|patch)(ed|es)\b|\b(wrote|rewrote|new)\b|修改|改动|新增|添加|删除|修复|更新|измен|добав|исправ|созда|удал|обнов`)
	reference = pattern(`(?i)\b(see|per|like|from|as in|according|described|following|match|against|using)\b|参考|按照|см\.|согласно`)
	clauseEnd = pattern(`[;；。(（]|[.!]\s`)
	logLine   = pattern(`^\W{0,3}(\d{4}[-/]\d\d[-/]\d\d[ T])?\d\d:\d\d|^\s*(at \S+.*:\d+|File ".*", line \d+|\S+\.go:\d+ \+0x|=== RUN|\[?(INFO|DEBUG|WARN|TRACE)\b)`)
	diary     = pattern(`(?i)\b(first|then|next|after that|afterwards|later|finally),? (I|we) \w+|\b(I|we) then\b|然后我|接着我|随后我|首先我|(сначала|потом|затем) (я|мы) `)
)

// Review lists what is weak in a handoff's text. A good one draws no remark.
func (d Doc) Review() []string {
	var weak, missing []string
	for p := range Facts {
		if d.Parts[p] == "" {
			missing = append(missing, p.String())
		}
	}
	if len(missing) > 0 {
		weak = append(weak, "Missing: "+strings.Join(missing, ", ")+`. Write "None" where there is nothing to say.`)
	}
	for _, p := range []Part{Done, Facts} {
		bare := slices.DeleteFunc(items(d.Parts[p]), func(item string) bool { return pointsAt(item) || nothing().MatchString(item) })
		if len(bare) > 0 {
			weak = append(weak, fmt.Sprintf("%s: no file or command is behind %s.", p, examples(bare)))
		}
	}
	if first := d.Parts[FirstAction]; first != "" && !pointsAt(first) && !nothing().MatchString(first) {
		weak = append(weak, "First action: it names no command to run or file to open.")
	}
	for p, text := range d.Parts {
		weak = append(weak, bulk(Part(p).String(), text)...)
	}
	for _, s := range d.Other {
		weak = append(weak, bulk(s.Heading, s.Text)...)
	}
	return weak
}

// bulk finds a pasted log, or a story of what happened, in place of state.
func bulk(heading, text string) []string {
	const mostCode, mostLog, mostStory = 40, 7, 2
	code, log := 0, 0
	for _, l := range split(text) {
		if l.code {
			code++
		}
		if logLine().MatchString(l.text) {
			log++
		}
	}
	switch {
	case code > mostCode || log > mostLog:
		return []string{heading + ": this reads like a pasted log. Keep the line that matters, and the command that shows the rest."}
	case len(diary().FindAllString(text, mostStory+1)) > mostStory:
		return []string{heading + ": this reads like a diary. Say how things stand now."}
	}
	return nil
}

func examples(items []string) string {
	const longest = 60
	first := []rune(strings.Join(strings.Fields(items[0]), " "))
	if len(first) > longest {
		first = append(first[:longest], '…')
	}
	if len(items) == 1 {
		return `"` + string(first) + `"`
	}
	return fmt.Sprintf(`"%s" and %d more`, string(first), len(items)-1)
}

// items returns the paragraphs, table rows and list entries of a text, each with what is nested in it. A code block is left as a code span.
func items(text string) []string {
	var all []string
	// led is set in a list that a line such as "Untouched:" speaks for.
	goesOn, led := false, false
	lines := split(text)
	for i, l := range lines {
		nested := strings.HasPrefix(l.text, " ") || strings.HasPrefix(l.text, "\t")
		entry := listMark().MatchString(l.text) || strings.HasPrefix(l.text, "|")
		last := len(all) - 1
		switch {
		case l.code && i > 0 && lines[i-1].code:
		case l.code && last >= 0:
			all[last] += " `code block`"
		case l.code:
			all = append(all, "`code block`")
		case l.text == "" || l.form == atx || l.form == bold || tableRule(l.text) || i+1 < len(lines) && tableRule(lines[i+1].text):
			goesOn = false
		case last >= 0 && (nested || goesOn && !entry || entry && led):
			all[last] += "\n" + listMark().ReplaceAllString(l.text, "")
		default:
			all, goesOn = append(all, listMark().ReplaceAllString(l.text, "")), true
			led = !entry && introduces(l.text) && untouched().MatchString(l.text)
		}
	}
	return slices.DeleteFunc(all, introduces)
}

func introduces(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

func tableRule(text string) bool {
	return strings.Contains(text, "|") && strings.Trim(text, "|-: ") == ""
}

func pointsAt(text string) bool {
	return named().MatchString(text) || command().MatchString(text) || strings.Contains(text, "```") ||
		slices.ContainsFunc(word().FindAllString(text, -1), func(w string) bool { return fileName(w) != "" })
}

const (
	extensions = " c cc cfg clj conf cpp cs css csv dart ex exs go gradle h hpp html ini java js json jsx kt kts lock lua md mjs mod php" +
		" properties proto py rb rs rst scala scss sh sql sum svelte swift tf toml ts tsx txt vue xml yaml yml zig "
	bareNames = " Makefile Dockerfile Gemfile Justfile .gitignore "
	// products are spelled like files.
	products = " node.js next.js vue.js "
)

// fileName returns the file that a word names, or "".
func fileName(w string) string {
	w, _, _ = strings.Cut(strings.Trim(w, "`"), ":")
	w = strings.TrimRight(strings.ReplaceAll(w, `\`, "/"), ".")
	base := path.Base(w)
	ext := strings.TrimPrefix(path.Ext(base), ".")
	known := ext != "" && base != "."+ext && strings.Contains(extensions, " "+ext+" ") || strings.Contains(bareNames, " "+base+" ")
	if !known || strings.ContainsAny(w, " *{<") || strings.HasPrefix(w, "//") || strings.Contains(products, " "+strings.ToLower(w)+" ") {
		return ""
	}
	return w
}

// Changed returns the files that Done says were changed. A file that is only mentioned is left out.
func (d Doc) Changed() []string {
	var files []string
	for _, item := range items(d.Parts[Done]) {
		if lead, _, _ := strings.Cut(item, "\n"); introduces(lead) && untouched().MatchString(lead) {
			continue
		}
		for text := range strings.Lines(item) {
			files = append(files, changedIn(text)...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func changedIn(text string) (files []string) {
	clauses := clauseEnd().Split(text, -1)
	for i, clause := range clauses {
		var before string
		var listed []string
		for _, w := range word().FindAllString(clause, -1) {
			if name := fileName(w); name != "" {
				listed = append(listed, name)
			} else if len(listed) == 0 {
				before += w + " "
			} else if !slices.Contains([]string{"and", "и", "和", "与"}, w) {
				break
			}
		}
		prose := word().ReplaceAllStringFunc(clause, func(w string) string {
			if fileName(w) != "" || w[0] == '`' {
				return ""
			}
			return w
		})
		// "refund.go (untouched)" says it in the next clause.
		if strings.Trim(prose, " ,:") == "" && i+1 < len(clauses) {
			prose = clauses[i+1]
		}
		leads := i == 0 && before == "" && !result().MatchString(prose)
		if (leads || changed().MatchString(before)) && !reference().MatchString(before) && !untouched().MatchString(prose) {
			files = append(files, listed...)
		}
	}
	return files
}

// RecordsCheck reports whether a text gives a command and its result.
func RecordsCheck(text string) bool {
	return slices.ContainsFunc(items(text), func(item string) bool { return command().MatchString(item) && result().MatchString(item) })
}

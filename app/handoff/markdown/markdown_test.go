package markdown

import (
	_ "embed"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

//go:embed testdata/good.md
var good string

// restyle writes each of good's second-level headings anew.
func restyle(style func(n int, name string) string) string {
	n := 0
	return regexp.MustCompile(`(?m)^## .*`).ReplaceAllStringFunc(good, func(heading string) string {
		if n++; heading == "## Links" && strings.HasPrefix(style(n, "x"), "#") {
			return strings.Fields(style(n, "x"))[0] + " Links"
		} else if heading == "## Links" {
			return heading
		}
		return style(n, heading[3:])
	})
}

func format(layout string) string {
	return restyle(func(_ int, name string) string { return fmt.Sprintf(layout, name) })
}

func renamed(names ...string) string {
	return restyle(func(n int, _ string) string { return "## " + names[(n-1)%len(names)] })
}

func TestAHandoffAsPeopleTypeItReadsTheSame(t *testing.T) {
	for name, text := range map[string]string{
		"as printed":       good,
		"BOM and CRLF":     "\uFEFF" + strings.ReplaceAll(good, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(good, "\n", "\r"),
		"a title":          "# Handoff for shop/api\n\n" + good,
		"a bold title":     "**Handoff**\n\n" + good,
		"underlined title": "Handoff\n=======\n\n" + good,
		"one level up":     strings.ReplaceAll("\n"+good, "\n##", "\n#"),
		"two levels down":  strings.ReplaceAll("\n"+good, "\n##", "\n####"),
		"upper case":       restyle(func(_ int, name string) string { return "## " + strings.ToUpper(name) }),
		"numbered":         restyle(func(n int, name string) string { return fmt.Sprintf("## %d. %s", n, name) }),
		"plain numbered":   restyle(func(n int, name string) string { return fmt.Sprintf("%d) %s", n, name) }),
		"numbered bold":    restyle(func(n int, name string) string { return fmt.Sprintf("%d. **%s**", n, name) }),
		"bold":             format("**%s**"),
		"bold with colon":  format("**%s:**"),
		"bold heading":     format("## **%s**"),
		"label":            format("%s:"),
		"underlined":       format("%s\n---"),
		"closed":           format("## %s ##"),
		"emoji":            format("## 🎯 %s"),
		"no space":         strings.Replace(good, "## Goal", "##Goal", 1),
		"no-break space":   strings.ReplaceAll(good, "## ", "##\u00a0"),
		"text on its line": strings.Replace(good, "## Goal\n\n", "## Goal: ", 1),
		"rules between":    strings.ReplaceAll(good, "\n## ", "\n---\n\n## "),
		"trailing spaces":  strings.ReplaceAll(good, "\n", " \t\n"),
		"indented":         "    " + strings.ReplaceAll(good, "\n", "\n    "),
		"from a chat":      "````markdown\n" + good + "````\n",
		"in the template":  Template() + good,
		"repeats":          strings.Replace(good, "because floats lost a cent in three-way splits.\n", "because floats lost a cent in three-way splits.\n\n## Key decisions\n", 1),
		"Russian":          renamed("Цель", "ГРАНИЦЫ", "Сделано", "Точка останова", "Решения", "Исключено", "Первое действие"),
		"Chinese":          renamed("一、最终目标", "修改边界：", "已完成工作", "当前断点", "关键决策", "排除记录", "接手后的第一步"),
		"other Chinese":    renamed("目标与完成标准", "Boundaries / 修改边界", "已验证", "当前故障", "已确认决策", "已排除", "下一步 (First action)"),
	} {
		if got := Parse(text).String(); got != good {
			t.Errorf("%s reads as:\n%s", name, got)
		}
	}
}

func TestTextThatIsNoPartIsKept(t *testing.T) {
	for text, want := range map[string]string{
		"Never push.\n\n## Goal\nShip.":                  "## Goal\n\nShip.\n\n## Notes\n\nNever push.\n",
		"# Refunds\nSee the report.\n## Goal\nShip.":     "## Goal\n\nShip.\n\n## Refunds\n\nSee the report.\n",
		"# Title\n## Context\nOld.\n## Goal\nShip.":      "## Goal\n\nShip.\n\n## Context\n\nOld.\n",
		"**Goal:** Ship.\n\n**Done**: nothing":           "## Goal\n\nShip.\n\n## Done\n\nnothing\n",
		"**Goal**\nShip.\n\n**Links**\nA page.":          "## Goal\n\nShip.\n\n## Links\n\nA page.\n",
		"## Goal\n#12 fails.\nDone: when it passes.":     "## Goal\n\n#12 fails.\nDone: when it passes.\n",
		"## Breakpoint\n~~~\n## Done\n```":               "## Breakpoint\n\n~~~\n## Done\n```\n~~~\n",
		"## Done\n- ```sh\n  # Goal\n  ```\n## Goal\nA.": "## Goal\n\nA.\n\n## Done\n\n- ```sh\n  # Goal\n  ```\n",
		"## Boundaries (from the user)\nNever push.":     "## Boundaries\n\n(from the user)\nNever push.\n",
		"## Done — phase 1\na.go\n## Risks (few)\nNone.": "## Done\n\nphase 1\na.go\n\n## Risks (few)\n\nNone.\n",
		"Only words.": "## Goal\n\n## Notes\n\nOnly words.\n",
	} {
		if got := Parse(text).String(); got != want {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
	if !Parse(Template()).Empty() {
		t.Error("the template's hints read as text")
	}
}

func TestReplacingAPartLeavesTheOthers(t *testing.T) {
	d := Parse(good)
	d.Replace(map[Part]string{Breakpoint: "## Breakpoint\nTestLedger hangs.\n# Trace\n```\nopen", Facts: "Done: see a.go"})
	want := Parse(good)
	want.Parts[Breakpoint], want.Parts[Facts] = "TestLedger hangs.\n### Trace\n```\nopen\n```", "Done: see a.go"
	if d.String() != want.String() || Parse(d.String()).String() != d.String() {
		t.Errorf("it reads as:\n%s", d)
	}
}

func TestReviewNamesEachWeakSpotAndNoOther(t *testing.T) {
	for _, c := range []struct {
		part       Part
		text, want string
	}{
		{Goal, "Ship it.", ""},
		{Boundaries, "", "Missing: Boundaries"},
		{Done, "None yet.", ""},
		{Done, "Changed:\n- refund.go\n- 修改了 RefundService.java 的金额计算\n\nChecks:\n- go vet ./... is clean\n- npm test: 14 pass", ""},
		{Done, "| File | Change |\n|---|---|\n| a.go | rounds |", ""},
		{Done, "- Rounding is fixed:\n  ```\n  ok refund 0.1s\n  ```", ""},
		{Done, "- Changed a.go\n- Fixed the rounding\n- All tests pass", `Done: no file or command is behind "Fixed the rounding" and 1 more`},
		{Facts, "Refunds go through the ledger.", "Facts: no file or command"},
		{Facts, "Refunds go through the ledger: see postEntry.", ""},
		{FirstAction, "Carry on with the work, and make sure that it is good.", "First action: it names no command"},
		{FirstAction, "Run make test.", ""},
		{FirstAction, "Открыть refund.go", ""},
		{Breakpoint, "```\n" + strings.Repeat("a line\n", 60) + "```", "Breakpoint: this reads like a pasted log"},
		{Breakpoint, strings.Repeat("2026-03-01 10:15:02 ERROR no route\n", 9), "pasted log"},
		{Decisions, "First I opened the file. Then I tried floats. After that I went for lunch.", "Decisions: this reads like a diary"},
	} {
		d := Parse(good)
		d.Parts[c.part] = c.text
		if got := d.Review(); c.want == "" && len(got) > 0 || c.want != "" && (len(got) != 1 || !strings.Contains(got[0], c.want)) {
			t.Errorf("%s %q draws %q, want %q", c.part, c.text, got, c.want)
		}
	}
}

func TestOnlyFilesSaidToBeChangedAreClaims(t *testing.T) {
	for done, want := range map[string]string{
		Parse(good).Parts[Done]:                            "refund/refund.go",
		"Changed a.go, `b/c.py` and d.ts to match e.md.":   "a.go b/c.py d.ts",
		"- a.go:12: rounds down\n- `Makefile`: new target": "Makefile a.go",
		"- a.go (untouched)\n- b.go: not changed":          "",
		"Untouched:\n- a.go\n- b.go\n\nChanged:\n- c.go":   "c.go",
		"Edited a.go; read b.go. Added a test in c.go":     "a.go c.go",
		"Fixed the rounding as described in docs/spec.md":  "",
		"- a_test.go passes\n- `python check.py` is ok":    "",
		"- 修改了 Order.java；未修改 Pay.java":                    "Order.java",
		"Изменён a.go. Не изменял b.go":                    "a.go",
		"Updated Node.js, e.g. for Order.Total":            "",
	} {
		var d Doc
		if d.Parts[Done] = done; strings.Join(d.Changed(), " ") != want {
			t.Errorf("%q claims %q, want %q", done, d.Changed(), want)
		}
	}
}

// holds checks what is true of any text: it prints as something that reads back the same, and can be reviewed.
func holds(t interface{ Fatalf(string, ...any) }, text string) Doc {
	d := Parse(text)
	if printed := d.String(); Parse(printed).String() != printed {
		t.Fatalf("%q prints as %q, which reads back as %q", text, printed, Parse(printed).String())
	}
	d.Review()
	d.Changed()
	return d
}

func TestAnyMarkdownReadsBackTheSameAndLosesNoWord(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "3000")
	layouts := []string{
		"%s", "%s", "", "", "- %s", "# %s", "## %s", "### %s", "###### %s ##", "**%s**", "**%s:** more", "1. %s", "%s: more", "    %s", "> %s",
		"```", "```sh", "~~~", "````", "---", "===", "#", Goal.comment(),
	}
	rapid.Check(t, func(t *rapid.T) {
		var lines, words []string
		for i := range rapid.IntRange(0, 25).Draw(t, "lines") {
			layout, name := rapid.SampledFrom(layouts).Draw(t, "layout"), fmt.Sprintf("word%dx", i)
			if rapid.Bool().Draw(t, "part") {
				name = rapid.SampledFrom([]string{"Goal", "DONE", "ruled out", "下一步"}).Draw(t, "name")
			} else if strings.Contains(layout, "%s") {
				words = append(words, name)
			}
			lines = append(lines, strings.Replace(layout, "%s", name, 1))
		}
		text := strings.Join(lines, "\n")
		d := holds(t, text)
		if i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(d.Title+d.String(), word) }); i >= 0 {
			t.Fatalf("%q lost %s:\n%s", text, words[i], d)
		}
		part := Part(rapid.IntRange(0, int(partCount)-1).Draw(t, "replaced"))
		if d.Replace(map[Part]string{part: text}); Parse(d.String()).String() != d.String() {
			t.Fatalf("as a part, %q prints as %q", text, d)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{good, Template(), format("**%s**"), format("%s\n==="), "Goal: a\n1. Done\n```"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { holds(t, strings.ToValidUTF8(text, "")) })
}

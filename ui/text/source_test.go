package text

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The folders whose words reach the desktop.
var speakers = []string{"app", "harness", "store", "tmux", "packaging/autostart", "ui/link", "ui/prefs", "ui/terminal", "cmd/regroup/autostart.go"}

// unheard are the folders and files that speak only to agents, terminals, tests or the log.
var unheard = []string{
	"harness/harnesstest", "app/mcp", "app/hook", "app/watch/", "app/layout", "app/sessions/here.go", "app/caller.go", "app/watcher.go", "app/vault/size.go",
	"app/board/tell.go", "app/handoff/brief.go", "app/handoff/render.go", "app/handoff/markdown/doc.go",
	"harness/claude/hook.go", "harness/codex/hooks.go", "harness/opencode/hook.go",
}

// In the files of prose, every text of several words is a sentence for the user. Elsewhere those are that go
// to one of the calls or fields of sinks.
var (
	prose = regexp.MustCompile(`^app/(health/|restore/|notices/|status/|handoff/(actions/|gauge/advice|repo/drift|markdown/review|git|file|check)|(judge|action|recovery|observe|record|environment|text)\.go|messages/(send|brake)\.go)|^harness/claude/observe`)
	sinks = []string{"Errorf", "Then", "New", "Reason", "Remedy", "Cause", "Next", "Lost", "lost", "Problem", "Waits", "Lacks", "WillWork", "obstacle", "did", "details", "parts"}
)

// source is what the core's code can say. A sum of texts counts as one format, with %s for what is not constant.
type source struct {
	// formats have the words around their arguments.
	formats map[string][]string
	madeOf  map[string][]string
	// wanted are the sentences that need a translation, each with its place.
	wanted map[string]string
}

func readSource(t *testing.T) source {
	t.Helper()
	src := source{map[string][]string{}, map[string][]string{}, map[string]string{}}
	for _, root := range speakers {
		err := filepath.WalkDir("../../"+root, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
				return err
			}
			tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
			if err == nil {
				src.read(strings.TrimPrefix(filepath.ToSlash(file), "../../"), tree)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return src
}

func (src source) read(file string, tree *ast.File) {
	heard := !slices.ContainsFunc(unheard, func(prefix string) bool { return strings.HasPrefix(file, prefix) })
	ast.PreorderStack(tree, nil, func(node ast.Node, stack []ast.Node) bool {
		format, ok := formatOf(node)
		if !ok || format == "" {
			return true
		}
		if _, part := formatOf(stack[len(stack)-1]); part {
			return true
		}
		if sum, ok := stack[len(stack)-1].(*ast.AssignStmt); ok && sum.Tok == token.ADD_ASSIGN {
			format = "%s" + format
		}
		if strings.HasSuffix(format, ": ") {
			format += "%s" // a label
		}
		src.formats[format] = verbPattern().Split(format, -1)
		call, _ := stack[len(stack)-1].(*ast.CallExpr)
		action := call != nil && slices.Contains([]string{"Take", "step", "Cycle"}, nameOf(call.Fun))
		if heard && (action || isSentence(format) && spoken(stack, prose.MatchString(file))) {
			src.wanted[format] = file
		}
		return true
	})
}

func formatOf(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.BasicLit:
		s, err := strconv.Unquote(n.Value)
		return s, err == nil && n.Kind == token.STRING
	case *ast.BinaryExpr:
		x, xOK := formatOf(n.X)
		y, yOK := formatOf(n.Y)
		if n.Op == token.ADD && (xOK || yOK) {
			return x + y, true
		}
	}
	return "%s", false
}

func isSentence(format string) bool {
	rest := verbPattern().ReplaceAllString(format, "")
	// Lists of words and joints have a space at each end.
	padded := strings.HasPrefix(format, " ") && strings.HasSuffix(format, " ")
	return !padded && strings.Contains(rest, " ") && regexp.MustCompile(`[a-z]{2}`).MatchString(rest)
}

// spoken reports whether the text at the top of stack goes to the user.
func spoken(stack []ast.Node, inProse bool) bool {
	for _, node := range slices.Backward(stack) {
		var to []ast.Expr
		switch n := node.(type) {
		case *ast.CallExpr:
			// The log, a search in a text, a pattern, a command, and a refusal that only agents get.
			if slices.Contains([]string{"Warn", "Error", "Info", "Debug", "Contains", "Cut", "CutPrefix", "TrimPrefix", "HasPrefix", "Format", "Fprintf", "WriteString",
				"MustCompile", "pattern", "Git", "UserOnly", "begin", "allowed"}, nameOf(n.Fun)) {
				return false
			}
			to = []ast.Expr{n.Fun}
		case *ast.AssignStmt:
			to = n.Lhs
		case *ast.KeyValueExpr:
			to = []ast.Expr{n.Key}
		case *ast.Field:
			return false
		case *ast.BlockStmt:
			return inProse
		}
		if slices.ContainsFunc(to, func(e ast.Expr) bool { return slices.Contains(sinks, nameOf(e)) }) {
			return true
		}
	}
	return inProse
}

func nameOf(e ast.Expr) string {
	switch n := e.(type) {
	case *ast.Ident:
		return n.Name
	case *ast.SelectorExpr:
		return n.Sel.Name
	}
	return ""
}

// says reports whether the core can make that format: it is one of its own, or one with others in place of its arguments.
// It returns the formats that it is made of.
func (src source) says(english string) []string {
	if used, ok := src.madeOf[english]; ok {
		return used
	}
	var used []string
	if src.formats[english] != nil || verbPattern().FindString(english) == english {
		used = []string{english}
	} else {
		for outer, words := range src.formats {
			rest, ok := strings.CutPrefix(english, words[0])
			if ok && len(words) > 1 && strings.Join(words, "") != "" {
				if inner, ok := src.fills(rest, words[1:]); ok {
					used = append(append(used, outer), inner...)
				}
			}
		}
	}
	src.madeOf[english] = slices.Compact(slices.Sorted(slices.Values(used)))
	return src.madeOf[english]
}

// fills reports whether s is words, with something that the core says before each.
func (src source) fills(s string, words []string) ([]string, bool) {
	if len(words) == 0 || !strings.HasSuffix(s, words[len(words)-1]) {
		return nil, s == "" && len(words) == 0
	}
	for i := 1; i <= len(s); i++ {
		rest, ok := strings.CutPrefix(s[i:], words[0])
		if !ok || len(words) == 1 && rest != "" {
			continue
		}
		if later, ok := src.fills(rest, words[1:]); ok {
			if used := src.says(s[:i]); used != nil {
				return slices.Concat(used, later), true
			}
		}
	}
	return nil, false
}

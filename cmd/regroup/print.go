package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"

	"regroup/app"
	"regroup/app/api"
)

// jsonFlag adds --json to a command.
func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print JSON, for scripts")
}

// answering makes a command of a use case, whose answer it prints with show, or with --json as it is.
func answering[T any](cmd *cobra.Command, ask func(context.Context, *app.Core, []string) (T, error), show func(T)) *cobra.Command {
	asJSON := jsonFlag(cmd)
	cmd.RunE = withCore(func(ctx context.Context, c *app.Core, args []string) error {
		answer, err := ask(ctx, c, args)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(answer)
		}
		show(answer)
		return nil
	})
	return cmd
}

// onFirst gives a use case a command's first argument.
func onFirst[T any](ask func(context.Context, *app.Core, api.Target) (T, error)) func(context.Context, *app.Core, []string) (T, error) {
	return func(ctx context.Context, c *app.Core, args []string) (T, error) { return ask(ctx, c, target(args)) }
}

func printJSON[T any](value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON lets some characters through that a terminal obeys.
	out, rest := bufio.NewWriterSize(os.Stdout, 64<<10), text.String()
	for i := strings.IndexFunc(rest, app.Unprintable); i >= 0; i = strings.IndexFunc(rest, app.Unprintable) {
		r, size := utf8.DecodeRuneInString(rest[i:])
		fmt.Fprintf(out, `%s\u%04x`, rest[:i], r)
		rest = rest[i+size:]
	}
	_, _ = out.WriteString(rest)
	return out.Flush()
}

// colour is a terminal's code for one.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

var coloured = sync.OnceValue(func() bool {
	return isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
})

func paint(c colour, text string) string {
	if c == plain || text == "" || !coloured() {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// cell is one entry of a table. Its text may be anyone's: it is printed on one line, and as text.
type cell struct {
	text   string
	colour colour
}

// table lines its columns up by their width on screen.
type table [][]cell

// newTable begins a table with its headings.
func newTable(headings ...string) table {
	row := make([]cell, len(headings))
	for i, heading := range headings {
		row[i] = cell{heading, dim}
	}
	return table{row}
}

func (t *table) add(cells ...cell) { *t = append(*t, cells) }

func (t table) lines() []string {
	var widths []int
	for _, row := range t {
		for i := range row {
			if row[i].text = oneLine(row[i].text); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(row[i].text))
		}
	}
	lines := make([]string, len(t))
	for n, row := range t {
		var line strings.Builder
		for i, c := range row {
			line.WriteString(paint(c.colour, c.text))
			if widths[i] > 0 {
				line.WriteString(strings.Repeat(" ", widths[i]-uniseg.StringWidth(c.text)+2))
			}
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func (t table) print() {
	if len(t) > 0 {
		fmt.Println(strings.Join(t.lines(), "\n"))
	}
}

func oneLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(app.Printable(text), "\n", " "), "\t", " ")
}

// clip shortens a text to a width on screen.
func clip(text string, width int) string {
	if text = oneLine(text); uniseg.StringWidth(text) <= width {
		return text
	}
	end := 0
	for letters := uniseg.NewGraphemes(text); letters.Next() && letters.Width() < width; width -= letters.Width() {
		_, end = letters.Positions()
	}
	return text[:end] + "…"
}

// short writes a path under the user's folder with ~.
func short(c *app.Core, path string) string {
	if rest, ok := strings.CutPrefix(path+"/", c.Paths.Home+"/"); ok {
		return strings.TrimSuffix("~/"+rest, "/")
	}
	return path
}

// ago says in few characters how long ago a moment was.
func ago(t time.Time) string {
	switch d := time.Since(t); {
	case t.IsZero():
		return ""
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh ago", int(d.Hours()))
	default:
		return fmt.Sprintf("%dd ago", int(d.Hours()/24))
	}
}

// confirm asks a person before something is lost. A script is not asked.
func confirm(c *app.Core, question string) error {
	if !c.AtTerminal {
		return nil
	}
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y") {
		return api.Errorf(api.CodeConfirm, "nothing was changed")
	}
	return nil
}

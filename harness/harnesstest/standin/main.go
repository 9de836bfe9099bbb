//go:build linux

// Standin is run as `claude` where only Regroup's own logic or cost matters. It
// keeps Claude Code's flags, files, hooks and inbox, and starts at once.
//
// It knows /clear, /resume ID, /model NAME, /compact, /exit, Esc and Shift+Tab,
// the trust and permission dialogs, and the Bash and MCP tools. Without a model
// in its home's settings it answers "ok" itself.
package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

const version = "2.1.358"

// fields is a JSON object to be written.
type fields map[string]any

type agent struct {
	flags     map[string][]string
	home, dir string
	// settings has the home's and then those of --settings.
	settings []gjson.Result
	oneShot  bool
	wake     chan struct{}
	answers  chan bool

	// These belong to the goroutine that takes turns.
	messages   []fields
	tokens     int64
	background []fields
	servers    map[string]*server

	mu            sync.Mutex
	session, path string
	model, mode   string
	startedAt     int64
	queue         []input
	interrupt     func()
	shown         []string
	draft, dialog string
	unwritten     []fields
	// lagging holds back eager records too.
	lagging              bool
	restore, closeSocket func()
	held                 *os.File
}

// input is a line from the user, or a message from the inbox.
type input struct {
	text string
	peer bool
}

func main() {
	a := &agent{flags: parseFlags(os.Args[1:]), wake: make(chan struct{}, 1), answers: make(chan bool, 1), servers: map[string]*server{}}
	if a.has("--version", "-v") {
		fmt.Println(version, "(Claude Code)")
		return
	}
	a.configure()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		a.exit("other", 143)
	}()
	first := a.flag("")
	if !a.oneShot {
		a.openTerminal()
		if !a.trusted() && !a.ask("Trust this folder?\n ❯ No, exit\n   Yes, I trust this folder") {
			a.exit("", 1)
		}
	} else if first == "" {
		text, _ := io.ReadAll(os.Stdin)
		first = string(text)
	}
	source := a.begin()
	a.listen()
	a.setStatus("idle", "")
	a.hook("SessionStart", fields{"source": source})
	if first != "" {
		a.take(input{text: first})
	}
	if a.oneShot {
		a.exit("other", 0)
	}
	for a.show(""); ; <-a.wake {
		for next, ok := a.dequeue(false); ok; next, ok = a.dequeue(false) {
			a.take(next)
		}
	}
}

// parseFlags keeps the words that are no flag's value under "".
func parseFlags(args []string) map[string][]string {
	lists := strings.Fields("--mcp-config --allowedTools --allowed-tools --disallowedTools --add-dir --tools")
	switches := strings.Fields("-- -p --print --fork-session --verbose --bare --dangerously-skip-permissions --allow-dangerously-skip-permissions")
	flags, name := map[string][]string{}, ""
	for _, word := range args {
		if _, ended := flags["--"]; ended || !strings.HasPrefix(word, "-") {
			if flags[name] = append(flags[name], word); !slices.Contains(lists, name) {
				name = ""
			}
		} else if key, value, joined := strings.Cut(word, "="); joined {
			flags[key], name = append(flags[key], value), ""
		} else if name = key; slices.Contains(switches, key) || flags[key] == nil {
			if flags[key] = []string{}; slices.Contains(switches, key) {
				name = ""
			}
		}
	}
	return flags
}

func (a *agent) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return a.flags[name] != nil })
}

func (a *agent) flag(name string) string {
	if values := a.flags[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// load reads JSON that is given inline or by path.
func load(value string) gjson.Result {
	if strings.HasPrefix(value, "{") {
		return gjson.Parse(value)
	}
	text, _ := os.ReadFile(value)
	return gjson.ParseBytes(text)
}

func (a *agent) setting(path string) string {
	return cmp.Or(a.settings[1].Get(path).String(), a.settings[0].Get(path).String())
}

func (a *agent) configure() {
	a.dir, _ = syscall.Getwd()
	a.home = cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude"))
	a.settings = []gjson.Result{load(filepath.Join(a.home, "settings.json")), load(a.flag("--settings"))}
	a.oneShot = a.has("-p", "--print")
	a.model = cmp.Or(a.flag("--model"), os.Getenv("ANTHROPIC_MODEL"), a.setting("model"), "claude-opus-5-6")
	a.mode = strings.Replace(cmp.Or(a.flag("--permission-mode"), "default"), "manual", "default", 1)
	if a.has("--dangerously-skip-permissions") {
		a.mode = "bypassPermissions"
	}
}

// trusted goes by the folder, its parents and a worktree's main checkout.
func (a *agent) trusted() bool {
	projects := load(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), os.Getenv("HOME")), ".claude.json")).Get("projects")
	link, _ := os.ReadFile(".git")
	for dir := range projects.Map() {
		if strings.HasPrefix(a.dir+"/", dir+"/") || strings.HasPrefix(string(link), "gitdir: "+dir+"/") {
			return true
		}
	}
	return !projects.Exists()
}

// begin opens the session that the flags ask for, and returns SessionStart's source.
func (a *agent) begin() string {
	id, resumed := a.flag("--session-id"), cmp.Or(a.flag("--resume"), a.flag("-r"))
	if id != "" && a.find(id) != "" {
		a.fail("Session ID " + id + " is already in use.")
	}
	if resumed == "" {
		a.create(cmp.Or(id, uuid.NewString()), nil)
		return "startup"
	}
	records, ok := a.resume(resumed)
	if !ok {
		a.fail("No conversation found with session ID: " + resumed)
	}
	if !a.has("--fork-session") {
		return "resume"
	}
	a.create(cmp.Or(id, uuid.NewString()), records)
	return "fork"
}

func (a *agent) fail(message string) {
	fmt.Fprint(os.Stderr, message, "\r\n")
	a.exit("", 1)
}

// exit ends the process. With a reason, that ends a session too.
func (a *agent) exit(reason string, code int) {
	if session, _, _ := a.choices(); reason != "" && session != "" {
		a.hook("SessionEnd", fields{"reason": reason})
	}
	a.mu.Lock() // for good, so that nothing more is written
	if _, err := os.Stat(a.path); err == nil {
		a.append(fields{"type": "permission-mode", "permissionMode": a.mode})
	}
	_ = os.Remove(a.entryPath())
	for _, undo := range []func(){a.restore, a.closeSocket} {
		if undo != nil {
			undo()
		}
	}
	os.Exit(code)
}

func (a *agent) choices() (session, model, mode string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.session, a.model, a.mode
}

func (a *agent) enqueue(in input) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.queue = append(a.queue, in)
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

// dequeue takes the next input. Mid-turn, a command waits.
func (a *agent) dequeue(midTurn bool) (next input, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.queue) == 0 || midTurn && !a.queue[0].peer && strings.HasPrefix(a.queue[0].text, "/") {
		return next, false
	}
	next, a.queue = a.queue[0], a.queue[1:]
	return next, true
}

package codex

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

// serverTimeout bounds a run of the app server whose caller has set no deadline.
const serverTimeout = 2 * time.Minute

// server is a short-lived `codex app-server`, which speaks one JSON object a line.
type server struct {
	in     io.Writer
	out    *bufio.Reader
	lastID int64
	// turn is the last turn that the server said was over.
	turn gjson.Result
}

type threadParams struct {
	Ephemeral    bool   `json:"ephemeral,omitempty"`
	Thread       string `json:"threadId,omitempty"`
	Name         string `json:"name,omitempty"`
	Model        string `json:"model,omitempty"`
	Instructions string `json:"developerInstructions,omitempty"`
	ExcludeTurns bool   `json:"excludeTurns,omitempty"`
	Config       table  `json:"config,omitempty"`
}

type folderParams struct {
	Dir  string   `json:"cwd,omitempty"`
	Dirs []string `json:"cwds,omitempty"`
}

var errServerEnded = errors.New("codex app-server ended without an answer")

// lean turns off what a server needs only for turns. Left on, each run would
// fetch the plugin catalogue, and a new thread would run the user's shell and hooks.
func lean(more ...string) options {
	var all options
	for _, feature := range append([]string{"plugins", "apps", "memories", "shell_snapshot"}, more...) {
		// Unlike --disable, this passes over a name that the version does not know.
		all = append(all, setting("features."+feature, "false"))
	}
	return all
}

// serve runs work against an app server with the seat's settings. When it
// returns the server has ended, and so has let go of its threads.
func serve(ctx context.Context, s harness.Setup, more options, work func(*server) error) error {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, serverTimeout)
		defer cancel()
	}
	cmd := s.Cmd(ctx, environment(s).With("NO_COLOR=1"), append([]string{"app-server"}, append(configOptions(s), more...).args()...)...)
	var stderr lastWords
	cmd.Stderr, cmd.WaitDelay = &stderr, 2*time.Second
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	// The end of its input also reaches a server that is a wrapper's child, which a kill would not.
	cmd.Cancel = func() error { return errors.Join(in.Close(), out.Close()) }
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start codex app-server: %w", err)
	}
	c := &server{in: in, out: bufio.NewReader(out)}
	if err = c.greet(); err == nil {
		err = work(c)
	}
	_ = in.Close()
	go func() { _, _ = io.Copy(io.Discard, out) }()
	_ = cmd.Wait()
	switch {
	case !errors.Is(err, errServerEnded):
		return err
	case ctx.Err() != nil:
		return fmt.Errorf("codex app-server: %w", ctx.Err())
	}
	return fmt.Errorf("%w: %s", err, strings.ToValidUTF8(strings.TrimSpace(string(stderr)), ""))
}

func (c *server) greet() error {
	if _, err := c.call("initialize", json.RawMessage(`{"clientInfo":{"name":"regroup","version":"1"},"capabilities":{"experimentalApi":true}}`)); err != nil {
		return err
	}
	return c.send([]byte(`{"method":"initialized"}`))
}

func (c *server) send(line []byte) error {
	if _, err := c.in.Write(append(line, '\n')); err != nil {
		return errServerEnded
	}
	return nil
}

func (c *server) receive() (gjson.Result, error) {
	line, err := c.out.ReadString('\n')
	if err != nil {
		return gjson.Result{}, errServerEnded
	}
	message := gjson.Parse(line)
	if message.Get("method").Str == "turn/completed" {
		c.turn = message.Get("params.turn")
	}
	return message, nil
}

func (c *server) call(method string, params any) (gjson.Result, error) {
	encoded, err := json.Marshal(params)
	if err != nil {
		return gjson.Result{}, err
	}
	c.lastID++
	if err := c.send(fmt.Appendf(nil, `{"id":%d,"method":%q,"params":%s}`, c.lastID, method, encoded)); err != nil {
		return gjson.Result{}, err
	}
	for {
		message, err := c.receive()
		if err != nil {
			return gjson.Result{}, err
		}
		if message.Get("id").Int() != c.lastID || message.Get("method").Exists() {
			continue
		}
		if refusal := message.Get("error"); refusal.Exists() {
			return gjson.Result{}, fmt.Errorf("codex refused %s: %s", method, refusal.Get("message").Str)
		}
		return message.Get("result"), nil
	}
}

// lastWords keeps the end of what is written to it.
type lastWords []byte

func (w *lastWords) Write(p []byte) (int, error) {
	all := append(*w, p...)
	*w = all[max(0, len(all)-600):]
	return len(p), nil
}

//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"regroup/harness/harnesstest"
)

const (
	home       = "/home/tester"
	runtimeDir = "/run/user/1000"
	mockAddr   = "127.0.0.1:8080"
	greeting   = '!'
)

// Guest is what the host can ask for over the serial line.
type Guest struct {
	mu sync.Mutex
	// latest is each session's last request to the model mock, and news is closed at the next.
	latest map[string]Conversation
	news   chan struct{}
}

// Conversation is the words that one request showed the model, in order.
type Conversation struct {
	Session string
	Words   []string
}

// A word is a line of its own, which tells it from a briefing's quotation of it.
var wordLine = regexp.MustCompile(`(?m)^word-\d+$`)

func serveHost() error {
	g := &Guest{latest: map[string]Conversation{}, news: make(chan struct{})}
	model, mux := &harnesstest.Model{}, http.NewServeMux()
	model.Script(g.hear)
	for _, rig := range harnesstest.Rigs {
		rig.Serve(mux, model)
	}
	listener, err := net.Listen("tcp", mockAddr)
	if err != nil {
		return err
	}
	go func() { _ = http.Serve(listener, mux) }()

	line, err := os.OpenFile("/dev/ttyS1", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		return err
	}
	_, raw := term.MakeRaw(int(line.Fd()))
	_, err = line.Write([]byte{greeting})
	if err := errors.Join(raw, err, rpc.Register(g)); err != nil {
		return err
	}
	rpc.ServeConn(line)
	return errors.New("the serial line closed")
}

func (g *Guest) hear(r harnesstest.Request) *harnesstest.Reply {
	c := Conversation{Session: r.Session}
	for _, turn := range r.Turns {
		c.Words = append(c.Words, wordLine.FindAllString(turn.Text, -1)...)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.latest[r.Session] = c
	close(g.news)
	g.news = make(chan struct{})
	return nil
}

// Heard waits until the model has been shown a word.
func (g *Guest) Heard(word string, out *Conversation) error {
	for {
		g.mu.Lock()
		news := g.news
		for _, c := range g.latest {
			if slices.Contains(c.Words, word) {
				*out = c
			}
		}
		if g.mu.Unlock(); out.Words != nil {
			return nil
		}
		<-news
	}
}

// Command is a program to run as the user, or as root.
type Command struct {
	Args  []string
	Input string
	Root  bool
}

// Run returns a command's output, or an error with all that it printed.
func (*Guest) Run(c Command, out *string) error {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewBufferString(c.Input), &stdout, &stderr, time.Second
	if !c.Root {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 1000, Gid: 1000}}
		cmd.Dir, cmd.Env = home, []string{
			"HOME=" + home, "USER=tester", "SHELL=/bin/bash", "PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8", "XDG_RUNTIME_DIR=" + runtimeDir,
		}
	}
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%q: %w\n%s%s", c.Args, err, &stdout, &stderr)
	}
	*out = stdout.String()
	return nil
}

// Control is how many whole lines the two control files hold. Each line goes to both, and only one is synced.
type Control struct{ Synced, Unsynced int }

const controlLine = "a line of the control\n"

// Scribble adds lines to the control files, and counts what they then hold.
func (*Guest) Scribble(lines int, out *Control) error {
	for name, count := range map[string]*int{"synced": &out.Synced, "unsynced": &out.Unsynced} {
		file, err := os.OpenFile(filepath.Join("/root", name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		if _, err = file.Write(bytes.Repeat([]byte(controlLine), lines)); err == nil && name == "synced" {
			err = file.Sync()
		}
		text, unread := os.ReadFile(file.Name())
		if err := errors.Join(err, unread, file.Close()); err != nil {
			return err
		}
		*count = bytes.Count(text, []byte(controlLine))
	}
	return nil
}

//go:build linux

package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

func encode(value any) []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return []byte(text.String())
}

func (a *agent) find(session string) string {
	folders, _ := os.ReadDir(filepath.Join(a.home, "projects"))
	for _, folder := range folders {
		path := filepath.Join(a.home, "projects", folder.Name(), session+".jsonl")
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// create moves to a new session. Its file appears with its first record, and then begins with inherited.
func (a *agent) create(session string, inherited []fields) {
	slug := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' && r < 'A' || r > 'Z' && r < 'a' || r > 'z' {
			return '-'
		}
		return r
	}, a.dir)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.session, a.path, a.unwritten = session, filepath.Join(a.home, "projects", slug, session+".jsonl"), inherited
	a.name()
	a.witness()
}

func (a *agent) name() {
	if name := cmp.Or(a.flag("--name"), a.flag("-n")); name != "" {
		a.unwritten = append(a.unwritten, fields{"type": "custom-title", "customTitle": name})
	}
}

// resume moves to a stored session, and returns its records.
func (a *agent) resume(session string) (records []fields, ok bool) {
	path := a.find(session)
	text, _ := os.ReadFile(path)
	before := a.messages
	a.messages = nil
	for line := range strings.Lines(string(text)) {
		var record fields
		if json.Unmarshal([]byte(line), &record) == nil {
			records = append(records, record)
			a.remember(gjson.Parse(line))
		}
	}
	if len(a.messages) == 0 {
		a.messages = before
		return nil, false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.session, a.path, a.unwritten = session, path, nil
	a.name()
	a.witness()
	return records, true
}

// remember adds a record to what the model is shown.
func (a *agent) remember(record gjson.Result) {
	add := func(role string, content any) {
		a.messages = append(a.messages, fields{"role": role, "content": content})
	}
	switch attachment := record.Get("attachment"); {
	case record.Get("subtype").Str == "compact_boundary":
		a.messages, a.tokens = nil, 0
	case record.Get("isApiErrorMessage").Bool():
	case record.Get("message").Exists():
		add(record.Get("message.role").Str, record.Get("message.content").Value())
		a.tokens = cmp.Or(record.Get("message.usage.input_tokens").Int(), a.tokens)
	case attachment.Get("prompt").Exists():
		add("user", attachment.Get("prompt").Str)
	case attachment.Exists():
		add("system", attachment.Get("content.0").Str)
	}
}

// record adds a step to the conversation. One that is not eager waits for the next that is.
func (a *agent) record(r fields, eager bool) {
	r["uuid"], r["timestamp"], r["isSidechain"] = uuid.NewString(), time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), false
	r["cwd"], r["version"], r["entrypoint"], r["gitBranch"] = a.dir, version, a.entrypoint(), "HEAD"
	head, _ := os.ReadFile(".git/HEAD")
	if branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); ok {
		r["gitBranch"] = branch
	}
	a.remember(gjson.ParseBytes(encode(r)))
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unwritten = append(a.unwritten, r); eager && !a.lagging {
		a.append(a.unwritten...)
		a.unwritten = nil
	}
}

func (a *agent) entrypoint() string {
	if a.oneShot {
		return "sdk-cli"
	}
	return "cli"
}

func (a *agent) append(records ...fields) {
	var text []byte
	for _, r := range records {
		r["sessionId"] = a.session
		text = append(text, encode(r)...)
	}
	_ = os.MkdirAll(filepath.Dir(a.path), 0o700)
	if file, err := os.OpenFile(a.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.Write(text)
		_ = file.Close()
	}
}

func (a *agent) entryPath() string {
	return filepath.Join(a.home, "sessions", strconv.Itoa(os.Getpid())+".json")
}

func socketPath() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), os.TempDir()), "cc-socks", strconv.Itoa(os.Getpid())+".sock")
}

// setStatus writes the registry entry.
func (a *agent) setStatus(status, waitingFor string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now().UnixMilli()
	a.startedAt = cmp.Or(a.startedAt, now)
	stat, _ := os.ReadFile("/proc/self/stat")
	_, rest, _ := strings.Cut(string(stat), ") ")
	path := a.entryPath()
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_ = os.WriteFile(path+".tmp", encode(fields{
		"pid": os.Getpid(), "procStart": strings.Fields(rest)[19], "sessionId": a.session, "cwd": a.dir, "version": version,
		"kind": "interactive", "entrypoint": a.entrypoint(), "messagingSocketPath": socketPath(),
		"startedAt": a.startedAt, "status": status, "waitingFor": waitingFor, "statusUpdatedAt": now,
	}), 0o600)
	_ = os.Rename(path+".tmp", path)
}

// listen opens the inbox.
func (a *agent) listen() {
	_ = os.MkdirAll(filepath.Dir(socketPath()), 0o700)
	_ = os.Remove(socketPath())
	listener, err := net.Listen("unix", socketPath())
	if err != nil {
		a.fail(err.Error())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closeSocket = func() { _ = listener.Close() }
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			line, _ := bufio.NewReader(conn).ReadString('\n')
			_ = conn.Close()
			frame := gjson.Parse(line)
			session, _, _ := a.choices()
			text := frame.Get("message.content").Str
			switch inbound := a.setting("crossSessionInbound"); {
			case !gjson.Valid(line), cmp.Or(frame.Get("session_id").Str, session) != session:
			case inbound == "", inbound == "accept":
				a.enqueue(input{text: text, peer: true})
			case inbound == "hold":
				a.show("Held: " + text)
			}
		}
	}()
}

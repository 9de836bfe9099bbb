package sessions

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
)

// The index is a cache, and so a file of its own: writing it holds up no hook,
// and one that is damaged or deleted is simply made again. After its first line
// come fields that each end in a NUL, which is the one byte that no path holds.
const (
	indexHeader = "regroup sessions 1\n"
	indexFields = 10
)

// few is how many records are quicker read again than written down or looked up. Those in use change all the time.
const few = 8

// IndexCommand is the hidden command that runs Index.
const IndexCommand = "index"

func indexPath(c *app.Core) string { return c.Paths.In("cache", "sessions.index") }

func indexLock(c *app.Core) string { return c.Paths.In("index.lock") }

func readIndex(path string) map[api.SessionRef]*entry {
	raw, _ := os.ReadFile(path)
	text, ok := strings.CutPrefix(string(raw), indexHeader)
	if !ok {
		return nil
	}
	fields := strings.Split(text, "\x00")
	index := make(map[api.SessionRef]*entry, len(fields)/indexFields)
	for f := fields; len(f) > indexFields; f = f[indexFields:] {
		updated, badTime := strconv.ParseInt(f[3], 10, 64)
		size, badSize := strconv.ParseInt(f[4], 10, 64)
		oneShot, badFlag := strconv.ParseBool(f[9])
		if badTime != nil || badSize != nil || badFlag != nil {
			break
		}
		ref := api.SessionRef{Harness: f[0], Home: f[1], Session: f[2]}
		index[ref] = &entry{
			SessionRef: ref, updated: time.Unix(0, updated), size: size, described: true,
			about: about{title: f[5], dir: f[6], branch: f[7], words: f[8], oneShot: oneShot},
		}
	}
	return index
}

func writeIndex(path string, entries []*entry) error {
	text := bytes.NewBufferString(indexHeader)
	for _, e := range entries {
		if e.described && !strings.Contains(e.Session+e.dir, "\x00") {
			fmt.Fprintf(text, "%s\x00%s\x00%s\x00%d\x00%d\x00%s\x00%s\x00%s\x00%s\x00%t\x00",
				e.Harness, e.Home, e.Session, e.updated.UnixNano(), e.size, e.title, e.dir, e.branch, e.words, e.oneShot)
		}
	}
	return host.WriteFile(path, text.Bytes())
}

// keep has the next query find what this one learnt. Where much is still
// unread, a process of its own reads it, so that this query need not wait.
func (cat *catalog) keep() {
	const many = 32
	c, unread := cat.core, 0
	for _, e := range cat.entries {
		if !e.described && e.err == nil {
			unread++
		}
	}
	var err error
	switch {
	case unread > many && !host.Locked(indexLock(c)):
		err = host.Detach([]string{c.Self, IndexCommand}, append(os.Environ(), c.Paths.Env()...), nil)
	case unread <= many && cat.learnt > few:
		err = writeIndex(indexPath(c), cat.entries)
	}
	if err != nil {
		c.Log.Warn("keep the index of sessions", "err", err)
	}
}

// Index brings the whole index up to date.
func Index(ctx context.Context, c *app.Core) error {
	unlock, err := host.Lock(ctx, indexLock(c))
	if err != nil {
		return err
	}
	defer unlock()
	cat, err := load(ctx, c, true)
	if err != nil {
		return err
	}
	cat.describe(cat.entries...)
	return writeIndex(indexPath(c), cat.entries)
}

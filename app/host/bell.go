package host

import (
	"context"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// blindPoll is how often a bell rings that cannot watch, as at the system's limit of inotify instances.
const blindPoll = time.Second

// Bell rings when something changes in the folders that it watches.
type Bell struct {
	rung  chan struct{}
	files *fsnotify.Watcher
}

// NewBell watches a folder.
func NewBell(folder string) *Bell {
	b := &Bell{rung: make(chan struct{}, 1)}
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return b
	}
	if files.Add(folder) != nil {
		_ = files.Close()
		return b
	}
	b.files = files
	go func() {
		for {
			select {
			case event, open := <-files.Events:
				if !open {
					return
				}
				if event.Op == fsnotify.Chmod {
					continue
				}
			case <-files.Errors: // events were dropped
			}
			b.Ring()
		}
	}()
	return b
}

// Close stops watching.
func (b *Bell) Close() {
	if b.files != nil {
		_ = b.files.Close()
	}
}

// Ring ends the present Wait, or else the next.
func (b *Bell) Ring() {
	select {
	case b.rung <- struct{}{}:
	default:
	}
}

// Wait reports whether the bell rang, or may have, before longest had passed or ctx ended.
func (b *Bell) Wait(ctx context.Context, longest time.Duration) bool {
	if b.files == nil {
		longest = min(longest, blindPoll)
	}
	select {
	case <-ctx.Done():
		return false
	case <-b.rung:
		return true
	case <-time.After(longest):
		return b.files == nil
	}
}

// Watch makes these the folders that are watched. One that is new may have changed just before, so it rings.
func (b *Bell) Watch(folders map[string]bool) {
	if b.files == nil {
		return
	}
	watched := map[string]bool{}
	for _, folder := range b.files.WatchList() {
		if watched[folder] = folders[folder]; !folders[folder] {
			_ = b.files.Remove(folder)
		}
	}
	added := false
	for folder := range folders {
		// One that does not exist yet is left for the next call.
		added = !watched[folder] && b.files.Add(folder) == nil || added
	}
	// A second path to a watched folder, as through a link, is taken but never listed.
	if added && slices.ContainsFunc(b.files.WatchList(), func(folder string) bool { return !watched[folder] }) {
		b.Ring()
	}
}

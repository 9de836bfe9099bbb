package codex

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// glob matches a pattern below a folder, whose own name may hold any character.
func glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// cacheLimit keeps a watcher that runs for months from remembering every thread.
const cacheLimit = 2000

// fileCache remembers what was read from append-only files.
type fileCache[T any] struct {
	mu    sync.Mutex
	files map[string]cached[T]
}

type cached[T any] struct {
	info  fs.FileInfo
	value T
}

// get calls read if the file has changed. Where it only grew, read gets the earlier value.
func (c *fileCache[T]) get(path string, read func(earlier T) (T, error)) (T, error) {
	info, err := os.Stat(path)
	if err != nil {
		return *new(T), err
	}
	c.mu.Lock()
	old, known := c.files[path]
	c.mu.Unlock()
	known = known && os.SameFile(old.info, info)
	if known && old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()) {
		return old.value, nil
	}
	if !known || info.Size() <= old.info.Size() {
		old = cached[T]{}
	}
	value, err := read(old.value)
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files == nil || len(c.files) >= cacheLimit {
		c.files = map[string]cached[T]{}
	}
	c.files[path] = cached[T]{info, value}
	return value, nil
}

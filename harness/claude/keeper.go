package claude

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"regroup/harness"
	"regroup/harness/jsonl"
)

// A session's folder in the vault has its transcript, and beside that its side files.
func vaulted(dir string) string { return filepath.Join(dir, "session"+extension) }

// sideFiles returns the folder of a transcript's subagents, large tool results and title.
func sideFiles(transcript string) string { return strings.TrimSuffix(transcript, extension) }

// Backup implements harness.Keeper. A fork's transcript holds all that it needs of its parent.
func (h *Harness) Backup(ctx context.Context, ref harness.Ref, dir string) error {
	path, err := h.locate(ref)
	if path == "" {
		return err
	}
	return mirror(ctx, path, vaulted(dir))
}

func mirror(ctx context.Context, transcript, copied string) error {
	return errors.Join(jsonl.Mirror(transcript, copied), eachSideFile(ctx, transcript, copied, func(from, to string, have fs.FileInfo) error {
		kept, err := os.Stat(to)
		switch {
		case have.Size() == 0, err == nil && kept.Size() == have.Size() && kept.ModTime().After(have.ModTime()):
			return nil
		case strings.HasSuffix(from, extension):
			return jsonl.Mirror(from, to)
		}
		return jsonl.Copy(from, to)
	}))
}

// eachSideFile calls do with each of a transcript's side files and its place beside another.
// It follows no link, which could lead to anything.
func eachSideFile(ctx context.Context, transcript, another string, do func(from, to string, info fs.FileInfo) error) error {
	root := sideFiles(transcript)
	var errs []error
	stopped := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				err = do(path, sideFiles(another)+strings.TrimPrefix(path, root), info)
			}
		}
		if !absent(err) {
			errs = append(errs, err)
		}
		return ctx.Err()
	})
	return errors.Join(append(errs, stopped)...)
}

func place(s harness.Setup) string { return filepath.Join(project(s.Home, s.Dir), s.Session+extension) }

// PutBack implements harness.Keeper.
func (h *Harness) PutBack(ctx context.Context, s harness.Setup, dir string) (string, error) {
	path, err := h.locate(s.Ref)
	if err != nil {
		return "", err
	}
	if path == "" {
		path = place(s)
	}
	// Side files go first, so that a transcript that is back has them.
	err = eachSideFile(ctx, vaulted(dir), path, func(from, to string, _ fs.FileInfo) error {
		if exists(to) {
			return nil
		}
		return jsonl.Copy(from, to)
	})
	did, failed := jsonl.PutBack(path, vaulted(dir))
	return did, errors.Join(failed, err)
}

// Move implements harness.Keeper. Another home gets a copy, so that the seat
// still has its session if the move is never recorded.
func (h *Harness) Move(ctx context.Context, from string, s harness.Setup) error {
	source, err := h.locate(harness.Ref{Home: from, Session: s.Session})
	if err != nil {
		return err
	}
	target := place(s)
	if source != "" && !harness.SameFile(from, s.Home) {
		// A session that comes back to a home goes on in the file that it left there.
		copied, err := h.locate(s.Ref)
		if err != nil {
			return err
		}
		if copied == "" {
			copied = target
		}
		if err := mirror(ctx, source, copied); err != nil {
			return err
		}
		source = copied
	}
	if source == "" || !exists(source) || harness.SameFile(source, target) {
		return nil
	}
	if err := jsonl.MakeDir(filepath.Dir(target)); err != nil {
		return err
	}
	if exists(target) {
		err = jsonl.Mirror(target, source)
	}
	err = errors.Join(err, eachSideFile(ctx, source, target, func(from, to string, _ fs.FileInfo) error {
		return errors.Join(jsonl.MakeDir(filepath.Dir(to)), os.Rename(from, to))
	}))
	if err != nil {
		return err
	}
	return errors.Join(os.Rename(source, target), os.Chtimes(target, time.Time{}, time.Now()), jsonl.SyncPath(filepath.Dir(target)))
}

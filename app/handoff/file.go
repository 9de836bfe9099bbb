package handoff

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/handoff/markdown"
	"regroup/app/handoff/repo"
	"regroup/app/host"
	"regroup/store"
)

// filePath returns where a role's handoff file really is, or "" if it has none. A team file may
// come with a clone, so neither the name nor a link may lead out of the project or into .git.
func filePath(c *app.Core, seat store.Seat) (string, error) {
	if seat.HandoffFile == "" {
		return "", nil
	}
	dir, err := filepath.EvalSymlinks(seat.WorkDir())
	if err != nil {
		return "", err
	}
	path := resolve(c.Paths.Abs(dir, seat.HandoffFile))
	inside, err := filepath.Rel(cmp.Or(repo.Root(dir), dir), path)
	if err != nil || !filepath.IsLocal(inside) || slices.Contains(strings.Split(strings.ToLower(inside), "/"), ".git") {
		return "", api.Errorf(api.CodeInvalid, "%s is not a file of the project in %s", path, dir).Then("name one that is")
	}
	return path, nil
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return real
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

func fileRemark(err error) string {
	return app.Printable(fmt.Sprintf("The handoff file is not in step: %v.", err))
}

// SyncFile keeps a role's project file and its handoff in step. An edit of the file becomes a
// version, and a newer version is written to the file. One that cannot be read is left as it is.
func SyncFile(ctx context.Context, c *app.Core, seat store.Seat) error {
	path, err := filePath(c, seat)
	if path == "" {
		return err
	}
	wait, cancel := context.WithTimeout(ctx, hookPatience/2)
	defer cancel()
	unlock, err := host.Lock(wait, c.Paths.In("handoff-files.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	text, err := readFile(path)
	synced, syncedErr := c.Store.HandoffFile(seat.ID)
	h, currentErr := Current(c.Store, seat.ID)
	if err := cmp.Or(err, syncedErr, currentErr); err != nil {
		return err
	}
	now := store.HandoffFile{RoleID: seat.ID, Path: path, Sum: sum(text), Version: max(h.Version, synced.Version)}
	doc := markdown.Parse(text)
	switch {
	case now == synced || doc.Empty() && h.Version == 0:
		return nil
	case doc.String() == h.Markdown:
	case now.Sum != synced.Sum && checkedOut(ctx, c, seat, path, doc.String()):
	case now.Sum != synced.Sum && !doc.Empty():
		h, err = add(ctx, c.Store, seat, filepath.Base(path), look(ctx, c, seat, store.Handoff{}, hookPatience/2)(), true, func(old *markdown.Doc) error {
			*old = doc
			return nil
		})
		now.Version = h.Version
	case h.Version > synced.Version || h.Version != 0 && path != synced.Path:
		if text = h.Markdown; doc.Title != "" {
			text = "# " + doc.Title + "\n\n" + text
		}
		now.Sum, err = sum(text), writeFile(path, text)
	case doc.Empty():
		// A file that is deleted, or not on this branch, comes back only with the next version.
		return nil
	}
	if err != nil {
		return err
	}
	return c.Store.SaveHandoffFile(ctx, now)
}

// checkedOut reports whether the file's text is an earlier version that git has put back, as by a stash or a switch of branch.
func checkedOut(ctx context.Context, c *app.Core, seat store.Seat, path, text string) bool {
	if had, _ := c.Store.HadHandoff(seat.ID, text); !had {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, hookPatience/2)
	defer cancel()
	committed, err := host.Git(ctx, filepath.Dir(path), "cat-file", "blob", "HEAD:./"+filepath.Base(path))
	if err == nil {
		committed, err = clean(committed, path)
	}
	doc := markdown.Parse(committed)
	return err == nil && doc.String() == text
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// readFile returns "" for a file that is not there.
func readFile(path string) (string, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err == nil && !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a plain file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return Read(f, path)
}

// writeFile gives the file the modes of a project's files, not Regroup's private ones.
func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

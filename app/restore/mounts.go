package restore

import (
	"os"
	"path/filepath"
	"strings"

	"regroup/app"
	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

// A mount point is there before its disk is. Without a note of it, an agent would start
// in the empty folder beneath, and the vault would put its session back under the disk.

func mountsPath(c *app.Core, seat store.Seat) string {
	return filepath.Join(c.RunDir(app.TicketOf(seat)), "mounts")
}

// noteMounts keeps, as pairs, a launch's folder and home with their mount points. Those on the data folder's disk need no note.
func noteMounts(c *app.Core, seat store.Seat) error {
	var pairs []string
	own := host.MountOf(c.Paths.Data)
	for _, path := range []string{seat.WorkDir(), seat.Home} {
		if mount := host.MountOf(path); filepath.IsAbs(mount) && mount != "/" && mount != own {
			pairs = append(pairs, path, mount)
		}
	}
	if pairs == nil {
		return nil
	}
	return host.WriteFile(mountsPath(c, seat), []byte(strings.Join(pairs, "\x00")))
}

// unmounted says which disk of a seat's last launch is not there yet, or returns nil. Files that have moved to another disk are fine.
func unmounted(c *app.Core, seat store.Seat) *api.Error {
	note, _ := os.ReadFile(mountsPath(c, seat))
	for pairs := strings.Split(string(note), "\x00"); len(pairs) >= 2; pairs = pairs[2:] {
		path, mount := pairs[0], pairs[1]
		if path != seat.WorkDir() && path != seat.Home || host.MountOf(mount) == mount {
			continue
		}
		if files, _ := os.ReadDir(path); len(files) == 0 {
			return api.Errorf(api.CodeFolderGone, "%s was on a disk at %s, which is not mounted", path, mount).
				Then("mount it and restore again, or if it has moved: regroup edit %s --dir FOLDER, or --home FOLDER", seat.Target())
		}
	}
	return nil
}

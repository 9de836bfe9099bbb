package desk

import (
	"context"
	"strings"

	"regroup/app/api"
	"regroup/ui/link"
)

// Short writes a path of the machine with ~ for its home.
func (m *Machine) Short(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", m.home+"/"); ok && m.home != "" {
		return strings.TrimSuffix("~/"+rest, "/")
	}
	return path
}

// long undoes Short, and takes a relative path from the home. It drops the quotes that "Copy as path" adds.
func (m *Machine) long(path string) string {
	if len(path) > 2 && path[0] == path[len(path)-1] && strings.ContainsAny(path[:1], `"'`) {
		path = path[1 : len(path)-1]
	}
	ofWindows := m.Link.Machine.Kind == link.WSL && path != "" && (path[0] == '\\' || strings.HasPrefix(path[1:], ":"))
	switch {
	case path == "" || path[0] == '/' || ofWindows || m.home == "":
		return path
	case path == "~":
		return m.home
	}
	return m.home + "/" + strings.TrimPrefix(path, "~/")
}

// WithPaths turns what the user typed or picked into the machine's own paths, in place, and then goes on. It skips nil and empty ones.
func (d *Desk) WithPaths(m *Machine, paths []*string, failed func(error), then func()) {
	paths = Where(paths, func(path *string) bool { return path != nil && *path != "" })
	for _, path := range paths {
		*path = m.long(*path)
	}
	Work(d, func(context.Context) (_ api.None, err error) {
		for _, path := range paths {
			if *path, err = m.Link.Machine.Path(*path); err != nil {
				break
			}
		}
		return api.None{}, err
	}, func(_ api.None, err error) {
		if err != nil {
			failed(err)
			return
		}
		then()
	})
}

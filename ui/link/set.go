package link

import "slices"

// Sync returns a link for each of the machines, in their order. It keeps those of
// links that are still wanted, closes the others, and opens the new ones.
func Sync(links []*Link, machines []Machine, changed func()) []*Link {
	for _, l := range links {
		if !slices.Contains(machines, l.Machine) {
			l.Close()
		}
	}
	synced := make([]*Link, len(machines))
	for i, m := range machines {
		if old := slices.IndexFunc(links, func(l *Link) bool { return l.Machine == m }); old >= 0 {
			synced[i] = links[old]
		} else {
			synced[i] = Open(m, changed)
		}
	}
	return synced
}

package harness

import (
	"slices"
	"strings"
)

// Env is an environment, as NAME=value entries. Its methods return a copy.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

// With sets each NAME=value entry.
func (e Env) With(entries ...string) Env {
	out := slices.Clone(e)
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry, "=")
		out = append(out.Without(name), entry)
	}
	return out
}

// Without drops the named variables. A trailing * matches any ending.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool { return named(entry, names) })
}

// Only keeps the named variables. A trailing * matches any ending.
func (e Env) Only(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool { return !named(entry, names) })
}

func named(entry string, names []string) bool {
	key, _, _ := strings.Cut(entry, "=")
	return slices.ContainsFunc(names, func(name string) bool {
		prefix, wild := strings.CutSuffix(name, "*")
		return key == name || wild && strings.HasPrefix(key, prefix)
	})
}

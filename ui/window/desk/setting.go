package desk

import (
	"strings"

	"regroup/ui/window/kit"
)

// Setting is a field that shows a stored value until the user types into it.
type Setting struct {
	kit.Input
	stored string
}

// Follow takes the stored value, and shows it unless the user has changed the field.
func (s *Setting) Follow(stored string) {
	if stored != s.stored && s.Changed() == nil {
		s.Set(stored)
	}
	s.stored = stored
}

// Changed is what the user typed, or nil where that is the stored value.
func (s *Setting) Changed() *string { return Changed(strings.TrimSpace(s.stored), s.Trimmed()) }

// Revert shows the stored value again.
func (s *Setting) Revert() { s.Set(s.stored) }

package assets

import (
	"cmp"
	"fmt"
	"strings"
)

// Post is what an agent is told of its role.
type Post struct {
	Team, Role, Duty string
	// ReportsTo is a role's name, or empty for the user.
	ReportsTo string
	Reports   []string
}

// Describe tells an agent its role, its duty and its reporting line.
func (p Post) Describe() string {
	var text strings.Builder
	fmt.Fprintf(&text, "You hold the role %s/%s in a team of coding agents run by Regroup. You report to %s.", p.Team, p.Role, cmp.Or(p.ReportsTo, "the user"))
	if len(p.Reports) > 0 {
		fmt.Fprintf(&text, " Reporting to you: %s.", strings.Join(p.Reports, ", "))
	}
	if p.Duty != "" {
		text.WriteString("\nYour duty: " + p.Duty)
	}
	return text.String()
}

// Instructions are what every turn of an agent carries, so they are short.
func (p Post) Instructions() string {
	return p.Describe() + "\n" + workInstructions + "\n" + handoffInstructions
}

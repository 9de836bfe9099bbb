// Package place names a spot in the window, so that a notification or a menu item can lead there.
package place

import "net/url"

// View is a page of the window.
type View string

// The views.
const (
	Teams    View = "teams"
	Role     View = "role"
	Board    View = "board"
	Messages View = "messages"
	Sessions View = "sessions"
	Settings View = "settings"
)

// Place is a view and what it shows. The zero value is wherever the window is, or starts.
type Place struct {
	View View
	// Machine is a link.Machine's ID.
	Machine, Team, Role string
}

// String returns the PLACE of `regroup-desktop window`: role?role=api&team=shop.
func (p Place) String() string {
	query := url.Values{}
	for name, value := range map[string]string{"machine": p.Machine, "team": p.Team, "role": p.Role} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return (&url.URL{Path: string(p.View), RawQuery: query.Encode()}).String()
}

// Parse reads what String wrote, and reports whether it names a view.
func Parse(text string) (Place, bool) {
	u, err := url.Parse(text)
	if err != nil {
		return Place{}, false
	}
	query := u.Query()
	p := Place{View(u.Path), query.Get("machine"), query.Get("team"), query.Get("role")}
	switch p.View {
	case "", Teams, Role, Board, Messages, Sessions, Settings:
		return p, true
	}
	return Place{}, false
}

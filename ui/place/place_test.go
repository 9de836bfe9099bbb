package place

import "testing"

func FuzzPlaceSurvivesTheCommandLine(f *testing.F) {
	f.Add("ssh:me@build", "商店 & co", "a=b?#%")
	f.Add("", "", "")
	f.Fuzz(func(t *testing.T, machine, team, role string) {
		for _, view := range []View{"", Role} {
			want := Place{view, machine, team, role}
			if got, ok := Parse(want.String()); !ok || got != want {
				t.Errorf("%q reads as %+v, want %+v", want, got, want)
			}
		}
	})
}

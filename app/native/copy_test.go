package native

import (
	"reflect"
	"testing"

	"regroup/harness/claude"
)

func TestACopyOutlastsTheTeamsShutdown(t *testing.T) {
	lead := claude.NativeMember{Name: "team-lead", Lead: true, Session: "a"}
	dev := claude.NativeMember{Name: "dev", Session: "b", Transcript: "b.jsonl", Prompt: "Write."}
	qa := claude.NativeMember{Name: "qa", Transcript: "agent-1.jsonl", Prompt: "Test."}
	done, open := claude.NativeTask{ID: "1", Status: "completed"}, claude.NativeTask{ID: "2", Status: "pending"}
	old := claude.NativeTeam{Members: []claude.NativeMember{lead, dev, qa}, Tasks: []claude.NativeTask{{ID: "1", Status: "pending"}, open}}
	now := claude.NativeTeam{Members: []claude.NativeMember{lead, {Name: "dev"}}, Tasks: []claude.NativeTask{done}}
	want := claude.NativeTeam{Members: old.Members, Tasks: []claude.NativeTask{done, open}}
	if got := merge(old, now); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

package roles

import (
	"reflect"
	"testing"

	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

func TestPaneKeepsItsColoursAndNothingElse(t *testing.T) {
	lines, plain := painted("\x1b[1;32mok\x1b[0m 2 tests  \n\x1b[48;5;31;38;2;215;119;87m\x1b]8;;https://example.com\x1b\\a link\x1b]8;;\x1b\\\n" +
		"\x1b[4:3mgoes on\x1b[39;2m dim\n\x1b[0;8;38;5;16mhidden\x1b[m\n \n")
	want := [][]kit.Span{
		{{Text: "ok", Color: "#4cc38a"}, {Text: " 2 tests", Color: look.ScreenInk}},
		{{Text: "a link", Color: "#d77757"}},
		{{Text: "goes on", Color: "#d77757"}, {Text: " dim", Color: look.ScreenFaint}},
		{{Text: "hidden", Color: "#868686"}},
	}
	if !reflect.DeepEqual(lines, want) || plain != "ok 2 tests  \na link\ngoes on dim\nhidden" {
		t.Errorf("got %q and %q", lines, plain)
	}
}

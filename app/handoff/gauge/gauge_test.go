package gauge

import (
	"testing"
	"time"

	"regroup/app/api"
	"regroup/harness"
)

func TestOnlySearchesAndReadsCountAsRepeats(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		want        api.AdviceKind
	}{
		{"Read", `{"file_path":"/p/a.go"}`, api.AdviseRotate},
		{"grep", `{"pattern":"Refund"}`, api.AdviseRotate},
		{"exec", `text(await tools.exec_command({cmd: "rg -n \"Refund\" ."}))`, api.AdviseRotate},
		{"Bash", `{"command":"cd /p && sed -n 1,80p a.go"}`, api.AdviseRotate},
		{"Bash", `{"command":"go test ./..."}`, ""},
		{"Bash", `{"command":"cat > a.go"}`, ""},
		{"Edit", `{"file_path":"/p/a.go"}`, ""},
		{"mcp__regroup__read_messages", `{}`, ""},
	} {
		var g Gauge
		for range 10 {
			g.take(harness.Entry{Kind: harness.ToolCall, Time: time.Now(), Tool: c.tool, Text: c.input}, 0)
		}
		if got := g.Advise(Work{}).Kind; got != c.want {
			t.Errorf("%s %s, ten times: advice %q, want %q", c.tool, c.input, got, c.want)
		}
	}
}

func TestAPromptForAnotherDirectionInEachLanguage(t *testing.T) {
	for prompt, want := range map[string]bool{
		"What if we used decimals instead?": true, "换个思路，用定点数": true, "Давай попробуем другой подход": true,
		"Try again.": false, "Take a different file.": false, "Попробуй ещё раз": false,
	} {
		var g Gauge
		if g.take(harness.Entry{Kind: harness.Prompt, Time: time.Now(), Text: prompt}, 0); (g.Advise(Work{}).Kind == api.AdviseFork) != want {
			t.Errorf("%q: advice %+v", prompt, g.Advise(Work{}))
		}
	}
}

func TestTasksAreRelatedByATellingWord(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Round partial refunds", "Show the refund on the invoice"}: true,
		{"Округлить возвраты", "Показать возврат в счёте"}:          true,
		{"修复退款取整", "在发票上显示退款"}:                                      true,
		{"Round partial refunds", "Fix the tests"}:                  true,
		{"Fix the tests for refunds", "Fix the tests for login"}:    false,
		{"修复退款取整", "修复登录页面"}:                                        false,
	} {
		if Related(pair[0], pair[1]) != want {
			t.Errorf("%q: want related to be %v", pair, want)
		}
	}
}

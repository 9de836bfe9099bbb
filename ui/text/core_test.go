package text

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"regroup/app/api"
)

func TestCore(t *testing.T) {
	for _, tt := range []struct{ code, sentence, want string }{
		{"en", "its folder /a is missing", "its folder /a is missing"},
		{"ru", "its folder /home/me/my shop is missing", "её папка /home/me/my shop не найдена"},
		{"zh-Hans", "its folder /a is missing", "找不到其文件夹 /a"},
		{"ru", "21 messages wait for it", "её ждёт 21 сообщение"},
		{"ru", "3 messages wait for it", "её ждут 3 сообщения"},
		{"ru", "11 messages wait for it", "её ждут 11 сообщений"},
		{"ru", "shop/api would not come back: its folder /a is missing; try again", "роль shop/api не вернулась бы: её папка /a не найдена; повторите попытку"},
		{"ru", "the state of session s1 cannot be read: open /a: permission denied", "не удаётся прочитать состояние сессии s1: open /a: permission denied"},
		{"ru", "api is offline (the machine restarted), and has task 3 “try again”.", "api: не в сети (машина перезагрузилась), а за ней задача 3 «try again»."},
		{
			"zh-Hans", "api is offline (hit a usage limit), and the messages of each role that does so wait. It resets on Tue 09:30. To go on after the reset, give it a prompt.",
			"api：离线（已达到用量上限），达到上限的角色的消息都会等待。将于周二 09:30 重置。重置后如要继续，请给它一条提示词。",
		},
		{
			"ru", "the agent of a/b has to end, and with it would go the draft in its prompt box and its background work (make; try again)",
			"агента a/b придётся завершить, и вместе с ним пропадёт черновик в поле ввода и его фоновая работа (make; try again)",
		},
		{"ru", "state doing → done; assignee none → api; reviewer a → b", "состояние: в работе → готово; исполнитель: никто → api; проверяющий: a → b"},
		{"ru", "/a/regroup.toml:3: the team has no role", "/a/regroup.toml:3: в команде нет ролей"},
		{"ru", "There was no usable backup, so all teams, tasks, messages and handoffs are missing", "Годной резервной копии не нашлось, поэтому все команды, задачи, сообщения и передачи дел утрачены"},
	} {
		Use(tt.code)
		if got := Core(tt.sentence); got != tt.want {
			t.Errorf("%s: %q\n got %q\nwant %q", tt.code, tt.sentence, got, tt.want)
		}
	}
}

func TestWhatIsNotKnownStays(t *testing.T) {
	Use("ru")
	for _, s := range []string{
		"", "open /a: no such file or directory", "fatal: the branch exists already", "the sky is blue", "many messages wait for it",
		"open /a; try again", "Folder: was /a, is now /b, is now /c", strings.Repeat("try again; try again and ", 4000),
	} {
		if got := Core(s); got != s {
			t.Errorf("%.80q became %.80q", s, got)
		}
	}
}

func TestAPathThatReadsLikeASentenceStays(t *testing.T) {
	Use("ru")
	for english := range sentenceFiles() {
		dir := "/home/me/" + verbPattern().ReplaceAllString(english, "7")
		for _, format := range []string{"its folder %s is missing", "the folder %s does not exist", "check that %s can be written", "New commit: %s"} {
			sentence := fmt.Sprintf(format, dir)
			if got := Core(sentence); got == sentence || !strings.Contains(got, dir) {
				t.Errorf("%q became %q", sentence, got)
			}
		}
	}
}

func TestError(t *testing.T) {
	Use("zh-Hans")
	err := api.Errorf(api.CodeBusy, "a/b is busy: compacting").Then("try again")
	for err, want := range map[error]string{
		err: "a/b 正忙：正在压缩；请重试", api.ErrClosed: "与 Regroup 核心的连接已断开", errors.New("EOF"): "EOF",
		fmt.Errorf("no greeting from Regroup's core: %w", api.Errorf(api.CodeTmux, "tmux is not installed").Then("try again")): "未收到 Regroup 核心的握手：未安装 tmux；请重试",
	} {
		if got := Error(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// BenchmarkCore says the reason and the remedy of 270 failed roles.
func BenchmarkCore(b *testing.B) {
	Use("ru")
	for b.Loop() {
		for i := range 270 {
			Core(fmt.Sprintf("its folder /home/me/shop%d is missing", i))
			Core(fmt.Sprintf("mount it and restore again, or if it has moved: regroup edit shop/w%d --dir FOLDER", i))
		}
	}
}

func BenchmarkReadBook(b *testing.B) {
	for b.Loop() {
		readBook("ru")
	}
}

//go:build linux

package main

import (
	"os"
	"testing"

	"regroup/harness/harnesstest"
)

func TestFailedRestoreIsToldInTheUsersLanguage(t *testing.T) {
	t.Parallel()
	m := harnesstest.NewMachine(t)
	m.UseStandIn()
	folder := m.Project("its agent ended; try again")
	m.Add("shop/api", "claude", folder)
	m.Reboot()
	m.Must(os.Remove(folder))
	m.Write(prefsFile, "language = 'ru'\n")
	s := loggedIn(m)
	const command = "regroup edit shop/api --dir FOLDER"

	s.Press(s.AwaitNotification("машина перезагрузилась"), "Восстановить")
	want := "shop/api: её папка " + folder + " не найдена\n→ подключите диск и восстановите снова, а если папка перемещена: " + command
	if got := s.AwaitNotification("1 роль не восстановлена").Body; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	m.Write(prefsFile, "language = 'zh-Hans'\n")
	s.Choose("恢复离线角色")
	want = "shop/api: 找不到其文件夹 " + folder + "\n→ 请挂载后再次恢复；如果已被移动：" + command
	if got := s.AwaitNotification("1 个角色未能恢复").Body; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if reason := m.Role("shop/api").Reason; reason != "its folder "+folder+" is missing" {
		t.Errorf("the command line must stay English: %q", reason)
	}
}

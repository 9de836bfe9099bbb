//go:build linux

package main

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"regroup/app/api"
	"regroup/harness/harnesstest"
)

// sshServer is a machine that a laptop's ssh knows as "build".
type sshServer struct {
	*harnesstest.Machine
	port int
}

func newSSHServer(server, laptop *harnesstest.Machine) sshServer {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	server.Must(err)
	s := sshServer{server, free.Addr().(*net.TCPAddr).Port}
	server.Must(free.Close())
	server.Run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "host_key")
	laptop.Run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key")

	// Every machine has the sandbox's one passwd entry, so sshd is told this one's home.
	server.Write("sshd_config", fmt.Sprintf("ListenAddress 127.0.0.1:%d\nHostKey %s\nAuthorizedKeysFile %s\nPidFile none\nStrictModes no\nUsePAM no\nSetEnv HOME=%s TMPDIR=%s\n",
		s.port, server.Path("host_key"), server.Write("authorized_keys", laptop.Read("key.pub")), server.Home, filepath.Dir(server.Runtime)+"/tmp"))
	server.Write(".profile", server.Read(".profile")+"echo Welcome to the build server\n")

	// ssh takes its config's place from passwd as well.
	config := laptop.Write("ssh_config", fmt.Sprintf("Host build\nHostName 127.0.0.1\nPort %d\nIdentityFile %s\nUserKnownHostsFile %s\n",
		s.port, laptop.Path("key"), laptop.Write("known_hosts", fmt.Sprintf("[127.0.0.1]:%d %s", s.port, server.Read("host_key.pub")))))
	laptop.Write(laptop.Bin+"/ssh", "#!/bin/sh\nexec /usr/bin/ssh -F "+config+` "$@"`+"\n")
	laptop.Write(prefsFile, "hosts = ['build']\n")
	return s
}

// start runs the system's sshd, or else the one that `make test` unpacks.
func (s sshServer) start() {
	s.T.Helper()
	args := []string{"/usr/sbin/sshd", "-D", "-e", "-f", s.Path("sshd_config")}
	if unpacked := filepath.Join(*cacheDir, "regroup-test", "sshd"); !harnesstest.Exists(args[0]) {
		args[0] = unpacked + args[0]
		// Newer releases come in several programs.
		for option, program := range map[string]string{"SshdSessionPath": "sshd-session", "SshdAuthPath": "sshd-auth"} {
			if path := filepath.Join(unpacked, "usr/lib/openssh", program); harnesstest.Exists(path) {
				args = append(args, "-o", option+"="+path)
			}
		}
	}
	s.Run(append(args, "-t")...)
	s.Start(args...)
	s.Wait("sshd to listen", func() bool { return s.Run("ss", "-Hlt", fmt.Sprintf("sport = %d", s.port)) != "" })
}

func (s sshServer) kill() { s.Signal("KILL", s.PIDs(`^(\S*/)?sshd`)...) }

func TestRemoteTeamIsRestoredThroughSSHAndIsNeverOfflineForBeingUnreachable(t *testing.T) {
	t.Parallel()
	laptop := withStandIns(t, "notes/writer")
	server := newSSHServer(withStandIns(t, "shop/lead", "shop/api"), laptop)
	server.Talk("shop/api", "remember the port 8443")
	before := server.Role("shop/api")
	server.start()
	s := loggedIn(laptop)
	s.AwaitMenu("notes — 1 role is running")
	s.AwaitMenu("build\nshop — 2 roles are running")

	server.kill()
	s.AwaitMenu("build — unreachable > ssh: connect to host")
	if menu := s.Menu(); strings.Contains(menu, "offline") || !strings.Contains(menu, "notes — 1 role is running") {
		t.Errorf("an unreachable host must leave no role offline:\n%s", menu)
	}
	server.start()
	s.AwaitMenu("shop — 2 roles are running")
	if now := server.Role("shop/api").PID; now != before.PID {
		t.Errorf("the agent was %d, and is %d", before.PID, now)
	}

	server.Reboot()
	s.AwaitMenu("build — unreachable")
	server.start()
	s.Press(s.AwaitNotification("2 roles are offline on build"), "Restore")
	if now := server.AwaitState("shop/api", api.Idle); now.Session != before.Session {
		t.Errorf("the session was %s, and is %s", before.Session, now.Session)
	}
	if !server.Talk("shop/api", "which port").Has("8443") {
		t.Error("the conversation is gone")
	}
	wantTitles(t, s, "2 roles are offline on build")

	s.Choose("shop", "api")
	awaitAttached(server.Machine, "shop/api")

	laptop.Write(prefsFile, "hosts = []\n")
	server.Wait("the bridge of a host that was removed to end", func() bool { return len(server.PIDs("regroup bridge$")) == 0 })
}

func TestRemoteCoreThatIsMissingOrOfAnotherReleaseSaysWhatToDo(t *testing.T) {
	t.Parallel()
	laptop := harnesstest.NewMachine(t)
	server := newSSHServer(harnesstest.NewMachine(t), laptop)
	server.Write(".profile", "PATH=/usr/bin:/bin\n")
	server.start()
	s := loggedIn(laptop)
	s.AwaitMenu("Regroup is not installed on build")

	for protocol, advice := range map[int]string{api.Protocol + 1: "upgrade Regroup on this computer", api.Protocol - 1: "upgrade Regroup on that machine"} {
		server.Write(".local/bin/regroup", fmt.Sprintf("#!/bin/sh\necho '{\"hello\": {\"protocol\": %d, \"version\": \"7.7.7\"}}'\ncat\n", protocol))
		s.Choose("build", "Try again")
		s.AwaitMenu(advice)
	}
	s.AwaitNotification("build — unreachable")
}

func TestCLIRunsOnAHostWithItsWordsItsInputAndItsExitCode(t *testing.T) {
	t.Parallel()
	laptop := withStandIns(t)
	laptop.Add("notes/writer", "claude", laptop.Project("notes"), append([]string{"--"}, harnesstest.Claude.Unattended...)...)
	server := newSSHServer(withStandIns(t, "shop/lead"), laptop)
	server.Talk("shop/lead", "remember the port 8443")
	if said := laptop.Refused(1, "--host", "build", "status"); !strings.Contains(said, "build is unreachable") {
		t.Errorf("with sshd down: %s", said)
	}
	server.Reboot()
	server.start()
	laptop.Refused(1, "--host=build", "status", "--check")
	if o := harnesstest.JSON[api.Outcomes](laptop, "--host", "build", "restore").Roles; len(o) != 1 || o[0].Outcome != api.Restored {
		t.Fatalf("%+v", o)
	}
	const duty = `it's "$HOME"; \ ! * 接口 ` + "`id`"
	laptop.Regroup("--host", "build", "edit", "shop/lead", "--duty", duty)
	if got := server.Role("shop/lead").Duty; got != duty {
		t.Errorf("the duty is %q", got)
	}
	laptop.Try("which port was it", "regroup", "--host", "build", "send", "shop/lead", "-")
	if !server.Heard("which port was it").Has("8443") {
		t.Error("the conversation is gone")
	}
	laptop.Terminal(laptop.Home, "regroup", "--host", "build", "attach", "shop/lead")
	awaitAttached(server.Machine, "shop/lead")

	laptop.Refused(2, "--host", "build", "frobnicate")
	laptop.Refused(2, "--host", "build")
	laptop.Pane("notes/writer").Submit(harnesstest.Claude.Shell("regroup --host build status"))
	laptop.Heard("an agent cannot reach another machine")
	server.Write(".profile", "PATH=/usr/bin:/bin\n")
	if said := laptop.Refused(1, "--host", "build", "status"); !strings.Contains(said, "not installed on build") {
		t.Errorf("with no core: %s", said)
	}
}

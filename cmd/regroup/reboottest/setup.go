//go:build linux

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"regroup/harness/harnesstest"
)

const (
	team    = "shop"
	project = home + "/shop"
	// typist is the role that takes typed prompts and changes session. The others take messages.
	typist   = "notes"
	realRole = "api"
)

var standIns = []string{"lead", "web", "tests", typist}

// install boots a fresh disk, and sets Regroup up as the manual tells a server's user to.
func (r *run) install() error {
	if err := r.vm.prepare(filepath.Join(r.image, "disk"), map[string]string{
		"/usr/local/bin/reboottest": os.Args[0], "/usr/local/bin/claude": filepath.Join(r.vm.dir, "standin"),
		"/usr/local/bin/codex": r.codex, "/root/regroup.deb": r.deb,
	}); err != nil {
		return err
	}
	if err := r.vm.boot(); err != nil {
		return err
	}
	log.Print("booted")
	if _, err := r.vm.root("sh", "-ec", "dpkg -i /root/regroup.deb; loginctl enable-linger tester; systemctl start user@1000.service"); err != nil {
		return err
	}
	if err := errors.Join(r.configureHarnesses(), r.vm.regroup("autostart", "on")); err != nil {
		return err
	}
	if _, err := r.vm.run("sh", "-ec", "systemctl --user daemon-reload; systemctl --user start regroup"); err != nil {
		return err
	}
	file := fmt.Sprintf("team = %q\nrestore = \"auto\"\n", team)
	for _, name := range standIns {
		file += fmt.Sprintf("[[role]]\nname = %q\nharness = \"claude\"\n", name)
	}
	if err := r.vm.write(project+"/regroup.toml", file); err != nil {
		return err
	}
	// The sync is for the set-up, which is not under test. It comes before the first agent.
	if _, err := r.vm.root("sync"); err != nil {
		return err
	}
	return errors.Join(r.vm.regroup("up", project+"/regroup.toml"), r.enrol())
}

// addCodex gives the team its real harness.
func (r *run) addCodex() error {
	return errors.Join(r.vm.regroup("add", team+"/"+realRole, "--harness", "codex", "--dir", project), r.enrol())
}

// enrol starts the record of each role that has none.
func (r *run) enrol() error {
	roles, err := r.roles()
	for _, role := range roles {
		if r.record.role(role.Name) == nil {
			r.record.roles = append(r.record.roles, &roleRecord{name: role.Name, sessions: []string{role.Session}, boss: fact{acked: role.ReportsTo}})
		}
	}
	return err
}

// configureHarnesses has the rigs write a home on the host, and copies it in.
func (r *run) configureHarnesses() error {
	m := &harnesstest.Machine{T: fatal{}, Home: filepath.Join(r.vm.dir, "home"), Model: &harnesstest.Model{URL: "http://" + mockAddr}}
	harnesstest.Claude.Configure(m, "", []string{project})
	harnesstest.Codex.Configure(m, "", []string{project})
	return fs.WalkDir(os.DirFS(m.Home), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return r.vm.write(path, m.Read(path))
	})
}

// fatal is as much of a test as a rig's Configure uses.
type fatal struct{ harnesstest.T }

func (fatal) Helper() {}

func (fatal) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }

package prefs

import (
	"strconv"
	"strings"
	"sync"
	"testing"
)

func TestUpdatesAtOnceLoseNothing(t *testing.T) {
	t.Setenv("REGROUP_HOME", t.TempDir())
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			if _, err := Update(func(p *Prefs) { p.Hosts = append(p.Hosts, strconv.Itoa(i)) }); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if p, err := Load(); err != nil || len(p.Hosts) != 8 {
		t.Errorf("%+v, %v", p, err)
	}
}

func TestTypoIsNamedAndTheFileKept(t *testing.T) {
	t.Setenv("REGROUP_HOME", t.TempDir())
	const typed = "quiet = true\nhosts = [build]\n"
	if err := Write(fileName, []byte(typed)); err != nil {
		t.Fatal(err)
	}
	_, err := Update(func(p *Prefs) { p.WindowWidth = 900 })
	if kept, _ := Read(fileName); err == nil || !strings.Contains(err.Error(), "desktop.toml, line 2") || string(kept) != typed {
		t.Errorf("%v\n%s", err, kept)
	}
}

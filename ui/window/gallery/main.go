// Gallery draws every view of the window into PNG files, with sample data in place of a core.
// It fails if a text is not translated or lies outside the window.
package main

import (
	"errors"
	"flag"
	"fmt"
	"image/png"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"regroup/ui/link"
	"regroup/ui/place"
	"regroup/ui/prefs"
	"regroup/ui/window/drive"
)

const sampleVar = "REGROUP_GALLERY_SAMPLE"

type gallery struct {
	out   string
	only  *regexp.Regexp
	scale float32
	bad   int
}

func (*gallery) Helper()                           {}
func (*gallery) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }

func (g *gallery) must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	if name := os.Getenv(sampleVar); name != "" {
		serve(newSample(name))
		return
	}
	log.SetFlags(0)
	out := flag.String("out", "bin/screenshots/window", "the `folder` for the pictures")
	only := flag.String("only", "", "draw only the pictures whose name, such as board-dark-ru-800x600, matches this `pattern`")
	sizes := flag.String("sizes", "800x600,1920x1080", "the window's `sizes`")
	scale := flag.Float64("scale", 1, "pixels per point")
	flag.Parse()
	g := &gallery{out: *out, scale: float32(*scale)}
	var err error
	g.only, err = regexp.Compile(*only)
	g.must(errors.Join(err, os.MkdirAll(g.out, 0o755)))

	home, self := g.isolate()
	done := make(chan struct{})
	go func() { // Fyne's test driver wants another goroutine than the main one
		defer close(done)
		for _, s := range shots() {
			g.draw(s, self, strings.Split(*sizes, ","))
		}
	}()
	<-done
	g.must(os.RemoveAll(home))
	if g.bad > 0 {
		log.Fatalf("%d faults", g.bad)
	}
}

// isolate moves into a scratch home, whose regroup and ssh are this program.
func (g *gallery) isolate() (home, self string) {
	home, err := os.MkdirTemp("", "gallery")
	g.must(err)
	self, err = os.Executable()
	g.must(err)
	bin := filepath.Join(home, ".local", "bin")
	const ssh = `#!/bin/sh
for word; do host=$last last=$word; done
[ "$host" = build ] && ` + sampleVar + `=one exec sh -c "$last"
echo "ssh: connect to host $host port 22: No route to host" >&2; exit 255
`
	os.Clearenv()
	g.must(errors.Join(os.MkdirAll(bin, 0o700), os.Symlink(self, filepath.Join(bin, "regroup")), os.WriteFile(filepath.Join(bin, "ssh"), []byte(ssh), 0o700),
		os.Setenv("HOME", home), os.Setenv("PATH", bin+":/usr/bin:/bin"), os.Setenv("LANG", "en_US.UTF-8")))
	return home, self
}

func (g *gallery) draw(s shot, self string, sizes []string) {
	for _, language := range []string{"en", "ru", "zh-Hans"} {
		var u *drive.User
		for _, theme := range []string{"light", "dark"} {
			for _, size := range sizes {
				name := strings.Join([]string{s.name, theme, language, size}, "-")
				if !g.only.MatchString(name) {
					continue
				}
				if u == nil {
					u = g.open(s, self, prefs.Prefs{Language: language, Theme: theme, FirstRunDone: !s.first, Hosts: s.hosts})
				}
				var width, height float32
				_, err := fmt.Sscanf(size, "%gx%g", &width, &height)
				g.must(err)
				u.SetPrefs(func(p *prefs.Prefs) { p.Theme = theme })
				u.Desk.Window.Resize(fyne.NewSize(width, height))
				u.Settle()
				g.check(u, name)
				file, err := os.Create(filepath.Join(g.out, name+".png"))
				g.must(err)
				g.must(errors.Join(png.Encode(file, u.Canvas().Capture()), file.Close()))
			}
		}
		if u != nil {
			u.Close()
		}
	}
}

func (g *gallery) open(s shot, self string, p prefs.Prefs) *drive.User {
	_, err := prefs.Update(func(stored *prefs.Prefs) { *stored = p })
	g.must(err)
	u := drive.Open(g, place.Place{}, func() *exec.Cmd {
		cmd := exec.Command(self)
		cmd.Env = []string{sampleVar + "=" + s.sample}
		return cmd
	})
	u.Canvas().(test.WindowlessCanvas).SetScale(g.scale)
	for _, m := range u.Machines {
		u.Wait("a machine", func() bool { return m.Phase != link.Connecting })
	}
	if s.at.View != "" {
		u.Go(s.at)
		u.Redraw()
	}
	u.Settle()
	if s.then != nil {
		s.then(u)
	}
	return u
}

func (g *gallery) check(u *drive.User, name string) {
	key := regexp.MustCompile(`^(ask|do|nav|field|state|task|code|role|advice|check|phase|message|tray)\.[a-z_.]+$`)
	for _, t := range u.Things() {
		past := t.At.X+t.Size.Width > t.Clip.At.X+t.Clip.Size.Width+3 || t.At.X < t.Clip.At.X-2
		if key.MatchString(t.Text) || t.Text+t.Name != "" && past {
			log.Printf("%s: %q is not translated, or lies outside", name, t.Text+t.Name)
			g.bad++
		}
	}
}

package desk

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"regroup/app/api"
	"regroup/ui/link"
	"regroup/ui/text"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
)

// FolderField takes a folder of a machine: typed, or picked where this computer can see the machine's files.
func (d *Desk) FolderField(m *Machine, in *kit.Input) kit.Node {
	return d.PathField(m, in, "~/project", "")
}

// PathField is FolderField, or with an ending the same for a file whose name ends so.
func (d *Desk) PathField(m *Machine, in *kit.Input, example, ending string) kit.Node {
	browse := kit.Button{Label: text.T("do.browse"), Icon: look.Folder, OnTap: func() { (&picker{d: d, m: m, into: in, ending: ending}).open() }}
	return kit.Row(8, kit.Grow(kit.Field{Input: in, Placeholder: example}), kit.If(m.Link.Machine.Kind != link.SSH, browse))
}

// picker walks this computer's folders. Fyne's own dialog reads them on the UI thread, and follows neither the theme nor the language.
type picker struct {
	d      *Desk
	m      *Machine
	into   *kit.Input
	ending string

	dir     string
	path    kit.Input
	entries []entry
	problem *api.Error
	close   func()
}

type entry struct {
	name   string
	folder bool
}

func (p *picker) open() {
	p.enter("~")
	p.d.Show(540, text.T("picker.title"), p.draw)
}

func (p *picker) enter(dir string) {
	if dir = p.m.long(dir); p.m.Link.Machine.Kind == link.WSL && runtime.GOOS == "windows" && strings.HasPrefix(dir, "/") && !strings.HasPrefix(dir, "//") {
		dir = `\\wsl$\` + p.m.Name() + filepath.FromSlash(dir)
	}
	Work(p.d, func(context.Context) ([]entry, error) { return list(dir, p.ending) }, func(entries []entry, err error) {
		if p.problem = api.AsError(err); err == nil {
			p.dir, p.entries = filepath.Clean(dir), entries
			p.path.Set(p.dir)
		}
	})
}

// list returns the folders in dir that are not hidden, and the files with that ending if there is one.
func list(dir, ending string) ([]entry, error) {
	all, err := os.ReadDir(dir)
	var entries []entry
	for _, e := range all {
		folder := e.IsDir()
		if e.Type()&os.ModeSymlink != 0 {
			info, err := os.Stat(filepath.Join(dir, e.Name()))
			folder = err == nil && info.IsDir()
		}
		if !strings.HasPrefix(e.Name(), ".") && (folder || ending != "" && strings.HasSuffix(e.Name(), ending)) {
			entries = append(entries, entry{e.Name(), folder})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(strings.ToLower(a.name), strings.ToLower(b.name)) })
	return entries, err
}

// pick ends with the machine's own name for a path.
func (p *picker) pick(path string) {
	p.d.WithPaths(p.m, []*string{&path}, func(err error) { p.problem = api.AsError(err) }, func() {
		p.into.Set(p.m.Short(path))
		p.close()
	})
}

func (p *picker) draw(closeIt func()) kit.Node {
	p.close = closeIt
	rows := kit.Each(p.entries, func(e entry) kit.Node {
		return kit.Item{Key: e.name, Height: 30, Draw: func() kit.Node {
			glyph, do := look.Note, p.pick
			if e.folder {
				glyph, do = look.Folder, p.enter
			}
			return kit.Press{Name: e.name, Radius: 6, OnTap: func() { do(filepath.Join(p.dir, e.name)) },
				Kid: kit.Pad(0, 8, kit.Row(10, kit.Icon(glyph, 16, look.Muted), kit.Body(e.name)))}
		}}
	})
	var listing kit.Node = kit.Scroll{Key: p.dir, Kid: kit.Column(0, rows...)}
	if len(rows) == 0 {
		listing = kit.Center(kit.Small(text.T("picker.empty")))
	}
	up := kit.Button{Label: text.T("picker.up"), Icon: look.Send, IconOnly: true, OnTap: func() { p.enter(filepath.Dir(p.dir)) }}
	windows := kit.Button{Label: text.T("picker.windows"), Style: kit.Quiet, OnTap: func() { p.enter(os.Getenv("USERPROFILE")) }}
	choose := kit.Button{Label: text.T("picker.choose"), Style: kit.Primary, Disabled: p.path.Trimmed() == "", OnTap: func() { p.pick(p.path.Trimmed()) }}
	return p.d.Roomy(kit.Pad(14, Margin, kit.Column(10,
		kit.Row(8, up, kit.Grow(kit.Field{Input: &p.path, Placeholder: text.T("field.folder"), OnSubmit: func() { p.enter(p.path.Trimmed()) }})),
		kit.Grow(listing), Problem(p.problem),
		kit.Row(8, kit.If(p.m.Link.Machine.Kind == link.WSL, windows), kit.Spring(), kit.Button{Label: text.T("do.cancel"), OnTap: closeIt}, kit.If(p.ending == "", choose)))))
}

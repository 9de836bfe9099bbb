// Package board draws a team's tasks.
package board

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"

	"regroup/app/api"
	"regroup/ui/text"
	"regroup/ui/window/desk"
	"regroup/ui/window/kit"
	"regroup/ui/window/look"
	"regroup/ui/window/teams"
)

const pageSize = 30

type board struct {
	d       *desk.Desk
	team    desk.Team
	role    string // the filter
	columns []*column
	picked  int64
	// moves are shown already, and go to the core one at a time. The columns are not read again meanwhile.
	moves    []api.TaskChange
	revision int64
	comments map[int64]*kit.Input
}

type column struct {
	desk.Query[api.TaskQuery, api.Tasks]
	state api.TaskState
	limit int
}

// New is the board of a team.
func New(d *desk.Desk) desk.Page {
	b := &board{d: d, comments: map[int64]*kit.Input{}}
	for _, state := range api.TaskStates {
		b.columns = append(b.columns, &column{state: state, limit: pageSize})
	}
	return desk.Page{
		Draw: b.draw, OnNew: b.add,
		OnKey:   func(key fyne.KeyName) { b.key(key, false) },
		OnArrow: func(key fyne.KeyName) { b.key(key, true) },
	}
}

func (b *board) draw() kit.Node {
	b.team, _ = b.d.Team(b.d.At)
	if len(b.moves) == 0 {
		b.revision = b.team.On.Revision
	}
	total, loaded := 0, true
	var problem *api.Error
	for _, c := range b.columns {
		total += c.Get(b.d, b.team.On, api.OpTasks, api.TaskQuery{Team: b.d.At.Team, State: c.state, Role: b.role, Limit: c.limit}, b.revision).Total
		if loaded = loaded && c.Loaded; c.Err != nil {
			problem = c.Err
		}
	}
	add := kit.Button{Label: text.T("board.new"), Icon: look.Plus, OnTap: b.add}
	var body kit.Node
	switch {
	case !loaded:
		body = desk.Waiting(problem)
	case total == 0 && b.role == "":
		first := add
		first.Style = kit.Primary
		body = desk.Empty(look.Board, text.T("board.none"), text.T("board.none.hint"), first)
	default:
		body = kit.Pad(12, 12, kit.Column(8, desk.Problem(problem), kit.Grow(kit.Panes(8, kit.Each(b.columns, b.column)...))))
	}
	filter := kit.Choice(text.T("board.filter"), b.role, b.team.Options(text.T("board.everyone")), func(role string) { b.role = role })
	return teams.Frame(b.d, b.team, body, kit.Width(124, filter), add)
}

func (b *board) column(c *column) kit.Node {
	sign := desk.TaskSign(c.state)
	head := kit.Height(36, kit.Pad(0, 10, kit.Row(6, sign.Icon(14), kit.Body(sign.Word).Bold(), kit.Rigid(kit.Small(strconv.Itoa(c.Value.Total))))))
	cards := kit.Sized(func(width float32) kit.Node {
		return kit.Column(0, kit.Each(c.Value.Tasks, func(t api.Task) kit.Node {
			title := kit.Body(t.Title).Lines(3)
			return kit.Item{Key: desk.Number(t.ID), Height: kit.Tall(title, width-20) + 48, Draw: func() kit.Node { return b.card(t, title) }}
		})...)
	})
	more := func() {
		if len(c.Value.Tasks) == c.limit {
			c.limit += 2 * pageSize
			b.d.Redraw()
		}
	}
	list := kit.Scroll{Key: string(c.state) + " " + b.role, Kid: kit.Inset(0, 6, 6, 6, cards), OnEnd: more}
	return kit.Grow(kit.Box{Fill: look.Side, Radius: 8, Kid: kit.Drop{
		Key: string(c.state), OnDrop: func(id int64) { b.move(id, c.state, 0) }, Kid: kit.Column(0, head, kit.Grow(list)),
	}})
}

func (b *board) card(t api.Task, title kit.Text) kit.Node {
	back := kit.Box{Fill: look.Raised, Line: look.Line, Radius: 7}
	if t.ID == b.picked {
		back.Line = look.Accent
	}
	var who kit.Node
	if t.Assignee != "" {
		who = kit.Row(4, desk.Avatar(t.Assignee, 16), kit.Small(t.Assignee))
	}
	foot := kit.Row(6, kit.Rigid(kit.Small(desk.Number(t.ID)).In(look.Faint)),
		kit.If(len(t.DependsOn) > 0, kit.Icon(look.Link, 12, look.Faint)), kit.Grow(kit.Align(1, 0.5, kit.Row(0, who))))
	back.Kid = kit.Press{
		Name: t.Title, Radius: 7, Drag: t.ID, Kid: kit.Pad(8, 10, kit.Column(6, title, kit.Height(20, foot))),
		OnTap: func() { b.open(t.ID) }, OnFocus: func() { b.picked = t.ID }, Menu: func() []kit.MenuItem { return b.menu(t) },
	}
	return kit.Drop{Key: desk.Number(t.ID), Before: true, OnDrop: func(id int64) { b.move(id, t.State, t.ID) }, Kid: kit.Inset(4, 0, 2, 0, back)}
}

func (b *board) menu(t api.Task) []kit.MenuItem {
	items := []kit.MenuItem{{Label: text.T("board.edit"), OnTap: func() { edit(b.d, b.team, t) }}, {Apart: true}}
	for _, state := range api.TaskStates {
		items = append(items, kit.MenuItem{Label: desk.TaskSign(state).Word, Ticked: state == t.State, OnTap: func() { b.move(t.ID, state, 0) }})
	}
	return items
}

func (b *board) add() { edit(b.d, b.team, api.Task{Assignee: b.role}) }

func (b *board) open(id int64) {
	if b.picked = id; b.comments[id] == nil {
		b.comments[id] = &kit.Input{}
	}
	show(b.d, id, b.comments[id])
}

// find returns a task's column and row, or -1.
func (b *board) find(id int64) (int, int) {
	for x, c := range b.columns {
		if y := slices.IndexFunc(c.Value.Tasks, func(t api.Task) bool { return t.ID == id }); y >= 0 {
			return x, y
		}
	}
	return -1, -1
}

// move puts a task into a column, ahead of another or with 0 at the end.
func (b *board) move(id int64, state api.TaskState, before int64) {
	x, y := b.find(id)
	if x < 0 || id == before {
		return
	}
	from, to := &b.columns[x].Value, &b.columns[slices.Index(api.TaskStates, state)].Value
	task, change := from.Tasks[y], api.TaskChange{ID: id, Before: &before}
	if task.State != state {
		task.State, change.State = state, &state
	}
	from.Tasks, from.Total = slices.Delete(from.Tasks, y, y+1), from.Total-1
	if _, y = b.find(before); y < 0 {
		y = len(to.Tasks)
	}
	to.Tasks, to.Total = slices.Insert(to.Tasks, min(y, len(to.Tasks)), task), to.Total+1
	b.picked = id
	if b.moves = append(b.moves, change); len(b.moves) == 1 {
		b.sendMove()
	}
}

func (b *board) sendMove() {
	desk.Order(b.d, b.team.On, api.OpSetTask, b.moves[0], func(err error) {
		b.d.Fail(err)
		if b.moves = b.moves[1:]; len(b.moves) > 0 {
			b.sendMove()
		}
	})
}

// key picks a task by the arrows, or with carry moves the picked one.
func (b *board) key(key fyne.KeyName, carry bool) {
	x, y := b.find(b.picked)
	if kit.IsEnter(key) && x >= 0 {
		b.open(b.picked)
	}
	dx := map[fyne.KeyName]int{fyne.KeyLeft: -1, fyne.KeyRight: 1}[key]
	dy := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1}[key]
	if dx == 0 && dy == 0 {
		return
	}
	b.d.Unfocus()
	switch {
	case x < 0:
		b.pick(0, 0, 1)
	case carry:
		b.carry(x+dx, y, dy)
	case dx != 0:
		b.pick(x+dx, y, dx)
	default:
		b.pick(x, max(0, y+dy), 1)
	}
	b.d.Reveal(desk.Number(b.picked))
}

// pick picks the task nearest to a row, in the first column that has any, going from x by step.
func (b *board) pick(x, y, step int) {
	for ; x >= 0 && x < len(b.columns); x += step {
		if c := b.columns[x]; len(c.Value.Tasks) > 0 {
			b.picked = c.Value.Tasks[min(y, len(c.Value.Tasks)-1)].ID
			if y >= c.limit-pageSize/2 {
				c.limit += pageSize
			}
			return
		}
	}
}

// carry moves the picked task to row y+dy of column x.
func (b *board) carry(x, y, dy int) {
	if x < 0 || x >= len(b.columns) || y+dy < 0 {
		return
	}
	others := desk.Where(b.columns[x].Value.Tasks, func(t api.Task) bool { return t.ID != b.picked })
	var before int64
	if y+dy < len(others) {
		before = others[y+dy].ID
	}
	b.move(b.picked, b.columns[x].state, before)
}

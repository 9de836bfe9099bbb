//go:build linux

package harnesstest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
)

const trayHost = "org.kde.StatusNotifierWatcher"

// StartPanel starts a panel along the top, whose tray has its first icon at 16,16.
func (s *Screen) StartPanel() {
	s.M.T.Helper()
	s.M.Write(filepath.Join(s.dir, "xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml"), `<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="plugins" type="empty">
    <property name="plugin-1" type="string" value="systray"/>
  </property>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
      <property name="size" type="uint" value="32"/>
      <property name="length" type="uint" value="100"/>
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="position-locked" type="bool" value="true"/>
    </property>
  </property>
</channel>`)
	s.start("xfce4-panel", "--sm-client-disable", "--disable-wm-check")
	s.awaitName(trayHost)
}

// Icons returns the bus names of the icons in the panel's tray.
func (s *Screen) Icons() []string {
	var items []string
	// The panel owns its name a moment before it answers.
	_ = s.bus.Object(trayHost, "/StatusNotifierWatcher").StoreProperty(trayHost+".RegisteredStatusNotifierItems", &items)
	for i, item := range items {
		items[i], _, _ = strings.Cut(item, "/")
	}
	return items
}

func (s *Screen) icon(path dbus.ObjectPath) dbus.BusObject {
	s.M.T.Helper()
	var icons []string
	s.M.Wait("an icon in the tray", func() bool {
		icons = s.Icons()
		return len(icons) > 0
	})
	return s.bus.Object(icons[len(icons)-1], path)
}

// IconPixels returns the picture that the tray shows.
func (s *Screen) IconPixels() []byte {
	s.M.T.Helper()
	var sizes []struct {
		Width, Height int32
		Pixels        []byte
	}
	s.M.Must(s.icon("/StatusNotifierItem").StoreProperty("org.kde.StatusNotifierItem.IconPixmap", &sizes))
	return sizes[0].Pixels
}

// menuNode is an item of com.canonical.dbusmenu.
type menuNode struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

// menuItem is an item with its labels from the top of the menu down.
type menuItem struct {
	id      int32
	labels  []string
	enabled bool
}

func (s *Screen) menuItems() []menuItem {
	s.M.T.Helper()
	var items []menuItem
	var walk func(menuNode, []string)
	walk = func(parent menuNode, above []string) {
		for _, child := range parent.Children {
			var node menuNode
			s.M.Must(dbus.Store([]any{child.Value()}, &node))
			label, ok := node.Properties["label"].Value().(string)
			if !ok || node.Properties["visible"].Value() == false {
				continue
			}
			// A single underscore marks a shortcut, and is not drawn.
			labels := append(slices.Clone(above), strings.NewReplacer("__", "_", "_", "").Replace(label))
			items = append(items, menuItem{node.ID, labels, node.Properties["enabled"].Value() != false})
			walk(node, labels)
		}
	}
	var revision uint32
	var root menuNode
	if s.icon("/StatusNotifierItem/menu").Call("com.canonical.dbusmenu.GetLayout", 0, 0, -1, []string{}).Store(&revision, &root) == nil {
		walk(root, nil)
	}
	return items
}

// Menu returns the tray's menu, an item a line, as "item > item of its submenu".
func (s *Screen) Menu() string {
	s.M.T.Helper()
	var menu strings.Builder
	for _, item := range s.menuItems() {
		menu.WriteString(strings.Join(item.labels, " > ") + "\n")
	}
	return menu.String()
}

// AwaitMenu waits until Menu holds text.
func (s *Screen) AwaitMenu(text string) {
	s.M.T.Helper()
	found := false
	defer s.logMenuUnless(&found)
	s.M.Wait(fmt.Sprintf("%q in the tray's menu", text), func() bool { return strings.Contains(s.Menu(), text) })
	found = true
}

// Choose waits for an item that can be clicked, and clicks it. Each of the labels leading to it may be a part.
func (s *Screen) Choose(labels ...string) {
	s.M.T.Helper()
	found := false
	defer s.logMenuUnless(&found)
	s.M.Wait(fmt.Sprintf("%q in the tray's menu", labels), func() bool {
		for _, item := range s.menuItems() {
			if item.enabled && slices.EqualFunc(item.labels, labels, strings.Contains) {
				// An item that quits the program may never answer.
				s.icon("/StatusNotifierItem/menu").Call("com.canonical.dbusmenu.Event", dbus.FlagNoReplyExpected, item.id, "clicked", dbus.MakeVariant(""), uint32(0))
				return true
			}
		}
		return false
	})
	found = true
}

func (s *Screen) logMenuUnless(found *bool) {
	if !*found && len(s.Icons()) > 0 {
		s.M.T.Logf("the menu:\n%s", s.Menu())
	}
}

package tmux

// MoveWindow carries the window that holds a pane into a session, and names it. With
// no sessionID it starts a session of that name, whose first window it replaces.
func MoveWindow(pane, sessionID, session, window string) []Command {
	rename := RenameWindow(pane, window)
	if sessionID != "" {
		return []Command{rename, {"move-window", "-d", "-s", pane, "-t", sessionID + ":"}}
	}
	return []Command{rename, NewSession(session, window, []string{"cat"}), {"move-window", "-k", "-s", pane, "-t", "=" + session + ":^"}}
}

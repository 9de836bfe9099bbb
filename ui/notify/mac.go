package notify

import (
	"fmt"
	"os/exec"
)

// osascript shows notes on macOS. Buttons would need a signed bundle, so the actions are in the tray's menu.
type osascript struct{}

func (osascript) Show(_ string, n Note) error {
	title, body := n.texts(false)
	said, err := exec.Command("osascript",
		"-e", "on run texts", "-e", "display notification (item 2 of texts) with title (item 1 of texts)", "-e", "end run",
		"--", title, body).CombinedOutput()
	if err != nil {
		return fmt.Errorf("osascript: %w: %s", err, said)
	}
	return nil
}

func (osascript) Update(string, Note) {}

func (osascript) Close(string) {}

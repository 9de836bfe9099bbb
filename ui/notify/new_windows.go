package notify

import "git.sr.ht/~jackmordaunt/go-toast/wintoast"

// New returns the system's notifier. Icon is the path of a PNG.
func New(icon string) Notifier {
	app := wintoast.AppData{AppID: "Regroup", GUID: "{6C0B7F52-93A4-4E1D-8B57-2F4D1A9C3E68}", IconPath: icon}
	t := &toasts{notes: map[string]Note{}, push: func(xml string) error {
		if err := wintoast.SetAppData(app); err != nil {
			return err
		}
		return wintoast.Push(xml)
	}}
	wintoast.SetActivationCallback(func(_, arguments string, _ []wintoast.UserData) { t.activated(arguments) })
	return t
}

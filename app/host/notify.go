package host

import "github.com/fsnotify/fsnotify"

// WatchFiles returns a watcher that calls changed for the folders that are added to it.
// It returns nil when the system has none to give, as at its limit of inotify instances: poll then.
func WatchFiles(changed func()) *fsnotify.Watcher {
	w, err := fsnotify.NewWatcher()
	if err != nil {
		return nil
	}
	go func() {
		for {
			select {
			case event, open := <-w.Events:
				if !open {
					return
				}
				if event.Op == fsnotify.Chmod {
					continue
				}
			case <-w.Errors: // events were dropped
			}
			changed()
		}
	}()
	return w
}

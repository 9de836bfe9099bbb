package main

import (
	"context"
	"errors"
	"os"
	"time"
)

var (
	errUpgraded    = errors.New("the program was upgraded")
	errUninstalled = errors.New("the program was uninstalled")
)

// stamp tells one build at a path from the next. The zero value is none.
type stamp struct{ size, modified int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// untilReplaced returns a context that ends once the program has been upgraded or removed, and says which.
// It looks rather than listens, since an installer may move the whole folder.
func untilReplaced(ctx context.Context, program string) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	running := stampOf(program)
	go func() {
		for last := running; ctx.Err() == nil; {
			time.Sleep(5 * time.Second)
			// Only what two looks agree on is finished.
			switch now := stampOf(program); {
			case now != last:
				last = now
			case now == stamp{}:
				cancel(errUninstalled)
			case now != running:
				cancel(errUpgraded)
			}
		}
	}()
	return ctx
}

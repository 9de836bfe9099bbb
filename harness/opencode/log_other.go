//go:build !linux

package opencode

import (
	"errors"
	"os"
)

// offsetOf is 0 here: nothing ties a process to its lines in the log.
func offsetOf(int, int) int64 { return 0 }

func reopen(int, int) (*os.File, error) { return nil, errors.ErrUnsupported }

//go:build !windows

package terminal

import "errors"

func inConsole([]string) error { return errors.ErrUnsupported }

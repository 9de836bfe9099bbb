package store

import (
	"errors"
	"path/filepath"
	"testing"
	"time"
)

func TestAWriterThatGaveUpPassesItsTurnOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "regroup.db")
	hasty, patient := &Store{path: path, patience: time.Millisecond}, &Store{path: path, patience: time.Minute}
	for range 50 {
		leave, err := patient.queue()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := hasty.queue(); !errors.Is(err, errLocked) {
			t.Fatalf("behind another writer: %v", err)
		}
		leave()
	}
}

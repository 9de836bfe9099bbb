package watch

import (
	"context"
	"maps"
	"time"

	"regroup/app"
)

const (
	// backupGap is the least time between two backups, and backupRate spares the disk when the database is large.
	backupGap  = 10 * time.Second
	backupRate = 50 << 10 // bytes a second
)

// backup keeps a recent copy of the database.
type backup struct {
	c *app.Core
	// seated holds each role's session as of the last backup.
	seated map[int64]int64
	failed time.Time
}

func (b *backup) keep(_ context.Context, v *app.View) (time.Duration, error) {
	last, size := b.c.Store.BackedUp()
	seated := make(map[int64]int64, len(v.Seats))
	for _, s := range v.Seats {
		seated[s.ID] = s.SessionRow
	}
	// File times are coarse, so a commit just before the backup counts as after it.
	if rung, err := b.c.Store.Rung(); err == nil && rung.Before(last.Add(-50*time.Millisecond)) && time.Since(last) > 0 {
		b.seated = seated
		return 0, nil
	}
	gap := max(backupGap, time.Duration(size/backupRate)*time.Second)
	// A backup with an abandoned session in it would restore the wrong conversation.
	if len(seated) > 0 && !maps.Equal(seated, b.seated) && b.seated != nil {
		gap = time.Second
	}
	if b.seated == nil {
		b.seated = seated
	}
	if since := min(time.Since(last).Abs(), time.Since(b.failed)); since < gap {
		return gap - since, nil
	}
	err := b.c.Store.Backup()
	if b.seated = seated; err != nil {
		b.failed = time.Now()
	}
	return 0, err
}

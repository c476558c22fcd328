package natsstore

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/effc/effc/internal/service/store"
)

// usageInterval is how often a process adds to the shared counts. It loses as much of them if it dies.
const usageInterval = time.Second

// usage counts stored bytes by account, since JetStream does so only for a whole stream.
type usage struct {
	// flushing keeps a reader from missing a change that is on its way.
	flushing sync.Mutex
	mutex    sync.Mutex
	changes  map[string]int64
}

func (u *usage) add(account string, bytes int64) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.changes[account] += bytes; u.changes[account] == 0 {
		delete(u.changes, account)
	}
}

func (b *Backend) keepUsage() {
	for b.alive.Err() == nil {
		select {
		case <-time.After(usageInterval):
		case <-b.alive.Done():
		}
		b.warn("cannot count what is stored", b.flushUsage())
	}
}

func (b *Backend) flushUsage() (err error) {
	u := &b.usage
	u.flushing.Lock()
	defer u.flushing.Unlock()
	u.mutex.Lock()
	changes := u.changes
	u.changes = map[string]int64{}
	u.mutex.Unlock()
	for account, bytes := range changes {
		if err == nil {
			err = b.addToCount(context.WithoutCancel(b.alive), account, bytes)
		}
		if err != nil {
			u.add(account, bytes)
		}
	}
	return err
}

func (b *Backend) sharedCount(ctx context.Context, account string) (bytes, revision int64, _ error) {
	record, err := b.getCell(ctx, "usage."+account)
	if err == nil && record.Revision != 0 {
		bytes, err = strconv.ParseInt(string(record.Value), 10, 64)
	}
	return bytes, record.Revision, err
}

func (b *Backend) addToCount(ctx context.Context, account string, more int64) error {
	for {
		bytes, revision, err := b.sharedCount(ctx, account)
		if err == nil {
			_, err = b.swapCell(ctx, "usage."+account, revision, strconv.AppendInt(nil, bytes+more, 10), 0)
		}
		if !errors.Is(err, store.ErrChanged) {
			return err
		}
	}
}

// stored gives an account's bytes, without those that other processes have stored in the last second.
func (b *Backend) stored(ctx context.Context, account string) (int64, error) {
	u := &b.usage
	u.flushing.Lock()
	defer u.flushing.Unlock()
	bytes, _, err := b.sharedCount(ctx, account)
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return max(bytes+u.changes[account], 0), err
}

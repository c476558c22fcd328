package service

import (
	"errors"
	"sync"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service/store"
)

// rereadQuota is how long a worker goes by the quota that it has read from a server.
const rereadQuota = time.Second

// standing is the quota that a tenant is held to in this process.
type standing struct {
	mutex sync.Mutex
	quota effc.Quota
	// shared is the quota in the store, as of synced.
	shared effc.Quota
	synced time.Time
}

// followQuota applies the tenant's quota as it is now. A server shares its quotas with the workers, so that one
// which has been given none for the tenant does not run it without bounds.
func (t *Tenant) followQuota() (err error) {
	s := &t.standing
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var quota effc.Quota
	if t.config.Quota != nil {
		quota = t.config.Quota(t.name)
	}
	switch {
	case !t.backend.Shared():
	case t.config.Relay && (s.synced.IsZero() || quota != s.shared):
		err = t.shareQuota(quota)
	case !t.config.Relay && quota == effc.Quota{}:
		if time.Since(s.synced) > rereadQuota {
			// During an outage, the quota that was read last goes on holding.
			if _, unread := t.readQuota(); s.synced.IsZero() {
				err = unread
			} else {
				s.synced = time.Now()
			}
		}
		quota = s.shared
	}
	if err != nil || quota == s.quota {
		return ofStore(err)
	}
	if _, err := t.root.Scope(t.name, quota); err != nil {
		return t.orBusy(err)
	}
	s.quota = quota
	t.limits.Store(limitsOf(quota, t.config.Slots))
	return nil
}

func (t *Tenant) readQuota() (revision int64, _ error) {
	var quota effc.Quota
	stored, err := t.backend.Get(t.running, t.key(kindQuota, kindQuota))
	if err == nil {
		quota, err = decode[effc.Quota](stored.Value)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return 0, err
	}
	t.standing.shared, t.standing.synced = quota, time.Now()
	return stored.Revision, nil
}

func (t *Tenant) shareQuota(quota effc.Quota) error {
	value, err := encode(quota)
	if err != nil {
		return err
	}
	for {
		revision, err := t.readQuota()
		if err != nil || t.standing.shared == quota {
			return err
		}
		switch _, err = t.backend.Swap(t.running, t.key(kindQuota, kindQuota), revision, value, store.Keep{Durable: true}); {
		case err == nil:
			t.standing.shared = quota
			return nil
		case !errors.Is(err, store.ErrChanged):
			return err
		}
		sleep(t.running, leastDelay)
	}
}

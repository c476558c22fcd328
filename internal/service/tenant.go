package service

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// MaxTenantName bounds the bytes of a tenant's name.
const MaxTenantName = 128

// Tenant is the service as one tenant sees it. It is safe for concurrent use.
type Tenant struct {
	*Service
	name   string
	host   *effc.Host
	limits atomic.Pointer[limits]

	standing   standing
	backlog    backlog
	keeping    sync.Mutex
	registered atomic.Bool
}

// limits is what the queue makes of a quota.
type limits struct {
	class store.Class
	// runs bounds the runs of one worker, and jobs all that are queued or running anywhere.
	runs, jobs int
}

func limitsOf(quota effc.Quota, slots int) *limits {
	runs := min(cmp.Or(quota.Runs, DefaultTenantRuns), slots)
	class, _ := classOf(quota.Priority) // the scope refuses a wrong one
	return &limits{class, runs, runs + max(cmp.Or(quota.Queue, DefaultTenantQueue), 0)}
}

func classOf(priority effc.Priority) (store.Class, error) {
	switch priority {
	case effc.PriorityHigh:
		return store.Urgent, nil
	case effc.PriorityNormal, "":
		return store.Ordinary, nil
	case effc.PriorityLow:
		return store.Background, nil
	}
	return 0, errorf(ErrInvalid, "a priority is high, normal or low, and not %.40q", priority)
}

// Tenant gives the tenant of a name, which may be any text, under its quota as that now stands.
func (s *Service) Tenant(name string) (*Tenant, error) {
	t, err := s.openTenant(name)
	if err == nil {
		err = t.followQuota()
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (s *Service) openTenant(name string) (*Tenant, error) {
	if known, found := s.tenants.Load(name); found {
		return known.(*Tenant), nil
	}
	if name == "" || len(name) > MaxTenantName || !utf8.ValidString(name) {
		return nil, errorf(ErrInvalid, "a tenant's name is UTF-8 text of 1 to %d bytes", MaxTenantName)
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if known, found := s.tenants.Load(name); found {
		return known.(*Tenant), nil
	}
	var quota effc.Quota
	if s.config.Quota != nil {
		quota = s.config.Quota(name)
	}
	if s.root == nil {
		return nil, errDraining
	}
	t := &Tenant{Service: s, name: name, standing: standing{quota: quota}}
	t.limits.Store(limitsOf(quota, s.config.Slots))
	host, err := s.root.Scope(name, quota, effc.WithJournal(watchedStore{s.backend.Journal(name), t},
		journal.SignWith(s.signingKey), journal.TrustFrom(s.trusted), journal.ApproveWithin(s.config.Patience),
		journal.KeepFor(0), // sweeps erase, so that no run waits for it
	))
	if errors.Is(err, effc.ErrClosed) {
		return nil, errDraining
	} else if err != nil {
		return nil, err
	}
	t.host = host
	s.tenants.Store(name, t)
	return t, nil
}

// Scopes lists the hosts of the tenants that this process has served.
func (s *Service) Scopes() []*effc.Host { return s.root.Scopes() }

// Host is the tenant's scope in this process, for what needs no queue, such as Describe and CheckLease.
func (t *Tenant) Host() *effc.Host { return t.host }

// busy finds the scope's refusal in an error.
func (t *Tenant) busy(err error) *Busy {
	refusal, refused := errors.AsType[*effc.BusyError](err)
	if !refused || effc.StatusOf(err) != effc.StatusBusy {
		return nil
	}
	return &Busy{Reason: "there is no room within the limit on " + refusal.Limit, RetryAfter: refusal.RetryAfter}
}

func (t *Tenant) orBusy(err error) error {
	if refusal := t.busy(err); refusal != nil {
		return refusal
	}
	if errors.Is(err, effc.ErrClosed) {
		return errDraining
	}
	return err
}

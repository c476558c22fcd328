package effects

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Measurable is a handler or a store whose contents count against its tenant's quota of storage.
type Measurable interface {
	// Stored gives the bytes that it holds now.
	Stored(context.Context) (int64, error)
}

// measurementLife is how long a measurement may refuse writes, while other processes may be freeing room.
const measurementLife = time.Second

// TenantStorage sums what one tenant keeps in all its stores. It adds each charge to its last measurement, and
// measures again before it refuses one, so a store need not report what it frees or overwrites. A nil one has no
// limit. It is safe for concurrent use.
type TenantStorage struct {
	limit, used atomic.Int64
	// stale says that the stores have changed since they were measured.
	stale atomic.Bool

	mutex    sync.Mutex
	stores   []Measurable
	measured time.Time
}

// Include adds a store to the sum.
func (s *TenantStorage) Include(store Measurable) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stores, s.measured = append(s.stores, store), time.Time{}
}

// SetLimit sets the quota, in bytes. Zero sets none.
func (s *TenantStorage) SetLimit(bytes int64) { s.limit.Store(bytes) }

// Charge comes before a write that adds at most so many bytes. Past the quota, the error is a *HostError with the code
// "quota". The caller must hold no lock that a store's Stored takes.
func (s *TenantStorage) Charge(ctx context.Context, bytes int64) error {
	if s == nil || s.limit.Load() == 0 || bytes <= 0 {
		s.Note(max(bytes, 0))
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	limit := s.limit.Load()
	fits := func() bool { return bytes <= limit-s.used.Load() }
	if s.measured.IsZero() || !fits() && (s.stale.Load() || time.Since(s.measured) > measurementLife) {
		if err := s.measure(ctx); err != nil {
			return &HostError{Code: "io", Message: "the scope's storage cannot be measured", Retryable: true}
		}
	}
	if !fits() {
		return &HostError{Code: "quota", Message: fmt.Sprintf("the scope would keep more than its quota of %s", SizeText(limit))}
	}
	s.Note(bytes)
	return nil
}

// Note counts a write that cannot be refused. With zero it says that room may have been freed.
func (s *TenantStorage) Note(bytes int64) {
	if s != nil {
		s.used.Add(bytes)
		s.stale.Store(true)
	}
}

// Measure asks each store what it holds, and gives the sum.
func (s *TenantStorage) Measure(ctx context.Context) (int64, error) {
	if s == nil {
		return 0, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := s.measure(ctx)
	return s.used.Load(), err
}

func (s *TenantStorage) measure(ctx context.Context) error {
	s.stale.Store(false)
	var sum int64
	for _, store := range s.stores {
		bytes, err := store.Stored(ctx)
		if err != nil {
			s.stale.Store(true)
			return err
		}
		sum += bytes
	}
	s.used.Store(sum)
	s.measured = time.Now()
	return nil
}

package service

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/effc/effc"
)

// Stats counts what this process has done since it started. In a cluster, servers accept and workers run.
type Stats struct {
	// Accepted and Refused count submissions; a refusal is for want of room.
	Accepted, Refused int64
	// Resumed counts the runs that went on after a question, and TakenOver those that did after their worker was lost.
	Resumed, TakenOver   int64
	Compiles, ActorCalls int64
	// Running is the number of runs in progress.
	Running int64
	Fuel    int64
	// Ended counts the runs that ended or were suspended, by status.
	Ended map[effc.Status]int64
	// QueueTime and RunTime are sums over all attempts.
	QueueTime, RunTime time.Duration
}

type counters struct {
	mutex sync.Mutex
	stats Stats
}

func (c *counters) with(change func(*Stats)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	change(&c.stats)
}

func (c *counters) claimed(r *record, takesOver bool) {
	c.with(func(s *Stats) {
		switch {
		case takesOver:
			s.TakenOver++
			return
		case r.Woken:
			s.Resumed++
		}
		s.QueueTime += max(time.Since(r.Queued), 0)
	})
}

func (c *counters) start() (done func(*effc.Result)) {
	began := time.Now()
	c.with(func(s *Stats) { s.Running++ })
	return func(result *effc.Result) {
		c.with(func(s *Stats) {
			s.Running--
			if s.RunTime += time.Since(began); result != nil {
				s.Fuel += result.Usage.Fuel
			}
		})
	}
}

func (c *counters) ended(status effc.Status) { c.with(func(s *Stats) { s.Ended[status]++ }) }

// Stats gives the counts so far.
func (s *Service) Stats() (stats Stats) {
	s.counters.with(func(now *Stats) { stats, stats.Ended = *now, maps.Clone(now.Ended) })
	return stats
}

// Queued counts the jobs of all tenants and machines that wait or are in progress.
func (s *Service) Queued(ctx context.Context) (int, error) {
	count, err := s.backend.Len(ctx, "")
	return count, ofStore(err)
}

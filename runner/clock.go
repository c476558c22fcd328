package runner

import (
	"sync"
	"time"
)

// clock measures a run's wall time, which does not include waiting for a person.
type clock struct {
	mutex        sync.Mutex
	alarm        *time.Timer
	limit, spent time.Duration
	// since is zero while the clock stands.
	since   time.Time
	stopped bool
}

func (c *clock) start(limit time.Duration, expire func()) {
	c.limit, c.since, c.alarm = limit, time.Now(), time.AfterFunc(limit, expire)
}

func (c *clock) adjust(change func(running bool) (run bool)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.stopped {
		return
	}
	running := !c.since.IsZero()
	if running {
		c.alarm.Stop()
		c.spent += time.Since(c.since)
	}
	if c.since = (time.Time{}); change(running) {
		c.since = time.Now()
		c.alarm.Reset(c.limit - c.spent)
	}
}

func (c *clock) run(run bool) { c.adjust(func(bool) bool { return run }) }

// set replaces the time that replaying took with the time that the run had spent.
func (c *clock) set(spent time.Duration) {
	c.adjust(func(running bool) bool { c.spent = spent; return running })
}

func (c *clock) stop() { c.adjust(func(bool) bool { c.stopped = true; return false }) }

// read follows stop.
func (c *clock) read() time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.spent
}

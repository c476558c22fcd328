package wire

const (
	// FirstReads wait for a process to start or to end, and so go without a spin. Most scripts make no more.
	FirstReads = 7
	// spinPolls take about as long as it takes to wake a processor that has gone idle.
	spinPolls = 120
	// maxSpinPause bounds the reads that go without a spin after spins have failed.
	maxSpinPause = 255
)

// spinner watches for a moment before a read that would block. In a quick exchange of calls that keeps both
// processors awake, which saves most of a round trip. Where it does not pay, it is tried less and less often.
type spinner struct {
	// blocked counts the reads since the last spin, and pause those that must pass before the next.
	blocked, pause int
}

// due reports whether this read is to spin.
func (s *spinner) due() bool {
	if s.blocked < s.pause {
		s.blocked++
		return false
	}
	s.blocked = 0
	return true
}

// spin returns when ready holds, or when it is better to block.
func (s *spinner) spin(ready func() bool) {
	for range spinPolls {
		if ready() {
			s.pause = 0
			return
		}
	}
	s.pause = min(2*s.pause+1, maxSpinPause)
}

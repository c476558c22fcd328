package wire

const (
	// spinPolls take about as long as it takes to wake a processor that has gone idle.
	spinPolls = 120
	// maxSpinPause bounds the reads that go without a spin after spins have failed.
	maxSpinPause = 255
)

// Spinner watches a pipe for a moment before a read that would block. In a quick exchange of calls that keeps both
// processors awake, which saves most of a round trip. Where it does not pay, it is tried less and less often.
type Spinner struct {
	// blocked counts the reads since the last spin, and pause those that must pass before the next.
	blocked, pause int
}

// NewSpinner makes a Spinner that leaves alone the first reads, which wait for a process to start or to end.
func NewSpinner() Spinner { return Spinner{pause: 7} }

// Await returns when the file can be read, or when it is better to block.
func (s *Spinner) Await(file uintptr) {
	if s.blocked < s.pause {
		s.blocked++
		return
	}
	s.blocked = 0
	for range spinPolls {
		if readable(file) {
			s.pause = 0
			return
		}
	}
	s.pause = min(2*s.pause+1, maxSpinPause)
}

package wire

const (
	// FirstReads wait for a process to start or to end, and so go without a spin. Most scripts make no more.
	FirstReads = 7
	// spinPolls take about as long as it takes to wake a processor that has gone idle.
	spinPolls = 120
	// maxSpinPause bounds the reads that go without a spin after spins have failed.
	maxSpinPause = 511
	// convincing is the run of successes that wipes out earlier failures.
	convincing = 32
)

// spinner watches for a moment before a read that would block. In a quick exchange of calls that keeps both
// processors awake, which saves most of a round trip. Where it does not pay, it is tried less and less often.
//
// When the two sides share a processor, a spin can only delay the other. It still seems to succeed now and then, if
// the other has run already or has taken the processor meanwhile. So one success does not undo the failures.
type spinner struct {
	// pause counts down the reads before the next spin, and penalty is the pause that the last failure earned.
	pause, penalty int
	successes      int
}

// due reports whether this read is to spin.
func (s *spinner) due() bool {
	if s.pause > 0 {
		s.pause--
		return false
	}
	return true
}

// spin returns when the mailbox is filled or the pipe has data, or when it is better to block.
func (s *spinner) spin(filled, piped func() bool) {
	for poll := range spinPolls {
		if filled() {
			s.succeed()
			return
		}
		if !piped() {
			continue
		}
		if poll == 0 {
			s.pause = s.penalty // a read would have done as well
		} else {
			s.succeed()
		}
		return
	}
	s.penalty = min(2*s.penalty+1, maxSpinPause)
	s.pause, s.successes = s.penalty, 0
}

func (s *spinner) succeed() {
	if s.successes++; s.successes == convincing {
		s.penalty = 0
	}
}

package wire

import "testing"

// pollsPerRead plays reads whose data comes after the number of polls that arrival gives.
func pollsPerRead(s *spinner, reads int, arrival func(spin int) int) float64 {
	polls, spins := 0, 0
	for range reads {
		if s.due() {
			left := arrival(spins)
			spins++
			s.spin(func() bool { return false }, func() bool { polls++; left--; return left < 0 })
		}
	}
	return float64(polls) / float64(reads)
}

func TestSpinningThatSeldomPaysCostsLittleAndComesBack(t *testing.T) {
	const reads = 100_000
	for name, arrival := range map[string]func(int) int{
		"never":           func(int) int { return spinPolls },
		"already, or not": func(spin int) int { return spin % 2 * spinPolls },
		"one in four not": func(spin int) int { return 5 + spin%4/3*spinPolls },
	} {
		var s spinner
		if cost := pollsPerRead(&s, reads, arrival); cost > 0.5 {
			t.Errorf("%s: %.2f polls a read", name, cost)
		}
		if cost := pollsPerRead(&s, reads, func(int) int { return 3 }); cost < 3.9 || s.penalty != 0 {
			t.Errorf("%s: once it pays again, %.2f polls a read and a penalty of %d", name, cost, s.penalty)
		}
	}
}

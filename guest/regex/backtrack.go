package regex

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/effc/effc/guest"
)

// A backtracker tries the ways to match one after another, in order of preference, which for most patterns is many
// times quicker than trying them together. It is still linear, since it notes each fork that it has reached at each
// offset, and one that is reached again has failed already. The notes take memory, so it gives up on a long attempt.

const (
	// mostNotes and mostChoices bound a backtracker's memory, in words and in entries.
	mostNotes   = 1 << 14
	mostChoices = 1 << 13
	choiceSize  = 24
	// stepsPerUnit is the number of steps that one unit of fuel buys, and unpaidSteps the most between two payments.
	stepsPerUnit = 2
	unpaidSteps  = 256
)

// choice is a way that has been put off: to go on at an instruction from each offset from last down to first. A negative
// instruction instead puts back the bound that it is the complement of.
type choice struct {
	at          int32
	first, last int
}

type backtracker struct {
	steps []step
	forks int
	// notes has a bit for each fork at each offset from base on.
	notes   []uint64
	base    int
	choices []choice
	bounds  []int
	text    string
	toEnd   bool
	unpaid  int
}

type verdict uint8

const (
	failed verdict = iota
	matched
	gaveUp
)

// search leaves the first match's offsets in bounds. If it gives up, no match starts before bounds[0].
func (m *backtracker) search(p *Program, from int, atStart bool) verdict {
	m.notes, m.base = m.notes[:0], from
	for i := range m.bounds {
		m.bounds[i] = -1
	}
	for start := from; ; {
		if !atStart {
			if start = m.candidate(p, start); start < 0 {
				return failed
			}
		}
		if (start-m.base)*m.forks >= 64*len(m.notes) {
			// All that has been noted lies behind.
			m.notes, m.base = m.notes[:0], start
		}
		m.bounds[0] = start
		if found := m.attempt(int32(p.code.Start), start); found != failed || atStart || start == len(m.text) {
			return found
		}
		_, size := utf8.DecodeRuneInString(m.text[start:])
		start += size
	}
}

// candidate is the first offset from start on at which a match may begin, or -1.
func (m *backtracker) candidate(p *Program, start int) int {
	if p.opening == nil {
		return start
	}
	for ; start < len(m.text); start += unpaidSteps {
		window := m.text[start:min(start+unpaidSteps, len(m.text))]
		found := -1
		if p.onlyOpening >= 0 {
			found = strings.IndexByte(window, byte(p.onlyOpening))
		} else {
			for i := range len(window) {
				if p.opening.has(window[i]) {
					found = i
					break
				}
			}
		}
		if found >= 0 {
			m.unpaid += found / stepsPerUnit
			return start + found
		}
		guest.Pay(int64(len(window)) / (2 * stepsPerUnit))
	}
	return -1
}

func (m *backtracker) pay() {
	guest.Pay(int64(m.unpaid) / stepsPerUnit)
	m.unpaid = 0
}

// note marks a fork at an offset. It gives failed if that had been done, and matched if not.
func (m *backtracker) note(fork int32, offset int) verdict {
	bit := uint((offset-m.base)*m.forks + int(fork))
	if bit/64 >= uint(len(m.notes)) && !m.extendNotes(int(bit/64)) {
		return gaveUp
	}
	word, mask := &m.notes[bit/64], uint64(1)<<(bit%64)
	if *word&mask != 0 {
		return failed
	}
	*word |= mask
	return matched
}

func (m *backtracker) extendNotes(word int) bool {
	if word >= mostNotes {
		return false
	}
	if word >= cap(m.notes) {
		guest.Reserve(16 * int64(word))
	}
	m.unpaid += word - len(m.notes)
	m.notes = append(m.notes, make([]uint64, word+1-len(m.notes))...)
	return true
}

func (m *backtracker) putOff(c choice) {
	if len(m.choices) == cap(m.choices) {
		guest.Reserve(2 * choiceSize * int64(len(m.choices)))
	}
	m.choices = append(m.choices, c)
}

func (m *backtracker) attempt(entry int32, start int) verdict {
	m.choices = m.choices[:0]
	found := m.follow(entry, start)
	for found == failed && len(m.choices) > 0 {
		top := &m.choices[len(m.choices)-1]
		at, offset := top.at, top.last
		if top.last--; top.last < top.first {
			m.choices = m.choices[:len(m.choices)-1]
		}
		if at < 0 {
			m.bounds[^at] = offset
		} else {
			found = m.follow(at, offset)
		}
	}
	return found
}

// follow takes the preferred way from an instruction until it matches or fails.
func (m *backtracker) follow(at int32, offset int) verdict {
	for text := m.text; ; {
		if m.unpaid++; m.unpaid > unpaidSteps {
			m.pay()
		}
		s := &m.steps[at]
		switch at = s.next; s.kind {
		case readStep:
			if offset < len(text) && text[offset] < utf8.RuneSelf {
				if !s.ascii.has(text[offset]) {
					return failed
				}
				offset++
				continue
			}
			c, size := utf8.DecodeRuneInString(text[offset:])
			if m.unpaid += 2 * stepsPerUnit; size == 0 || !accepts(s.instruction, c) {
				return failed
			}
			offset += size
		case forkStep, runStep:
			var noted verdict
			if offset, noted = m.fork(s, offset); noted != matched {
				return noted
			}
		case markStep:
			m.putOff(choice{^s.other, m.bounds[s.other], m.bounds[s.other]})
			m.bounds[s.other] = offset
		case testStep:
			if m.unpaid += stepsPerUnit; !m.passes(s, offset) {
				return failed
			}
		case matchStep:
			if m.toEnd && offset < len(text) {
				return failed
			}
			m.bounds[1] = offset
			return matched
		case failStep:
			return failed
		case passStep:
		}
	}
}

// fork puts off a fork's second way. It gives the offset from which the first goes on, and whether it may.
func (m *backtracker) fork(s *step, start int) (offset int, noted verdict) {
	if len(m.choices) > mostChoices {
		return start, gaveUp
	}
	if noted = m.note(s.fork, start); noted != matched {
		return start, noted
	}
	if offset = start; s.kind == runStep {
		offset, noted = m.run(s, start)
	}
	m.putOff(choice{s.other, start, offset})
	return offset, noted
}

// run takes the turns of a greedy loop over one class, for as long as they read ASCII. It gives the offset of the last
// turn that is new, and whether the loop may go on from there.
func (m *backtracker) run(s *step, offset int) (int, verdict) {
	for ; offset < len(m.text) && s.ascii.has(m.text[offset]); offset++ {
		if m.unpaid++; m.unpaid > unpaidSteps {
			m.pay()
		}
		if noted := m.note(s.fork, offset+1); noted != matched {
			return offset, noted
		}
	}
	return offset, matched
}

func (m *backtracker) passes(s *step, offset int) bool {
	around := surroundings{edge, edge}
	if offset > 0 {
		around.previous, _ = utf8.DecodeLastRuneInString(m.text[:offset])
	}
	rest, size := m.text[offset:], 0
	if rest != "" {
		around.current, size = utf8.DecodeRuneInString(rest)
	}
	if s.instruction.Op == syntax.InstEmptyWidth {
		return around.holds(syntax.EmptyOp(s.instruction.Arg))
	}
	return around.holds(syntax.EmptyEndLine) && (len(rest) == size || rest == "\r\n")
}

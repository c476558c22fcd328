package regex

import (
	"math/bits"
	"regexp/syntax"
	"unicode/utf8"
)

// step is an instruction in the form that a backtracker runs.
type step struct {
	kind stepKind
	// next is the preferred way on. Other is a fork's second way, or the bound that a mark sets.
	next, other int32
	// fork numbers the forks.
	fork int32
	// ascii holds the ASCII characters that a read, or the body of a run, accepts.
	ascii       byteSet
	instruction *syntax.Inst
}

type stepKind uint8

const (
	readStep stepKind = iota
	forkStep
	runStep // a fork whose preferred way reads one character and comes back
	markStep
	testStep
	passStep
	matchStep
	failStep
)

type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b/64]>>(b%64)&1 != 0 }

func (p *Program) prepareSteps() {
	m := &p.backtracker
	m.steps, m.bounds = make([]step, len(p.code.Inst)), make([]int, 2*len(p.names))
	for i := range m.steps {
		m.steps[i] = stepOf(&p.code.Inst[i], len(m.bounds))
	}
	for i := range m.steps {
		if s := &m.steps[i]; s.kind == forkStep {
			s.fork = int32(m.forks)
			m.forks++
			if body := &m.steps[s.next]; body.kind == readStep && int(body.next) == i {
				s.kind, s.ascii = runStep, body.ascii
			}
		}
	}
	p.findOpening()
}

func stepOf(instruction *syntax.Inst, bounds int) step {
	s := step{next: int32(instruction.Out), other: int32(instruction.Arg), instruction: instruction}
	switch instruction.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		s.kind = forkStep
	case syntax.InstCapture:
		if s.kind = markStep; int(instruction.Arg) >= bounds {
			s.kind = testStep // see markDollars
		}
	case syntax.InstEmptyWidth:
		s.kind = testStep
	case syntax.InstNop:
		s.kind = passStep
	case syntax.InstMatch:
		s.kind = matchStep
	case syntax.InstFail:
		s.kind = failStep
	default:
		for c := range rune(utf8.RuneSelf) {
			if accepts(instruction, c) {
				s.ascii[c/64] |= 1 << (c % 64)
			}
		}
	}
	return s
}

// findOpening finds the bytes that a match can begin with, unless it may be empty.
func (p *Program) findOpening() {
	// Each byte that begins a character outside ASCII.
	const leading = 1<<64 - 1
	steps, opening := p.backtracker.steps, new(byteSet)
	seen := make([]bool, len(steps))
	for work := []int32{int32(p.code.Start)}; len(work) > 0; work = work[1:] {
		if seen[work[0]] {
			continue
		}
		seen[work[0]] = true
		switch s := &steps[work[0]]; s.kind {
		case matchStep:
			return
		case readStep:
			opening[0], opening[1] = opening[0]|s.ascii[0], opening[1]|s.ascii[1]
			if s.instruction.Op != syntax.InstRune1 || s.instruction.Rune[0] >= utf8.RuneSelf {
				opening[3] = leading
			}
		case forkStep, runStep:
			work = append(work, s.next, s.other)
		case markStep, testStep, passStep:
			work = append(work, s.next)
		case failStep:
		}
	}
	p.opening, p.onlyOpening = opening, -1
	if opening[3] == 0 && bits.OnesCount64(opening[0])+bits.OnesCount64(opening[1]) == 1 {
		if p.onlyOpening = bits.TrailingZeros64(opening[0]); opening[0] == 0 {
			p.onlyOpening += bits.TrailingZeros64(opening[1])
		}
	}
}

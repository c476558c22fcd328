package regex

import (
	"regexp/syntax"
	"slices"

	"github.com/effc/effc/guest"
)

// A machine's search is Pike's: all the ways to match advance together, one character at a time and in order of preference.
// An instruction is visited at most once for each character, and each visit is paid for.

// edge stands for the character before the start of the text, and the one after its end.
const edge = -1

// thread is a way to match that waits at an instruction for the next character.
type thread struct {
	instruction *syntax.Inst
	// bounds holds the start and end of each group. Threads share it, so it never changes.
	bounds []int64
}

// machine holds the state of a search. Its slices serve the program's next search too.
type machine struct {
	code            []syntax.Inst
	waiting, moving []thread
	// visited holds, for each instruction, the last turn in which it was reached.
	visited []int64
	turn    int64

	text     *guest.String
	position int64
	surroundings
}

// surroundings holds the characters on either side of a place.
type surroundings struct{ previous, current rune }

// search gives the bounds of the first match at or after start, or nil.
func (m *machine) search(p *Program, text *guest.String, start int64, atStart, toEnd bool) []int64 {
	if m.visited == nil {
		m.code, m.visited = p.code.Inst, make([]int64, len(p.code.Inst))
	}
	m.text, m.position, m.waiting = text, start-1, m.waiting[:0]
	m.current = m.charAt(m.position)
	m.advance()
	best := m.run(uint32(p.code.Start), slices.Repeat([]int64{-1}, 2*len(p.names)), atStart, toEnd)
	m.text = nil
	return best
}

func (m *machine) charAt(position int64) rune {
	if position < 0 || position >= guest.StringLength(m.text) {
		return edge
	}
	return guest.StringAt(m.text, position)
}

func (m *machine) advance() {
	guest.Pay(2)
	m.turn++
	m.position++
	m.previous, m.current = m.current, m.charAt(m.position)
}

func (m *machine) run(entry uint32, unset []int64, atStart, toEnd bool) (best []int64) {
	m.follow(entry, unset, m.position)
	for {
		c, end := m.current, m.position
		m.moving, m.waiting = m.waiting, m.moving[:0]
		m.advance()
		for _, t := range m.moving {
			if t.instruction.Op != syntax.InstMatch {
				if c != edge && accepts(t.instruction, c) {
					m.follow(t.instruction.Out, t.bounds, t.bounds[0])
				}
			} else if c == edge || !toEnd {
				// The threads after this one are less preferred.
				best = with(t.bounds, 1, end)
				break
			}
		}
		settled := best != nil || atStart
		if c == edge || settled && len(m.waiting) == 0 {
			return best
		}
		if !settled {
			m.follow(entry, unset, m.position)
		}
	}
}

func accepts(instruction *syntax.Inst, c rune) bool {
	return instruction.Op == syntax.InstRuneAny || instruction.MatchRune(c)
}

func with(bounds []int64, index uint32, position int64) []int64 {
	guest.Pay(4 + int64(len(bounds))/2)
	guest.Reserve(8 * int64(len(bounds)))
	bounds = slices.Clone(bounds)
	bounds[index] = position
	return bounds
}

// follow adds a thread for each instruction that reads a character or matches, and that can be reached without one.
func (m *machine) follow(at uint32, bounds []int64, start int64) {
	for ; m.visited[at] != m.turn; at = m.code[at].Out {
		guest.Pay(2)
		m.visited[at] = m.turn
		switch instruction := &m.code[at]; instruction.Op {
		case syntax.InstFail:
			return
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			m.follow(instruction.Out, bounds, start)
			m.follow(instruction.Arg, bounds, start)
			return
		case syntax.InstEmptyWidth:
			if !m.holds(syntax.EmptyOp(instruction.Arg)) {
				return
			}
		case syntax.InstCapture:
			if int(instruction.Arg) < len(bounds) {
				bounds = with(bounds, instruction.Arg, m.position)
			} else if !m.atEndOfLastLine() {
				return
			}
		default:
			m.wait(instruction, bounds, start)
			return
		}
	}
}

func (m *machine) wait(instruction *syntax.Inst, bounds []int64, start int64) {
	if bounds[0] != start {
		// Most attempts fail at their first character, and so never need bounds of their own.
		if instruction.Op != syntax.InstMatch && !accepts(instruction, m.current) {
			return
		}
		bounds = with(bounds, 0, start)
	}
	m.waiting = append(m.waiting, thread{instruction, bounds})
}

func breaksLine(c rune) bool {
	return c == '\n' || c == '\r' || c == 0x85 || c == 0x2028 || c == 0x2029
}

func (s surroundings) withinCRLF() bool { return s.previous == '\r' && s.current == '\n' }

func (s surroundings) holds(assertion syntax.EmptyOp) bool {
	switch assertion {
	case syntax.EmptyBeginLine:
		return s.current != edge && (s.previous == edge || breaksLine(s.previous) && !s.withinCRLF())
	case syntax.EmptyEndLine:
		return s.current == edge || breaksLine(s.current) && !s.withinCRLF()
	default:
		return syntax.EmptyOpContext(s.previous, s.current)&assertion != 0
	}
}

// atEndOfLastLine is the JVM's $: the end of the text, or the place before a line break that ends it.
func (m *machine) atEndOfLastLine() bool {
	left := guest.StringLength(m.text) - m.position
	return m.holds(syntax.EmptyEndLine) && (left <= 1 || left == 2 && m.current == '\r' && m.charAt(m.position+1) == '\n')
}

package low

import "slices"

// placeFuel makes each turn of a loop pay, and each path pay once before its first call of script code.
// A path that calls nothing is bounded by the size of the function, and is free.
func (p *Program) placeFuel() {
	for _, f := range p.Funcs {
		f.Body, _ = payBeforeCalls(f.Body, false)
	}
}

func spend() *Stmt { return &Stmt{Kind: Do, Text: "guest.Spend()"} }

func (s *Stmt) calls() bool { return s.Kind == Call || s.Dynamic }

func anyCalls(body []*Stmt) bool {
	return slices.ContainsFunc(body, func(s *Stmt) bool { return s.calls() || anyCalls(s.Body) || anyCalls(s.Else) })
}

// payBeforeCalls also reports whether every path that runs off the end of body has paid.
func payBeforeCalls(body []*Stmt, paid bool) ([]*Stmt, bool) {
	metered := make([]*Stmt, 0, len(body))
	for _, s := range body {
		if !paid && (s.calls() || s.Kind == Loop && anyCalls(s.Body)) {
			metered, paid = append(metered, spend()), true
		}
		switch s.Kind {
		case Loop:
			// Paying last makes the test of the fuel the jump back, and leaves the loop's own test where Go looks for it.
			if s.Body, _ = payBeforeCalls(s.Body, true); !Ends(s.Body) {
				s.Body = append(s.Body, spend())
			}
		case Block:
			s.Body, _ = payBeforeCalls(s.Body, paid)
		case If:
			var then, otherwise bool
			s.Body, then = payBeforeCalls(s.Body, paid)
			s.Else, otherwise = payBeforeCalls(s.Else, paid)
			paid = then && otherwise
		default:
		}
		metered = append(metered, s)
	}
	return metered, paid || Ends(body)
}

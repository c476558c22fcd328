package low

// placeFuel makes each turn of a loop pay, and each path pay once before its first call of script code.
// A path that calls nothing is bounded by the size of the function, and is free.
func (p *Program) placeFuel() {
	for _, f := range p.Funcs {
		f.Body, _ = payBeforeCalls(f.Body, false)
	}
}

func spend() *Stmt { return &Stmt{Kind: Do, Text: "guest.Spend()"} }

// payBeforeCalls also reports whether every path that runs off the end of body has paid.
func payBeforeCalls(body []*Stmt, paid bool) ([]*Stmt, bool) {
	metered := make([]*Stmt, 0, len(body))
	for _, s := range body {
		if !paid && (s.Kind == Call || s.Dynamic) {
			metered, paid = append(metered, spend()), true
		}
		switch s.Kind {
		case Loop:
			s.Body, _ = payBeforeCalls(append([]*Stmt{spend()}, s.Body...), true)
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

package low

import "slices"

// tidy makes the code shorter to read and to compile, and puts tail calls next to their returns.
func (p *Program) tidy() {
	for _, f := range p.Funcs {
		reads := countReads(f)
		f.Body = rewrite(f.Body, func(body []*Stmt) []*Stmt { return foldTemporaries(body, reads) })
		f.Body = sinkReturns(f.Body, nil, map[*Label]*Stmt{})
		f.Body = tidyJumps(f.Body)
	}
}

// maxSkipped keeps a long run of declarations from being searched again and again.
const maxSkipped = 8

// foldTemporaries writes a value that is read once in place of that read, if only declarations lie between.
func foldTemporaries(body []*Stmt, reads map[*Var]int) []*Stmt {
	var folded []*Stmt
	for _, s := range body {
		if n := len(folded); n > 0 && folded[n-1].Kind == Declare {
			if condition := shortCircuit(s, folded[n-1].Dst); condition != nil {
				s = &Stmt{Kind: Assign, Dst: folded[n-1].Dst, Args: []Expr{condition}}
				s.Dst.Declared = false
				folded = folded[:n-1]
			}
		}
		for i := len(folded) - 1; i >= 0 && i >= len(folded)-maxSkipped; i-- {
			if earlier := folded[i]; foldsInto(earlier, s, reads) {
				s.Args = replace(s.Args, earlier.Dst, earlier.Args[0])
				folded = slices.Delete(folded, i, i+1)
			} else if earlier.Kind != Declare {
				break
			}
		}
		folded = append(folded, s)
	}
	return folded
}

func foldsInto(definition, s *Stmt, reads map[*Var]int) bool {
	v := definition.Dst
	if definition.Kind != Assign || v.Declared || v.Name != "" || reads[v] != 1 {
		return false
	}
	// Go evaluates operations on constants by its own rules, and refuses some.
	if _, constant := definition.Args[0].(*Const); constant || definition.Args[0].Rep().Go != v.Type.Go {
		return false
	}
	found := false
	s.EachRead(func(read *Var) { found = found || read == v })
	return found
}

// shortCircuit returns the && or || that an If computes in result, or nil.
func shortCircuit(s *Stmt, result *Var) Expr {
	if s.Kind != If || result.Mutable || result.Name != "" || result.Type != BoolRep {
		return nil
	}
	then, otherwise := onlyAssignment(s.Body, result), onlyAssignment(s.Else, result)
	switch {
	case then != nil && isConstant(otherwise, false):
		return &Op{Type: BoolRep, Text: "$ && $", Args: []Expr{s.Args[0], then}}
	case otherwise != nil && isConstant(then, true):
		return &Op{Type: BoolRep, Text: "$ || $", Args: []Expr{s.Args[0], otherwise}}
	}
	return nil
}

func onlyAssignment(body []*Stmt, v *Var) Expr {
	if len(body) == 1 && body[0].Kind == Assign && body[0].Dst == v {
		return body[0].Args[0]
	}
	return nil
}

func isConstant(e Expr, value any) bool {
	c, ok := e.(*Const)
	return ok && c.Value == value
}

// sinkReturns copies a Return to each place that leads straight to it. Next is the Return that follows body, or nil.
func sinkReturns(body []*Stmt, next *Stmt, after map[*Label]*Stmt) []*Stmt {
	var reversed []*Stmt
	if next != nil && !Ends(body) {
		reversed = append(reversed, next.clone())
	}
	for _, s := range slices.Backward(body) {
		next = nil
		if n := len(reversed); n > 0 && reversed[n-1].sinkable() {
			next = reversed[n-1]
		}
		switch {
		case s.Kind == Break && after[s.Label] != nil:
			s = after[s.Label].clone()
		case s.Kind == Assign && next != nil && len(next.Args) > 0 && Uncoerced(next.Args[0]) == Expr(s.Dst):
			next.Args = replace(next.Args, s.Dst, s.Args[0])
			continue
		case s.Kind == If || s.Kind == Block && !s.Label.Catches:
			after[s.Label] = next
			s.Body = sinkReturns(s.Body, next, after)
			if s.Kind == If {
				s.Else = sinkReturns(s.Else, next, after)
			}
			if next != nil {
				reversed = reversed[:len(reversed)-1]
			}
		default:
			s.Body = sinkReturns(s.Body, nil, after)
		}
		reversed = append(reversed, s)
	}
	slices.Reverse(reversed)
	return reversed
}

func (s *Stmt) sinkable() bool {
	if s.Kind != Return || len(s.Args) == 0 {
		return s.Kind == Return
	}
	_, computed := Uncoerced(s.Args[0]).(*Op)
	return !computed
}

func (s *Stmt) clone() *Stmt {
	cloned := *s
	return &cloned
}

// tidyJumps drops jumps to the next statement, blocks that nothing leaves, and else after a branch that ends.
func tidyJumps(body []*Stmt) []*Stmt {
	left := map[*Label]bool{}
	Walk(body, func(s *Stmt) {
		switch s.Kind {
		case Block:
			s.Body = dropLastBreak(s.Body, s.Label)
		case Break:
			left[s.Label] = true
		default:
		}
	})
	return rewrite(body, func(list []*Stmt) []*Stmt {
		var tidied []*Stmt
		for _, s := range list {
			switch {
			case s.Kind == Block && !left[s.Label] && !s.Label.Catches:
				tidied = append(tidied, s.Body...)
			case s.Kind == If:
				tidied = append(tidied, flattenIf(s)...)
			default:
				tidied = append(tidied, s)
			}
		}
		return tidied
	})
}

func dropLastBreak(body []*Stmt, label *Label) []*Stmt {
	if len(body) == 0 {
		return body
	}
	last := body[len(body)-1]
	switch {
	case last.Kind == Break && last.Label == label:
		return body[:len(body)-1]
	case last.Kind == If:
		last.Body, last.Else = dropLastBreak(last.Body, label), dropLastBreak(last.Else, label)
	}
	return body
}

func flattenIf(s *Stmt) []*Stmt {
	if len(s.Body) == 0 || Ends(s.Else) && (!Ends(s.Body) || len(s.Else) < len(s.Body)) {
		s.Args = []Expr{Not(s.Args[0])}
		s.Body, s.Else = s.Else, s.Body
	}
	if !Ends(s.Body) {
		return []*Stmt{s}
	}
	rest := s.Else
	s.Else = nil
	return append([]*Stmt{s}, rest...)
}

// Not negates a condition.
func Not(condition Expr) Expr {
	if op, ok := condition.(*Op); ok {
		if op.Text == "!$" {
			return op.Args[0]
		}
		// With NaN, the opposite of < is not >=.
		if opposite := opposites[op.Text]; opposite != "" && op.Args[0].Rep().Kind != Double {
			return &Op{Type: BoolRep, Text: opposite, Args: op.Args}
		}
	}
	return &Op{Type: BoolRep, Text: "!$", Args: []Expr{condition}}
}

var opposites = map[string]string{
	"$ == $": "$ != $", "$ != $": "$ == $", "$ < $": "$ >= $", "$ >= $": "$ < $", "$ > $": "$ <= $", "$ <= $": "$ > $",
	"$ == nil": "$ != nil", "$ != nil": "$ == nil",
}

package low

import "slices"

// removeDeadCode replaces copies by their sources and drops whatever computes a value that nothing reads.
func (p *Program) removeDeadCode() {
	p.propagateCopies()
	reads := countReads(p.Funcs...)
	// Nested functions come after their outer ones, and may hold the last read of an outer variable.
	for _, f := range slices.Backward(p.Funcs) {
		f.Body = sweep(f.Body, reads)
	}
}

func countReads(funcs ...*Func) map[*Var]int {
	reads := map[*Var]int{}
	for _, f := range funcs {
		Walk(f.Body, func(s *Stmt) { s.EachRead(func(v *Var) { reads[v]++ }) })
	}
	return reads
}

func (p *Program) propagateCopies() {
	sources := map[*Var]*Var{}
	for _, f := range p.Funcs {
		Walk(f.Body, func(s *Stmt) {
			if s.Kind != Assign || s.Dst.Declared {
				return
			}
			if source, ok := s.Args[0].(*Var); ok && !source.Mutable && source.Type.Go == s.Dst.Type.Go {
				sources[s.Dst] = source
			}
		})
	}
	original := func(v *Var) Expr {
		for sources[v] != nil {
			v = sources[v]
		}
		return v
	}
	for _, f := range p.Funcs {
		Walk(f.Body, func(s *Stmt) { s.Args = substituteAll(s.Args, original) })
	}
}

// sweep goes backwards, so that dropping a statement frees those that fed it in the same pass.
func sweep(body []*Stmt, reads map[*Var]int) []*Stmt {
	var kept []*Stmt
	for _, s := range slices.Backward(body) {
		s.Else = sweep(s.Else, reads)
		s.Body = sweep(s.Body, reads)
		if reads[s.Dst] == 0 {
			s.Dst = nil
		}
		if reads[s.Ok] == 0 {
			s.Ok = nil
		}
		if s.useless() {
			s.EachRead(func(v *Var) { reads[v]-- })
		} else {
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	return kept
}

func (s *Stmt) useless() bool {
	if s.Kind == If {
		return len(s.Body) == 0 && len(s.Else) == 0
	}
	return s.Dst == nil && s.Ok == nil && (s.Kind == Declare || s.Kind == Assign || s.Kind == Close || s.Removable)
}

package low

import (
	"fmt"
	"strings"
)

// Check returns the first broken invariant, with the function that breaks it.
func (p *Program) Check() error {
	for _, f := range p.Funcs {
		if problem := checkBody(f, f.Body, map[*Label]bool{}); problem != "" {
			return fmt.Errorf("%s: %s", f.Name, problem)
		}
	}
	return nil
}

func checkBody(f *Func, body []*Stmt, open map[*Label]bool) string {
	for _, s := range body {
		problem := checkStmt(f, s, open)
		if s.Kind == Block {
			open[s.Label] = true
		}
		for _, inner := range [][]*Stmt{s.Body, s.Else} {
			if problem == "" {
				problem = checkBody(f, inner, open)
			}
		}
		if s.Kind == Block {
			delete(open, s.Label)
		}
		if problem != "" {
			return problem
		}
	}
	return ""
}

func checkStmt(f *Func, s *Stmt, open map[*Label]bool) string {
	switch {
	case s.Kind == Break && !open[s.Label]:
		return "break to " + s.Label.Name + " from outside its block"
	case s.Kind == Assign && !assignable(s.Args[0].Rep(), s.Dst.Type):
		return "assignment of " + s.Args[0].Rep().Go + " to " + s.Dst.Type.Go
	case s.Kind == Do && strings.Count(s.Text, "$") != len(s.Args):
		return "wrong number of arguments for " + s.Text
	case s.Kind == If && s.Args[0].Rep().Kind != Bool:
		return "condition of type " + s.Args[0].Rep().Go
	case s.Kind == Return && len(s.Args) > 0 && !assignable(s.Args[0].Rep(), f.Result):
		return "return of " + s.Args[0].Rep().Go + " for " + f.Result.Go
	case s.Kind == Call:
		return checkCall(s)
	}
	return ""
}

func checkCall(s *Stmt) string {
	args := s.Args
	if s.Func.Receiver != nil {
		args = args[1:]
	}
	if len(args) != len(s.Func.Params) {
		return "wrong number of arguments for " + s.Func.Name
	}
	for i, param := range s.Func.Params {
		if !assignable(args[i].Rep(), param.Type) {
			return "argument of type " + args[i].Rep().Go + " for " + param.Type.Go + " in a call of " + s.Func.Name
		}
	}
	return ""
}

func assignable(from, to Rep) bool {
	return from.Go == to.Go || (to.Kind == Any || to.Kind == Function) && from.Kind != Value && from.Scalar() == ""
}

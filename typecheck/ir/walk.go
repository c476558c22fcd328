package ir

// Children calls visit with a pointer to each direct part of e that is not nil, in the order of evaluation.
// The bodies of the functions that e declares, and the defaults of their parameters, count as parts.
func Children(e Expr, visit func(*Expr)) {
	w := walker(visit)
	switch e := e.(type) {
	case *Let:
		w.each(&e.Value)
	case *Set:
		w.each(&e.Value)
	case *SetGlobal:
		w.each(&e.Value)
	case *GetField:
		w.each(&e.Object)
	case *SetField:
		w.each(&e.Object, &e.Value)
	case *Template:
		w.list(e.Parts)
	case *Vararg:
		w.list(e.Elements)
	case *Call:
		w.list(e.Args)
	case *New:
		w.list(e.Args)
	case *Lambda:
		w.function(e.Func)
	case *LocalFunc:
		w.function(e.Func)
	case *Invoke:
		w.each(&e.Callee)
		w.list(e.Args)
	case *Equals:
		w.each(&e.Left, &e.Right)
	case *Compare:
		w.each(&e.Left, &e.Right)
	case *Is:
		w.each(&e.Value)
	case *Cast:
		w.each(&e.Value)
	default:
		w.control(e)
		w.effects(e)
	}
}

// Inspect calls visit with e and then, if it returns true, with all that e contains.
func Inspect(e Expr, visit func(Expr) bool) {
	if visit(e) {
		Children(e, func(child *Expr) { Inspect(*child, visit) })
	}
}

// JumpsOut reports whether a break or return in root goes to a place that is not in it.
func JumpsOut(root Expr) (found bool) {
	inside := map[any]bool{}
	Inspect(root, func(e Expr) bool {
		for _, inner := range FunctionsOf(e) {
			inside[inner] = true
		}
		switch e := e.(type) {
		case *Block:
			inside[e.Label] = true
		case *Loop:
			inside[e.Label] = true
		case *For:
			inside[e.Label] = true
		case *Break:
			found = found || !inside[e.Label]
		case *Return:
			found = found || !inside[e.From]
		}
		return !found
	})
	return found
}

// FunctionsOf lists the functions that an expression declares. A missing return clause is nil.
func FunctionsOf(e Expr) []*Func {
	switch e := e.(type) {
	case *Lambda:
		return []*Func{e.Func}
	case *LocalFunc:
		return []*Func{e.Func}
	case *Mask:
		return []*Func{e.Body}
	case *Handle:
		parts := []*Func{e.Body, e.Return}
		for _, clause := range e.Clauses {
			parts = append(parts, clause.Func)
		}
		return parts
	}
	return nil
}

type walker func(*Expr)

func (w walker) control(e Expr) {
	switch e := e.(type) {
	case *Block:
		w.list(e.Exprs)
	case *If:
		w.each(&e.Cond, &e.Then, &e.Else)
	case *Loop:
		w.each(&e.Body)
	case *For:
		w.each(&e.Over)
		if e.Fallback != nil {
			w.each(&e.Fallback.Start, &e.Fallback.HasNext, &e.Fallback.Next)
		}
		w.each(&e.Body)
	case *Break:
		w.each(&e.Value)
	case *Return:
		w.each(&e.Value)
	case *Throw:
		w.each(&e.Value)
	case *Try:
		w.each(&e.Body)
		for i := range e.Catches {
			w.each(&e.Catches[i].Body)
		}
		w.each(&e.Finally)
	}
}

func (w walker) effects(e Expr) {
	switch e := e.(type) {
	case *Perform:
		w.each(&e.Handler)
		w.list(e.Args)
	case *Handle:
		w.function(e.Body)
		for _, clause := range e.Clauses {
			w.function(clause.Func)
		}
		w.function(e.Return)
	case *Abandon:
		w.each(&e.Resume, &e.Exception)
	case *Mask:
		w.function(e.Body)
	case *Without:
		w.each(&e.Body)
	}
}

func (w walker) each(parts ...*Expr) {
	for _, part := range parts {
		if *part != nil {
			w(part)
		}
	}
}

func (w walker) list(parts []Expr) {
	for i := range parts {
		w.each(&parts[i])
	}
}

func (w walker) function(f *Func) {
	if f == nil {
		return
	}
	for _, param := range f.Params {
		w.each(&param.Default)
	}
	w.each(&f.Body)
}

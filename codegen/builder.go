package codegen

import (
	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// builder appends statements to one function. The expressions that its methods return are atoms: constants and
// variables. A mutable variable must pass through stable before anything else is evaluated.
type builder struct {
	*generator
	fn    *low.Func
	scope *scope
	stmts []*low.Stmt
	// dead is set after a jump, until control can arrive again. Statements are then dropped.
	dead bool
	// size counts the statements of this function.
	size int
	// cold is set where code runs only once, so that it should be small rather than fast.
	cold bool

	// latestSite is the site that was last asked for.
	latestSite int

	finallies []*finallyBlock
	// catches counts the try blocks with a catch that are open in this function.
	catches int
	// static is the innermost handler whose clauses are being expanded in place of its operations.
	static *staticHandler
	// untakenFaults is set only in the function that faultMaker gives.
	untakenFaults map[*ir.Class]bool
}

// scope gives meaning to the names in one expansion of a function.
type scope struct {
	// parent is the scope that a lambda was written in.
	parent *scope
	// names maps an *ir.Var, *ir.Label or *ir.Func to what stands for it here.
	names map[any]any
	types ir.Substitution
	// function is the declared function being lowered, and caller the scope whose call expanded it.
	function *ir.Func
	caller   *scope
	// depth counts the callers.
	depth int
	// inlinedAt is the site of that call. A library function's code counts as being there.
	inlinedAt int
	library   bool
}

func (s *scope) bind(name, meaning any) {
	if s.names == nil {
		s.names = map[any]any{}
	}
	s.names[name] = meaning
}

func (s *scope) lookup(name any) any {
	for ; s != nil; s = s.parent {
		if meaning, bound := s.names[name]; bound {
			return meaning
		}
	}
	return nil
}

func (s *scope) child() *scope {
	child := *s
	child.parent, child.names = s, nil
	return &child
}

// expansions counts how often f is being expanded here.
func (s *scope) expansions(f *ir.Func) int {
	count := 0
	for ; s != nil; s = s.caller {
		if s.function == f {
			count++
		}
	}
	return count
}

// in lowers code that belongs to another scope.
func (b *builder) in(s *scope, lowerIt func() low.Expr) low.Expr {
	outer := b.scope
	b.scope = s
	result := lowerIt()
	b.scope = outer
	return result
}

// define writes the body of a function.
func (g *generator) define(fn *low.Func, s *scope, body func(*builder) low.Expr) {
	b := &builder{generator: g, fn: fn, scope: s}
	b.leave(body(b))
	fn.Body = b.stmts
}

// newFunc declares a function with parameters of the given representations.
func newFunc(name string, result low.Rep, params ...low.Rep) *low.Func {
	fn := &low.Func{Name: name, Result: result}
	for _, rep := range params {
		addParam(fn, "", rep)
	}
	return fn
}

func addParam(fn *low.Func, name string, rep low.Rep) *low.Var {
	param := &low.Var{Name: name, Type: rep, Owner: fn}
	fn.Params = append(fn.Params, param)
	return param
}

// unit stands for Unit, and for the value of code that cannot be reached.
var unit = &low.Const{Type: low.VoidRep}

func integer(n int) *low.Const    { return &low.Const{Type: low.IntRep, Value: int64(n)} }
func boolean(b bool) *low.Const   { return &low.Const{Type: low.BoolRep, Value: b} }
func text(s string) *low.Const    { return &low.Const{Type: low.StringRep, Value: s} }
func goText(s string) *low.Const  { return &low.Const{Type: low.PlumbingRep("string"), Value: s} }
func null(rep low.Rep) *low.Const { rep.Nullable = true; return &low.Const{Type: rep} }

func constant[T any](e low.Expr) (value T, ok bool) {
	if c, isConst := e.(*low.Const); isConst {
		value, ok = c.Value.(T)
	}
	return value, ok
}

func isNull(e low.Expr) bool {
	c, isConst := e.(*low.Const)
	return isConst && c.Value == nil && c.Type.Kind != low.Void
}

func (b *builder) emit(s *low.Stmt) {
	if b.dead {
		return
	}
	b.stmts = append(b.stmts, s)
	b.size++
	b.statements++
	if s.Captures != nil {
		b.fn.Captures.Include(s.Captures)
	}
	b.dead = s.Kind == low.Break || s.Kind == low.Propagate || s.Kind == low.Return || s.Kind == low.Loop
}

// collect returns the statements that lowerIt emits, instead of keeping them.
func (b *builder) collect(lowerIt func()) []*low.Stmt {
	outer := b.stmts
	b.stmts = nil
	lowerIt()
	inner := b.stmts
	b.stmts = outer
	return inner
}

func (b *builder) temporary(rep low.Rep) *low.Var { return &low.Var{Type: rep, Owner: b.fn} }

// declare makes a variable that will be assigned in several places. There is none for a value that takes no space.
func (b *builder) declare(name string, rep low.Rep, mutable bool) *low.Var {
	if rep.Kind == low.Void {
		return nil
	}
	if rep.Kind == low.Function {
		// It may end up in a cell, which cannot hold a null of an interface type.
		rep = low.AnyRep
	}
	v := &low.Var{Name: name, Type: rep, Owner: b.fn, Declared: true, Mutable: mutable}
	b.emit(&low.Stmt{Kind: low.Declare, Dst: v})
	return v
}

// variable declares a mutable variable with its first value.
func (b *builder) variable(name string, rep low.Rep, value low.Expr) *low.Var {
	value = b.coerce(value, rep)
	v := b.declare(name, rep, true)
	b.assign(v, value)
	return v
}

func (b *builder) assign(v *low.Var, value low.Expr) {
	if v != nil {
		b.emit(&low.Stmt{Kind: low.Assign, Dst: v, Args: []low.Expr{b.coerce(value, v.Type)}})
	}
}

func valueOf(v *low.Var) low.Expr {
	if v == nil {
		return unit
	}
	return v
}

// hold gives a value a variable of its own.
func (b *builder) hold(rep low.Rep, value low.Expr) *low.Var {
	v := b.temporary(rep)
	b.emit(&low.Stmt{Kind: low.Assign, Dst: v, Args: []low.Expr{value}})
	return v
}

// stable returns an atom that later code cannot change.
func (b *builder) stable(value low.Expr) low.Expr {
	if v, isVar := value.(*low.Var); isVar && v.Mutable {
		return b.hold(v.Type, v)
	}
	return value
}

func op(rep low.Rep, template string, args ...low.Expr) *low.Op {
	return &low.Op{Type: rep, Text: template, Args: args}
}

// compute evaluates Go text that changes nothing.
func (b *builder) compute(rep low.Rep, template string, args ...low.Expr) *low.Var {
	return b.hold(rep, op(rep, template, args...))
}

// do runs Go text that cannot signal.
func (b *builder) do(template string, args ...low.Expr) {
	b.emit(&low.Stmt{Kind: low.Do, Text: template, Args: args})
}

// result emits a statement and returns the value that it gives.
func (b *builder) result(rep low.Rep, s *low.Stmt) low.Expr {
	if rep.Kind == low.Void {
		s.GivesUnit = true
	} else {
		s.Dst = b.temporary(rep)
	}
	b.emit(s)
	return valueOf(s.Dst)
}

// get runs Go text that gives a value and cannot signal.
func (b *builder) get(rep low.Rep, template string, args ...low.Expr) low.Expr {
	return b.result(rep, &low.Stmt{Kind: low.Do, Text: template, Args: args})
}

// attempt runs Go text that may throw or abort.
func (b *builder) attempt(site int, rep low.Rep, template string, args ...low.Expr) low.Expr {
	return b.result(rep, &low.Stmt{Kind: low.Do, Text: template, Args: args, Checked: true, Site: site})
}

// pair runs Go text that gives a value and whether there is one.
func (b *builder) pair(rep low.Rep, template string, args ...low.Expr) (value, ok *low.Var) {
	value, ok = b.temporary(rep), b.temporary(low.BoolRep)
	b.emit(&low.Stmt{Kind: low.Do, Dst: value, Ok: ok, Pair: true, Removable: true, Text: template, Args: args})
	return value, ok
}

// raise runs Go text that always sets the signal.
func (b *builder) raise(site int, template string, args ...low.Expr) low.Expr {
	b.do(template, args...)
	return b.propagate(site)
}

func (b *builder) propagate(site int) low.Expr {
	b.emit(&low.Stmt{Kind: low.Propagate, Site: site})
	return unit
}

// leave returns from the Go function.
func (b *builder) leave(value low.Expr) low.Expr {
	s := &low.Stmt{Kind: low.Return}
	if b.fn.Result.Kind != low.Void {
		s.Args = []low.Expr{b.coerce(value, b.fn.Result)}
	}
	b.emit(s)
	return unit
}

// callStmt prepares a call of a generated function, converting the arguments.
func (b *builder) callStmt(site int, fn *low.Func, args ...low.Expr) *low.Stmt {
	converted := make([]low.Expr, len(args))
	first := 0
	if fn.Receiver != nil {
		converted[0], first = args[0], 1
	}
	for i, arg := range args[first:] {
		converted[first+i] = b.coerce(arg, fn.Params[i].Type)
	}
	return &low.Stmt{Kind: low.Call, Func: fn, Args: converted, Checked: true, Site: site, Captures: &fn.Captures}
}

func (b *builder) callFunc(site int, fn *low.Func, args ...low.Expr) low.Expr {
	return b.result(fn.Result, b.callStmt(site, fn, args...))
}

// callUnchecked calls a function whose signal the statements that follow will see to.
func (b *builder) callUnchecked(fn *low.Func, args ...low.Expr) low.Expr {
	s := b.callStmt(0, fn, args...)
	s.Checked, s.Captures = false, nil
	return b.result(fn.Result, s)
}

// branch emits an if. Otherwise may be nil.
func (b *builder) branch(condition low.Expr, then, otherwise func()) {
	if otherwise == nil {
		otherwise = func() {}
	}
	if known, isConst := constant[bool](condition); isConst || b.dead {
		if known {
			then()
		} else {
			otherwise()
		}
		return
	}
	s := &low.Stmt{Kind: low.If, Args: []low.Expr{condition}}
	s.Body = b.collect(then)
	thenDead := b.dead
	b.dead = false
	s.Else = b.collect(otherwise)
	bothDead := thenDead && b.dead
	b.dead = false
	b.emit(s)
	b.dead = bothDead
}

func (b *builder) when(condition low.Expr, then func()) { b.branch(condition, then, nil) }

// choose emits an if that gives a value.
func (b *builder) choose(rep low.Rep, condition low.Expr, then, otherwise func() low.Expr) low.Expr {
	if known, isConst := constant[bool](condition); isConst {
		if known {
			return then()
		}
		return otherwise()
	}
	result := b.declare("", rep, false)
	b.branch(condition, func() { b.assign(result, then()) }, func() { b.assign(result, otherwise()) })
	return valueOf(result)
}

func (b *builder) not(condition low.Expr) low.Expr {
	if known, isConst := constant[bool](condition); isConst {
		return boolean(!known)
	}
	return b.hold(low.BoolRep, low.Not(condition))
}

func (b *builder) forever(body func()) {
	if b.dead {
		return
	}
	cold := b.cold
	b.cold = false
	s := &low.Stmt{Kind: low.Loop, Body: b.collect(body)}
	b.cold, b.dead = cold, false
	b.emit(s)
}

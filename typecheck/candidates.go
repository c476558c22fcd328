package typecheck

import (
	"maps"
	"slices"
	"strconv"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// candidate is one way to make a call, or to read a value.
type candidate struct {
	found
	// fn is nil for a value that is simply there: a variable or an object.
	fn    *function
	value ir.Expr
	// invoked is the function value that fn describes, if one is being called.
	invoked ir.Expr
	// params holds the parameter that takes each argument.
	params   []int
	defaults int
	types    ir.Substitution
}

// candidates turns what has been found into ways to use it.
func (c *checker) candidates(level []found, s *site) []*candidate {
	var all []*candidate
	for _, each := range level {
		switch sym := each.symbol.(type) {
		case *function:
			if !s.reading {
				all = append(all, &candidate{found: each, fn: c.signature(sym)})
			}
		case *class, *alias:
			all = append(all, c.classCandidates(each, s)...)
		default:
			all = append(all, c.valueCandidates(each, s)...)
		}
	}
	return all
}

func (c *checker) classCandidates(each found, s *site) []*candidate {
	cl := c.classOfSymbol(each.symbol)
	if cl == nil {
		return nil
	}
	if s.reading {
		if instance := c.instance(cl, s.span); instance != nil {
			return []*candidate{{found: each, value: instance}}
		}
		return nil
	}
	if method, _ := c.singleMethod(cl.self); method != nil {
		cl = c.adapterOf(cl)
	}
	if cl.outerField != nil && each.extension == nil {
		each.extension = c.implicitReceiver(s.span, func(t *ir.Type) bool { return t.As(cl.outerField.Type.Class) != nil })
	}
	var all []*candidate
	if s.only != nil || cl.ir.Kind == ir.PlainClass && !cl.isAbstract() && cl.ir.Annotations["Native"] == nil && !c.isScalar(cl.self) &&
		cl.ir != c.nothing.Class {
		for _, constructor := range cl.constructors {
			all = append(all, &candidate{found: each, fn: c.signature(constructor)})
		}
	}
	if instance := c.instance(cl, s.span); instance != nil && s.only == nil &&
		(len(all) == 0 || len(c.membersNamed(typeOf(instance), "invoke")) > 0) {
		all = append(all, c.invocations(instance, each, s)...)
	}
	return all
}

// implicitReceiver returns the nearest implicit receiver whose type suits, or nil.
func (c *checker) implicitReceiver(at diag.Span, suits func(*ir.Type) bool) ir.Expr {
	for s := c.scope; s != nil; s = s.parent {
		if s.receiver != nil {
			if receiver := s.receiver(at); suits(typeOf(receiver)) {
				return receiver
			}
		}
	}
	return nil
}

func (c *checker) valueCandidates(each found, s *site) []*candidate {
	read := &candidate{found: each}
	switch sym := each.symbol.(type) {
	case *variable:
		read.value = c.readVariable(sym, s.nameSpan)
	case *property:
		if sym.awaited && c.frame == c.topLevel || !s.reading && sym.typing == started {
			return nil
		}
		if read.fn = c.signature(sym.getter); !isExtension(sym) {
			read.extension = nil
		}
	default:
		return nil
	}
	if s.reading {
		return []*candidate{read}
	}
	if p := read.fn; p != nil && p.property.typ == nil && p.property.decl.Init != nil && !mayBeFunction(p.property.decl.Init) {
		return nil
	}
	reading := &site{name: s.name, span: s.nameSpan, nameSpan: s.nameSpan, reading: true}
	if !c.suppose(func() bool { return c.bindCandidate(read, reading) == nil }) {
		return nil
	}
	if isExtension(each.symbol) {
		each.extension = nil
	}
	return c.invocations(c.settle(func() ir.Expr { return c.commit(read, reading) }), each, s)
}

func mayBeFunction(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.IntLit, *syntax.DoubleLit, *syntax.StringLit, *syntax.Template, *syntax.BoolLit:
		return false
	}
	return true
}

// invocations returns the ways to call a value. It takes a written receiver only if it is a function that has one.
func (c *checker) invocations(value ir.Expr, origin found, s *site) []*candidate {
	c.force(typeOf(value))
	callee := c.functionView(value)
	if callee == nil {
		if origin.extension != nil || c.isScalar(typeOf(value)) {
			return nil
		}
		var all []*candidate
		for level := range c.levels(&site{name: "invoke", nameSpan: s.nameSpan, receiver: value}) {
			level = slices.DeleteFunc(level, func(each found) bool { return isValue(each.symbol) })
			all = append(all, c.candidates(level, s)...)
		}
		return all
	}
	way := func(receiver ir.Expr) *candidate {
		return &candidate{found: found{symbol: origin.symbol, extension: receiver}, fn: c.describeValue(callee, s, receiver != nil), invoked: callee}
	}
	hasReceiver := typeOf(callee).Receiver
	if origin.extension != nil {
		if !hasReceiver {
			return nil
		}
		return []*candidate{way(origin.extension)}
	}
	all := []*candidate{way(nil)}
	for around := c.scope; around != nil && hasReceiver; around = around.parent {
		for _, receiver := range c.receiversOf(around, s.nameSpan) {
			if c.wouldFit(typeOf(receiver), typeOf(callee).Args[0]) {
				return append(all, way(receiver))
			}
		}
	}
	return all
}

// functionView returns a value under a function type that it has, or nil.
func (c *checker) functionView(value ir.Expr) ir.Expr {
	for _, view := range views(presumed(value)) {
		for _, ancestor := range typeOf(view).Ancestors() {
			if t := typeOf(view); ancestor.Kind == ir.FunctionClass && t.Class == ancestor {
				return view
			} else if ancestor.Kind == ir.FunctionClass {
				return assume(view, t.As(ancestor).WithNullable(t.Nullable))
			}
		}
	}
	return nil
}

// describeValue describes a function value as if it had been declared.
func (c *checker) describeValue(value ir.Expr, s *site, withReceiver bool) *function {
	t := typeOf(value)
	f := &function{declaration: declaration{name: s.name, header: noHeader, home: c.scope}, ir: &ir.Func{Result: t.Result()}, resolution: finished}
	for i, param := range t.Args[:len(t.Args)-1] {
		v := &ir.Var{Name: "p" + strconv.Itoa(i+1), Type: param}
		if i == 0 && withReceiver {
			f.receiver = v
		} else {
			f.params = append(f.params, v)
		}
	}
	f.defaults = make([]syntax.Expr, len(f.params))
	if len(f.params) == 1 && is(f.params[0].Type, c.unit) {
		// resume() is short for resume(Unit).
		f.defaults[0] = &syntax.BadExpr{}
	}
	return f
}

// mismatch says why a candidate does not suit a site.
type mismatch struct {
	stage  stage
	report func()
}

// stage is how far a candidate got.
type stage uint8

const (
	wrongReceiver stage = iota
	nullReceiver
	hidden
	wrongShape
	wrongArgument
)

// bindCandidate gives a candidate's type parameters the bounds that the site implies. It returns nil if all is well.
func (c *checker) bindCandidate(cand *candidate, s *site) *mismatch {
	if cand.fn == nil {
		return nil
	}
	c.effort.Spend(stepsPerExpression + len(cand.fn.params))
	if failure := c.bindReceivers(cand, s); failure != nil {
		return failure
	}
	if !c.isVisible(cand.fn) {
		return &mismatch{hidden, func() { c.reportHidden(cand.fn, s.nameSpan) }}
	}
	if failure := c.matchArguments(cand, s); failure != nil {
		return failure
	}
	for i, arg := range s.args {
		if want := cand.typeOfArgument(i, arg); !c.accepts(arg, want, cand.fn) {
			return &mismatch{wrongArgument, func() { c.reportArgument(cand, s) }}
		}
	}
	return nil
}

func (c *checker) bindReceivers(cand *candidate, s *site) *mismatch {
	f := cand.fn
	cand.types = ir.Substitution{}
	if cand.dispatch != nil {
		cand.types = bindingOf(typeOf(cand.dispatch), f.owner.ir)
	}
	failure := c.bindTypeArgs(cand, s)
	for _, value := range []ir.Expr{cand.dispatch, cand.invoked} {
		if value != nil && mayBeNull(typeOf(value)) {
			return &mismatch{nullReceiver, func() { c.reportNullable(value, s) }}
		}
	}
	if f.receiver != nil {
		if cand.extension == nil {
			return &mismatch{stage: wrongReceiver}
		}
		want, receiver := cand.types.Apply(f.receiver.Type), cand.extension
		if c.viewFitting(receiver, want) == nil {
			if t := typeOf(receiver); t.Nullable && c.wouldFit(t.WithNullable(false), want) {
				return &mismatch{nullReceiver, func() { c.reportNullable(receiver, s) }}
			}
			return &mismatch{stage: wrongReceiver}
		}
	}
	return failure
}

// bindTypeArgs gives each of a candidate's type parameters its written argument, or else an unknown.
func (c *checker) bindTypeArgs(cand *candidate, s *site) (failure *mismatch) {
	f := cand.fn
	params, written := f.typeParams, f.typeParams
	if cl := f.constructs; cl != nil && s.initialises == nil {
		written = params[cl.inherited:]
		if cl.outerField == nil {
			maps.Copy(cand.types, ir.Bind(params[:cl.inherited], cl.self.Args))
		}
	}
	if named, isAlias := cand.symbol.(*alias); isAlias && f.constructs != nil {
		params, written = named.typeParams, named.typeParams
		defer func() { maps.Copy(cand.types, ir.Bind(f.typeParams, cand.types.Apply(named.typ).Args)) }()
	}
	if f.ir.Kind == ir.OperationFunc && cand.dispatch == nil {
		params = slices.Concat(f.owner.ir.TypeParams, params)
		failure = c.bindInstance(cand, s)
	}
	if f.receiver != nil && cand.extension != nil && s.typeArgs == nil {
		c.shareUnknowns(cand, params)
	}
	if len(s.typeArgs) == len(written) {
		maps.Copy(cand.types, ir.Bind(written, s.typeArgs))
	} else if s.typeArgs != nil {
		failure = &mismatch{wrongShape, func() { c.wrongTypeArgCount(s.name, written, s.nameSpan) }}
	}
	if !c.instantiate(params, cand.types, s.span) {
		failure = &mismatch{wrongShape, func() {
			c.errorf(s.nameSpan, "the type arguments of `%s` are not within their bounds", s.name).WithNote("declared: %s", c.describe(f))
		}}
	}
	return failure
}

// shareUnknowns binds a type parameter to an unknown of the receiver that it must equal. The statements of a builder
// then all speak of one unknown, and not each of its own.
func (c *checker) shareUnknowns(cand *candidate, params []*ir.TypeParam) {
	declared, actual := cand.fn.receiver.Type, typeOf(cand.extension)
	if declared.Class == nil || !c.hasUnknowns(actual) {
		return
	}
	if actual = actual.As(declared.Class); actual == nil {
		return
	}
	for i, arg := range declared.Args {
		if slices.Contains(params, arg.Param) && !arg.Nullable && varianceAt(declared, i) == ir.Invariant && c.unknownOf(actual.Args[i]) != nil {
			cand.types[arg.Param] = actual.Args[i]
		}
	}
}

// viewFitting returns a view of an expression that fits a type, or nil.
func (c *checker) viewFitting(e ir.Expr, want *ir.Type) ir.Expr {
	for _, view := range views(e) {
		if c.fits(typeOf(view), want) {
			return view
		}
	}
	return nil
}

func (c *checker) isVisible(f *function) bool {
	if f.owner == nil {
		return true
	}
	if f.ir.Library && f.header.Has(syntax.ModInternal) {
		return c.scope.library
	}
	if !f.header.Has(syntax.ModPrivate | syntax.ModProtected) {
		return true
	}
	owner := f.owner
	if owner.container != nil && owner.container.companion == owner {
		owner = owner.container
	}
	for s := c.scope; s != nil; s = s.parent {
		if s.static && (s.class == owner || f.header.Has(syntax.ModProtected) && ir.Inherits(s.class.ir, owner.ir)) {
			return true
		}
	}
	return false
}

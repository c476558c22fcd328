package typecheck

import (
	"fmt"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// symbol is what a name stands for: a *variable, *function, *property, *class, *alias or *parameter.
type symbol interface{ common() *declaration }

// declaration is what all symbols have.
type declaration struct {
	name   string
	span   diag.Span
	header *syntax.Header
	// home is the scope that the declaration is written in.
	home *scope
	// owner is the class that has it as a member, or nil.
	owner *class
	// outside is the place of a local declaration, or of the local class that it belongs to.
	outside surroundings
}

func (d *declaration) common() *declaration { return d }

var noHeader = &syntax.Header{}

func (c *checker) newDeclaration(name *syntax.Name, header *syntax.Header, home *scope, owner *class) declaration {
	d := declaration{name: name.Text, span: name.Span(), header: header, home: home, owner: owner}
	if owner != nil {
		d.outside = owner.outside
	} else if home.local {
		d.outside = c.surroundings
	}
	return d
}

// progress is the state of something that is worked out on demand.
type progress uint8

const (
	notStarted progress = iota
	started
	finished
)

// once runs work unless it has been started. It reports whether it is finished, which it is not in a cycle.
func (p *progress) once(work func()) bool {
	if *p == notStarted {
		*p = started
		work()
		*p = finished
	}
	return *p == finished
}

// variable is a local variable or a parameter.
type variable struct {
	declaration
	ir *ir.Var
	// read and write are set instead of ir for a delegated variable, and for field in an accessor.
	read  func(at diag.Span) ir.Expr
	write func(at diag.Span, value ir.Expr) ir.Expr
	typ   *ir.Type
}

// function is anything that can be called: also a constructor, an accessor or an operation.
type function struct {
	declaration
	ir *ir.Func
	// decl is nil unless it is written with fun.
	decl *syntax.FunDecl
	// this is the instance, and receiver the extension receiver or an inner class's outer instance. Either may be nil.
	this, receiver *ir.Var
	params         []*ir.Var
	// defaults holds the default of each parameter as written, or nil. An override takes those that it inherits.
	defaults []syntax.Expr
	vararg   *ir.Var
	// typeParams holds the type parameters that a call infers.
	typeParams []*ir.TypeParam
	// scope holds the type parameters.
	scope      *scope
	constructs *class
	// delegatesTo is the constructor of the same class that a constructor calls.
	delegatesTo *function
	property    *property
	overridden  []*function
	// paths counts the ways up through the methods that it overrides.
	paths int
	// abstract and extends, which is set on an extension, are known before the signature is resolved.
	abstract, extends bool

	// resolve works out the signature, and define the body.
	resolve, define                 func()
	resolution, checking, searching progress
	// handled holds the parameterised effects that it has handlers for.
	handled []*ir.Type
}

// property is a top-level, member or extension property.
type property struct {
	declaration
	decl *syntax.PropertyDecl
	// typ is nil until it has been resolved or inferred.
	typ *ir.Type
	// One of field and global is set if the property stores a value or a delegate.
	field  *ir.Field
	global *ir.Global
	// setter is nil for a val.
	getter, setter *function
	initial        ir.Expr
	// awaited is set on a script's top-level variable until the top-level code reaches it.
	awaited              bool
	typing, initialising progress
}

// class is a class, an interface, an object or an effect.
type class struct {
	declaration
	ir   *ir.Class
	decl *syntax.ClassDecl
	// self is the class applied to its own parameters, of which the first few are inherited from around it.
	self      *ir.Type
	inherited int
	// static holds what is reached without an instance, and scope, its child, the type parameters.
	static, scope *scope
	members       map[string][]symbol
	// ordered holds the members and nested declarations in source order.
	ordered      []symbol
	constructors []*function
	// initialiser is the constructor that runs the initialisers of properties, and initialiserScope is where.
	initialiser      *function
	initialiserScope *scope
	companion        *class
	// container is the class that this one is nested in, and outerField holds an inner class's instance of it.
	container  *class
	outerField *ir.Field
	// captures holds what a local class takes from around it.
	captures []*capture
	// adapter implements a fun interface by calling a function value.
	adapter *class
	// entry is set on the class of an enum entry that has a body.
	entry *syntax.EnumEntry

	// forwarded holds the methods that are made to pass their calls on.
	forwarded []*function
	// effect is the declaration of an effect, and instances those of its instances that the script spells out.
	effect    *syntax.EffectDecl
	instances []*ir.Type
	// damaged is set if a supertype has been reported, so that what follows from its absence is not.
	damaged bool

	heading, layout, searching progress
}

// alias is a type alias, an effect alias, or a name that an import gives to something.
type alias struct {
	declaration
	decl       syntax.Decl
	typeParams []*ir.TypeParam
	typ        *ir.Type
	row        *ir.Row
	resolution progress
}

// parameter is a type parameter or a row parameter.
type parameter struct {
	declaration
	typ *ir.TypeParam
	row *ir.RowParam
}

// scope maps names to symbols.
type scope struct {
	parent *scope
	names  map[string][]symbol
	// local scopes are inside a function. Their names come before those of any implicit receiver.
	local, library bool
	// receiver gives the implicit receiver that the scope adds, if it adds one. Its label is for this@label.
	receiver func(at diag.Span) ir.Expr
	label    string
	// class is the innermost class around the scope. The scope is that class's static one if static is set.
	class  *class
	static bool
	// typeParams holds all the type parameters that can be named here.
	typeParams []*ir.TypeParam
	// effects holds the instances that a handler or a declared row puts in scope.
	effects []*ir.Type
	// end is the offset at which a local scope ends.
	end int
}

func (s *scope) child() *scope {
	return &scope{parent: s, local: s.local, library: s.library, class: s.class, typeParams: s.typeParams, end: s.end}
}

func (s *scope) localChild(extent diag.Span) *scope {
	child := s.child()
	child.local, child.end = true, extent.End
	return child
}

func (s *scope) add(name string, sym symbol) {
	if s.names == nil {
		s.names = map[string][]symbol{}
	}
	s.names[name] = append(s.names[name], sym)
}

// bind adds a symbol to a scope, unless it clashes with one that is there.
func (c *checker) bind(s *scope, sym symbol) {
	if d := sym.common(); d.name != "_" && !c.clashes(s.names[d.name], sym) {
		s.add(d.name, sym)
		c.host.table.note(d.span, sym, nil)
	}
}

func (c *checker) clashes(others []symbol, sym symbol) bool {
	for _, other := range others {
		if space := namespace(sym); space != "" && space == namespace(other) && !areApart(sym, other) {
			c.errorf(sym.common().span, "`%s` is already declared %s", sym.common().name, other.common().placeFrom(sym.common().span)).
				WithHint("rename one of them")
			return true
		}
	}
	return false
}

// placeFrom says where a declaration is, to a reader who is at another place.
func (d *declaration) placeFrom(at diag.Span) string {
	if d.span.Source != at.Source {
		return fmt.Sprintf("on line %d of %s", d.span.Line(), d.span.File())
	}
	return fmt.Sprintf("on line %d", d.span.Line())
}

// isHiddenFrom reports whether a symbol is a private function or property at the top of another file.
func isHiddenFrom(sym symbol, at diag.Span) bool {
	d := sym.common()
	return d.header.Has(syntax.ModPrivate) && d.span.Source != at.Source && d.home.class == nil && !d.home.library && namespace(sym) != "type"
}

func areApart(a, b symbol) bool {
	return isHiddenFrom(a, b.common().span) && isHiddenFrom(b, a.common().span)
}

// namespace names the group within which a symbol's name must be unique. It is empty for what can be overloaded.
func namespace(sym symbol) string {
	switch sym := sym.(type) {
	case *function:
		return ""
	case *property:
		if sym.decl.Receiver != nil {
			return ""
		}
		return "value"
	case *variable:
		return "value"
	}
	return "type"
}

// frame is a function whose body is being checked.
type frame struct {
	fn     *ir.Func
	parent *frame
	// label is for return@label. A lambda is not left by a return without one.
	label  string
	lambda bool
	// transparent frames may be left by return, break and continue.
	transparent bool
	// inPlace frames run only while the call that they are passed to does, and with once set exactly once.
	inPlace, once bool
	// siblingsEnd is where the lambdas end that are passed to the same call, and are checked after this one.
	siblingsEnd int
	loops       []*loop
	// returned is set once a return to this frame has been seen.
	returned bool
}

// detached finds the outermost frame, from f out to but not including outer, that may run at another time.
func (f *frame) detached(outer *frame) *frame {
	var found *frame
	for ; f != nil && f != outer; f = f.parent {
		if !f.inPlace {
			found = f
		}
	}
	return found
}

func (f *frame) root() *frame {
	for f.parent != nil {
		f = f.parent
	}
	return f
}

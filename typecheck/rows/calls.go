package rows

import (
	"encoding/binary"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// Past these limits calls share a frame, so that time stays linear in the size of the program.
const (
	maxCopyDepth     = 64      // nested frames that are each a copy for one caller
	maxCopiesPerCall = 1000    // copies of the script's functions under one outermost call
	shallowCopyDepth = 3       // copies of them that are nested deeper count towards maxDeepCopies
	maxDeepCopies    = 10_000  // for the whole program
	maxFrames        = 300_000 // all frames; at twice this, type arguments are erased too
)

// frame is one analysis of a function.
type frame struct {
	routine
	id int
	fn *ir.Func
	// env is the frame in which a local function was declared.
	env   *frame
	types ir.Substitution
	vars  map[*ir.Var]*cell
	// locals holds the local functions that it declares, and exits where each return or break inside it goes.
	locals map[*ir.Func]bool
	exits  map[any]exit

	// caller is set if the frame is a copy for one call, and receiver if that was a virtual call.
	caller   *frame
	receiver *value
	// copies counts the frames under the outermost call that led here.
	copies *int
	depth  int
}

// exit is where a jump goes, and where it leaves its value.
type exit struct {
	row    *row
	result *cell
}

// frameKey says which calls have the same frame.
type frameKey struct {
	fn          *ir.Func
	env         *frame
	types, args string
	// site is set if the function gives its caller something new, which must not be confused with another caller's.
	site any
	in   *frame
}

type frameTable struct {
	frames     map[frameKey]*frame
	dispatches map[frameKey]*routine
	callables  map[view]*routine
	defaults   map[*ir.Var]*ir.Func
	unvisited  []*frame
	deepCopies int
}

func newFrameTable() frameTable {
	return frameTable{
		frames: map[frameKey]*frame{}, dispatches: map[frameKey]*routine{}, callables: map[view]*routine{},
		defaults: map[*ir.Var]*ir.Func{},
	}
}

// callSite is a call of a declared function.
type callSite struct {
	fn    *ir.Func
	types []*typ
	args  []*cell
	// written holds the arguments as written. A nil one takes its default; with alsoDefaults, any of them may.
	written      []ir.Expr
	alsoDefaults bool
	virtual      bool
	receiver     *value
	env          *frame
	// site tells this call from the others in its frame.
	site any
	at   diag.Span
}

// call charges a call to the scope, and returns the cell of its result.
func (s *scope) call(c callSite) *cell {
	s.effort.Spend(stepsPerEdge * len(c.args))
	c.types = s.erase(c.types, func(t *typ) bool { return t.depth <= maxTypeDepth && len(s.frames) < 2*maxFrames })
	types := bind(c.env.substitution(), c.fn.TypeParams, c.types)
	c.args = s.arguments(c, types)
	var callee *routine
	switch {
	case c.virtual && isAbstractOrOpen(c.fn):
		callee = s.dispatch(c, types)
	case c.fn.Body == nil:
		return s.external(c, types)
	default:
		callee = s.frameFor(c, types)
	}
	s.charge(callee.row, c.at)
	return callee.result
}

func (f *frame) substitution() ir.Substitution {
	if f == nil {
		return nil
	}
	return f.types
}

// arguments returns a cell for each parameter, at the parameter's type and with defaults filled in.
func (s *scope) arguments(c callSite, types ir.Substitution) []*cell {
	args := make([]*cell, len(c.fn.Params))
	copy(args, c.args)
	for i, param := range c.fn.Params {
		t := s.resolve(types, param.Type)
		if c.alsoDefaults || i < len(c.written) && c.written[i] == nil {
			args[i] = s.union(t, args[i], s.callDefault(c, args[:i]))
		}
		args[i] = s.as(args[i], t)
	}
	return args
}

// callDefault evaluates the default of the parameter that follows args, as a function of those before it. An
// override has the defaults of the method that it overrides.
func (s *scope) callDefault(c callSite, args []*cell) *cell {
	fn, param := c.fn, c.fn.Params[len(args)]
	if param.Default == nil {
		var inherited []*cell
		for _, parent := range fn.Overrides {
			super := s.resolve(bind(nil, fn.TypeParams, c.types), fn.Params[0].Type).As(parent.Owner)
			up := c
			up.fn, up.types = parent, slices.Concat(s.intern(super).args, ownTypeArgs(c))
			inherited = append(inherited, s.callDefault(up, args))
		}
		return s.union(s.resolve(bind(nil, fn.TypeParams, c.types), param.Type), inherited...)
	}
	if _, constant := param.Default.(*ir.Const); constant {
		return nil
	}
	if s.defaults[param] == nil {
		s.defaults[param] = &ir.Func{
			Name: fn.Name, Kind: ir.PlainFunc, Owner: fn.Owner, Library: fn.Library,
			TypeParams: typeParamsOf(fn), Params: fn.Params[:len(args)], Result: param.Type, Body: param.Default,
		}
	}
	return s.call(callSite{fn: s.defaults[param], types: c.types, args: args, env: c.env, site: c.site, at: c.at})
}

// typeParamsOf returns the type parameters in scope in a function: for an operation, its effect's come first.
func typeParamsOf(fn *ir.Func) []*ir.TypeParam {
	if fn.Kind == ir.OperationFunc {
		return slices.Concat(fn.Owner.TypeParams, fn.TypeParams)
	}
	return fn.TypeParams
}

// ownTypeArgs returns the type arguments of a call of a method, without those of its class.
func ownTypeArgs(c callSite) []*typ { return c.types[min(len(c.fn.Owner.TypeParams), len(c.types)):] }

// union returns a cell with the values of several.
func (a *analysis) union(t *typ, cells ...*cell) *cell {
	cells = slices.DeleteFunc(cells, func(c *cell) bool { return c == nil })
	if len(cells) == 1 {
		return a.as(cells[0], t)
	}
	joined := a.cellFor(t)
	for _, c := range cells {
		a.flow(c, joined)
	}
	return joined
}

// keyOf identifies a call, and reports whether its frame is a copy for this caller.
func (s *scope) keyOf(c callSite, types ir.Substitution) (key frameKey, isCopy bool) {
	key = frameKey{fn: c.fn, env: c.env, types: typesKey(c.types)}
	var args []byte
	for _, arg := range c.args {
		id := 0
		if arg != nil {
			id, isCopy = arg.id, isCopy || arg.pool == nil
		}
		args = binary.AppendUvarint(args, uint64(id))
	}
	key.args = string(args)
	if s.resolve(types, c.fn.Result).carries {
		key.site, key.in, isCopy = c.site, s.frame, true
	}
	return key, isCopy || c.env != nil
}

func (s *scope) frameFor(c callSite, types ir.Substitution) *routine {
	key, isCopy := s.keyOf(c, types)
	if known := s.frames[key]; known != nil {
		return &known.routine
	}
	if !isCopy {
		return &s.newFrame(key, types, c.args).routine
	}
	copies := s.frame.copies
	if copies == nil {
		copies = new(int)
	}
	recursion := s.frame.recursion(c)
	if recursion != nil || !s.affordCopy(c.fn, copies) {
		return s.enterShared(s.sharedFrame(c, types, recursion), c.args)
	}
	f := s.newFrame(key, types, c.args)
	f.caller, f.receiver, f.copies, f.depth = s.frame, c.receiver, copies, s.frame.depth+1
	return &f.routine
}

// affordCopy reports whether the limits allow one more copy, and if so counts it.
func (s *scope) affordCopy(fn *ir.Func, copies *int) bool {
	deep := s.frame.depth >= shallowCopyDepth
	switch {
	case s.frame.depth >= maxCopyDepth || len(s.frames) >= maxFrames:
		return false
	case fn.Library:
		return true
	case *copies >= maxCopiesPerCall || deep && s.deepCopies >= maxDeepCopies:
		return false
	case deep:
		s.deepCopies++
	}
	*copies++
	return true
}

// recursion returns the outermost caller that a call repeats, or nil. A method that passes the work on to an object
// that was there before, as each stage of a sequence does, is not repeating itself.
func (f *frame) recursion(c callSite) *frame {
	var outermost *frame
	for ; f != nil; f = f.caller {
		delegates := c.receiver != nil && f.receiver != nil && c.receiver != f.receiver && c.receiver.id < f.id
		if f.fn == c.fn && !delegates {
			outermost = f
		}
	}
	return outermost
}

// sharedFrame returns the one frame for all the calls under recursion, or in the whole program if that is nil.
func (s *scope) sharedFrame(c callSite, types ir.Substitution, recursion *frame) *frame {
	key := frameKey{fn: c.fn, env: c.env, types: typesKey(c.types), args: "shared", in: recursion}
	f := s.frames[key]
	if f == nil {
		params := make([]*cell, len(c.args))
		for i, param := range c.fn.Params {
			params[i] = s.cellFor(s.resolve(types, param.Type))
		}
		f = s.newFrame(key, types, params)
		if recursion != nil {
			f.caller, f.copies, f.depth = recursion, recursion.copies, recursion.depth+1
		}
	}
	return f
}

// enterShared passes arguments to a shared frame. The frame takes the handlers that it names and passes down for ones
// that it may have been given, so a caller outside it is spared operations on those, unless it did pass them.
func (s *scope) enterShared(f *frame, args []*cell) *routine {
	for i, arg := range args {
		s.flow(arg, f.params[i])
	}
	if s.frame.isUnder(f) {
		return &f.routine
	}
	call := &routine{row: s.newRow(), result: f.result}
	f.row.connect(edge{to: call.row, change: func(l label, count int) (label, int) {
		h := l.named
		if h != nil && !h.Shallow && h.frame.isUnder(f) && !slices.ContainsFunc(args, func(c *cell) bool { return c != nil && c.has(h.name) }) {
			count = 0
		}
		return l, count
	}})
	return call
}

func (f *frame) isUnder(other *frame) bool {
	for f != nil && f != other {
		f = f.caller
	}
	return f != nil
}

func (a *analysis) newFrame(key frameKey, types ir.Substitution, params []*cell) *frame {
	a.effort.Spend(stepsPerFrame + stepsPerEdge*len(types))
	f := &frame{id: a.tick(), fn: key.fn, env: key.env, types: types}
	f.routine = routine{row: a.newRow(), params: params, result: a.cellFor(a.resolve(types, key.fn.Result))}
	a.frames[key], a.unvisited = f, append(a.unvisited, f)
	return f
}

// visitFrames works from a queue, so that a long chain of calls takes no stack.
func (a *analysis) visitFrames() {
	for len(a.unvisited) > 0 {
		f := takeFirst(&a.unvisited)
		if !f.fn.Library {
			a.effort.At(f.fn.Span)
		}
		s := scope{analysis: a, frame: f, function: nameOf(f.fn), library: f.fn.Library}
		s.define(f.fn, &f.routine)
	}
}

func nameOf(fn *ir.Func) string {
	switch {
	case fn.Owner == nil || fn.Kind == ir.LambdaFunc:
		return fn.Name
	case fn.Kind == ir.ConstructorFunc:
		return fn.Owner.Name
	}
	return fn.Owner.Name + "." + fn.Name
}

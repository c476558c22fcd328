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
	maxCopiesPerCall = 1000    // such frames under one outermost call
	maxFrames        = 200_000 // all frames; at twice this, type arguments are erased too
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
	c.types = s.erase(c.types, func(t *typ) bool { return t.depth <= maxTypeDepth && len(s.frames) < 2*maxFrames })
	types := bind(c.env.substitution(), c.fn.TypeParams, c.types)
	c.args = s.arguments(c, c.fn.TypeParams, types)
	var callee *routine
	switch {
	case c.virtual && isAbstractOrOpen(c.fn):
		callee = s.dispatch(c, types)
	case c.fn.Body == nil:
		return s.external(c, types)
	default:
		callee = &s.frameFor(c, types).routine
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
func (s *scope) arguments(c callSite, typeParams []*ir.TypeParam, types ir.Substitution) []*cell {
	args := make([]*cell, len(c.fn.Params))
	copy(args, c.args)
	for i, param := range c.fn.Params {
		t := s.resolve(types, param.Type)
		if c.alsoDefaults || i < len(c.written) && c.written[i] == nil {
			if fn := s.defaultOf(c.fn, i, typeParams); fn != nil {
				filled := s.call(callSite{fn: fn, types: c.types, args: args[:i], env: c.env, site: c.site, at: c.at})
				args[i] = s.union(t, args[i], filled)
			}
		}
		args[i] = s.as(args[i], t)
	}
	return args
}

// defaultOf returns a parameter's default as a function of the parameters before it, or nil if it can do nothing.
func (a *analysis) defaultOf(fn *ir.Func, index int, typeParams []*ir.TypeParam) *ir.Func {
	param := fn.Params[index]
	if _, constant := param.Default.(*ir.Const); constant || param.Default == nil {
		return nil
	}
	if a.defaults[param] == nil {
		a.defaults[param] = &ir.Func{
			Name: fn.Name, Kind: fn.Kind, Owner: fn.Owner, Library: fn.Library,
			TypeParams: typeParams, Params: fn.Params[:index], Result: param.Type, Body: param.Default,
		}
	}
	return a.defaults[param]
}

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

func (s *scope) frameFor(c callSite, types ir.Substitution) *frame {
	key, isCopy := s.keyOf(c, types)
	if known := s.frames[key]; known != nil {
		return known
	}
	if !isCopy {
		return s.newFrame(key, types, c.args)
	}
	copies := s.frame.copies
	if copies == nil {
		copies = new(int)
	}
	recursion := s.frame.recursion(c)
	if recursion != nil || s.frame.depth >= maxCopyDepth || *copies >= maxCopiesPerCall || len(s.frames) >= maxFrames {
		return s.sharedFrame(c, types, recursion)
	}
	*copies++
	f := s.newFrame(key, types, c.args)
	f.caller, f.receiver, f.copies, f.depth = s.frame, c.receiver, copies, s.frame.depth+1
	return f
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
	for i, arg := range c.args {
		s.flow(arg, f.params[i])
	}
	return f
}

func (a *analysis) newFrame(key frameKey, types ir.Substitution, params []*cell) *frame {
	f := &frame{id: a.tick(), fn: key.fn, env: key.env, types: types}
	f.routine = routine{row: a.newRow(), params: params, result: a.cellFor(a.resolve(types, key.fn.Result))}
	a.frames[key], a.unvisited = f, append(a.unvisited, f)
	return f
}

// visitFrames works from a queue, so that a long chain of calls takes no stack.
func (a *analysis) visitFrames() {
	for len(a.unvisited) > 0 {
		f := takeFirst(&a.unvisited)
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

// isAbstractOrOpen reports whether the receiver chooses the code of a method. The runtime does the choosing for
// intrinsics such as toString.
func isAbstractOrOpen(fn *ir.Func) bool {
	return fn.Virtual && len(fn.Params) > 0 && fn.Annotations["Intrinsic"] == nil && fn.Owner.Annotations["Native"] == nil
}

// dispatch returns the union of the overrides that a virtual call may reach.
func (s *scope) dispatch(c callSite, types ir.Substitution) *routine {
	key, _ := s.keyOf(c, types)
	if known := s.dispatches[key]; known != nil {
		return known
	}
	union := &routine{row: s.newRow(), result: s.cellFor(s.resolve(types, c.fn.Result))}
	s.dispatches[key] = union
	inner := scope{analysis: s.analysis, frame: s.frame, row: union.row, library: true}
	owner := s.classOf(c.fn.Owner)
	c.args[0].watch(func(v *value) {
		switch {
		case !v.is(owner):
		case v.assumed != nil:
			union.row.include(v.assumed)
			s.flow(s.assumedResult(v, s.resolve(types, c.fn.Result)), union.result)
		default:
			for _, method := range s.implementations(v.typ.class, c.fn) {
				s.flow(inner.callMethod(v, method, c), union.result)
			}
		}
	})
	return union
}

// callMethod calls the override that one receiver has for the method of a call.
func (s *scope) callMethod(receiver *value, method *ir.Func, c callSite) *cell {
	var types []*typ
	if super := receiver.typ.As(method.Owner); super != nil {
		// Generated code does not know these type arguments, so no effect instance may rest on them.
		types = s.erase(s.intern(super).args, func(t *typ) bool { return t.carries })
	}
	types = append(types, c.types[min(len(c.fn.Owner.TypeParams), len(c.types)):]...)
	args := append([]*cell{receiver.self}, c.args[1:]...)
	return s.call(callSite{fn: method, types: types, args: args, receiver: receiver, site: c.site})
}

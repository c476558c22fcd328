package typecheck

import (
	"maps"
	"slices"
	"strconv"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// capture is something from around a local class that its instances keep in a field.
type capture struct {
	// param stands for it in a constructor.
	param *ir.Var
	field *ir.Field
	// value makes it, where an instance is made.
	value func(at diag.Span) ir.Expr
}

// captureKey names a variable's value, the way to assign it, or a local function.
type captureKey struct {
	subject any
	setter  bool
}

// capturer rewrites a local class so that it mentions nothing local from around it. A val is copied. A var or a local
// function is reached through a lambda, so that it stays shared.
type capturer struct {
	*checker
	class    *class
	declared map[any]bool
	captures map[captureKey]*capture
}

// captured returns the first arguments of a constructor of the class.
func (c *checker) captured(cl *class, at diag.Span) []ir.Expr {
	args := make([]ir.Expr, len(cl.captures))
	for i, each := range cl.captures {
		args[i] = each.value(at)
	}
	return args
}

func (c *checker) captureSurroundings(cl *class) {
	functions := slices.Concat(cl.constructors, cl.forwarded)
	if cl.ir.Primary == nil && cl.initialiser != nil {
		functions = append(functions, cl.initialiser)
	}
	for _, name := range slices.Sorted(maps.Keys(cl.members)) {
		for _, member := range cl.members[name] {
			functions = append(functions, slices.DeleteFunc(accessorsOf(member), func(f *function) bool { return slices.Contains(cl.forwarded, f) })...)
		}
	}
	k := &capturer{checker: c, class: cl, declared: map[any]bool{}, captures: map[captureKey]*capture{}}
	for _, f := range functions {
		c.checkBody(f)
		declaredIn(f.ir, k.declared)
	}
	k.eachExpr(functions, func(e ir.Expr, _ func(*capture) ir.Expr) ir.Expr { k.captureOf(e); return e })
	if len(cl.captures) > 0 {
		k.eachExpr(functions, k.passCaptures)
		k.eachExpr(functions, k.useCaptures)
		for _, f := range functions {
			k.takeCaptures(f)
		}
	}
	k.checkNested(cl)
}

// checkNested refuses local names in the classes that are nested in a local one, which have no fields for them.
func (k *capturer) checkNested(cl *class) {
	for _, member := range cl.ordered {
		if nested, isClass := member.(*class); isClass {
			if k.captureSurroundings(nested); len(nested.captures) > 0 {
				k.errorf(nested.span, "`%s` is nested in a local class, so it cannot use local names", nested.name).
					WithHint("declare it beside `%s`", cl.name)
			}
		}
	}
	if cl.ir.Kind != ir.PlainClass && len(cl.captures) > 0 {
		k.errorf(cl.span, "`%s` cannot use the local names around it", cl.name).WithHint("use a class, or an object expression")
	}
}

// declaredIn adds the variables and local functions that a function declares.
func declaredIn(fn *ir.Func, declared map[any]bool) {
	ir.Inspect(&ir.Lambda{Func: fn}, func(e ir.Expr) bool {
		for _, f := range ir.FunctionsOf(e) {
			if f == nil {
				continue
			}
			for _, param := range f.Params {
				declared[param] = true
			}
		}
		switch e := e.(type) {
		case *ir.Let:
			declared[e.Var] = true
		case *ir.LocalFunc:
			declared[e.Func] = true
		case *ir.For:
			if declared[e.Var] = true; e.Fallback != nil {
				declared[e.Fallback.Source], declared[e.Fallback.Iterator] = true, true
			}
		case *ir.Try:
			for _, catch := range e.Catches {
				declared[catch.Var] = true
			}
		case *ir.Handle:
			for _, clause := range e.Clauses {
				declared[clause.Resume] = true
			}
		}
		return true
	})
}

// eachExpr rewrites each expression of the functions, parts first. Rewrite is told how to read a capture there.
func (k *capturer) eachExpr(functions []*function, rewrite func(e ir.Expr, read func(*capture) ir.Expr) ir.Expr) {
	for _, f := range functions {
		read := func(each *capture) ir.Expr {
			if f.constructs != nil {
				return get(each.param, f.span)
			}
			return &ir.GetField{Node: ir.Node{Span: f.span, Type: each.field.Type}, Object: get(f.this, f.span), Field: each.field}
		}
		var visit func(*ir.Expr)
		visit = func(e *ir.Expr) {
			ir.Children(*e, visit)
			*e = rewrite(*e, read)
		}
		ir.Children(&ir.Lambda{Func: f.ir}, visit)
	}
}

// captureOf returns the capture that an expression needs, or nil.
func (k *capturer) captureOf(e ir.Expr) *capture {
	switch e := e.(type) {
	case *ir.Get:
		if !e.Var.Mutable {
			return k.capture(captureKey{subject: e.Var}, func(at diag.Span) ir.Expr { return get(e.Var, at) })
		}
		return k.captureLambda(captureKey{subject: e.Var}, nil, e.Var.Type, func(at diag.Span, _ []ir.Expr) ir.Expr { return get(e.Var, at) })
	case *ir.Set:
		return k.captureLambda(captureKey{e.Var, true}, []*ir.Type{e.Var.Type}, k.unit, func(at diag.Span, args []ir.Expr) ir.Expr {
			return &ir.Set{Node: ir.Node{Span: at, Type: k.unit}, Var: e.Var, Value: args[0]}
		})
	case *ir.Call:
		if e.Func.Kind != ir.LambdaFunc || k.declared[e.Func] {
			return nil
		}
		if len(e.Func.TypeParams) > 0 || slices.Contains(e.Args, nil) {
			k.errorf(e.Span, "a local class cannot call a local function that is generic, or leave out its arguments").
				WithHint("move `%s` to the top level", e.Func.Name)
			return nil
		}
		return k.captureLambda(captureKey{subject: e.Func}, typesOfVars(e.Func.Params), e.Type, func(at diag.Span, args []ir.Expr) ir.Expr {
			return &ir.Call{Node: ir.Node{Span: at, Type: e.Type}, Func: e.Func, Args: args}
		})
	}
	return nil
}

func (k *capturer) capture(key captureKey, value func(diag.Span) ir.Expr) *capture {
	if k.captures[key] == nil && !k.declared[key.subject] {
		name, t := "captured "+strconv.Itoa(len(k.captures)), typeOf(value(k.class.span))
		made := &capture{value: value, param: &ir.Var{Name: name, Type: t}, field: &ir.Field{Name: name + " kept", Owner: k.class.ir, Type: t}}
		k.captures[key], k.declared[made.param] = made, true
		k.class.captures, k.class.ir.Fields = append(k.class.captures, made), append(k.class.ir.Fields, made.field)
	}
	return k.captures[key]
}

func (k *capturer) captureLambda(key captureKey, params []*ir.Type, result *ir.Type, body func(diag.Span, []ir.Expr) ir.Expr) *capture {
	return k.capture(key, func(at diag.Span) ir.Expr {
		fn := &ir.Func{Name: "lambda", Span: at, Kind: ir.LambdaFunc, Result: result, Library: k.class.ir.Library}
		var args []ir.Expr
		for _, t := range params {
			param := &ir.Var{Name: "value", Span: at, Type: t}
			fn.Params, args = append(fn.Params, param), append(args, get(param, at))
		}
		fn.Body = body(at, args)
		return &ir.Lambda{Node: ir.Node{Span: at, Type: k.functionType(params, result)}, Func: fn}
	})
}

// passCaptures completes the class's calls of its own constructors, which were checked before its captures were known.
func (k *capturer) passCaptures(e ir.Expr, read func(*capture) ir.Expr) ir.Expr {
	var kept []ir.Expr
	for _, each := range k.class.captures {
		kept = append(kept, read(each))
	}
	if made, isNew := e.(*ir.New); isNew && made.Constructor.Owner == k.class.ir {
		made.Args = slices.Insert(made.Args, 0, kept...)
	} else if call, isCall := e.(*ir.Call); isCall && call.Func.Kind == ir.ConstructorFunc && call.Func.Owner == k.class.ir {
		call.Args = slices.Insert(call.Args, 1, kept...)
	}
	return e
}

func (k *capturer) useCaptures(e ir.Expr, read func(*capture) ir.Expr) ir.Expr {
	needed := k.captureOf(e)
	if needed == nil {
		return e
	}
	invoke := &ir.Invoke{Node: *e.Info(), Callee: read(needed)}
	switch e := e.(type) {
	case *ir.Get:
		if !e.Var.Mutable {
			return invoke.Callee
		}
	case *ir.Set:
		invoke.Args = []ir.Expr{e.Value}
	case *ir.Call:
		invoke.Args = e.Args
	}
	return invoke
}

// takeCaptures makes a constructor take the captures, and store them before it does anything else.
func (k *capturer) takeCaptures(f *function) {
	if f.constructs == nil || f.ir.Body == nil {
		return
	}
	body := &ir.Block{Node: ir.Node{Span: f.span, Type: k.unit}}
	for i, each := range k.class.captures {
		f.ir.Params = slices.Insert(f.ir.Params, 1+i, each.param)
		body.Exprs = append(body.Exprs, &ir.SetField{Node: body.Node, Object: get(f.this, f.span), Field: each.field, Value: get(each.param, f.span)})
	}
	body.Exprs = append(body.Exprs, f.ir.Body)
	f.ir.Body = body
}

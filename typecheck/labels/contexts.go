package labels

import "github.com/effc/effc/typecheck/ir"

// context is one function as called from one chain of places. It lasts for the whole analysis, so that code which runs
// again finds the same cells and objects.
type context struct {
	fn *ir.Func
	// closures holds the function values that were called, whose contexts have the outer variables.
	closures cell
	// variables is keyed by *ir.Var, or by the *ir.Func of a local function.
	variables map[any]*variable
	targets   map[any]*scope
	// reified holds the type arguments that the function can ask about.
	reified   ir.Substitution
	parts     map[part]any
	summary   summary
	recursive bool
}

// part names something that a context keeps: a site, and which of that site's things it is.
type part struct{ site, role any }

type variable struct {
	cell
	birthTime int
	scope     *scope
}

// kept returns a part of a context, and makes it the first time.
func kept[T any](c *context, key part, create func() *T) *T {
	if known, ok := c.parts[key]; ok {
		return known.(*T)
	}
	if c.parts == nil {
		c.parts = map[part]any{}
	}
	made := create()
	c.parts[key] = made
	return made
}

func (c *context) target(key any, s *scope) {
	if c.targets == nil {
		c.targets = map[any]*scope{}
	}
	c.targets[key] = s
}

// around visits a context and then, until visit returns true, those that its function was written in. It passes on
// what chose among the closures on the way.
func (a *analysis) around(c *context, chosen taint, visit func(c *context, chosen taint) bool) {
	if visit(c, chosen) {
		return
	}
	closures := a.read(&c.closures)
	for _, o := range closures.objects {
		a.around(o.scope, chosen.join(closures.taint), visit)
	}
}

func (a *analysis) declare(name *ir.Var, v value) {
	if name.Name != "" && a.inScript() && name.Span.IsValid() && name.Span.Text() == name.Name {
		v.taint = v.taint.through(name.Span, "it is in `%s`", name.Name)
	}
	a.bind(name, name.Mutable, v)
}

func (a *analysis) bind(name any, mutable bool, v value) {
	c := a.context
	known := c.variables[name]
	if mutable {
		// An assignment may have put a later version in its place.
		known = kept(c, part{name, "first"}, a.newVariable)
	} else if known == nil {
		known = a.newVariable()
	}
	a.install(name, known, a.now(), v)
	known.mutable = mutable
}

func (a *analysis) newVariable() *variable {
	v := new(variable)
	v.born, v.initialiser = &v.birthTime, a.initialising
	return v
}

func (a *analysis) install(name any, version *variable, born int, v value) {
	if a.context.variables == nil {
		a.context.variables = map[any]*variable{}
	}
	a.context.variables[name], version.birthTime, version.scope = version, born, a.scope
	a.grow(&version.cell, v)
}

func (a *analysis) lookUp(name any) (v value) {
	if own := a.context.variables[name]; own != nil {
		return a.read(&own.cell)
	}
	a.around(a.context, nil, func(c *context, chosen taint) bool {
		found := c.variables[name]
		if found != nil {
			v = v.join(a.read(&found.cell)).with(chosen)
		}
		return found != nil
	})
	return v
}

// assign forgets a variable's old value if no run can see that again: the assignment is on every way from the
// declaration, and no other function has the variable.
func (a *analysis) assign(e *ir.Set) {
	v := a.eval(e.Value)
	if a.dead {
		return
	}
	if a.inScript() {
		v.taint = v.taint.through(a.site, "it is assigned to `%s`", e.Var.Name)
	}
	if own := a.context.variables[e.Var]; own != nil && own.mutable && own.scope == a.scope && !a.isCaptured(a.context.fn, e.Var) {
		version := kept(a.context, part{e, "version"}, a.newVariable)
		version.mutable = true
		a.install(e.Var, version, own.birthTime, v)
		return
	}
	a.around(a.context, nil, func(c *context, chosen taint) bool {
		found := c.variables[e.Var]
		if found != nil {
			a.write(&found.cell, v.with(chosen))
		}
		return found != nil
	})
}

func (a *analysis) closure(fn *ir.Func) value {
	o := a.allocate(fn, closure)
	o.fn, o.scope = fn, a.context
	if !o.site.IsValid() {
		o.site = a.site
	}
	return o.value()
}

// resolve replaces reified type parameters by their arguments. There are several answers where contexts are shared.
func (a *analysis) resolve(t *ir.Type) *ir.Type {
	a.around(a.context, nil, func(c *context, _ taint) bool {
		if c.reified != nil {
			t = c.reified.Apply(t)
		}
		return false
	})
	return t
}

func (a *analysis) inScript() bool { return a.context.fn != nil && !a.isLibrary(a.context.fn) }

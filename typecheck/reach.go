package typecheck

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// runtimeMethods are the methods that the runtime may call on any instance.
var runtimeMethods = []string{"equals", "hashCode", "toString", "compareTo", "jsonForm"}

// reacher checks the parts of the library, and the generated members, that the script can come to run.
type reacher struct {
	*checker
	seen  map[any]bool
	queue []*ir.Func
	// called holds the names of the virtual methods that are called, and made the classes that have instances.
	called []string
	made   []*class
	// loops holds the loops that need their fallback only if some Iterable is written in the language.
	loops       []*ir.For
	ownIterable bool
}

func (c *checker) reachLibrary() {
	r := &reacher{checker: c, seen: map[any]bool{}, called: slices.Clone(runtimeMethods)}
	for _, entry := range c.program.Entries {
		r.function(entry.Setup)
		if r.function(entry.Func); entry.Func != nil {
			r.decoded(typesOfVars(entry.Func.Params)...)
		}
	}
	for _, fn := range c.program.Funcs {
		r.function(fn)
	}
	if c.host.Actor {
		r.reachStored()
	}
	for loaded := 0; len(r.queue) > 0 || loaded < len(c.program.Classes); {
		for ; loaded < len(c.program.Classes); loaded++ {
			r.loadedClass(c.classes[c.program.Classes[loaded]])
		}
		for ; len(r.queue) > 0; r.queue = r.queue[1:] {
			r.body(r.queue[0])
		}
	}
	for _, loop := range r.loops {
		loop.Fallback = nil
	}
	// A class can have more functions resolved than reached; the later passes expect a type on each.
	for i := 0; i < len(c.program.Classes); i++ {
		for j := 0; j < len(c.program.Classes[i].Methods); j++ {
			method := c.program.Classes[i].Methods[j]
			method.Result = c.resultOf(c.functions[method], method.Span)
		}
	}
}

func (r *reacher) first(key any) bool {
	seen := r.seen[key]
	r.seen[key] = true
	return !seen
}

func (r *reacher) function(fn *ir.Func) {
	if fn != nil && fn.Kind != ir.LambdaFunc && r.first(fn) {
		r.queue = append(r.queue, fn)
	}
}

func (r *reacher) loadedClass(cl *class) {
	r.resolveHeading(cl)
	if cl.ir.Annotations["Native"] != nil || !cl.ir.Library && cl.ir.Kind != ir.EffectClass {
		r.instances(cl)
	}
}

// instances notes that a class has instances, on which any method that is called by name may run.
func (r *reacher) instances(of *class) {
	for _, cl := range r.lineage(of) {
		if r.first(cl) {
			r.layOut(cl)
			r.made = append(r.made, cl)
			for _, name := range r.called {
				r.methods(cl, name)
			}
			for _, f := range cl.forwarded {
				r.function(r.signature(f).ir)
			}
		}
	}
	if !r.ownIterable && of.ir.Annotations["Native"] == nil && of.ir.Kind != ir.InterfaceClass && r.descendsFrom(of.self, "Iterable") {
		r.ownIterable = true
		for _, loop := range r.loops {
			r.fallback(loop)
		}
		r.loops = nil
	}
}

func (r *reacher) methods(cl *class, name string) {
	for _, f := range methodsNamed(cl, name) {
		r.function(r.signature(f).ir)
	}
}

func (r *reacher) body(fn *ir.Func) {
	if f := r.functions[fn]; f != nil {
		r.checkBody(f)
		for _, overridden := range f.overridden {
			// It may hold the defaults.
			r.function(overridden.ir)
		}
	}
	ir.Children(&ir.Lambda{Func: fn}, r.expr)
}

func (r *reacher) fallback(loop *ir.For) {
	r.expr(&loop.Fallback.Start)
	r.expr(&loop.Fallback.HasNext)
	r.expr(&loop.Fallback.Next)
}

func (r *reacher) expr(at *ir.Expr) {
	switch e := (*at).(type) {
	case *ir.Call:
		r.call(e)
	case *ir.New:
		r.function(e.Constructor)
		r.instances(r.classes[e.Constructor.Owner])
	case *ir.GetGlobal:
		r.function(e.Global.Init)
	case *ir.GetField:
		r.layOut(r.classes[e.Field.Owner])
	case *ir.SetField:
		r.layOut(r.classes[e.Field.Owner])
	case *ir.Perform:
		if r.function(e.Op); e.Effect.Class.Host {
			r.decoded(append([]*ir.Type{e.Op.Result}, e.TypeArgs...)...)
		}
	case *ir.Try:
		if len(e.Catches) > 0 && r.program.Builtins.CaughtFault == nil {
			if call, isCall := r.callLibrary("caughtFault", e.Span).(*ir.Call); isCall {
				r.program.Builtins.CaughtFault = call.Func
				r.function(call.Func)
			}
		}
	case *ir.For:
		if e.Fallback != nil && !r.ownIterable {
			r.loops = append(r.loops, e)
			r.expr(&e.Over)
			r.expr(&e.Body)
			return
		}
	}
	ir.Children(*at, r.expr)
}

func (r *reacher) call(e *ir.Call) {
	r.function(e.Func)
	for i, param := range e.Func.TypeParams {
		if param.Reified {
			r.decoded(e.TypeArgs[i])
		}
	}
	if e.Func.Virtual && !slices.Contains(r.called, e.Func.Name) {
		r.called = append(r.called, e.Func.Name)
		for _, cl := range r.made {
			r.methods(cl, e.Func.Name)
		}
	}
}

// decoded notes that values of some types may be made from JSON.
func (r *reacher) decoded(types ...*ir.Type) {
	for _, t := range types {
		r.decoded(t.Args...)
		cl := r.classes[t.Class]
		if cl == nil || !r.first(t.Class) {
			continue
		}
		if cl.ir.Data && cl.ir.Primary != nil {
			r.instances(cl)
			r.function(r.signature(cl.initialiser).ir)
			r.decoded(typesOfVars(cl.initialiser.params)...)
		}
		for _, global := range append([]*ir.Global{cl.ir.Instance}, cl.ir.Entries...) {
			if global != nil {
				r.function(global.Init)
			}
		}
		for _, subclass := range cl.ir.Subclasses {
			r.decoded(r.classes[subclass].self)
		}
	}
}

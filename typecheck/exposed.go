package typecheck

import (
	"slices"

	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// readsNames holds the library's functions that match the names in a class with text.
var readsNames = []string{
	"jsonOf", "toJson", "encodeToString", "decode", "decodeOrNull", "decodeFromString", "jsonSchemaOf", "tool", "enumValueOf",
}

// Exposure says how a declaration's name matters beyond the script's text, or is empty if it does not. How a value is
// printed does not count. The script must be Typed.
func (a *Analysis) Exposure(target Target) string {
	c := a.table.checker
	for _, entry := range c.program.Entries {
		f := c.functions[entry.Func]
		if f != nil && targetOf(f) == target {
			return "it is an entry point"
		}
		if f != nil && slices.ContainsFunc(f.params, func(param *ir.Var) bool { return param.Span == target.Span }) {
			return "it is a key of the script's input"
		}
	}
	for _, cl := range c.classes {
		if cl.ir.Host && cl.ir.Span.Source == target.Span.Source && cl.ir.Span.Start <= target.Span.Start && target.Span.End <= cl.ir.Span.End {
			return "the host knows it by that name"
		}
	}
	for cl := range a.classesAsData() {
		isField := cl.ir.Data && cl.ir.Primary != nil && slices.ContainsFunc(cl.ir.Primary.Params[1:], func(param *ir.Var) bool { return param.Span == target.Span })
		isEntry := slices.ContainsFunc(cl.ir.Entries, func(entry *ir.Global) bool { return entry.Span == target.Span })
		isTag := targetOf(cl) == target && slices.ContainsFunc(cl.ir.Supers, func(super *ir.Type) bool { return super.Class.Sealed })
		if isField || isEntry || isTag {
			return "it may be read from or written to JSON or text, as a part of `" + cl.name + "`"
		}
	}
	if a.isDelegated(target) {
		return "its delegate is given its name"
	}
	return ""
}

func (a *Analysis) isDelegated(target Target) (delegated bool) {
	for _, file := range a.Files() {
		syntax.Inspect(file, func(node syntax.Node) {
			if decl, isProperty := node.(*syntax.PropertyDecl); isProperty && decl.Name.Span() == target.Span && decl.Delegate != nil {
				call, isCall := decl.Delegate.(*syntax.Call)
				delegated = !isCall || call.Callee.Span().Text() != "lazy"
			}
		})
	}
	return delegated
}

// dataClasses holds the script's classes whose instances may be turned into data, or made from it.
type dataClasses map[*class]bool

func (a *Analysis) classesAsData() dataClasses {
	c, all := a.table.checker, dataClasses{}
	var visit func(*ir.Expr)
	visit = func(e *ir.Expr) {
		switch e := (*e).(type) {
		case *ir.Call:
			if e.Func.Library && slices.Contains(readsNames, e.Func.Name) || e.Func.Name == "valueOf" {
				all.add(c, append(typesOfValues(e.Args), e.TypeArgs...)...)
				all.add(c, e.Type)
			}
		case *ir.Perform:
			if e.Effect.Class.Host {
				all.add(c, append(typesOfValues(e.Args), e.Type)...)
			}
		}
		ir.Children(*e, visit)
	}
	for _, entry := range c.program.Entries {
		visit(&entry.Setup.Body)
		if all.add(c, entry.Setup.Result); entry.Func != nil {
			all.add(c, append(typesOfVars(entry.Func.Params), entry.Func.Result)...)
		}
	}
	for fn := range c.functions {
		if !fn.Library && fn.Body != nil && fn.Kind != ir.LambdaFunc {
			visit(&fn.Body)
		}
	}
	return all
}

// typesOfValues looks through the block that widens a value on its way to Json.
func typesOfValues(values []ir.Expr) (types []*ir.Type) {
	for _, value := range values {
		if block, isBlock := value.(*ir.Block); isBlock && len(block.Exprs) == 1 {
			value = block.Exprs[0]
		}
		if value != nil && !typeOf(value).IsFunction() {
			types = append(types, typeOf(value))
		}
	}
	return types
}

// add takes a type parameter or Any to stand for every class.
func (all dataClasses) add(c *checker, types ...*ir.Type) {
	for _, t := range types {
		all.add(c, t.Args...)
		for _, cl := range c.classes {
			if !cl.ir.Library && !all[cl] && (t.Class == nil || t.Class == c.any.Class || ir.Inherits(cl.ir, t.Class)) {
				if all[cl] = true; cl.ir.Data && cl.ir.Primary != nil {
					all.add(c, typesOfVars(cl.ir.Primary.Params[1:])...)
				}
			}
		}
	}
}

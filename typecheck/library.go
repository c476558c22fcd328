package typecheck

import (
	"slices"
	"strconv"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/stdlib"
	"github.com/effc/effc/typecheck/ir"
)

// libraryLoader turns the library's entries into symbols as they are named.
type libraryLoader struct {
	index   *stdlib.Index
	library *scope
	loaded  map[*stdlib.Entry]symbol
}

func newLibraryLoader() libraryLoader {
	return libraryLoader{index: stdlib.Load(), library: &scope{library: true}, loaded: map[*stdlib.Entry]symbol{}}
}

// fromLibrary loads the entries of a name that keep accepts.
func (c *checker) fromLibrary(name string, keep func(*stdlib.Entry) bool) []symbol {
	if name == "assert" && c.host.Tests {
		name = "assertInTest"
	}
	var symbols []symbol
	for _, entry := range c.index.Names[name] {
		if keep(entry) {
			if sym := c.load(entry); sym != nil {
				symbols = append(symbols, sym)
			}
		}
	}
	return symbols
}

func (c *checker) load(entry *stdlib.Entry) symbol {
	if sym, loaded := c.loaded[entry]; loaded {
		return sym
	}
	decl, syntaxErrors := entry.Parse()
	c.errors.Add(syntaxErrors...)
	c.loaded[entry] = nil
	if decl != nil {
		c.loaded[entry] = c.newSymbol(decl, c.library, nil)
	}
	return c.loaded[entry]
}

func (c *checker) isOffered(entry *stdlib.Entry) bool { return !entry.Internal || c.scope.library }

// mayExtend reports, without parsing it, whether an entry could be an extension of one of the types.
func (c *checker) mayExtend(entry *stdlib.Entry, types []*ir.Type) bool {
	if entry.Receiver == "" {
		return false
	}
	named := c.index.Names[entry.Receiver]
	i := slices.IndexFunc(named, func(e *stdlib.Entry) bool { return e.IsType() })
	if i < 0 || entry.Receiver == "Any" {
		return true
	}
	name := entry.Receiver
	if named[i].Keyword == "typealias" {
		target := c.aliasedType(c.load(named[i]).(*alias))
		if target.Class == nil {
			return true
		}
		name = target.Class.Name
	}
	return slices.ContainsFunc(types, func(t *ir.Type) bool { return t.Class == c.nothing.Class || c.descendsFrom(t, name) })
}

// descendsFrom reports whether a type has a supertype of that name, or is nested in one.
func (c *checker) descendsFrom(t *ir.Type, name string) bool {
	return slices.ContainsFunc(t.Ancestors(), func(ancestor *ir.Class) bool {
		known := c.classes[ancestor]
		return ancestor.Name == name || known != nil && known.container != nil && known.container.name == name
	})
}

// libraryClass loads a class that the checker itself needs.
func (c *checker) libraryClass(name string) *class {
	for _, sym := range c.fromLibrary(name, func(e *stdlib.Entry) bool { return e.IsType() }) {
		if found := c.classOfSymbol(sym); found != nil {
			return found
		}
	}
	panic("typecheck: the library has no class " + name)
}

func (c *checker) libraryType(name string, args ...*ir.Type) *ir.Type {
	return &ir.Type{Class: c.libraryClass(name).ir, Args: args}
}

// callLibrary calls a function or constructor of the library, whatever the script has declared.
func (c *checker) callLibrary(name string, at diag.Span, args ...ir.Expr) ir.Expr {
	return c.resolveInLibrary(&site{name: name, span: at, nameSpan: at, args: given(args...)})
}

func (c *checker) resolveInLibrary(s *site) (call ir.Expr) {
	c.within(surroundings{scope: c.library, frame: c.frame, flow: c.flow}, func() {
		call = c.settle(func() ir.Expr { return c.resolve(s) })
	})
	return call
}

// builtins holds the types that the language itself needs.
type builtins struct {
	any, anything, nothing, null, unit, boolean, integer, double, char, text *ir.Type
	// invalid is the type of what has been reported. It fits everywhere, so that one mistake makes one error.
	invalid         *ir.Type
	functionClasses map[int]*ir.Class
}

func (c *checker) loadBuiltins() {
	c.invalid = &ir.Type{Class: &ir.Class{Name: "?", Library: true}}
	c.functionClasses = map[int]*ir.Class{}
	c.any = c.libraryType("Any")
	c.anything = c.any.WithNullable(true)
	c.nothing, c.unit, c.boolean = c.libraryType("Nothing"), c.libraryType("Unit"), c.libraryType("Boolean")
	c.integer, c.double, c.char, c.text = c.libraryType("Int"), c.libraryType("Double"), c.libraryType("Char"), c.libraryType("String")
	c.null = c.nothing.WithNullable(true)
	c.program.Builtins = ir.Builtins{
		Any: c.any.Class, Nothing: c.nothing.Class, Unit: c.unit.Class, Boolean: c.boolean.Class, Int: c.integer.Class,
		Double: c.double.Class, Char: c.char.Class, String: c.text.Class, FunctionClass: c.functionClass,
	}
}

func (c *checker) throwable() *ir.Type {
	t := c.libraryType("Throwable")
	c.program.Builtins.Throwable = t.Class
	return t
}

func (c *checker) functionClass(arity int) *ir.Class {
	if c.functionClasses[arity] == nil {
		made := &ir.Class{Name: "Function" + strconv.Itoa(arity), Kind: ir.FunctionClass, Library: true}
		for i := range arity {
			made.TypeParams = append(made.TypeParams, &ir.TypeParam{Name: "P" + strconv.Itoa(i+1), Variance: ir.Contravariant})
		}
		made.TypeParams = append(made.TypeParams, &ir.TypeParam{Name: "R", Variance: ir.Covariant})
		c.functionClasses[arity] = made
	}
	return c.functionClasses[arity]
}

func (c *checker) functionType(params []*ir.Type, result *ir.Type) *ir.Type {
	return &ir.Type{Class: c.functionClass(len(params)), Args: append(slices.Clone(params), result)}
}

func (c *checker) isInvalid(t *ir.Type) bool {
	return t.Class == c.invalid.Class || slices.ContainsFunc(t.Args, c.isInvalid)
}

// is reports whether t is exactly a builtin that has no arguments.
func is(t, builtin *ir.Type) bool {
	return t != nil && t.Class == builtin.Class && t.Nullable == builtin.Nullable
}

// CheckLibrary checks every declaration of the library, as if a script used it.
func CheckLibrary() diag.List {
	c := newChecker(Host{})
	overloads := map[string][]symbol{}
	for name, entries := range c.index.Names {
		for _, entry := range entries {
			if sym := c.load(entry); sym != nil && !c.clashes(overloads[name], sym) {
				overloads[name] = append(overloads[name], sym)
			}
		}
	}
	for _, entry := range c.index.All {
		c.checkDeclaration(c.load(entry))
	}
	c.checkOverloads(overloads)
	return c.errors
}

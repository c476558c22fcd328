package typecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// declare makes the symbol for a declaration and puts it in a scope.
func (c *checker) declare(decl syntax.Decl, s *scope, owner *class) symbol {
	sym := c.newSymbol(decl, s, owner)
	if sym != nil {
		c.bind(s, sym)
	}
	return sym
}

func (c *checker) newSymbol(decl syntax.Decl, home *scope, owner *class) symbol {
	switch decl := decl.(type) {
	case *syntax.FunDecl:
		return c.declareFunction(decl, home, owner)
	case *syntax.PropertyDecl:
		return c.declareProperty(decl, home, owner)
	case *syntax.ClassDecl:
		return c.declareClass(decl, home, owner)
	case *syntax.EffectDecl:
		return c.declareEffect(decl, home)
	case *syntax.TypeAliasDecl:
		return &alias{declaration: c.newDeclaration(decl.Name, &decl.Header, home, nil), decl: decl}
	case *syntax.EffectAliasDecl:
		return &alias{declaration: c.newDeclaration(decl.Name, &decl.Header, home, nil), decl: decl}
	}
	c.errorf(decl.Span(), "this kind of declaration is not allowed here")
	return nil
}

// checkDeclaration checks all of a declaration, whether or not it is used.
func (c *checker) checkDeclaration(sym symbol) {
	switch sym := sym.(type) {
	case *function:
		c.checkBody(sym)
		if !sym.ir.Library && sym.ir.Kind != ir.LambdaFunc && sym.ir.Body != nil && sym.outside.frame == nil {
			c.program.Funcs = append(c.program.Funcs, sym.ir)
		}
	case *property:
		c.checkProperty(sym)
	case *class:
		c.checkClass(sym)
	case *alias:
		c.resolveAlias(sym)
	}
}

// newFunction makes a function without parameters or a body. As a member, it takes its owner's instance.
func (c *checker) newFunction(d declaration) *function {
	f := &function{declaration: d, scope: d.home.child()}
	f.ir = &ir.Func{
		Name: d.name, Doc: d.header.Doc, Span: d.span, Library: d.home.library, Inline: d.header.Has(syntax.ModInline),
		Annotations: annotationsOf(d.header),
	}
	switch {
	case d.owner != nil && d.owner.ir.Kind == ir.EffectClass:
		f.ir.Kind, f.ir.Owner = ir.OperationFunc, d.owner.ir
	case d.owner != nil:
		f.ir.Kind, f.ir.Owner = ir.MethodFunc, d.owner.ir
		f.this = &ir.Var{Name: "this", Span: d.span, Type: d.owner.self}
		overridable := d.header.Has(syntax.ModOpen|syntax.ModAbstract|syntax.ModOverride) && !d.header.Has(syntax.ModFinal)
		f.ir.Virtual = d.owner.ir.Kind == ir.InterfaceClass || d.owner.ir.Open && overridable
	case d.home.local:
		f.ir.Kind, f.ir.Inline = ir.LambdaFunc, false
	}
	return f
}

func annotationsOf(header *syntax.Header) map[string][]string {
	if len(header.Annotations) == 0 {
		return nil
	}
	all := map[string][]string{}
	for _, annotation := range header.Annotations {
		texts := []string{}
		for _, arg := range annotation.Args {
			if literal, isString := arg.Value.(*syntax.StringLit); isString {
				texts = append(texts, literal.Value)
			}
		}
		all[annotation.Name.Text] = texts
	}
	return all
}

// trusted drops the annotations of a script, since those of the library bind declarations to the runtime.
func trusted(annotations map[string][]string, library bool) map[string][]string {
	if !library {
		return nil
	}
	return annotations
}

func (c *checker) declareFunction(decl *syntax.FunDecl, home *scope, owner *class) *function {
	f := c.newFunction(c.newDeclaration(decl.Name, &decl.Header, home, owner))
	f.decl, f.ir.Span, f.extends = decl, decl.Span(), decl.Receiver != nil
	f.abstract = f.ir.Kind == ir.MethodFunc && !decl.HasBody() && !decl.Has(syntax.ModExternal)
	f.resolve = func() {
		f.typeParams, f.ir.RowParams = c.declareTypeParams(decl.TypeParams, f.scope)
		c.declareReceiver(f, decl.Receiver)
		c.declareParams(f, decl.Params)
		if decl.Result != nil {
			f.ir.Result = c.resolveType(decl.Result, f.scope)
		} else if decl.Expr == nil {
			f.ir.Result = c.unit
		}
		f.ir.Uses = c.resolveRow(decl.Uses, f.scope)
	}
	f.define = func() {
		c.checkBodyIsExpected(f, decl.HasBody())
		c.defineBody(f, &decl.Body, nil)
	}
	return f
}

func (c *checker) declareReceiver(f *function, written syntax.Type) {
	if written != nil {
		f.receiver = &ir.Var{Name: "this", Span: written.Span(), Type: c.resolveType(written, f.scope)}
	}
}

func (c *checker) declareParams(f *function, params []*syntax.Param) {
	for _, param := range params {
		v := &ir.Var{
			Name: param.Name.Text, Span: param.Name.Span(), Type: c.resolveType(param.Type, f.scope),
			NoInline: param.Has(syntax.ModNoinline),
		}
		if param.Has(syntax.ModVararg) {
			if f.vararg != nil {
				c.errorf(param.Span(), "a function can have only one vararg parameter")
			}
			f.vararg, v.Type = v, c.libraryType("Array", v.Type)
		}
		f.params, f.defaults = append(f.params, v), append(f.defaults, param.Default)
	}
}

// signature resolves a function's parameters and, if it is written, its result type.
func (c *checker) signature(f *function) *function {
	f.resolution.once(func() {
		if f.resolve != nil {
			f.resolve()
		}
		f.ir.Annotations = trusted(f.ir.Annotations, f.ir.Library)
		f.ir.TypeParams = f.typeParams
		if f.ir.Kind == ir.MethodFunc {
			f.ir.TypeParams = slices.Concat(f.owner.ir.TypeParams, f.typeParams)
		}
		f.ir.Params = append(slices.DeleteFunc([]*ir.Var{f.this, f.receiver}, func(v *ir.Var) bool { return v == nil }), f.params...)
		f.defaults = append(f.defaults, make([]syntax.Expr, len(f.params)-len(f.defaults))...)
		c.functions[f.ir] = f
		if f.ir.Kind == ir.MethodFunc || f.ir.Kind == ir.OperationFunc {
			f.owner.ir.Methods = append(f.owner.ir.Methods, f.ir)
			c.findOverridden(f)
		}
	})
	return f
}

// checkBody checks a function's body and the defaults of its parameters. It reports false in the midst of doing so.
func (c *checker) checkBody(f *function) bool {
	c.signature(f)
	return f.checking.once(func() {
		if f.define != nil {
			f.define()
		}
	})
}

// resultOf is a function's result type, which may have to be inferred for a use of it.
func (c *checker) resultOf(f *function, use diag.Span) *ir.Type {
	if c.signature(f).ir.Result != nil {
		return f.ir.Result
	}
	if f.property != nil {
		return c.typeOfProperty(f.property, use)
	}
	if !c.checkBody(f) {
		c.errorf(use, "`%s` is recursive, so its result type must be written", f.name).
			WithHint("add `: Type` after the parameters of `%s` on line %d", f.name, f.span.Line())
		return c.invalid
	}
	return f.ir.Result
}

func (c *checker) checkBodyIsExpected(f *function, hasBody bool) {
	switch abstract := f.header.Has(syntax.ModAbstract); {
	case f.ir.Kind == ir.OperationFunc:
		if hasBody {
			c.errorf(f.span, "an operation has no body").WithHint("a `handle` or the host gives it a meaning")
		}
	case f.header.Has(syntax.ModExternal):
		if !f.ir.Library {
			c.errorf(f.span, "a script cannot declare `external` functions").WithHint("declare an `effect` that the host provides")
		}
	case abstract && (hasBody || f.owner == nil || !f.owner.isAbstract()):
		c.errorf(f.span, "the abstract `%s` must have no body, and be in an abstract class", f.name)
	case !hasBody && !abstract && (f.owner == nil || f.owner.ir.Kind != ir.InterfaceClass):
		c.errorf(f.span, "`%s` has no body", f.name).WithHint("write `{ … }` or `= …`")
	}
}

// bodyScope is the scope in which a function's receivers and parameters are visible.
func (c *checker) bodyScope(f *function) *scope {
	s := f.scope
	if f.this != nil {
		s = c.instanceScope(s, f.owner, c.reader(f.this))
	}
	if f.receiver != nil && f.constructs == nil {
		s = s.child()
		s.receiver, s.label = c.reader(f.receiver), strings.TrimSuffix(f.name, "=")
	}
	s = s.localChild(f.ir.Span)
	if f.ir.Uses != nil {
		for _, item := range f.ir.Uses.Items {
			if item.Effect != nil {
				s.effects = append(s.effects, item.Effect)
			}
		}
	}
	return s
}

func (c *checker) reader(v *ir.Var) func(diag.Span) ir.Expr {
	return func(at diag.Span) ir.Expr { return c.narrow(get(v, at)) }
}

func get(v *ir.Var, at diag.Span) ir.Expr {
	return &ir.Get{Node: ir.Node{Span: at, Type: v.Type}, Var: v}
}

// instanceScope adds the implicit receiver of a class's members, and those of the classes that it is an inner class of.
func (c *checker) instanceScope(s *scope, of *class, instance func(diag.Span) ir.Expr) *scope {
	if field := of.outerField; field != nil {
		s = c.instanceScope(s, of.container, func(at diag.Span) ir.Expr {
			return &ir.GetField{Node: ir.Node{Span: at, Type: field.Type}, Object: instance(at), Field: field}
		})
	}
	s = s.child()
	s.receiver, s.label = instance, of.name
	return s
}

// inFunction runs check as a part of a function's body.
func (c *checker) inFunction(f *function, s *scope, check func()) {
	inner := surroundings{scope: s, frame: &frame{fn: f.ir, parent: f.outside.frame, label: f.name}}
	inner.flow.latest = f.outside.flow.latest
	c.within(inner, check)
}

// bindParams brings a function's parameters into scope, checking the default of each among those before it.
func (c *checker) bindParams(f *function) {
	for i, param := range f.params {
		if f.defaults[i] != nil && len(f.overridden) == 0 {
			param.Default = c.value(f.defaults[i], param.Type)
		}
		c.bindVar(param)
	}
}

// defineBody checks a written body. Prepare, if it is not nil, may add to the scope.
func (c *checker) defineBody(f *function, body *syntax.Body, prepare func()) {
	c.inFunction(f, c.bodyScope(f), func() {
		c.bindParams(f)
		if prepare != nil {
			prepare()
		}
		c.functionBody(f.ir, body)
	})
	c.checkOverride(f)
}

func (c *checker) functionBody(fn *ir.Func, body *syntax.Body) {
	switch {
	case body.Expr != nil:
		fn.Body = c.value(body.Expr, fn.Result)
		if fn.Result == nil {
			fn.Result = typeOf(fn.Body)
		}
	case body.Block != nil:
		block := c.statements(body.Block)
		if fn.Body = block; c.flow.dead {
			block.Type = c.nothing
		} else if !c.fits(c.unit, fn.Result) || fn.Result.Class == c.any.Class {
			end := body.Block.Span()
			c.errorf(end.Source.Span(end.End-1, end.End), "`%s` must return `%s`, but can reach its end", fn.Name, fn.Result).
				WithHint("add a `return`; the last expression of a block body is not its result")
		}
	}
}

// synthesise gives a function a body that is made rather than written.
func (c *checker) synthesise(f *function, body func(at diag.Span) ir.Expr) {
	f.define = func() { c.inFunction(f, c.bodyScope(f), func() { f.ir.Body = body(f.span) }) }
}

// localFunction checks a function that is declared in a block.
func (c *checker) localFunction(decl *syntax.FunDecl) ir.Expr {
	c.forgetAssignedIn(decl.Span())
	f := c.declareFunction(decl, c.scope, nil)
	c.bind(c.scope, f)
	c.checkBody(f)
	c.checkOverloads(map[string][]symbol{f.name: c.scope.names[f.name]})
	return &ir.LocalFunc{Node: ir.Node{Span: decl.Span(), Type: c.unit}, Func: f.ir}
}

// checkOverloads reports functions that no call could tell apart.
func (c *checker) checkOverloads(names map[string][]symbol) {
	for _, symbols := range names {
		if len(symbols) < 2 {
			continue
		}
		seen := map[string]*function{}
		for _, sym := range symbols {
			if f, isFunction := sym.(*function); isFunction {
				key := c.outline(f)
				if earlier := seen[key]; earlier != nil && !areApart(f, earlier) && !slices.ContainsFunc(typesOfVars(f.ir.Params), c.isInvalid) {
					c.errorf(f.span, "`%s` is already declared with these parameters %s", f.name, earlier.placeFrom(f.span)).
						WithHint("rename one of them; Int and Long are one type here, as are Float and Double")
				}
				seen[key] = f
			}
		}
	}
}

func (c *checker) outline(f *function) string {
	text := fmt.Sprint(c.signature(f).receiver != nil, typesOfVars(f.ir.Params))
	for _, param := range f.typeParams {
		text += fmt.Sprint(param.Bounds)
	}
	return text
}

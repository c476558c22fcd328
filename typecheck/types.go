package typecheck

import (
	"slices"
	"unicode"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/stdlib"
	"github.com/effc/effc/typecheck/ir"
)

// maxTypeSize bounds the parts of a type, which a few lines can otherwise double again and again.
const maxTypeSize = 500

func typeOf(e ir.Expr) *ir.Type { return e.Info().Type }

func spanOf(e ir.Expr) diag.Span { return e.Info().Span }

func boundsOf(t *ir.Type) []*ir.Type {
	if t.Param == nil {
		return nil
	}
	return t.Param.Bounds
}

func typesOfParams(params []*ir.TypeParam) []*ir.Type {
	types := make([]*ir.Type, len(params))
	for i, param := range params {
		types[i] = &ir.Type{Param: param}
	}
	return types
}

func typesOfVars(vars []*ir.Var) []*ir.Type {
	types := make([]*ir.Type, len(vars))
	for i, v := range vars {
		types[i] = v.Type
	}
	return types
}

// sizeWithin takes the parts of a type from a budget, and stops when that is negative.
func sizeWithin(t *ir.Type, budget int) int {
	budget--
	for _, arg := range t.Args {
		if budget >= 0 {
			budget = sizeWithin(arg, budget)
		}
	}
	return budget
}

func (c *checker) bounded(t *ir.Type, at diag.Span) *ir.Type {
	if sizeWithin(t, maxTypeSize) >= 0 {
		return t
	}
	c.errorf(at, "the type here has more than %d parts", maxTypeSize).WithHint("wrap some of it in a class")
	return c.invalid
}

// resolveType gives the meaning of a written type.
func (c *checker) resolveType(written syntax.Type, s *scope) *ir.Type {
	switch t := written.(type) {
	case *syntax.NullableType:
		return c.resolveType(t.Elem, s).WithNullable(true)
	case *syntax.IntersectionType:
		return c.resolveType(t.Left, s)
	case *syntax.FuncType:
		var params []*ir.Type
		if t.Receiver != nil {
			params = append(params, c.resolveType(t.Receiver, s))
		}
		for _, param := range t.Params {
			params = append(params, c.resolveType(param.Type, s))
		}
		resolved := c.functionType(params, c.resolveType(t.Result, s))
		resolved.Receiver, resolved.Uses = t.Receiver != nil, c.resolveRow(t.Uses, s)
		return resolved
	case *syntax.NamedType:
		return c.applyType(c.typeSymbol(t, s), t.Args, t.Span(), s)
	}
	return c.invalid
}

// typeSymbol finds what a type's name stands for, or reports that nothing does and returns nil.
func (c *checker) typeSymbol(t *syntax.NamedType, s *scope) symbol {
	var found symbol
	switch {
	case t.Qualifier == nil:
		c.host.table.noteTypePlace(t.Name, s, false)
		found = c.lookupType(t.Name.Text, s)
	case c.isPackage(t.Qualifier, s) && c.startsOwnPackage(rootOf(t).Text, s):
		found = firstType(c.script.names[t.Name.Text])
	case c.isPackage(t.Qualifier, s):
		found = c.libraryTypeNamed(t.Name.Text, s)
	default:
		outer := c.classOfSymbol(c.typeSymbol(t.Qualifier, s))
		if outer == nil {
			return nil
		}
		c.host.table.noteMemberPlace(t.Name, outer)
		if found = c.nestedType(outer, t.Name.Text); found == nil {
			c.errorf(t.Name.Span(), "`%s` has no class named `%s`", outer.name, t.Name.Text)
			return nil
		}
	}
	if c.host.table.note(t.Name.Span(), found, nil); found == nil {
		c.unknownType(t.Name, s)
	} else if !c.isSupported(found, t.Name.Span(), s) {
		return nil
	}
	return found
}

func rootOf(t *syntax.NamedType) *syntax.Name {
	for t.Qualifier != nil {
		t = t.Qualifier
	}
	return t.Name
}

func (c *checker) isPackage(t *syntax.NamedType, s *scope) bool {
	if t.Qualifier != nil {
		return startsLower(t.Name.Text) && c.isPackage(t.Qualifier, s)
	}
	return (slices.Contains(packageRoots, t.Name.Text) || c.startsOwnPackage(t.Name.Text, s)) && c.lookupType(t.Name.Text, s) == nil
}

func startsLower(name string) bool { return name != "" && unicode.IsLower(rune(name[0])) }

func firstType(symbols []symbol) symbol {
	if i := slices.IndexFunc(symbols, func(sym symbol) bool { return namespace(sym) == "type" }); i >= 0 {
		return symbols[i]
	}
	return nil
}

func (c *checker) lookupType(name string, from *scope) symbol {
	for s := from; s != nil; s = s.parent {
		found := firstType(s.names[name])
		if found == nil && s.static {
			found = c.nestedType(s.class, name)
		}
		if found != nil {
			return found
		}
	}
	return c.libraryTypeNamed(name, from)
}

func (c *checker) libraryTypeNamed(name string, from *scope) symbol {
	return firstType(c.fromLibrary(name, func(e *stdlib.Entry) bool { return e.IsType() && (!e.Internal || from.library) }))
}

func (c *checker) nestedType(outer *class, name string) symbol {
	for _, holder := range c.lineage(outer) {
		if found := firstType(holder.static.names[name]); found != nil {
			return found
		}
		if holder.companion != nil {
			if found := firstType(holder.companion.static.names[name]); found != nil {
				return found
			}
		}
	}
	if !outer.ir.Library {
		return nil
	}
	return firstType(c.fromLibrary(outer.name+"."+name, func(e *stdlib.Entry) bool { return e.IsType() }))
}

// classOfSymbol is the class that a symbol names, through any alias, or nil.
func (c *checker) classOfSymbol(sym symbol) *class {
	switch sym := sym.(type) {
	case *class:
		c.resolveHeading(sym)
		return sym
	case *alias:
		if _, isType := sym.decl.(*syntax.TypeAliasDecl); isType {
			return c.classes[c.aliasedType(sym).Class]
		}
	}
	return nil
}

func (c *checker) aliasedType(a *alias) *ir.Type {
	if !c.resolveAlias(a) || a.typ == nil {
		return c.invalid
	}
	return a.typ
}

func (c *checker) resolveAlias(a *alias) bool {
	resolved := a.resolution.once(func() {
		s := a.home.child()
		switch decl := a.decl.(type) {
		case *syntax.TypeAliasDecl:
			a.typeParams, _ = c.declareTypeParams(decl.TypeParams, s)
			a.typ = c.bounded(c.resolveType(decl.Type, s), a.span)
		case *syntax.EffectAliasDecl:
			a.typeParams, _ = c.declareTypeParams(decl.TypeParams, s)
			a.row = c.resolveRow(decl.Row, s)
		}
	})
	if !resolved {
		c.errorf(a.span, "`%s` is defined in terms of itself", a.name)
	}
	return resolved
}

// applyType gives a named type its arguments.
func (c *checker) applyType(sym symbol, written []*syntax.TypeArg, at diag.Span, s *scope) *ir.Type {
	var params []*ir.TypeParam
	var generic *ir.Type
	switch sym := sym.(type) {
	case nil:
		return c.invalid
	case *parameter:
		if sym.typ != nil {
			generic = &ir.Type{Param: sym.typ}
		}
	case *alias:
		if !c.resolveAlias(sym) {
			return c.invalid
		}
		params, generic = sym.typeParams, sym.typ
	case *class:
		c.resolveHeading(sym)
		params, generic = sym.ir.TypeParams[sym.inherited:], sym.self
	}
	name := sym.common().name
	if generic == nil {
		c.errorf(at, "`%s` stands for effects, and is not a type", name).WithHint("write it after `uses`")
		return c.invalid
	}
	if len(written) != len(params) {
		c.wrongTypeArgCount(name, params, at)
		c.host.table.noteArguments(written, s)
		return c.invalid
	}
	if len(params) == 0 {
		return generic
	}
	args := c.resolveTypeArgs(written, params, s)
	if !s.library {
		c.boundChecks = append(c.boundChecks, func() { c.checkBounds(name, params, args, written) })
	}
	return project(ir.Bind(params, args).Apply(generic), args, written)
}

func (c *checker) checkBounds(name string, params []*ir.TypeParam, args []*ir.Type, written []*syntax.TypeArg) {
	for i, param := range params {
		for _, bound := range param.Bounds {
			if written[i].Type != nil && written[i].Variance == syntax.Invariant && !c.wouldFit(args[i], ir.Bind(params, args).Apply(bound)) {
				c.errorf(written[i].Span(), "`%s` is not within the bound `%s: %s` of `%s`", args[i], param.Name, bound, name)
			}
		}
	}
}

func (c *checker) resolveTypeArgs(written []*syntax.TypeArg, params []*ir.TypeParam, s *scope) []*ir.Type {
	args := make([]*ir.Type, len(written))
	for i, arg := range written {
		switch {
		case arg.Type != nil:
			// A copy, by which project finds where an alias has put the argument.
			args[i] = new(*c.resolveType(arg.Type, s))
		case i < len(params):
			args[i] = new(*c.starOf(params[i]))
		default:
			args[i] = c.anything
		}
	}
	return args
}

func (c *checker) starOf(param *ir.TypeParam) *ir.Type {
	if len(param.Bounds) > 0 && param.Bounds[0].Class != nil && len(param.Bounds[0].Args) == 0 {
		return param.Bounds[0]
	}
	return c.anything
}

// project marks the arguments of t that were written with in, out or a star.
func project(t *ir.Type, args []*ir.Type, written []*syntax.TypeArg) *ir.Type {
	for i, arg := range written {
		variance := varianceOf(arg.Variance)
		if arg.Type == nil {
			variance = ir.Covariant
		}
		if position := slices.Index(t.Args, args[i]); position >= 0 && variance != ir.Invariant {
			t = projected(t, position, variance)
		}
	}
	return t
}

func projected(t *ir.Type, position int, variance ir.Variance) *ir.Type {
	changed := *t
	changed.Projections = make([]ir.Variance, len(t.Args))
	copy(changed.Projections, t.Projections)
	changed.Projections[position] = variance
	return &changed
}

func varianceOf(written syntax.Variance) ir.Variance {
	return [...]ir.Variance{syntax.Invariant: ir.Invariant, syntax.In: ir.Contravariant, syntax.Out: ir.Covariant}[written]
}

// declareTypeParams puts parameters in a scope, with their bounds.
func (c *checker) declareTypeParams(written []*syntax.TypeParam, s *scope) ([]*ir.TypeParam, []*ir.RowParam) {
	params, rowParams := c.nameTypeParams(written, s)
	c.boundTypeParams(written, params, s)
	return params, rowParams
}

func (c *checker) nameTypeParams(written []*syntax.TypeParam, s *scope) (params []*ir.TypeParam, rowParams []*ir.RowParam) {
	for _, each := range written {
		sym := &parameter{declaration: declaration{name: each.Name.Text, span: each.Name.Span(), header: noHeader, home: s}}
		if each.Effect {
			sym.row = &ir.RowParam{Name: sym.name}
			rowParams = append(rowParams, sym.row)
		} else {
			sym.typ = &ir.TypeParam{Name: sym.name, Variance: varianceOf(each.Variance), Reified: each.Reified}
			params = append(params, sym.typ)
		}
		c.bind(s, sym)
		for _, again := range each.Constrained {
			c.host.table.note(again.Span(), sym, nil)
		}
	}
	s.typeParams = slices.Concat(s.typeParams, params)
	return params, rowParams
}

func (c *checker) boundTypeParams(written []*syntax.TypeParam, params []*ir.TypeParam, s *scope) {
	for _, each := range written {
		if each.Effect {
			continue
		}
		param := params[0]
		params = params[1:]
		for _, bound := range each.Bounds {
			if t := c.resolveType(bound, s); boundedBy(t, param) {
				c.errorf(bound.Span(), "`%s` is bounded by itself", param.Name)
			} else {
				param.Bounds = append(param.Bounds, t)
			}
		}
	}
}

func boundedBy(t *ir.Type, param *ir.TypeParam) bool {
	return t.Param == param ||
		slices.ContainsFunc(boundsOf(t), func(bound *ir.Type) bool { return boundedBy(bound, param) })
}

package grammar

import (
	"github.com/antlr4-go/antlr/v4"

	"github.com/effc/effc/grammar/gen"
	"github.com/effc/effc/grammar/syntax"
)

// typeRef returns nil for a type that is absent.
func (b *builder) typeRef(rule gen.ITypeRefContext) syntax.Type {
	if rule == nil {
		return nil
	}
	place := b.at(rule)
	var simple syntax.Type
	if rule.SimpleType() != nil {
		simple = b.simpleType(rule.SimpleType())
	}
	function, right := rule.FunctionType(), rule.TypeRef()
	if function == nil && right == nil {
		return simple
	}
	b.nest(place.Range)
	defer b.unnest()
	if function == nil {
		return &syntax.IntersectionType{At: place, Left: simple, Right: b.typeRef(right)}
	}
	return &syntax.FuncType{
		At: place, Suspend: rule.SUSPEND() != nil, Receiver: simple,
		Params: each(function.AllFunctionTypeParameter(), b.functionTypeParameter),
		Result: b.typeRef(function.TypeRef()), Uses: b.uses(function.Uses()),
	}
}

func (b *builder) functionTypeParameter(rule gen.IFunctionTypeParameterContext) *syntax.FuncTypeParam {
	return &syntax.FuncTypeParam{At: b.at(rule), Name: b.name(rule.ARGUMENT_NAME()), Type: b.typeRef(rule.TypeRef())}
}

func (b *builder) simpleType(rule gen.ISimpleTypeContext) syntax.Type {
	result := b.typeRef(rule.TypeRef())
	var named *syntax.NamedType
	for i, part := range rule.AllTypeName() {
		if i > MaxNesting {
			refuseNesting(named.Name.Range)
		}
		named = &syntax.NamedType{
			At: b.from(at(b.span(startOf(rule))), part), Qualifier: named,
			Name: b.name(part.NAME()), Args: b.typeArguments(part.TypeArguments()),
		}
		result = named
	}
	if rule.QUESTION(0) != nil {
		return &syntax.NullableType{At: b.at(rule), Elem: result}
	}
	return result
}

func (b *builder) typeArguments(list gen.ITypeArgumentsContext) []*syntax.TypeArg {
	if list == nil {
		return nil
	}
	b.nest(b.at(list).Range)
	defer b.unnest()
	return each(list.AllTypeArgument(), func(rule gen.ITypeArgumentContext) *syntax.TypeArg {
		return &syntax.TypeArg{At: b.at(rule), Variance: variance(rule.IN(), rule.OUT()), Type: b.typeRef(rule.TypeRef())}
	})
}

func variance(in, out antlr.TerminalNode) syntax.Variance {
	switch {
	case in != nil:
		return syntax.In
	case out != nil:
		return syntax.Out
	}
	return syntax.Invariant
}

func (b *builder) typeParameters(list gen.ITypeParametersContext, where gen.IConstraintsContext) []*syntax.TypeParam {
	var params []*syntax.TypeParam
	if list != nil {
		params = each(list.AllTypeParameter(), b.typeParameter)
	}
	if where == nil {
		return params
	}
	named := make(map[string]*syntax.TypeParam, len(params))
	for _, param := range params {
		named[param.Name.Text] = param
	}
	for _, constraint := range where.AllConstraint() {
		name := b.name(constraint.NAME())
		param := named[name.Text]
		if param == nil {
			b.problems.Errorf(name.Range, "`%s` is not a type parameter of this declaration", name.Text).
				WithHint("declare it between `<` and `>`")
			continue
		}
		param.Bounds, param.Constrained = append(param.Bounds, b.typeRef(constraint.TypeRef())), append(param.Constrained, name)
	}
	return params
}

func (b *builder) typeParameter(rule gen.ITypeParameterContext) *syntax.TypeParam {
	param := &syntax.TypeParam{
		At: b.at(rule), Name: b.name(rule.NAME()), Variance: variance(rule.IN(0), rule.OUT(0)),
		Reified: rule.MODIFIER(0) != nil, Effect: rule.EFFECT(0) != nil,
	}
	if bound := b.typeRef(rule.TypeRef()); bound != nil {
		param.Bounds = []syntax.Type{bound}
	}
	return param
}

func (b *builder) uses(rule gen.IUsesContext) *syntax.Row {
	if rule == nil {
		return nil
	}
	return b.row(rule.Row())
}

func (b *builder) row(rule gen.IRowContext) *syntax.Row {
	row := &syntax.Row{At: b.at(rule)}
	if row.Range.Text() != "none" {
		row.Entries = each(rule.AllEffectRef(), b.effectRef)
	}
	return row
}

func (b *builder) effectRef(rule gen.IEffectRefContext) *syntax.EffectRef {
	effect := rule.TypeName()
	return &syntax.EffectRef{
		At: b.at(rule), Name: b.name(effect.NAME()),
		Args: b.typeArguments(effect.TypeArguments()), Operation: b.name(rule.NAME()),
	}
}

package grammar

import (
	"github.com/effc/effc/grammar/gen"
	"github.com/effc/effc/grammar/syntax"
)

func (b *builder) declaration(rule gen.IDeclarationContext, place syntax.At, header syntax.Header) syntax.Decl {
	switch rule := rule.GetChild(0).(type) {
	case *gen.FunctionContext:
		fun := b.function(rule.Receiver(), rule.Signature(), rule.FunctionBody())
		fun.At, fun.Header, fun.Name = place, header, b.name(rule.NAME())
		fun.TypeParams = b.typeParameters(rule.TypeParameters(), rule.Constraints())
		b.requireTypes(fun.Params)
		return fun
	case *gen.PropertyContext:
		return b.property(rule, place, header)
	case *gen.ClassDeclarationContext:
		return b.class(rule, place, header)
	case *gen.TypeAliasContext:
		return &syntax.TypeAliasDecl{
			At: place, Header: header, Name: b.name(rule.NAME()),
			TypeParams: b.typeParameters(rule.TypeParameters(), nil), Type: b.typeRef(rule.TypeRef()),
		}
	}
	return b.effect(rule.Effect(), place, header)
}

func (b *builder) function(
	receiver gen.IReceiverContext, signature gen.ISignatureContext, body gen.IFunctionBodyContext,
) *syntax.FunDecl {
	fun := &syntax.FunDecl{
		Receiver: b.receiver(receiver),
		Params:   b.parameters(signature.Parameters(), false),
		Result:   b.typeRef(signature.TypeRef()),
		Uses:     b.uses(signature.Uses()),
	}
	if body != nil {
		fun.Block, fun.Expr = b.block(body.Block()), b.expression(body.Expression())
	}
	return fun
}

func (b *builder) receiver(rule gen.IReceiverContext) syntax.Type {
	if rule == nil {
		return nil
	}
	return b.typeRef(rule.TypeRef())
}

func (b *builder) parameters(list gen.IParametersContext, primary bool) []*syntax.Param {
	return each(list.AllParameter(), func(rule gen.IParameterContext) *syntax.Param {
		param := &syntax.Param{
			At: b.at(rule), Header: b.header(rule, rule.AllModifier()), Name: b.name(rule.NAME()),
			Type: b.typeRef(rule.TypeRef()), Default: b.expression(rule.Expression()),
		}
		mutable := rule.VAR() != nil
		if property := mutable || rule.VAL() != nil; primary {
			param.Property, param.Mutable = property, mutable
		} else if property {
			b.problems.Errorf(param.Range, "only a primary constructor's parameters take `val` or `var`").
				WithHint("remove the keyword; to change the value, copy it to a local `var`")
		}
		return param
	})
}

func (b *builder) requireTypes(params []*syntax.Param) []*syntax.Param {
	for _, param := range params {
		if param.Type == nil {
			b.problems.Errorf(param.Name.Range, "the parameter `%s` needs a type", param.Name.Text).
				WithHint("write `%s: Type`", param.Name.Text)
			param.Type = &syntax.BadType{At: param.Name.At}
		}
	}
	return params
}

func (b *builder) binding(rule gen.IBindingContext) *syntax.Binding {
	if rule == nil {
		return nil
	}
	return &syntax.Binding{
		At: b.at(rule), Name: b.name(rule.NAME()), Parts: b.bindings(rule.Bindings()), Type: b.typeRef(rule.TypeRef()),
	}
}

func (b *builder) bindings(rule gen.IBindingsContext) []*syntax.Binding {
	if rule == nil {
		return nil
	}
	return each(rule.AllBinding(), b.binding)
}

func (b *builder) property(rule *gen.PropertyContext, place syntax.At, header syntax.Header) syntax.Decl {
	binding, value, mutable := b.binding(rule.Binding()), b.expression(rule.Expression()), rule.VAR() != nil
	if binding.Name == nil {
		if rule.ASSIGN() == nil || rule.Receiver() != nil || len(rule.AllAccessor()) > 0 {
			b.problems.Errorf(binding.Range, "a destructuring declaration takes `=` and a value, and nothing else").
				WithHint("write `val (a, b) = value`")
			value = &syntax.BadExpr{At: binding.At}
		}
		return &syntax.DestructuringDecl{At: place, Header: header, Mutable: mutable, Parts: binding.Parts, Init: value}
	}
	property := &syntax.PropertyDecl{
		At: place, Header: header, Mutable: mutable, Name: binding.Name, Type: binding.Type,
		TypeParams: b.typeParameters(rule.TypeParameters(), rule.Constraints()), Receiver: b.receiver(rule.Receiver()),
	}
	if rule.BY() != nil {
		property.Delegate = value
	} else {
		property.Init = value
	}
	for _, accessor := range rule.AllAccessor() {
		b.accessor(accessor, property)
	}
	return property
}

func (b *builder) accessor(rule gen.IAccessorContext, property *syntax.PropertyDecl) {
	accessor := &syntax.Accessor{At: b.at(rule), Header: b.header(rule, rule.AllModifier())}
	slot, arity, form := &property.Getter, 0, "get()"
	if rule.SET() != nil {
		slot, arity, form = &property.Setter, 1, "set(value)"
	}
	if *slot != nil {
		b.problems.Errorf(accessor.Range, "`%s` already has a `%s`", property.Name.Text, form).WithHint("remove one")
		return
	}
	if signature := rule.Signature(); signature != nil {
		fun := b.function(nil, signature, rule.FunctionBody())
		if len(fun.Params) != arity {
			b.problems.Errorf(b.at(signature).Range, "this accessor has the wrong number of parameters").
				WithHint("write `%s`", form)
			return
		}
		accessor.Result, accessor.Uses, accessor.Body = fun.Result, fun.Uses, fun.Body
		if arity == 1 {
			accessor.Param = fun.Params[0]
		}
	}
	*slot = accessor
}

func (b *builder) class(rule *gen.ClassDeclarationContext, place syntax.At, header syntax.Header) *syntax.ClassDecl {
	class := &syntax.ClassDecl{
		At: place, Header: header, Name: b.name(rule.NAME()),
		TypeParams: b.typeParameters(rule.TypeParameters(), rule.Constraints()),
		Supertypes: b.supertypes(rule.Supertypes()),
	}
	keyword := startOf(rule)
	switch keyword.kind {
	case tInterface:
		class.Kind = syntax.Interface
	case tObject:
		class.Kind = syntax.Object
	}
	if class.Name == nil {
		class.Name = &syntax.Name{At: at(b.span(keyword)), Text: "Companion"}
		if !header.Has(syntax.ModCompanion) {
			b.errorAt(keyword, "this object needs a name").WithHint("write `object Name { … }`")
		}
	}
	if primary := rule.PrimaryConstructor(); primary != nil {
		class.Primary = &syntax.PrimaryConstructor{
			At: b.at(primary), Header: b.header(primary, primary.AllModifier()),
			Params: b.requireTypes(b.parameters(primary.Parameters(), true)),
		}
	}
	if body := rule.ClassBody(); body != nil && body.EnumEntries() != nil {
		class.Entries = each(body.EnumEntries().AllEnumEntry(), b.enumEntry)
	}
	class.Members = b.members(rule.ClassBody())
	return class
}

func (b *builder) supertypes(list gen.ISupertypesContext) []*syntax.Supertype {
	if list == nil {
		return nil
	}
	var supertypes []*syntax.Supertype
	for _, rule := range list.AllSupertype() {
		named, ok := b.typeRef(rule.TypeRef()).(*syntax.NamedType)
		if !ok {
			b.problems.Errorf(b.at(rule).Range, "a supertype must be a class or an interface").
				WithHint("in place of a function type, declare a `fun interface`")
			continue
		}
		supertypes = append(supertypes, &syntax.Supertype{
			At: b.at(rule), Type: named, Called: rule.Arguments() != nil,
			Args: b.arguments(rule.Arguments()), Delegate: b.expression(rule.Expression()),
		})
	}
	return supertypes
}

func (b *builder) enumEntry(rule gen.IEnumEntryContext) *syntax.EnumEntry {
	return &syntax.EnumEntry{
		At: b.at(rule), Header: b.header(rule, rule.AllModifier()), Name: b.name(rule.NAME()),
		Args: b.arguments(rule.Arguments()), HasBody: rule.ClassBody() != nil, Members: b.members(rule.ClassBody()),
	}
}

func (b *builder) members(body gen.IClassBodyContext) []syntax.Decl {
	if body == nil {
		return nil
	}
	b.nest(b.at(body).Range)
	defer b.unnest()
	var members []syntax.Decl
	for _, rule := range body.AllMember() {
		if !b.isBroken(rule) {
			members = append(members, b.member(rule))
		}
	}
	return members
}

func (b *builder) member(rule gen.IMemberContext) syntax.Decl {
	place, header := b.at(rule), b.header(rule, rule.AllModifier())
	if declaration := rule.Declaration(); declaration != nil {
		return b.declaration(declaration, place, header)
	}
	secondary := rule.SecondaryConstructor()
	if secondary == nil {
		return &syntax.InitDecl{At: place, Header: header, Block: b.block(rule.Block())}
	}
	constructor := &syntax.ConstructorDecl{
		At: place, Header: header,
		Params: b.requireTypes(b.parameters(secondary.Parameters(), false)), Block: b.block(secondary.Block()),
	}
	if arguments := secondary.Arguments(); arguments != nil {
		constructor.Delegation = &syntax.ConstructorCall{
			At: b.at(arguments), Super: secondary.SUPER() != nil, Args: b.arguments(arguments),
		}
	}
	return constructor
}

func (b *builder) effect(rule gen.IEffectContext, place syntax.At, header syntax.Header) syntax.Decl {
	name, typeParams := b.name(rule.NAME()), b.typeParameters(rule.TypeParameters(), nil)
	if row := rule.Row(); row != nil {
		return &syntax.EffectAliasDecl{At: place, Header: header, Name: name, TypeParams: typeParams, Row: b.row(row)}
	}
	effect := &syntax.EffectDecl{At: place, Header: header, Name: name, TypeParams: typeParams}
	for _, member := range b.members(rule.ClassBody()) {
		operation, ok := member.(*syntax.FunDecl)
		if !ok {
			b.problems.Errorf(member.Span(), "an effect holds only operations").
				WithHint("write `fun name(parameter: Type): Result`, and declare anything else outside the effect")
			continue
		}
		if operation.HasBody() {
			b.problems.Errorf(operation.Name.Range, "an operation has no body").
				WithHint("give its meaning in a handler: `handle { … } with %s { … }`", name.Text)
			operation.Body = syntax.Body{}
		}
		effect.Operations = append(effect.Operations, operation)
	}
	return effect
}

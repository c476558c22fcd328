package typecheck

import (
	"cmp"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

func (cl *class) isAbstract() bool {
	return cl.ir.Kind == ir.InterfaceClass || cl.ir.Kind == ir.EnumClass || cl.header.Has(syntax.ModAbstract|syntax.ModSealed)
}

// newClass makes a class with its type parameters, and no members. Container, the class around it, may be nil.
func (c *checker) newClass(d declaration, kind ir.ClassKind, typeParams []*syntax.TypeParam, container *class) *class {
	cl := &class{declaration: d, members: map[string][]symbol{}, container: container}
	cl.ir = &ir.Class{
		Name: d.name, Doc: d.header.Doc, Span: d.span, Kind: kind, Library: d.home.library,
		Annotations: trusted(annotationsOf(d.header), d.home.library),
		Data:        d.header.Has(syntax.ModData | syntax.ModValue), Sealed: d.header.Has(syntax.ModSealed),
		Open: d.header.Has(syntax.ModOpen | syntax.ModAbstract | syntax.ModSealed),
	}
	cl.static = d.home.child()
	cl.static.local, cl.static.class, cl.static.static = false, cl, true
	cl.scope = cl.static.child()
	cl.inherited = len(d.home.typeParams)
	c.nameTypeParams(typeParams, cl.scope)
	cl.ir.TypeParams = cl.scope.typeParams
	cl.self = &ir.Type{Class: cl.ir, Args: typesOfParams(cl.ir.TypeParams)}
	c.classes[cl.ir] = cl
	c.program.Classes = append(c.program.Classes, cl.ir)
	return cl
}

func kindOf(decl *syntax.ClassDecl) ir.ClassKind {
	switch {
	case decl.Has(syntax.ModEnum):
		return ir.EnumClass
	case decl.Kind == syntax.Interface:
		return ir.InterfaceClass
	case decl.Kind == syntax.Object && decl.Name != nil:
		return ir.ObjectClass
	}
	return ir.PlainClass
}

func (c *checker) declareClass(decl *syntax.ClassDecl, home *scope, container *class) *class {
	name := cmp.Or(decl.Name, &syntax.Name{At: decl.At, Text: "object"})
	cl := c.newClass(c.newDeclaration(name, &decl.Header, home, container), kindOf(decl), decl.TypeParams, container)
	cl.decl, cl.ir.Span = decl, decl.Span()
	if decl.Has(syntax.ModInner) && container != nil {
		cl.outerField = &ir.Field{Name: "outer instance", Owner: cl.ir, Type: container.self}
	}
	cl.ir.Open = cl.ir.Open || slices.ContainsFunc(decl.Entries, func(e *syntax.EnumEntry) bool { return e.HasBody })
	if decl.Has(syntax.ModExternal) {
		c.declareHandle(cl)
		return cl
	}
	c.declareConstructors(cl)
	for _, member := range decl.Members {
		c.declareMember(cl, member)
	}
	switch {
	case cl.ir.Kind == ir.ObjectClass:
		c.declareInstance(cl)
	case cl.ir.Kind == ir.EnumClass:
		c.declareEntries(cl)
	case decl.Has(syntax.ModData) && decl.Primary != nil:
		c.declareDataMembers(cl)
	}
	return cl
}

func (c *checker) declareMember(cl *class, decl syntax.Decl) {
	switch decl := decl.(type) {
	case *syntax.ConstructorDecl, *syntax.InitDecl:
	case *syntax.FunDecl, *syntax.PropertyDecl:
		c.addMember(cl, c.newSymbol(decl, cl.scope, cl))
	default:
		home := cl.static
		if decl.Head().Has(syntax.ModInner) {
			home = cl.scope
		}
		if nested := c.newSymbol(decl, home, cl); nested != nil {
			c.bind(cl.static, nested)
			cl.ordered = append(cl.ordered, nested)
			if decl.Head().Has(syntax.ModCompanion) {
				cl.companion, _ = nested.(*class)
			}
		}
	}
}

func (c *checker) addMember(cl *class, member symbol) {
	name := member.common().name
	if !c.clashes(cl.members[name], member) {
		cl.members[name] = append(cl.members[name], member)
		cl.ordered = append(cl.ordered, member)
		c.host.table.note(member.common().span, member, nil)
	}
}

// resolveHeading resolves a class's bounds and supertypes.
func (c *checker) resolveHeading(cl *class) {
	cl.heading.once(func() {
		if cl.effect != nil {
			c.resolveOperations(cl)
		}
		if cl.decl == nil {
			return
		}
		c.boundTypeParams(cl.decl.TypeParams, cl.ir.TypeParams[cl.inherited:], cl.scope)
		if cl.ir.Kind == ir.EnumClass {
			cl.ir.Supers = append(cl.ir.Supers, c.libraryType("Enum", cl.self))
		}
		for _, written := range cl.decl.Supertypes {
			if super := c.resolveType(written.Type, cl.scope); !c.inheritCollection(cl, super, written) && c.mayInherit(cl, super, written.Span()) {
				c.inherit(cl, super)
				if written.Delegate != nil {
					c.delegateInterface(cl, super, written.Delegate)
				}
			}
		}
	})
}

func (c *checker) inherit(cl *class, super *ir.Type) {
	cl.ir.Supers = append(cl.ir.Supers, super)
	if super.Class.Sealed {
		super.Class.Subclasses = append(super.Class.Subclasses, cl.ir)
	}
}

func (c *checker) mayInherit(cl *class, super *ir.Type, at diag.Span) bool {
	parent := c.classes[super.Class]
	switch {
	case c.isInvalid(super):
		cl.damaged = true
	case super.Class == c.any.Class:
	case parent == nil || parent.ir.Kind == ir.EffectClass:
		c.errorf(at, "a class cannot inherit from `%s`", super)
	case ir.Inherits(super.Class, cl.ir):
		c.errorf(at, "`%s` inherits from itself", cl.name)
	case !c.isOfModestAncestry(super, at):
		cl.damaged = true
	case !cl.ir.Library && isClosedToScripts(super):
		cl.damaged = true
		c.errorf(at, "a script's class cannot inherit from `%s`", parent.name).
			WithHint("keep one in a property; a class may implement `Iterable`")
	case parent.ir.Kind == ir.InterfaceClass:
		return true
	case !parent.ir.Open || parent.ir.Kind == ir.EnumClass:
		c.errorf(at, "`%s` is final, so nothing can inherit from it", parent.name).WithHint("declare it `open class`")
		cl.damaged = true
	case cl.ir.Kind == ir.InterfaceClass || c.superclass(cl) != nil:
		c.errorf(at, "`%s` can inherit only interfaces here, and `%s` is a class", cl.name, parent.name)
	default:
		return true
	}
	return false
}

// maxAncestors bounds a class's supertypes, direct or not, all of which each use of a member searches.
const maxAncestors = 100

func (c *checker) isOfModestAncestry(super *ir.Type, at diag.Span) bool {
	all := super.Ancestors()
	if len(all) > maxAncestors {
		c.errorf(at, "this makes more than %d supertypes", maxAncestors).WithHint("flatten the hierarchy")
		return false
	}
	return len(super.Args) == 0 || !slices.ContainsFunc(all, func(ancestor *ir.Class) bool { return c.bounded(super.As(ancestor), at) == c.invalid })
}

// isClosedToScripts reports whether the runtime assumes that it knows every class of this type.
func isClosedToScripts(t *ir.Type) bool {
	return slices.ContainsFunc(t.Ancestors(), func(ancestor *ir.Class) bool {
		return ancestor.Library && (ancestor.Annotations["Native"] != nil || ancestor.Sealed ||
			slices.Contains([]string{"Collection", "CharSequence", "Number", "Enum"}, ancestor.Name))
	})
}

func (c *checker) superclass(cl *class) *ir.Type {
	for _, super := range cl.ir.Supers {
		if super.Class.Kind != ir.InterfaceClass {
			return super
		}
	}
	return nil
}

// layOut gives a class its fields.
func (c *checker) layOut(cl *class) {
	cl.layout.once(func() {
		if cl.outerField != nil {
			cl.ir.Fields = append(cl.ir.Fields, cl.outerField)
		}
		for _, member := range cl.ordered {
			if p, isProperty := member.(*property); isProperty && p.field != nil {
				if c.typeOfProperty(p, p.span); p.decl.Delegate != nil {
					c.initialValue(p)
				}
				cl.ir.Fields = append(cl.ir.Fields, p.field)
			}
		}
	})
}

func (c *checker) checkClass(cl *class) {
	c.resolveHeading(cl)
	for _, member := range cl.ordered {
		if nested, isClass := member.(*class); isClass {
			c.resolveHeading(nested)
		}
	}
	if cl.initialiser != nil {
		c.checkBody(cl.initialiser)
	}
	for _, constructor := range cl.constructors {
		c.checkDeclaration(constructor)
	}
	if len(cl.ir.Entries) > 0 {
		c.checkBody(c.functions[cl.ir.Entries[0].Init])
	}
	for _, member := range cl.ordered {
		c.checkDeclaration(member)
	}
	c.layOut(cl)
	c.checkOverloads(cl.members)
	c.checkVariance(cl)
	c.checkDiamonds(cl)
	if !cl.isAbstract() && cl.ir.Kind != ir.EffectClass || cl.ir.Kind == ir.EnumClass && !cl.ir.Open {
		c.checkImplemented(cl)
	}
}

// localClass checks a class that is declared in a block, or by an object expression.
func (c *checker) localClass(decl *syntax.ClassDecl) *class {
	c.forgetAssignedIn(decl.Span())
	home := c.scope.localChild(decl.Span())
	cl := c.declareClass(decl, home, nil)
	if decl.Name != nil {
		c.bind(c.scope, cl)
	}
	c.checkClass(cl)
	c.captureSurroundings(cl)
	return cl
}

func (c *checker) objectExpr(e *syntax.ObjectExpr) ir.Expr {
	cl := c.localClass(e.Class)
	if len(cl.constructors) == 0 {
		return c.invalidExpr(e.Span())
	}
	return &ir.New{Node: ir.Node{Span: e.Span(), Type: cl.self}, Constructor: cl.constructors[0].ir, Args: c.captured(cl, e.Span())}
}

// lazyGlobals makes the function that sets some globals before the first read of any.
func (c *checker) lazyGlobals(cl *class, globals []*ir.Global, body func(at diag.Span) ir.Expr) {
	init := c.newFunction(declaration{name: cl.name, span: cl.span, header: noHeader, home: cl.static})
	init.ir.Result = c.unit
	var started *ir.Global
	if !cl.ir.Library && c.mayCatch {
		started = &ir.Global{Name: "started", Span: cl.span, Type: c.boolean, Mutable: true}
	}
	c.synthesise(init, func(at diag.Span) ir.Expr { return c.guardInitialiser(body(at), started, at) })
	for _, global := range globals {
		global.Started = started
		global.Init = c.signature(init).ir
	}
}

func (c *checker) declareInstance(cl *class) {
	if len(cl.ir.TypeParams) > 0 || len(cl.constructors) != 1 {
		c.errorf(cl.span, "an object cannot have type parameters or constructors, or be declared where there are type parameters").
			WithHint("use a class")
		return
	}
	cl.ir.Instance = &ir.Global{Name: cl.name, Span: cl.span, Type: cl.self}
	c.lazyGlobals(cl, []*ir.Global{cl.ir.Instance}, func(at diag.Span) ir.Expr {
		return &ir.New{Node: ir.Node{Span: at, Type: cl.self}, Constructor: c.signature(cl.constructors[0]).ir, Into: cl.ir.Instance}
	})
}

// instance is the value that a class's name stands for: an object, or a companion. It is nil if there is none.
func (c *checker) instance(cl *class, at diag.Span) ir.Expr {
	if cl.ir.Instance == nil {
		if cl.companion == nil {
			return nil
		}
		return c.instance(cl.companion, at)
	}
	if c.resolveHeading(cl); cl.ir == c.unit.Class {
		return c.constant(at, ir.Unit{})
	}
	return &ir.GetGlobal{Node: ir.Node{Span: at, Type: cl.self}, Global: cl.ir.Instance}
}

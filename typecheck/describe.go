package typecheck

import (
	"cmp"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// SymbolKind tells the sorts of Symbol apart.
type SymbolKind uint8

// The kinds of symbol.
const (
	VariableSymbol SymbolKind = iota
	PropertySymbol
	FunctionSymbol
	OperationSymbol
	ClassSymbol
	EffectSymbol
	TypeParameterSymbol
)

// Symbol describes a declaration to a person.
type Symbol struct {
	Name string
	Kind SymbolKind
	// Declaration is the heading, with all types written out.
	Declaration string
	Doc         string
	// Row is what a call may perform. It is empty if that is not known.
	Row    string
	Params []Param
	// HostEffect names the host's effect that this is, or is an operation of.
	HostEffect string
	Library    bool
}

// Heading is the declaration, with the row if that is known.
func (s Symbol) Heading() string {
	if s.Row == "" {
		return s.Declaration
	}
	return s.Declaration + " uses " + s.Row
}

// Param is a parameter of a function.
type Param struct {
	Name string
	// Text is how it stands in the function's declaration.
	Text   string
	Doc    string
	Vararg bool
}

func (c *checker) symbolOf(sym symbol) Symbol {
	d := sym.common()
	s := Symbol{Name: d.name, Doc: d.header.Doc, Library: d.home != nil && d.home.library}
	switch sym := sym.(type) {
	case *variable:
		s.Declaration = c.variableHeading(sym)
	case *property:
		s.Kind, s.Declaration = PropertySymbol, variableKeyword(sym.decl.Mutable)+c.describe(c.signature(sym.getter))
	case *function:
		c.describeFunction(&s, c.signature(sym))
	case *class:
		s.Kind, s.Declaration = ClassSymbol, classHeading(sym)
		if sym.ir.Kind == ir.EffectClass {
			s.Kind, s.HostEffect = EffectSymbol, hostEffectOf(sym)
		}
	case *alias:
		s.Kind, s.Declaration = ClassSymbol, sym.decl.Span().Text()
		if _, isRow := sym.decl.(*syntax.EffectAliasDecl); isRow {
			s.Kind = EffectSymbol
		}
	case *parameter:
		if s.Kind, s.Declaration = TypeParameterSymbol, "effect "+d.name; sym.typ != nil {
			s.Declaration = d.name + typeList(" : ", sym.typ.Bounds)
		}
	}
	return s
}

func hostEffectOf(effect *class) string {
	if !effect.ir.Host || effect.ir.Library {
		return ""
	}
	return effect.name
}

func variableKeyword(mutable bool) string {
	if mutable {
		return "var "
	}
	return "val "
}

func (c *checker) variableHeading(v *variable) string {
	if v.typ == nil {
		if v.home != nil && v.home.class != nil {
			return v.home.class.name + "." + v.name
		}
		return v.name
	}
	return variableKeyword(v.write != nil || v.ir != nil && v.ir.Mutable) + effects.Identifier(v.name) + ": " + c.show(v.typ)
}

func (c *checker) describeFunction(s *Symbol, f *function) {
	s.Kind, s.Declaration = FunctionSymbol, "fun "+c.describe(f)
	switch {
	case f.constructs != nil:
		s.Declaration, s.Doc = c.describe(f), cmp.Or(s.Doc, f.constructs.header.Doc)
	case len(f.typeParams) > 0:
		s.Declaration = "fun " + typeParamList(f.typeParams) + " " + c.describe(f)
	}
	if f.ir.Kind == ir.OperationFunc {
		s.Kind, s.Row, s.HostEffect = OperationSymbol, effects.Qualify(f.owner.name, f.name), hostEffectOf(f.owner)
	} else if f.decl != nil && f.decl.Uses != nil {
		s.Row = strings.TrimSpace(strings.TrimPrefix(f.decl.Uses.Span().Text(), "uses"))
	}
	for i, param := range f.params {
		s.Params = append(s.Params, Param{Name: param.Name, Text: f.describeParam(i), Vararg: param == f.vararg})
		if f.decl != nil {
			s.Params[i].Doc = f.decl.Params[i].Doc
		}
	}
}

func classHeading(cl *class) string {
	keyword := map[ir.ClassKind]string{ir.InterfaceClass: "interface", ir.ObjectClass: "object", ir.EffectClass: "effect"}[cl.ir.Kind]
	heading := strings.TrimSpace(cl.header.Modifiers.String() + " " + cmp.Or(keyword, "class") + " " + effects.Identifier(cl.name))
	if own := cl.ir.TypeParams[cl.inherited:]; len(own) > 0 {
		heading += typeParamList(own)
	}
	if cl.ir.Data && cl.decl != nil && cl.decl.Primary != nil {
		var fields []string
		for _, param := range cl.decl.Primary.Params {
			fields = append(fields, variableKeyword(param.Mutable)+param.Name.Span().Text()+": "+param.Type.Span().Text())
		}
		heading += "(" + strings.Join(fields, ", ") + ")"
	}
	if cl.ir.Kind == ir.EnumClass {
		return heading
	}
	return heading + typeList(" : ", cl.ir.Supers)
}

func typeList(before string, types []*ir.Type) (text string) {
	for _, t := range types {
		text, before = text+before+t.String(), ", "
	}
	return text
}

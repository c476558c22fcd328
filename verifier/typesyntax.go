package verifier

import (
	"go/ast"
	"go/token"
	"slices"
)

// A few lines can declare a type whose expansion is exponential, and go/types expands types. So their size is bounded
// here, before go/types sees them.
const (
	// maxTypeNesting bounds type literals within one another.
	maxTypeNesting = 3
	// maxParameters bounds a function's parameters and results.
	maxParameters = 1024
	// maxWeight bounds the fields of a struct, counting those of the structs that it holds by value.
	maxWeight = 4096
	// maxTotalWeight bounds the sum over all structs.
	maxTotalWeight = 1 << 20
	// maxStructNesting bounds structs that hold one another by value.
	maxStructNesting = 64
)

// checkTypeSpec allows only new structs and interfaces. A type defined from one of the guest's would share its layout.
func checkTypeSpec(spec *ast.TypeSpec) *Error {
	if spec.TypeParams != nil {
		return refusal(RuleDeclaration, "type parameters are not allowed")
	}
	switch spec.Type.(type) {
	case *ast.StructType, *ast.InterfaceType:
		if !spec.Assign.IsValid() {
			return nil
		}
	}
	return refusal(RuleDeclaration, "the type %s must be a new struct or interface", spec.Name.Name)
}

func (w *syntaxWalk) checkTypeLiteral(literal ast.Node) *Error {
	if w.typeNesting() >= maxTypeNesting {
		return refusal(RuleSize, "types are nested more than %d levels deep", maxTypeNesting)
	}
	switch literal := literal.(type) {
	case *ast.ArrayType:
		if literal.Len != nil {
			return refusal(RuleAllocation, "an array type is not allowed")
		}
	case *ast.StructType:
		if _, declared := w.parents[len(w.parents)-1].(*ast.TypeSpec); !declared && literal.Fields.NumFields() > 0 {
			return refusal(RuleDeclaration, "a struct with fields must be declared with a name")
		}
	case *ast.InterfaceType:
		if slices.ContainsFunc(literal.Methods.List, isEmbedded) {
			return refusal(RuleDeclaration, "an interface may list only methods")
		}
		if literal.Methods.NumFields() > maxRequired {
			return refusal(RuleSize, "an interface has more than %d methods", maxRequired)
		}
	case *ast.FuncType:
		if literal.Params.NumFields()+literal.Results.NumFields() > maxParameters {
			return refusal(RuleSize, "a function has more than %d parameters and results", maxParameters)
		}
	}
	return nil
}

func isEmbedded(field *ast.Field) bool { return len(field.Names) == 0 }

// typeNesting counts the type literals around the present node, as far as the nearest statement.
func (w *syntaxWalk) typeNesting() (depth int) {
	for _, parent := range slices.Backward(w.parents) {
		switch parent.(type) {
		case *ast.StructType, *ast.InterfaceType, *ast.FuncType, *ast.ArrayType:
			depth++
		case ast.Stmt:
			return depth
		}
	}
	return depth
}

// scale weighs the script's structs.
type scale struct {
	*script
	structs map[string]*ast.StructType
	weighed map[*ast.StructType]extent
}

type extent struct{ weight, nesting int }

func (s *script) checkWeights() error {
	sc := scale{s, map[string]*ast.StructType{}, map[*ast.StructType]extent{}}
	var ordered []*ast.StructType
	for _, declaration := range s.syntax.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			if declared, ok := spec.(*ast.TypeSpec); ok {
				if _, twice := sc.structs[declared.Name.Name]; twice {
					return s.refuse(spec.Pos(), RuleGo, "the type %s is declared twice", declared.Name.Name)
				}
				structure, _ := declared.Type.(*ast.StructType)
				sc.structs[declared.Name.Name], ordered = structure, append(ordered, structure)
			}
		}
	}
	total := 0
	for _, structure := range ordered {
		size, err := sc.weigh(structure, 0)
		if err != nil {
			return err
		}
		if total += size.weight; total > maxTotalWeight {
			return s.refuse(token.NoPos, RuleSize, "the structs have more than %d fields in all", maxTotalWeight)
		}
	}
	return nil
}

// weigh takes nil for a type that is no struct of the script.
func (sc scale) weigh(structure *ast.StructType, depth int) (extent, error) {
	size, known := sc.weighed[structure]
	if structure == nil || known {
		return size, nil
	}
	for _, field := range structure.Fields.List {
		var held *ast.StructType
		if name, ok := ast.Unparen(field.Type).(*ast.Ident); ok {
			held = sc.structs[name.Name]
		}
		// A method promoted through a pointer or an interface can reach itself with no function on the way to pay.
		if held == nil && isEmbedded(field) {
			return size, sc.refuse(field.Pos(), RuleDeclaration, "a struct may embed only the script's own structs, by value")
		}
		if depth < maxStructNesting {
			inner, err := sc.weigh(held, depth+1)
			if err != nil {
				return size, err
			}
			size = extent{size.weight + max(1, len(field.Names))*(1+inner.weight), max(size.nesting, 1+inner.nesting)}
		}
		if depth+max(size.nesting, 1) > maxStructNesting || size.weight > maxWeight {
			return size, sc.refuse(field.Pos(), RuleSize, "the type is oversized: the limits are %d fields and %d levels of structs",
				maxWeight, maxStructNesting)
		}
	}
	sc.weighed[structure] = size
	return size, nil
}

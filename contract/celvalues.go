package contract

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// These functions are put into a condition once it is parsed. Their names cannot be written.
const (
	// built marks a map that the condition makes, or an element of such a list, to be priced by all that it holds.
	built = "@built"
	// ownerOf hides from has() a record whose field is null, which CEL would take for a map that has the key.
	ownerOf = "@owner_of"
)

func hiddenFunctions() cel.EnvOption {
	t := cel.TypeParamType("T")
	return cel.Lib(library{
		cel.Function(built, cel.Overload(built, []*cel.Type{t}, t, cel.UnaryBinding(func(value ref.Val) ref.Val { return value }))),
		cel.Function(ownerOf, cel.Overload(ownerOf, []*cel.Type{t, cel.StringType}, t, cel.BinaryBinding(unlessNull))),
	})
}

type library []cel.EnvOption

func (l library) CompileOptions() []cel.EnvOption   { return l }
func (library) ProgramOptions() []cel.ProgramOption { return nil }

func unlessNull(owner, name ref.Val) ref.Val {
	field, _ := name.(types.String)
	if _, isMap := owner.(traits.Mapper); isMap {
		if fields, _ := owner.Value().(map[string]any); fields[string(field)] == nullField {
			return types.NewStringInterfaceMap(dataAdapter{}, map[string]any{})
		}
	}
	return owner
}

func addHiddenCalls(parsed *ast.AST) {
	factory, last := ast.NewExprFactory(), ast.MaxID(parsed)
	fresh := func() int64 { last++; return last }
	markBuilt := func(e ast.Expr) {
		if e.Kind() != ast.LiteralKind {
			inner := factory.NewUnspecifiedExpr(fresh())
			inner.SetKindCase(e)
			if place, known := parsed.SourceInfo().GetOffsetRange(e.ID()); known {
				parsed.SourceInfo().SetOffsetRange(inner.ID(), place)
			}
			e.SetKindCase(factory.NewCall(e.ID(), built, inner))
		}
	}
	ast.PostOrderVisit(parsed.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch {
		case e.Kind() == ast.SelectKind && e.AsSelect().IsTestOnly():
			field := e.AsSelect().FieldName()
			owner := factory.NewCall(fresh(), ownerOf, e.AsSelect().Operand(), factory.NewLiteral(fresh(), types.String(field)))
			e.SetKindCase(factory.NewPresenceTest(e.ID(), owner, field))
		case e.Kind() == ast.ListKind:
			// Not the list itself: CEL's loops gather in linear time only if their step has a plain list.
			for _, element := range e.AsList().Elements() {
				markBuilt(element)
			}
		case e.Kind() == ast.MapKind:
			markBuilt(e)
		}
	}))
}

// bulkPrices prices by size what CEL counts as one step: joining values of unknown type, and joining, nesting and
// comparing collections. Otherwise a few nested loops could double a value until the host has no memory or time left.
type bulkPrices struct{}

func (bulkPrices) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	var bulk ref.Val
	switch function {
	case built:
		bulk = result
	case operators.Add:
		if _, gathering := result.(traits.MutableLister); !gathering { // each element that a loop gathers has been built
			bulk = result
		}
	case operators.Equals, operators.NotEquals:
		if size := collectionSize(args[0]); size != nil && size == collectionSize(args[1]) {
			bulk = args[0]
		}
	case operators.In:
		if list, isList := args[1].(traits.Lister); isList {
			if length, _ := list.Size().(types.Int); collectionSize(args[0]) == nil {
				return new(uint64(max(length, 1)))
			}
			bulk = list
		}
	}
	if bulk == nil {
		return nil
	}
	sizer := types.NewSizeCalculator(types.SizeCalculatorMaxDepth(mostCost), types.SizeCalculatorMaxTraversal(mostCost))
	return new(uint64(sizer.AggregateSize(bulk)))
}

// collectionSize is nil for what is neither a list nor a map.
func collectionSize(value ref.Val) ref.Val {
	switch value := value.(type) {
	case traits.Lister:
		return value.Size()
	case traits.Mapper:
		return value.Size()
	}
	return nil
}

// nullField is null in a record. In other maps it is nil.
var nullField = types.NullValue

// inexact stands for a number that CEL cannot hold.
type inexact struct{}

// dataAdapter ends an evaluation that reads an inexact number. One of CEL's own errors would not do: inside a list or a
// map, == takes it for equal to anything, and `in` for equal to nothing.
type dataAdapter struct{}

func (a dataAdapter) NativeToValue(value any) ref.Val {
	switch value := value.(type) {
	case inexact:
		panic(interpreter.EvalCancelledError{Message: "the number has too many digits"}) // which Eval returns
	case []any:
		return types.NewDynamicList(a, value)
	case map[string]any:
		return types.NewStringInterfaceMap(a, value)
	case map[int64]any:
		return types.NewDynamicMap(a, value)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

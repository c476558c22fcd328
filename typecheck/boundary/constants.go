package boundary

import (
	"encoding/json"
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// constantJSON returns a default value as JSON, or nil if it is null or has to be computed.
func constantJSON(e ir.Expr) json.RawMessage {
	value, known := constant(e)
	if !known || value == nil {
		return nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil // JSON has no NaN or infinity
	}
	return data
}

func constant(e ir.Expr) (value any, known bool) {
	switch e := e.(type) {
	case *ir.Const:
		if char, isChar := e.Value.(rune); isChar {
			return string(char), true
		}
		return e.Value, e.Value != ir.Unit{}
	case *ir.Cast:
		return constant(e.Value)
	case *ir.GetGlobal:
		class := e.Global.Type.Class
		return e.Global.Name, class != nil && slices.Contains(class.Entries, e.Global)
	case *ir.Vararg:
		return constants(e.Elements)
	case *ir.Call:
		return constantCollection(e)
	}
	return nil, false
}

func constants(exprs []ir.Expr) (values []any, known bool) {
	values = make([]any, len(exprs))
	for i, e := range exprs {
		if values[i], known = constant(e); !known {
			return nil, false
		}
	}
	return values, true
}

func constantCollection(call *ir.Call) (value any, known bool) {
	if !call.Func.Library {
		return nil, false
	}
	switch call.Func.Name {
	case "emptyMap":
		return map[string]any{}, true
	case "emptyList", "emptySet", "listOf", "setOf":
		if len(call.Args) == 1 {
			if elements, isVararg := call.Args[0].(*ir.Vararg); isVararg {
				return constant(elements)
			}
		}
		return constants(call.Args)
	}
	return nil, false
}

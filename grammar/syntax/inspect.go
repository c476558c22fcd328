package syntax

import (
	"reflect"

	"github.com/effc/effc/diag"
)

// Inspect calls visit with root and each node in it, parents first.
func Inspect(root Node, visit func(Node)) { inspect(reflect.ValueOf(root), visit) }

func inspect(v reflect.Value, visit func(Node)) {
	switch kind := v.Kind(); {
	case kind == reflect.Interface && !v.IsNil():
		inspect(v.Elem(), visit)
	case kind == reflect.Pointer && !v.IsNil():
		if node, isNode := reflect.TypeAssert[Node](v); isNode {
			visit(node)
		}
		inspect(v.Elem(), visit)
	case kind == reflect.Slice:
		for i := range v.Len() {
			inspect(v.Index(i), visit)
		}
	case kind == reflect.Struct && v.Type() != reflect.TypeFor[diag.Span]():
		for i := range v.NumField() {
			inspect(v.Field(i), visit)
		}
	}
}

package verifier

import "go/types"

// maxValueBytes bounds what one instruction copies or allocates.
const maxValueBytes = 64 << 10

// sizes are those of a 64-bit machine everywhere, so that a verdict does not depend on the machine.
var sizes = types.SizesFor("gc", "amd64")

// handling is what a script may do with a type. Each allows less than the one before.
type handling int

const (
	// plain values may be copied.
	plain handling = iota
	// pinned structs hold a guest.Link. They may be allocated, and are then reached by pointer.
	pinned
	// private structs hold the runtime's invariants. They are only ever reached by pointer.
	private
	// foreign types have no place in a script.
	foreign
)

// typeRules judges types, and remembers its verdicts.
type typeRules struct {
	handlings map[types.Type]handling
	sizes     map[types.Type]int64
}

func newTypeRules() typeRules { return typeRules{map[types.Type]handling{}, map[types.Type]int64{}} }

// checkValue judges the type of something that is loaded, stored, passed or computed.
func (r typeRules) checkValue(t types.Type) *Error {
	if results, ok := t.(*types.Tuple); ok {
		for result := range results.Variables() {
			if refused := r.checkValue(result.Type()); refused != nil {
				return refused
			}
		}
		return nil
	}
	if hasInfo(t, types.IsString) {
		return refusal(RuleString, "a Go string must be a constant: concatenation, conversion and string variables are not allowed")
	}
	if r.handling(t) == pinned {
		return refusal(RuleRuntime, "%s holds a guest.Link, and may not be copied or overwritten", typeName(t))
	}
	return r.checkVariable(t, maxValueBytes)
}

// checkVariable judges the type of something that is allocated.
func (r typeRules) checkVariable(t types.Type, limit int64) *Error {
	switch r.handling(t) {
	case foreign:
		if typeName(t) == "ssa.deferStack" {
			return nil // the naive form gives one to every function
		}
		return refusal(RuleConstruct, "a value of type %s is not allowed", typeName(t))
	case private:
		return refusal(RuleRuntime, "%s is or holds a struct of the runtime, which may not be made, copied or overwritten", typeName(t))
	case plain, pinned:
	}
	if size := r.size(t); size < 0 || size > limit {
		return refusal(RuleSize, "%s is oversized: the limit is %d bytes", typeName(t), limit)
	}
	return nil
}

func (r typeRules) size(t types.Type) int64 {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		if _, known := r.sizes[t]; !known {
			r.sizes[t] = sizes.Sizeof(t)
		}
		return r.sizes[t]
	}
	return 0
}

// handling does not follow pointers: what one points to is judged when it is allocated, loaded or stored.
func (r typeRules) handling(t types.Type) handling {
	switch t := t.Underlying().(type) {
	case *types.Pointer, *types.Interface, *types.Signature:
		return plain
	case *types.Basic:
		if isScalar(t) || hasInfo(t, types.IsString) || t.Kind() == types.UntypedNil {
			return plain
		}
	case *types.Slice:
		// Bytes are the runtime's buffers, and may be the contents of a string.
		if !types.Identical(t.Elem().Underlying(), types.Typ[types.Byte]) {
			return plain
		}
	case *types.Array:
		return r.handling(t.Elem())
	case *types.Struct:
		if _, known := r.handlings[t]; !known {
			r.handlings[t] = r.structHandling(t)
		}
		return r.handlings[t]
	}
	return foreign
}

func (r typeRules) structHandling(structure *types.Struct) handling {
	result := plain
	for field := range structure.Fields() {
		switch inGuest := field.Pkg().Path() != "main"; {
		case inGuest && !field.Exported():
			return private
		case !inGuest && isLink(field.Type()):
			result = max(result, pinned)
		default:
			result = max(result, r.handling(field.Type()))
		}
	}
	return result
}

func isLink(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Link" && named.Obj().Pkg().Path() == GuestPath
}

func hasInfo(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isScalar(t types.Type) bool { return hasInfo(t, types.IsBoolean|types.IsInteger|types.IsFloat) }

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func isEmptyStruct(t types.Type) bool {
	structure, ok := t.Underlying().(*types.Struct)
	return ok && structure.NumFields() == 0
}

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

package rows

import (
	"encoding/binary"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck/ir"
)

// maxTypeDepth stops a function that calls itself with ever larger type arguments: deeper ones become unknown.
const maxTypeDepth = 8

// typ is an interned type, so equal types are the same pointer.
type typ struct {
	*ir.Type
	id, depth int
	args      []*typ
	// class is the class of every value of the type: Any, for a type parameter.
	class *classInfo
	// bare is the type without the rows written in it. It identifies an effect instance.
	bare *typ
	// carries is set if values of the type are followed one by one, and not through the pool.
	carries bool
	// unknown is set if the type mentions a type parameter that has been erased, and rigid if it mentions one of a
	// function that is being probed.
	unknown, rigid bool
	// scripted is set if a value of the type may be, or hold, an object whose methods the runtime calls.
	scripted bool
}

// classInfo is what inference knows about a class.
type classInfo struct {
	*ir.Class
	// ancestors holds the class itself and all that it extends.
	ancestors []*classInfo
	// leaf classes are final and have no state to follow.
	leaf, native, carries bool
}

func (c *classInfo) extends(other *classInfo) bool { return slices.Contains(c.ancestors, other) }

type typeKey struct {
	class    *ir.Class
	param    *ir.TypeParam
	uses     diag.Span
	parts    string
	nullable bool
}

type typeTable struct {
	builtins ir.Builtins
	types    map[typeKey]*typ
	// byPointer finds a typ from its own Type, which is what substitutions hold.
	byPointer map[*ir.Type]*typ
	classes   map[*ir.Class]*classInfo
	rigid     map[*ir.TypeParam]bool
	erased    *ir.Type
	// parameterised is set if some effect has type parameters.
	parameterised bool
}

func newTypeTable(program *ir.Program) typeTable {
	return typeTable{
		builtins: program.Builtins, types: map[typeKey]*typ{}, byPointer: map[*ir.Type]*typ{},
		classes: map[*ir.Class]*classInfo{}, rigid: map[*ir.TypeParam]bool{},
		erased: &ir.Type{Param: &ir.TypeParam{Name: "*"}},
		parameterised: slices.ContainsFunc(program.Classes, func(class *ir.Class) bool {
			return class.Kind == ir.EffectClass && len(class.TypeParams) > 0
		}),
	}
}

// intern returns the one typ for t. A type parameter that is still in it counts as erased.
func (tt *typeTable) intern(t *ir.Type) *typ {
	if t == nil || t.Class == nil && !tt.rigid[t.Param] {
		t = tt.erased
	}
	if known := tt.byPointer[t]; known != nil {
		return known
	}
	args := make([]*typ, len(t.Args))
	for i, arg := range t.Args {
		args[i] = tt.intern(arg)
	}
	key := typeKey{class: t.Class, param: t.Param, parts: typesKey(args), nullable: t.Nullable}
	if t.Uses != nil {
		key.uses = t.Uses.Span
		for _, item := range t.Uses.Items {
			key.parts += typesKey([]*typ{tt.intern(item.Effect)})
		}
	}
	result := tt.types[key]
	if result == nil {
		result = &typ{id: len(tt.types), args: args}
		tt.types[key] = result
		tt.describe(result, t)
	}
	return result
}

func typesKey(types []*typ) string {
	var key []byte
	for _, t := range types {
		key = binary.AppendUvarint(key, uint64(t.id))
	}
	return string(key)
}

func (tt *typeTable) describe(t *typ, written *ir.Type) {
	canonical, bare := *written, *written
	canonical.Args, bare.Args, bare.Uses = nil, nil, nil
	t.Type, t.class = &canonical, tt.classOf(written.Class)
	t.carries, t.unknown, t.rigid = t.class.carries, written == tt.erased, tt.rigid[written.Param]
	t.scripted = !t.class.leaf && !t.class.native
	isBare := written.Uses == nil
	for _, arg := range t.args {
		canonical.Args, bare.Args = append(canonical.Args, arg.Type), append(bare.Args, arg.bare.Type)
		t.depth = max(t.depth, arg.depth+1)
		t.carries, t.scripted = t.carries || arg.carries, t.scripted || arg.scripted
		t.unknown, t.rigid = t.unknown || arg.unknown, t.rigid || arg.rigid
		isBare = isBare && arg.bare == arg
	}
	tt.byPointer[t.Type], t.bare = t, t
	if !isBare {
		t.bare = tt.intern(&bare)
	}
}

// classOf describes a class. That of a type parameter, which is nil, is Any.
func (tt *typeTable) classOf(class *ir.Class) *classInfo {
	b := tt.builtins
	if class == nil {
		class = b.Any
	}
	if known := tt.classes[class]; known != nil {
		return known
	}
	c := &classInfo{Class: class, native: class.Annotations["Native"] != nil}
	tt.classes[class] = c
	c.leaf = slices.Contains([]*ir.Class{b.Nothing, b.Unit, b.Boolean, b.Int, b.Double, b.Char, b.String}, class)
	c.ancestors = []*classInfo{c}
	c.inherit(tt.classOf(b.Any))
	for _, super := range class.Supers {
		c.inherit(tt.classOf(super.Class))
	}
	c.carries = !c.native && (c.carries || hasOwnRow(class) || tt.parameterised && hasGenericOverride(class))
	return c
}

func (c *classInfo) inherit(super *classInfo) {
	c.carries = c.carries || super.carries
	for _, ancestor := range super.ancestors {
		if !c.extends(ancestor) {
			c.ancestors = append(c.ancestors, ancestor)
		}
	}
}

// hasOwnRow reports whether each instance of a class is followed apart. A function in a field of the script's own
// class has one row for all instances. The library's classes are shared by unrelated code, and so must not.
func hasOwnRow(class *ir.Class) bool {
	if class.Kind == ir.FunctionClass || class.Kind == ir.EffectClass || hasHiddenRow(class) {
		return true
	}
	return slices.ContainsFunc(class.Fields, func(f *ir.Field) bool {
		if f.Type == nil || f.Type.Class == nil {
			return false
		}
		return f.Type.Class.Kind == ir.EffectClass || class.Library && (f.Type.IsFunction() || hasHiddenRow(f.Type.Class))
	})
}

// hasGenericOverride reports whether a script's class has a method whose effects may depend on the instance's type.
func hasGenericOverride(class *ir.Class) bool {
	return !class.Library && len(class.TypeParams) > 0 &&
		slices.ContainsFunc(class.Methods, (*ir.Func).Dispatched)
}

// hasHiddenRow reports whether the library gives each instance of a class, and of its subclasses, a row of its own.
func hasHiddenRow(class *ir.Class) bool {
	_, marked := class.Annotations["HiddenRow"]
	return class.Library && marked
}

// bind gives type parameters their arguments, on top of those of an enclosing function. Missing ones are erased.
func bind(outer ir.Substitution, params []*ir.TypeParam, args []*typ) ir.Substitution {
	if len(params) == 0 {
		return outer
	}
	bound := make(ir.Substitution, len(outer)+len(params))
	for param, arg := range outer {
		bound[param] = arg
	}
	for i, param := range params[:min(len(params), len(args))] {
		bound[param] = args[i].Type
	}
	return bound
}

// resolve interns a type of the program, with its type parameters replaced.
func (tt *typeTable) resolve(types ir.Substitution, t *ir.Type) *typ {
	if t == nil || len(types) == 0 && tt.byPointer[t] != nil {
		return tt.intern(t)
	}
	if t.Class != nil && t.Uses == nil {
		// Nearly every type has been met before, and can be found by its parts without being built.
		parts := make([]byte, 0, 16)
		for _, arg := range t.Args {
			parts = binary.AppendUvarint(parts, uint64(tt.resolve(types, arg).id))
		}
		if known := tt.types[typeKey{class: t.Class, parts: string(parts), nullable: t.Nullable}]; known != nil {
			return known
		}
	}
	return tt.intern(types.Apply(t))
}

// erase returns types with each one that fails keep replaced by the unknown type.
func (tt *typeTable) erase(types []*typ, keep func(*typ) bool) []*typ {
	kept := slices.Clone(types)
	for i, t := range kept {
		if !keep(t) {
			kept[i] = tt.intern(nil)
		}
	}
	return kept
}

// erasedType is the type of the instances of a class whose type arguments are not known.
func (tt *typeTable) erasedType(class *ir.Class) *typ {
	return tt.intern(&ir.Type{Class: class, Args: slices.Repeat([]*ir.Type{tt.erased}, len(class.TypeParams))})
}

package boundary

import (
	"errors"
	"fmt"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// maxNameLength stops a generic data class that contains ever larger forms of itself.
const maxNameLength = 400

const dataHint = "use numbers, strings, Boolean, Json, ByteArray, lists, sets, maps, data classes, enums or sealed types"

// libraryKinds gives the kind of each class of the library that crosses the boundary.
var libraryKinds = map[string]effects.Kind{
	"Unit": effects.Unit, "Nothing": effects.Nothing, "Boolean": effects.Boolean, "Int": effects.Int,
	"Double": effects.Double, "Char": effects.Char, "String": effects.String, "ByteArray": effects.Bytes,
	"Json": effects.JSON, "Number": effects.Double, "Collection": effects.List, "Iterable": effects.List, "Array": effects.List,
}

// nativeKinds gives the kind of the collections, by the runtime's name for them.
var nativeKinds = map[string]effects.Kind{"List": effects.List, "Set": effects.Set, "Map": effects.Map}

// converter turns the script's types into boundary types, and collects the definitions that they name.
type converter struct {
	definitions []effects.Definition
	// defined holds the class behind each definition.
	defined map[string]*ir.Class
	// variantTypes holds the type at which each case of a sealed type is defined.
	variantTypes map[*ir.Class]string
	// generic is set while the result of an operation with a type parameter is converted.
	generic bool
	errors  diag.List
}

func newConverter() *converter {
	return &converter{defined: map[string]*ir.Class{}, variantTypes: map[*ir.Class]string{}}
}

// root converts the type of a parameter or result, and reports it if it is not data.
func (c *converter) root(t *ir.Type, what string, at diag.Span) effects.Type {
	converted, err := c.convert(t)
	if err != nil {
		c.errors.Errorf(at, "%s cannot cross between the script and its host: %v", what, err).WithHint(dataHint)
	}
	return converted
}

func (c *converter) params(params []*ir.Var, owner diag.Span) []effects.Field {
	var fields []effects.Field
	for _, param := range params {
		at := param.Span
		if !at.IsValid() {
			at = owner
		}
		fields = append(fields, fieldOf(param, c.root(param.Type, "the parameter `"+param.Name+"`", at)))
	}
	return fields
}

func fieldOf(param *ir.Var, t effects.Type) effects.Field {
	field := effects.Field{Name: param.Name, Type: t, Optional: param.Default != nil}
	if field.Optional {
		field.Default = constantJSON(param.Default)
	}
	return field
}

func kindOf(class *ir.Class) effects.Kind {
	native := class.Annotations["Native"]
	switch {
	case class.Library && libraryKinds[class.Name] != "":
		return libraryKinds[class.Name]
	case len(native) > 0 && len(class.TypeParams) > 0:
		return nativeKinds[native[0]]
	case class.Annotations["Handle"] != nil:
		return effects.Handle
	case class.Kind == ir.EnumClass:
		return effects.Enum
	case class.Sealed:
		return effects.Sealed
	case class.Data || class.Kind == ir.ObjectClass:
		return effects.Record
	}
	return ""
}

func (c *converter) convert(t *ir.Type) (effects.Type, error) {
	if t == nil {
		return effects.Type{Kind: effects.Nothing}, nil
	}
	if t.Class == nil && c.generic {
		return effects.Type{Kind: effects.TypeParameter, Nullable: t.Nullable}, nil
	}
	if t.Class == nil {
		return effects.Type{}, fmt.Errorf("`%s` is a type parameter", t)
	}
	converted := effects.Type{Kind: kindOf(t.Class), Nullable: t.Nullable}
	var err error
	switch converted.Kind {
	case "":
		err = fmt.Errorf("`%s` is not data", t)
	case effects.List, effects.Set:
		converted.Elem, err = c.element(t.Args[0])
	case effects.Map:
		if converted.Key, err = c.key(t.Args[0]); err == nil {
			converted.Elem, err = c.element(t.Args[1])
		}
	case effects.Record, effects.Enum, effects.Sealed, effects.Handle:
		converted.Name = t.WithNullable(false).String()
		err = c.define(effects.Definition{Name: converted.Name, Kind: converted.Kind, Doc: t.Class.Doc}, t)
	}
	return converted, err
}

func (c *converter) element(t *ir.Type) (*effects.Type, error) {
	converted, err := c.convert(t)
	return &converted, err
}

func (c *converter) key(t *ir.Type) (*effects.Type, error) {
	key, err := c.element(t)
	if err == nil && (key.Nullable || !slices.Contains([]effects.Kind{effects.String, effects.Int, effects.Enum}, key.Kind)) {
		err = fmt.Errorf("the keys of a map must be String, Int or an enum, not `%s`", t)
	}
	return key, err
}

// define adds the definition of a named type, unless it is there or on its way.
func (c *converter) define(d effects.Definition, t *ir.Type) error {
	switch known := c.defined[d.Name]; {
	case known == t.Class:
		return nil
	case known != nil:
		return fmt.Errorf("it mentions two types that are both named `%s`", d.Name)
	case len(d.Name) > maxNameLength:
		return fmt.Errorf("`%s` contains ever larger forms of itself", t.Class.Name)
	}
	c.defined[d.Name] = t.Class
	// A definition stands apart from any operation, so it cannot mention one's type parameter.
	defer func(generic bool) { c.generic = generic }(c.generic)
	c.generic = false
	var err error
	switch d.Kind {
	case effects.Handle:
	case effects.Enum:
		for _, entry := range t.Class.Entries {
			d.Entries = append(d.Entries, entry.Name)
		}
	case effects.Sealed:
		d.Variants, err = c.variants(t, t.Class)
	default:
		d.Fields, err = c.fields(t)
	}
	if err != nil {
		delete(c.defined, d.Name)
		return err
	}
	c.definitions = append(c.definitions, d)
	return nil
}

func (c *converter) fields(t *ir.Type) ([]effects.Field, error) {
	if t.Class.Kind == ir.ObjectClass || t.Class.Primary == nil {
		return nil, nil
	}
	var fields []effects.Field
	types := ir.Bind(t.Class.TypeParams, t.Args)
	for _, param := range t.Class.Primary.Params[1:] {
		converted, err := c.convert(types.Apply(param.Type))
		if err != nil {
			return nil, inField(err, t.Class.Name+"."+param.Name)
		}
		fields = append(fields, fieldOf(param, converted))
	}
	return fields, nil
}

// fieldError says in which field a type that is not data was found. Only the innermost field is named.
type fieldError struct{ error }

func inField(err error, field string) error {
	if errors.As(err, &fieldError{}) {
		return err
	}
	return fieldError{fmt.Errorf("in `%s`, %w", field, err)}
}

// variants defines the leaves of a sealed hierarchy, each under its class's own name, which tags it in JSON.
func (c *converter) variants(sealed *ir.Type, class *ir.Class) ([]string, error) {
	var names []string
	for _, subclass := range class.Subclasses {
		leaves := []string{subclass.Name}
		var err error
		if subclass.Sealed {
			leaves, err = c.variants(sealed, subclass)
		} else {
			err = c.variant(sealed, subclass)
		}
		if err != nil {
			return nil, err
		}
		for _, leaf := range leaves {
			if !slices.Contains(names, leaf) {
				names = append(names, leaf)
			}
		}
	}
	return names, nil
}

func (c *converter) variant(sealed *ir.Type, class *ir.Class) error {
	if kindOf(class) != effects.Record {
		return fmt.Errorf("`%s`, a case of `%s`, is neither a data class nor an object", class.Name, sealed.Class.Name)
	}
	if class.Data && class.Primary != nil &&
		slices.ContainsFunc(class.Primary.Params[1:], func(p *ir.Var) bool { return p.Name == effects.VariantKey }) {
		return fmt.Errorf("`%s` has a field `%s`, which is where its own name goes", class.Name, effects.VariantKey)
	}
	variant := &ir.Type{Class: class}
	for _, param := range class.TypeParams {
		variant.Args = append(variant.Args, &ir.Type{Param: param})
	}
	types := ir.Substitution{}
	if super := variant.As(sealed.Class); super != nil {
		for i, arg := range super.Args {
			types[arg.Param] = sealed.Args[i]
		}
	}
	variant = types.Apply(variant)
	if other, seen := c.variantTypes[class]; seen && other != variant.String() {
		return fmt.Errorf("it mentions both `%s` and `%s`, which have the same name in JSON", other, variant)
	}
	c.variantTypes[class] = variant.String()
	return c.define(effects.Definition{Name: class.Name, Kind: effects.Record, Doc: class.Doc}, variant)
}

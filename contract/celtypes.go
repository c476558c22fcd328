package contract

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"cel.dev/cel-go/common/types"

	"github.com/effc/effc/effects"
)

// shapes shows CEL the arguments of one operation: their types to its checker, and their values to its interpreter.
// At run time a record is a map with every field in it.
type shapes struct {
	types.Provider
	// arguments names the record that holds the parameters.
	arguments string
	records   map[string][]effects.Field
}

func newShapes(base types.Provider, target operation) *shapes {
	s := &shapes{Provider: base, arguments: "the arguments of " + target.name, records: map[string][]effects.Field{}}
	s.records[s.arguments] = target.Params
	for _, definition := range target.types {
		if definition.Kind == effects.Record {
			s.records[recordName(definition.Name)] = definition.Fields
		}
	}
	return s
}

// recordName is no identifier, so that a record cannot be mistaken for one of CEL's types, or be constructed.
func recordName(name string) string { return "class " + name }

func (s *shapes) FindStructType(name string) (*types.Type, bool) {
	if _, found := s.records[name]; found {
		return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
	}
	return s.Provider.FindStructType(name)
}

func (s *shapes) FindStructFieldNames(name string) (names []string, found bool) {
	fields, found := s.records[name]
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return names, found
}

func (s *shapes) FindStructFieldType(record, name string) (*types.FieldType, bool) {
	i := slices.IndexFunc(s.records[record], func(f effects.Field) bool { return f.Name == name })
	if i < 0 {
		return nil, false
	}
	field := s.records[record][i]
	field.Type.Nullable = field.Type.Nullable || field.Optional && field.Default == nil
	return &types.FieldType{
		Type: celType(field.Type),
		IsSet: func(owner any) bool {
			fields, _ := owner.(map[string]any)
			return fields[name] != nil && fields[name] != nullField
		},
		GetFrom: func(owner any) (any, error) {
			fields, isRecord := owner.(map[string]any)
			if !isRecord {
				return nil, errors.New("null has no fields")
			}
			return fields[name], nil
		},
	}, true
}

func celType(t effects.Type) *types.Type {
	var scalar *types.Type
	switch t.Kind {
	case effects.Boolean:
		scalar = types.BoolType
	case effects.Int:
		scalar = types.IntType
	case effects.Double:
		if t.Mixed {
			return types.DynType // an int or a double
		}
		scalar = types.DoubleType
	case effects.Char, effects.String, effects.Enum, effects.Handle:
		scalar = types.StringType
	case effects.Bytes:
		scalar = types.BytesType
	case effects.Record:
		return types.NewObjectType(recordName(t.Name))
	default:
		return celCollection(t)
	}
	if t.Nullable {
		return types.NewNullableType(scalar)
	}
	return scalar
}

func celCollection(t effects.Type) *types.Type {
	switch {
	case t.Nullable || t.Elem == nil: // CEL has no type for a collection that may be null
		return types.DynType
	case t.Kind == effects.Map:
		return types.NewMapType(celType(*t.Key), celType(*t.Elem))
	}
	return types.NewListType(celType(*t.Elem))
}

// decodeObject keeps numbers as they were written.
func decodeObject(data []byte) (object map[string]any, err error) {
	if len(data) == 0 {
		return map[string]any{}, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&object)
	return object, err
}

// record fills in absent fields as the handler will, so that leaving one out cannot slip past a condition.
func (s *shapes) record(object map[string]any, fields []effects.Field) map[string]any {
	filled := make(map[string]any, len(fields))
	for _, field := range fields {
		value, given := object[field.Name]
		if field.Default != nil && (!given || value == nil && !field.Type.Nullable) {
			wrapped, _ := decodeObject(slices.Concat([]byte(`{"":`), field.Default, []byte("}")))
			value = wrapped[""]
		}
		if filled[field.Name] = s.value(value, &field.Type); value == nil {
			filled[field.Name] = nullField
		}
	}
	return filled
}

// value converts decoded JSON that is known to have the type.
func (s *shapes) value(decoded any, t *effects.Type) any {
	switch decoded := decoded.(type) {
	case json.Number:
		return celNumber(decoded, t)
	case string:
		if t.Kind == effects.Bytes {
			data, _ := base64.StdEncoding.DecodeString(decoded)
			return data
		}
	case []any:
		for i, element := range decoded {
			decoded[i] = s.value(element, elementType(t))
		}
	case map[string]any:
		return s.object(decoded, t)
	}
	return decoded
}

func elementType(t *effects.Type) *effects.Type {
	if t.Elem == nil {
		return &effects.Type{Kind: effects.JSON}
	}
	return t.Elem
}

func (s *shapes) object(members map[string]any, t *effects.Type) any {
	switch t.Kind {
	case effects.Record:
		return s.record(members, s.records[recordName(t.Name)])
	case effects.Sealed:
		variant, _ := members[effects.VariantKey].(string)
		if fields, found := s.records[recordName(variant)]; found {
			maps.Copy(members, s.record(members, fields))
			return members
		}
	}
	for key, member := range members {
		members[key] = s.value(member, elementType(t))
	}
	if t.Key == nil || t.Key.Kind != effects.Int {
		return members
	}
	numbered := make(map[int64]any, len(members))
	for key, member := range members {
		number, _ := strconv.ParseInt(key, 10, 64)
		numbered[number] = member
	}
	return numbered
}

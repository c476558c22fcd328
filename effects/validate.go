package effects

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// builtinNames are the names that a declaration's text relies on, which a named type therefore cannot take.
const builtinNames = " Unit Nothing Boolean Int Long Double Char String ByteArray Json List Set Map Any "

// Validate reports the first reason why scripts could not use the signature.
func (s Signature) Validate() error {
	if err := s.validate(); err != nil {
		return fmt.Errorf("effect %q: %w", s.Name, err)
	}
	return nil
}

func (s Signature) validate() error {
	if err := validName(s.Name); err != nil {
		return err
	}
	if strings.Contains(s.Name, ".") {
		return errors.New("the name of an effect cannot have a dot")
	}
	schema, names := NewSchema(s.Types), nameSet{}
	if err := schema.validateDefinitions(s.Types); err != nil {
		return err
	}
	if schema.definitions[s.Name] != nil {
		return errors.New("one of its types has the same name")
	}
	for _, op := range s.Operations {
		if err := errors.Join(names.add(op.Name), schema.validateOperation(op)); err != nil {
			return fmt.Errorf("operation %q: %w", op.Name, err)
		}
	}
	return nil
}

// Validate reports the first fault in the manifest's form, so that a stored one can be used without further care.
func (m *Manifest) Validate() error {
	if m.Version != ManifestVersion {
		return fmt.Errorf("the manifest has version %d, and this effc reads version %d", m.Version, ManifestVersion)
	}
	for _, signature := range m.Signatures {
		if err := signature.Validate(); err != nil {
			return err
		}
	}
	schema := NewSchema(m.Types)
	for _, definition := range m.Types {
		if err := schema.validateDefinition(definition); err != nil {
			return fmt.Errorf("type %q: %w", definition.Name, err)
		}
	}
	for _, entry := range m.Entries {
		if err := schema.validateFields(entry.Params); err != nil {
			return fmt.Errorf("entry %q: %w", entry.Name, err)
		}
	}
	return nil
}

func validName(name string) error {
	switch {
	case strings.TrimSpace(name) == "" || name == "*":
		return fmt.Errorf("%q is not a name", name)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return r == '`' || !unicode.IsPrint(r) }):
		return fmt.Errorf("the name %q has a backtick or a character that does not print", name)
	}
	return nil
}

type nameSet map[string]bool

func (s nameSet) add(name string) error {
	if s[name] {
		return fmt.Errorf("the name %q is used twice", name)
	}
	s[name] = true
	return validName(name)
}

func (s *Schema) validateOperation(op Operation) error {
	if op.Generic() {
		if s.definitions[typeParameterName] != nil {
			return fmt.Errorf("its type parameter would hide the type %s", typeParameterName)
		}
		op.Result = erased(op.Result, 0)
	}
	return errors.Join(s.validateFields(op.Params), s.validateType(&op.Result, 0))
}

// erased puts Json in the place of the type parameter.
func erased(t Type, depth int) Type {
	if t.Kind == TypeParameter {
		t.Kind = JSON
	} else if t.Elem != nil && depth <= MaxDepth {
		t.Elem = new(erased(*t.Elem, depth+1))
	}
	return t
}

func (s *Schema) validateDefinitions(definitions []Definition) error {
	names := nameSet{}
	for _, definition := range definitions {
		if strings.Contains(builtinNames, " "+definition.Name+" ") {
			return fmt.Errorf("type %q: the name belongs to a built-in type", definition.Name)
		}
		if err := errors.Join(names.add(definition.Name), s.validateDefinition(definition)); err != nil {
			return fmt.Errorf("type %q: %w", definition.Name, err)
		}
	}
	return nil
}

func (s *Schema) validateDefinition(d Definition) error {
	var faults []error
	names := nameSet{}
	switch d.Kind {
	case Record:
		return s.validateFields(d.Fields)
	case Handle:
	case Enum:
		for _, entry := range d.Entries {
			faults = append(faults, names.add(entry))
		}
	case Sealed:
		for _, name := range d.Variants {
			faults = append(faults, names.add(name), s.validateVariant(name))
		}
	default:
		return fmt.Errorf("a named type cannot be of the kind %q", d.Kind)
	}
	return errors.Join(faults...)
}

func (s *Schema) validateVariant(name string) error {
	variant := s.definitions[name]
	if variant == nil || variant.Kind != Record {
		return fmt.Errorf("the variant %q is not a defined record", name)
	}
	if findField(variant.Fields, []byte(VariantKey), 0) >= 0 {
		return fmt.Errorf("the variant %q has a field %q, which is where its own name goes", name, VariantKey)
	}
	return nil
}

func (s *Schema) validateFields(fields []Field) error {
	names := nameSet{}
	for _, field := range fields {
		if err := errors.Join(names.add(field.Name), s.validateType(&field.Type, 0)); err != nil {
			return fmt.Errorf("field %q: %w", field.Name, err)
		}
		if _, constant := field.defaultLiteral(); !constant {
			continue
		}
		if err := s.CheckResult(field.Default, field.Type); err != nil {
			return fmt.Errorf("field %q: its default: %w", field.Name, err)
		}
	}
	return nil
}

func (s *Schema) validateType(t *Type, depth int) error {
	if t == nil {
		return errors.New("a collection lacks the type of its keys or elements")
	}
	if depth > MaxDepth {
		return tooDeep()
	}
	switch t.Kind {
	case Unit, Nothing, Boolean, Int, Double, Char, String, Bytes, JSON:
		return nil
	case TypeParameter:
		return errors.New("a type parameter may only be in the result of a generic operation, as T or in collections of T")
	case List, Set:
		return s.validateType(t.Elem, depth+1)
	case Map:
		if t.Key != nil && (t.Key.Nullable || t.Key.Kind != String && t.Key.Kind != Int && t.Key.Kind != Enum) {
			return errors.New("the keys of a map must be String, Int or an enum")
		}
		return errors.Join(s.validateType(t.Key, depth+1), s.validateType(t.Elem, depth+1))
	case Record, Enum, Sealed, Handle:
		if definition := s.definitions[t.Name]; definition == nil || definition.Kind != t.Kind {
			return fmt.Errorf("no %s is defined with the name %q", t.Kind, t.Name)
		}
		return nil
	}
	return fmt.Errorf("%q is not a kind of type", t.Kind)
}

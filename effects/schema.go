package effects

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxDepth is how deeply data that crosses the boundary may nest.
const MaxDepth = 250

// VariantKey is the member of a sealed type's object that names the variant.
const VariantKey = "type"

// DataError says where and why JSON does not have a type.
type DataError struct {
	// Path leads to the fault, as in orders[2].id. It is empty for the whole value.
	Path    string
	Problem string
}

// Error gives the problem, after the path if there is one.
func (e *DataError) Error() string {
	if e.Path == "" {
		return e.Problem
	}
	return e.Path + ": " + e.Problem
}

func problemf(format string, args ...any) *DataError {
	return &DataError{Problem: fmt.Sprintf(format, args...)}
}

// under puts a step in front of the path. Paths are built only on the way out of a failure.
func (e *DataError) under(step string) *DataError {
	if e.Path != "" && e.Path[0] != '[' {
		step += "."
	}
	e.Path = step + e.Path
	return e
}

// Schema checks JSON against types. It is safe for concurrent use. Its errors are of type *DataError.
type Schema struct{ definitions map[string]*Definition }

// NewSchema makes a Schema that knows the named types of a signature or a manifest.
func NewSchema(definitions []Definition) *Schema {
	s := &Schema{definitions: make(map[string]*Definition, len(definitions))}
	for i := range definitions {
		s.definitions[definitions[i].Name] = &definitions[i]
	}
	return s
}

// CheckResult checks a handler's answer. A record may have members that its type does not name.
func (s *Schema) CheckResult(data []byte, t Type) error {
	c := checker{schema: s, cursor: cursor{data: data}, extraMembers: true, nullOmits: true}
	return c.run(func() *DataError { return c.value(&t, 0) })
}

// CheckArguments checks the object that holds a call's arguments. Unknown and repeated members are errors, so
// whatever reads the object later finds the values that were checked.
func (s *Schema) CheckArguments(data []byte, params []Field) error {
	c := checker{schema: s, cursor: cursor{data: data}, nullOmits: true}
	return c.run(func() *DataError { return c.parameters(params) })
}

// CheckInput checks a run's input against an entry point's parameters. It is CheckArguments, except that null
// does not stand for an absent field.
func (s *Schema) CheckInput(data []byte, params []Field) error {
	c := checker{schema: s, cursor: cursor{data: data}}
	return c.run(func() *DataError { return c.parameters(params) })
}

type checker struct {
	cursor
	schema *Schema
	// recent is the definition that was last asked for.
	recent       *Definition
	extraMembers bool
	nullOmits    bool
}

func (c *checker) run(check func() *DataError) error {
	fault := check()
	if c.peek(); fault == nil && !c.broken && c.at == len(c.data) && utf8.Valid(c.data) {
		return nil
	}
	// A fault of syntax comes first, wherever it is.
	if fault == nil || !ValidJSON(c.data) {
		return syntaxProblem(c.data)
	}
	return fault
}

func syntaxProblem(data []byte) *DataError {
	if !utf8.Valid(data) {
		return problemf("not valid JSON: the text is not UTF-8")
	}
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(data, new(json.RawMessage)), &syntax) {
		return problemf("not valid JSON")
	}
	return problemf("not valid JSON at byte %d: %v", syntax.Offset, syntax)
}

func (c *checker) parameters(params []Field) *DataError {
	if c.peek() != '{' {
		return c.expected("an object")
	}
	return c.members(params, false, 0)
}

func (c *checker) value(t *Type, depth int) *DataError {
	first := c.peek()
	switch {
	case first == '"' && t.Kind == String:
		c.scalar()
		return nil
	case t.Kind == JSON || t.Kind == TypeParameter:
		return c.anything(depth)
	case first == 'n' && (t.Nullable || t.Kind == Unit):
		c.scalar()
		return nil
	case !starts(first, t.Kind):
		return c.expected(t.String())
	case first == '"':
		return c.spelling(c.text(), t)
	case first != '[' && first != '{':
		return c.numeric(t.Kind)
	case depth >= MaxDepth:
		return tooDeep()
	case first == '[':
		return c.elements(t, depth)
	case t.Kind == Map:
		return c.entries(t, depth)
	}
	return c.object(t, depth)
}

func starts(first byte, kind Kind) bool {
	switch kind {
	case Boolean:
		return first == 't' || first == 'f'
	case Int, Double:
		return first == '-' || '0' <= first && first <= '9'
	case Char, String, Bytes, Enum, Handle:
		return first == '"'
	case List, Set:
		return first == '['
	case Map, Record, Sealed:
		return first == '{'
	}
	return false
}

func tooDeep() *DataError { return problemf("nested more than %d levels deep", MaxDepth) }

func (c *checker) anything(depth int) *DataError {
	if !c.skip(MaxDepth - depth) {
		return tooDeep()
	}
	return nil
}

// expected names the form of what it found and never its contents, which may be private.
func (c *checker) expected(want string) *DataError {
	found := "a number"
	switch c.peek() {
	case '{':
		found = "an object"
	case '[':
		found = "an array"
	case '"':
		found = "a string"
	case 't', 'f':
		found = "a Boolean"
	case 'n':
		found = "null"
	}
	return problemf("expected %s, found %s", want, found)
}

func (c *checker) numeric(kind Kind) *DataError {
	word := c.scalar()
	// So few characters make a number that fits, unless they have a fraction or an exponent.
	const short = 18
	if len(word) <= short && !slices.ContainsFunc(word, func(b byte) bool { return b|0x20 == 'e' || b == '.' && kind == Int }) {
		return nil
	}
	switch kind {
	case Int:
		if _, err := strconv.ParseInt(string(word), 10, 64); errors.Is(err, strconv.ErrRange) {
			return problemf("expected Int, found a number that does not fit in 64 bits")
		} else if err != nil {
			return problemf("expected Int, found a number with a fraction or an exponent")
		}
	case Double:
		if _, err := strconv.ParseFloat(string(word), 64); err != nil {
			return problemf("expected Double, found a number that is too large")
		}
	}
	return nil
}

// spelling checks a value that is written as text: a map's key, a character, bytes or an enum's entry.
func (c *checker) spelling(text []byte, t *Type) *DataError {
	switch t.Kind {
	case Int:
		if n, err := strconv.ParseInt(string(text), 10, 64); err != nil || strconv.FormatInt(n, 10) != string(text) {
			return problemf("expected a key that is an Int")
		}
	case Char:
		if count := utf8.RuneCount(text); count != 1 {
			return problemf("expected Char, found a string of %d characters", count)
		}
	case Bytes:
		if _, err := base64.StdEncoding.AppendDecode(nil, text); err != nil {
			return problemf("expected ByteArray, found a string that is not Base64")
		}
	case Enum:
		enum, fault := c.definition(t.Name)
		if fault != nil {
			return fault
		}
		if !slices.Contains(enum.Entries, string(text)) {
			return problemf("expected %s: one of %s", enum.Name, strings.Join(enum.Entries, ", "))
		}
	}
	return nil
}

func (c *checker) definition(name string) (*Definition, *DataError) {
	if c.recent == nil || c.recent.Name != name {
		c.recent = c.schema.definitions[name]
	}
	if c.recent != nil {
		return c.recent, nil
	}
	return nil, problemf("the type %q is not defined", name)
}

func (c *checker) elements(t *Type, depth int) *DataError {
	for i, more := 0, c.enter(']'); more; i, more = i+1, c.next(']') {
		if fault := c.value(t.Elem, depth+1); fault != nil {
			return fault.under("[" + strconv.Itoa(i) + "]")
		}
	}
	return nil
}

func (c *checker) entries(t *Type, depth int) *DataError {
	seen := map[string]bool{}
	for more := c.enter('}'); more; more = c.next('}') {
		key := c.key()
		fault := c.spelling(key, t.Key)
		if seen[string(key)] {
			fault = problemf("given twice")
		}
		if fault == nil {
			fault = c.value(t.Elem, depth+1)
		}
		if fault != nil {
			return fault.under("[" + excerpt(key) + "]")
		}
		seen[string(key)] = true
	}
	return nil
}

func excerpt(text []byte) string { return fmt.Sprintf("%.60q", text) }

func (c *checker) object(t *Type, depth int) *DataError {
	definition, fault := c.definition(t.Name)
	if fault == nil && t.Kind == Sealed {
		definition, fault = c.variant(definition)
	}
	if fault != nil {
		return fault
	}
	return c.members(definition.Fields, t.Kind == Sealed, depth)
}

// variant looks ahead for the member that names the variant, which may come last.
func (c *checker) variant(sealed *Definition) (*Definition, *DataError) {
	ahead := c.cursor
	for more := ahead.enter('}'); more; more = ahead.next('}') {
		if string(ahead.key()) != VariantKey {
			ahead.skip(syntaxDepth)
			continue
		}
		if ahead.peek() == '"' {
			if name := string(ahead.text()); slices.Contains(sealed.Variants, name) {
				return c.definition(name)
			}
		}
		break
	}
	return nil, problemf("expected one of %s", strings.Join(sealed.Variants, ", ")).under(VariantKey)
}

func (c *checker) members(fields []Field, tagged bool, depth int) *DataError {
	if tagged {
		fields = append([]Field{{Name: VariantKey, Type: Type{Kind: String}}}, fields...)
	}
	var few [32]bool
	seen := append(few[:0], make([]bool, len(fields))...)
	for i, more := -1, c.enter('}'); more; more = c.next('}') {
		if i++; i == len(fields) || !c.passKey(fields[i].Name) {
			key := c.key()
			if i = findField(fields, key, i); i < 0 {
				if fault := c.extraMember(key, fields, depth); fault != nil {
					return fault
				}
				continue
			}
		}
		if seen[i] {
			return problemf("given twice").under(fields[i].Name)
		}
		seen[i] = true
		if fault := c.member(&fields[i], depth); fault != nil {
			return fault.under(fields[i].Name)
		}
	}
	for i := range fields {
		if field := &fields[i]; !seen[i] && field.required() {
			return problemf("missing; expected %s", field.Type).under(field.Name)
		}
	}
	return nil
}

func (f *Field) required() bool { return !f.Optional && !f.Type.Nullable && f.Default == nil }

// findField tries the likely position first, because members usually come in their declared order.
func findField(fields []Field, name []byte, likely int) int {
	for step := range fields {
		if i := (likely + step) % len(fields); fields[i].Name == string(name) {
			return i
		}
	}
	return -1
}

func (c *checker) member(field *Field, depth int) *DataError {
	if c.nullOmits && c.peek() == 'n' && field.NullMeansAbsent() {
		c.scalar()
		return nil
	}
	return c.value(&field.Type, depth+1)
}

func (c *checker) extraMember(key []byte, fields []Field, depth int) *DataError {
	if c.extraMembers {
		return c.anything(depth + 1)
	}
	if len(fields) == 0 {
		return problemf("unknown field %s; none is expected", excerpt(key))
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return problemf("unknown field %s; the fields are %s", excerpt(key), strings.Join(names, ", "))
}

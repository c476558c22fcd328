package guest

import "strings"

// shapes is the running program's table of shapes.
var shapes []Shape

// variantKey is the member that names the variant of a sealed type.
const variantKey = "type"

// decoder makes script values from checked JSON. After a raise, its results mean nothing.
type decoder struct {
	jsonCursor
	origin *JSON
	steps  []pathStep
	// stack holds the fields of the records that are being read.
	stack []Value
}

// DecodeJSON makes a value of a shape from JSON text.
func DecodeJSON(data []byte, shape int) Value { return DecodeValue(parseBytes(data), shape) }

// DecodeValue makes a value of a shape from Json. It ignores unknown keys.
func DecodeValue(j *JSON, shape int) Value {
	if Signalled() {
		return Null()
	}
	if shapes[shape].Kind == ShapeJSON && JSONKind(j) > jsonNull {
		return Ref(j)
	}
	d := decoder{jsonCursor: cursorOver(j.raw), origin: j}
	return d.value(&shapes[shape])
}

// decodeFields decodes the fields of a record shape, such as an entry's input, and stops short of its Make.
func decodeFields(data []byte, shape int) []Value {
	j := parseBytes(data)
	if Signalled() {
		return nil
	}
	d := decoder{jsonCursor: cursorOver(j.raw), origin: j}
	if JSONKind(j) != jsonObject {
		d.fail(mismatch(&Shape{Kind: ShapeMap}, j.raw))
		return nil
	}
	return d.fields(&shapes[shape])
}

func parseBytes(data []byte) *JSON { return &JSON{raw: checkJSON(keptText(data))} }

// decodeAnswer is DecodeJSON for what the host has checked already.
func decodeAnswer(data []byte, shape int) Value {
	return DecodeValue(&JSON{raw: strings.Trim(keptText(data), jsonSpace)}, shape)
}

// keptText copies data, unless its buffer is too large to be used again.
func keptText(data []byte) string {
	if cap(data) > keptBuffer {
		return textOfBytes(data)
	}
	payBytes(len(data))
	Reserve(int64(len(data)))
	return string(data)
}

func (d *decoder) fail(problem string) {
	raiseAt(append(d.origin.path(), d.steps...), problem)
}

func mismatch(shape *Shape, raw string) string {
	found := jsonKindNames[kindOfJSON(raw)]
	if kind := kindOfJSON(raw); kind >= jsonBoolean && kind <= jsonString {
		found = abridged(raw)
	}
	return "expected " + shape.wanted() + ", found " + found
}

func (s *Shape) wanted() string {
	switch s.Kind {
	case ShapeBoolean:
		return "a Boolean"
	case ShapeInt:
		return "an Int"
	case ShapeDouble:
		return "a Double"
	case ShapeChar:
		return "a string of one character"
	case ShapeString:
		return "a String"
	case ShapeBytes:
		return "a string in Base64"
	case ShapeList, ShapeArray, ShapeSet:
		return "an array"
	case ShapeHandle:
		return "a handle"
	case ShapeEnum:
		return "one of " + s.fieldNames()
	default:
		return "an object"
	}
}

func (s *Shape) fieldNames() string {
	var names Builder
	for i, field := range s.Fields {
		if i > 0 {
			names.write(", ")
		}
		names.write(field.Name)
	}
	return textOfBytes(names.bytes)
}

// fieldNamed is the place of a field, or -1. It starts at the likeliest place, since keys tend to come in order.
func (s *Shape) fieldNamed(name string, likely int) int {
	for i := range s.Fields {
		payBytes(len(name))
		if place := (likely + i) % len(s.Fields); s.Fields[place].Name == name {
			return place
		}
	}
	return -1
}

func (d *decoder) value(shape *Shape) Value {
	Pay(stringCost)
	switch kind := kindOfJSON(d.text[d.offset:]); {
	case kind == jsonString && shape.Kind == ShapeString:
		Reserve(stringSize)
		return Ref(d.string())
	case kind == jsonNumber && (shape.Kind == ShapeInt || shape.Kind == ShapeDouble):
		return d.number(shape)
	case kind == jsonArray && (shape.Kind == ShapeList || shape.Kind == ShapeArray || shape.Kind == ShapeSet):
		return d.collection(shape)
	case kind == jsonObject && shape.Kind == ShapeMap:
		return d.mapping(shape)
	case kind == jsonObject && shape.Kind == ShapeRecord:
		return d.record(shape)
	case kind == jsonObject && shape.Kind == ShapeSealed:
		return d.variant(shape)
	}
	return d.leaf(shape, d.skip())
}

func (d *decoder) number(shape *Shape) Value {
	raw := d.skip()
	if value := readScalar(raw, shape.Kind); value.Ref != nil {
		return value
	}
	return d.leaf(shape, raw)
}

func (s *Shape) build(fields []Value) Value {
	if Signalled() {
		return Null()
	}
	Pay(1)
	return s.Make(fields)
}

func (d *decoder) leaf(shape *Shape, raw string) Value {
	kind := kindOfJSON(raw)
	value := readScalar(raw, shape.Kind)
	switch {
	case kind <= jsonNull && shape.Nullable:
		return Null()
	case shape.Kind == ShapeUnit:
		return Unit()
	case shape.Kind == ShapeJSON:
		return Ref(d.located(raw))
	case kind == jsonString && shape.Kind != ShapeString:
		value = shape.fromText(unquote(raw))
	}
	if value.Ref == nil && !Signalled() {
		d.fail(mismatch(shape, raw))
	}
	return value
}

// located makes Json that knows its path.
func (d *decoder) located(raw string) *JSON {
	if len(d.steps) == 0 {
		return d.origin
	}
	node := d.origin
	for _, step := range d.steps {
		node = node.child("", step)
	}
	node.raw = detached(raw, len(d.text))
	return node
}

// fromText decodes the kinds that are written as a string, or gives null.
func (s *Shape) fromText(text string) Value {
	switch s.Kind {
	case ShapeChar:
		if char := validString(text); char.count == 1 {
			return Char(StringAt(char, 0))
		}
	case ShapeBytes:
		if bytes, ok := decodeBase64(text, false); ok {
			return Ref(NewByteArray(bytes))
		}
	case ShapeHandle:
		return s.build([]Value{Ref(validString(strings.Clone(text)))})
	case ShapeEnum:
		if ordinal := s.fieldNamed(text, 0); ordinal >= 0 {
			return s.build([]Value{Int(int64(ordinal))})
		}
	default:
	}
	return Null()
}

func (d *decoder) enter(step pathStep) { d.steps = append(d.steps, step) }

func (d *decoder) leave() { d.steps = d.steps[:len(d.steps)-1] }

func (d *decoder) collection(shape *Shape) Value {
	var list *List
	var set *Set
	switch shape.Kind {
	case ShapeSet:
		set = NewSet()
	case ShapeArray:
		list = NewArray(0)
	default:
		list = NewList(2)
	}
	step := len(d.steps)
	for d.enter(pathStep{}); !Signalled() && d.more(); d.steps[step].index++ {
		switch element := d.value(&shapes[shape.Elem]); {
		case Signalled():
		case set != nil:
			SetAdd(set, element)
		default:
			ListAdd(list, element)
		}
	}
	if d.leave(); set != nil {
		return Ref(set)
	}
	return Ref(list)
}

func (d *decoder) mapping(shape *Shape) Value {
	members := NewMap()
	for !Signalled() && d.more() {
		text := d.key()
		d.enter(pathStep{key: text, keyed: true})
		if key := d.mapKey(&shapes[shape.Key], text); !Signalled() {
			if value := d.value(&shapes[shape.Elem]); !Signalled() {
				MapSet(members, key, value)
			}
		}
		d.leave()
	}
	return Ref(members)
}

func (d *decoder) mapKey(shape *Shape, text string) Value {
	var key Value
	switch shape.Kind {
	case ShapeString:
		Reserve(stringSize)
		key = Ref(copyString(text, countCodePoints(text)))
	case ShapeInt:
		key = ParseInt(validString(text), 10)
	default:
		key = shape.fromText(text)
	}
	if key.Ref == nil && !Signalled() {
		d.fail("expected a key that is " + shape.wanted())
	}
	return key
}

func (d *decoder) record(shape *Shape) Value {
	fields := d.fields(shape)
	d.stack = d.stack[:len(d.stack)-len(fields)]
	return shape.build(fields)
}

// fields reads a record's fields onto the stack.
func (d *decoder) fields(shape *Shape) []Value {
	Pay(int64(len(shape.Fields)))
	Reserve(wordSize * int64(len(shape.Fields)))
	base := len(d.stack)
	// If a field's own fields move the stack, these stay behind in its old memory, which does no harm.
	d.stack = extendTo(d.stack, int64(base+len(shape.Fields)), valueSize)
	fields := d.stack[base:]
	for i := range fields {
		fields[i] = Value{Ref: AbsentTag{}}
	}
	step := len(d.steps)
	d.enter(pathStep{keyed: true})
	for place := -1; !Signalled() && d.more(); {
		if place++; place >= len(fields) || !d.passKey(shape.Fields[place].Name) {
			place = shape.fieldNamed(d.key(), place)
		}
		if place < 0 {
			d.skip()
			continue
		}
		d.steps[step].key = shape.Fields[place].Name
		fields[place] = d.value(&shapes[shape.Fields[place].Shape])
	}
	d.leave()
	for i := range shape.Fields {
		field := &shape.Fields[i]
		if _, absent := fields[i].Ref.(AbsentTag); absent && !field.Optional && !Signalled() {
			d.enter(pathStep{key: field.Name, keyed: true})
			fields[i] = d.leaf(&shapes[field.Shape], "")
			d.leave()
		}
	}
	return fields
}

func (d *decoder) variant(shape *Shape) Value {
	var tag string
	ahead := d.jsonCursor
	for tag == "" && ahead.more() {
		if key, raw := ahead.key(), ahead.skip(); key == variantKey {
			tag = raw
		}
	}
	// How far it has looked is not known before, but no further than the walk that has been paid for.
	payScan((ahead.offset - d.offset) / 2)
	if kindOfJSON(tag) == jsonString {
		if place := shape.fieldNamed(unquote(tag), 0); place >= 0 {
			return d.record(&shapes[shape.Fields[place].Shape])
		}
	}
	d.enter(pathStep{key: variantKey, keyed: true})
	d.fail(mismatch(&Shape{Kind: ShapeEnum, Fields: shape.Fields}, tag))
	d.leave()
	return Null()
}

package guest

import (
	"encoding/base64"
	"math"
	"strconv"

	"github.com/effc/effc/guest/jsonscan"
)

// encoder writes script values as JSON. It stops at the first raise.
type encoder struct {
	// out's count of code points is left until the end.
	out Builder
	// steps leads to the value being written, and its length is the depth.
	steps  []pathStep
	pretty bool
}

var twoSpaces = String{text: "  ", count: 2}

// AppendJSON appends the JSON of a value. It raises if the value is not data, or contains itself.
func AppendJSON(dst []byte, v Value) []byte {
	e := encoder{out: Builder{bytes: dst}}
	e.value(v)
	return e.out.bytes
}

// JSONText is the JSON of a value, compact or indented.
func JSONText(v Value, pretty bool) *String {
	e := encoder{pretty: pretty}
	e.value(v)
	payBytes(len(e.out.bytes))
	e.out.content.count = countCodePoints(textOfBytes(e.out.bytes))
	return BuilderFinish(&e.out)
}

func (e *encoder) fail(problem string) { raiseAt(e.steps, problem) }

func (e *encoder) value(v Value) {
	Pay(stringCost)
	switch ref := v.Ref.(type) {
	case nil, UnitTag:
		e.out.write("null")
	case IntTag:
		BuilderInt(&e.out, v.Bits)
	case BoolTag:
		e.out.write(strconv.FormatBool(v.Bool()))
	case DoubleTag:
		e.double(v.Double())
	case CharTag:
		e.quote(CharToString(v.Char()).text)
	case *String:
		e.quote(ref.text)
	case *JSON:
		e.json(ref)
	case *List:
		e.list(ref)
	case *Map:
		e.mapping(ref)
	case Encoder:
		if form := ref.JSONForm(); !Signalled() && descend() {
			e.value(form)
			ascend()
		}
	default:
		e.composite(v)
	}
}

func (e *encoder) composite(v Value) {
	if list := Elements(v); list != nil {
		e.list(list)
	} else if object, ok := v.Ref.(Object); ok {
		e.object(object)
	} else {
		e.fail("a " + ClassName(v).text + " has no JSON form")
	}
}

func (e *encoder) double(f float64) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		e.fail(string(appendDouble(nil, f)) + " has no JSON form")
		return
	}
	BuilderDouble(&e.out, f)
}

func (e *encoder) quote(text string) {
	// A long text goes in pieces, so that room for the worst case need not be made for all of it.
	const piece = 4096
	payScan(len(text) / 2)
	if len(text) <= piece {
		e.out.ensure(jsonscan.MostEscaped*len(text) + len(`""`))
		e.out.bytes = append(jsonscan.AppendEscaped(append(e.out.bytes, '"'), text), '"')
		return
	}
	e.out.grow(len(text) + len(text)/8 + jsonscan.MostEscaped*piece)
	e.mark('"')
	for text != "" {
		size := min(len(text), piece)
		e.out.ensure(jsonscan.MostEscaped * size)
		e.out.bytes, text = jsonscan.AppendEscaped(e.out.bytes, text[:size]), text[size:]
	}
	e.mark('"')
}

// mark writes punctuation, which the value that it belongs to has paid for.
func (e *encoder) mark(c byte) {
	if len(e.out.bytes) == cap(e.out.bytes) {
		e.out.makeRoom(1)
	}
	e.out.bytes = append(e.out.bytes, c)
}

// open starts an array or object, and reports whether it may be filled and closed.
func (e *encoder) open(bracket byte) bool {
	if len(e.steps) == maxJSONDepth {
		Raise(JSONFault, "a value that contains itself, or is more than "+strconv.Itoa(maxJSONDepth)+
			" levels deep, has no JSON form")
		return false
	}
	e.mark(bracket)
	e.steps = append(e.steps, pathStep{index: -1})
	return true
}

// next starts an element, or a member with a key.
func (e *encoder) next(key string, keyed bool) {
	step := &e.steps[len(e.steps)-1]
	step.key, step.keyed = key, keyed
	if step.index++; step.index > 0 {
		e.mark(',')
	}
	if e.pretty {
		e.breakLine()
	}
	if keyed {
		e.quote(key)
		e.mark(':')
	}
	if keyed && e.pretty {
		e.mark(' ')
	}
}

func (e *encoder) close(bracket byte) {
	filled := e.steps[len(e.steps)-1].index >= 0
	e.steps = e.steps[:len(e.steps)-1]
	if filled && e.pretty {
		e.breakLine()
	}
	e.mark(bracket)
}

func (e *encoder) breakLine() {
	e.mark('\n')
	e.out.repeat(&twoSpaces, int64(len(e.steps)))
}

func (e *encoder) list(list *List) {
	if IsByteArray(list) {
		e.quote(encodeBase64(ByteArrayBytes(list), base64.StdEncoding).text)
		return
	}
	if !e.open('[') {
		return
	}
	start, sample := len(e.out.bytes), ListSize(list)/sampledPart
	for i := int64(0); i < ListSize(list); i++ {
		if i == sample && sample >= sampledPart {
			e.expect((len(e.out.bytes) - start) * sampledPart)
		}
		element := ListGet(list, i)
		if Signalled() {
			return
		}
		e.next("", false)
		if e.value(element); Signalled() {
			return
		}
	}
	e.close(']')
}

// sampledPart is the part of a long list that tells how much room the rest will need.
const sampledPart = 16

// expect makes room at once, if the budget can well afford a wrong guess. The guess is at most a fixed multiple of the
// bytes that have been paid for.
func (e *encoder) expect(bytes int) {
	if size := len(e.out.bytes); cap(e.out.bytes)-size < bytes && bytes > size && int64(size+bytes) < meter.headroom/4 {
		e.out.reallocate(size + bytes + bytes/8)
	}
}

func (e *encoder) mapping(members *Map) {
	if !e.open('{') {
		return
	}
	for key, value := range members.each {
		text, ok := keyText(key)
		if !ok {
			e.steps = e.steps[:len(e.steps)-1]
			e.fail("a key in JSON must be a String, a number or an enum")
			return
		}
		e.next(text, true)
		if e.value(value); Signalled() {
			return
		}
	}
	e.close('}')
}

func keyText(key Value) (string, bool) {
	switch ref := key.Ref.(type) {
	case *String, IntTag, DoubleTag, BoolTag, CharTag:
		return ToString(key).text, true
	case Encoder:
		if text, ok := ref.JSONForm().Ref.(*String); ok && !Signalled() {
			return text.text, true
		}
	case Object:
		d := describe(ref)
		defer d.release()
		if d.kind == entryKind {
			return d.name.text, true
		}
	}
	return "", false
}

func (e *encoder) object(object Object) {
	d := describe(object)
	e.described(&d)
	d.release()
}

func (e *encoder) described(d *objectView) {
	switch {
	case d.kind == entryKind:
		e.quote(d.name.text)
	case d.kind == plainKind && !d.class.Singleton:
		e.fail(d.class.Name + " has no JSON form, since it is not a data class")
	case e.open('{'):
		if d.class.Variant {
			e.next(variantKey, true)
			e.quote(d.class.Name)
		}
		for i, field := range d.fields {
			if field.Ref == nil && i >= len(d.fields)-d.class.Optional {
				continue
			}
			e.next(d.class.Fields[i], true)
			if e.value(field); Signalled() {
				return
			}
		}
		e.close('}')
	}
}

func (e *encoder) json(j *JSON) {
	opener, closer := byte('['), byte(']')
	switch JSONKind(j) {
	case jsonMissing:
		e.out.write("null")
		return
	case jsonString:
		e.quote(unquote(j.raw))
		return
	case jsonObject:
		opener, closer = '{', '}'
	case jsonArray:
	default:
		e.out.write(j.raw)
		return
	}
	if !e.open(opener) {
		return
	}
	for _, node := range j.expand().nodes {
		e.next(node.step.key, node.step.keyed)
		if e.value(Ref(node)); Signalled() {
			return
		}
	}
	e.close(closer)
}

package guest

import (
	"slices"
	"strings"

	"github.com/effc/effc/guest/jsonscan"
)

// JSON is a script's Json: a checked piece of text, whose children are found when they are first asked for.
type JSON struct {
	raw string // empty for the result of indexing what is not there
	// Where the value was found, for error messages.
	parent   *JSON
	step     pathStep
	children *jsonChildren
}

// pathStep is a member's key or an element's index.
type pathStep struct {
	key   string
	index int64
	keyed bool
}

type jsonChildren struct {
	nodes []*JSON
	byKey map[string]int // only in an object with many members
}

// The kinds of JSON, in the order of jsonKindNames.
const (
	jsonMissing int64 = iota
	jsonNull
	jsonBoolean
	jsonNumber
	jsonString
	jsonArray
	jsonObject
)

const (
	jsonNodeSize = 96
	fewMembers   = 8
	// longestQuote bounds how much of a value or key an error message repeats.
	longestQuote = 40
)

var (
	jsonClass     = Class{Name: "Json"}
	jsonKindNames = [...]string{"nothing", "null", "a Boolean", "a number", "a string", "an array", "an object"}
)

func kindOfJSON(raw string) int64 {
	if raw == "" {
		return jsonMissing
	}
	switch raw[0] {
	case 'n':
		return jsonNull
	case 't', 'f':
		return jsonBoolean
	case '"':
		return jsonString
	case '[':
		return jsonArray
	case '{':
		return jsonObject
	}
	return jsonNumber
}

// JSONKind is 0 for a missing value, and then null, Boolean, number, string, array and object in turn.
func JSONKind(j *JSON) int64 { return kindOfJSON(j.raw) }

// JSONParse reads JSON text.
func JSONParse(text *String) *JSON { return &JSON{raw: checkJSON(text.text)} }

// JSONOf converts data to Json.
func JSONOf(v Value) *JSON {
	if j, ok := v.Ref.(*JSON); ok {
		return j
	}
	return &JSON{raw: JSONText(v, false).text}
}

func (j *JSON) child(raw string, step pathStep) *JSON {
	Pay(stringCost)
	Reserve(jsonNodeSize)
	return &JSON{raw: raw, parent: j, step: step}
}

// expand finds the children of an array or object. A repeated key keeps its first place and its last value.
func (j *JSON) expand() *jsonChildren {
	if j.children != nil {
		return j.children
	}
	j.children = &jsonChildren{}
	kind := JSONKind(j)
	if kind < jsonArray {
		return j.children
	}
	for c := cursorOver(j.raw); c.more(); {
		step := pathStep{index: int64(len(j.children.nodes))}
		if kind == jsonObject {
			step = pathStep{key: c.key(), keyed: true}
		}
		j.children.add(j.child(c.skip(), step))
	}
	return j.children
}

func (c *jsonChildren) add(node *JSON) {
	if !node.step.keyed {
		c.nodes = append(c.nodes, node)
		return
	}
	if place := c.find(node.step.key); place >= 0 {
		c.nodes[place] = node
		return
	}
	c.nodes = append(c.nodes, node)
	if len(c.nodes) <= fewMembers {
		return
	}
	if c.byKey == nil {
		c.byKey = map[string]int{}
	}
	for place := len(c.byKey); place < len(c.nodes); place++ {
		Reserve(stringSize)
		c.byKey[c.nodes[place].step.key] = place
	}
}

func (c *jsonChildren) find(key string) int {
	payScan(fewMembers + len(key))
	if c.byKey != nil {
		if place, ok := c.byKey[key]; ok {
			return place
		}
		return -1
	}
	for place, node := range c.nodes {
		if node.step.keyed && node.step.key == key {
			return place
		}
	}
	return -1
}

// JSONMember is an object's member, or a missing value.
func JSONMember(j *JSON, key *String) *JSON {
	if JSONKind(j) == jsonObject {
		if place := j.expand().find(key.text); place >= 0 {
			return j.children.nodes[place]
		}
	}
	return j.child("", pathStep{key: key.text, keyed: true})
}

// JSONElement is an array's element, or a missing value.
func JSONElement(j *JSON, index int64) *JSON {
	if JSONKind(j) == jsonArray && index >= 0 && index < JSONSize(j) {
		return j.children.nodes[index]
	}
	return j.child("", pathStep{index: index})
}

// JSONSize is the number of an array's elements or an object's members, and 0 for anything else.
func JSONSize(j *JSON) int64 { return int64(len(j.expand().nodes)) }

// JSONRead gives the value as a Boolean, Int, Double, String, List or Map, as the ShapeKind asks.
// If it is something else, it raises when the value is required, and gives null when not.
func JSONRead(j *JSON, as int64, required bool) Value {
	shape := Shape{Kind: ShapeKind(as)}
	value := readScalar(j.raw, shape.Kind)
	switch {
	case shape.Kind == ShapeList && JSONKind(j) == jsonArray:
		list := NewList(JSONSize(j))
		for _, node := range j.children.nodes {
			Pay(1)
			ListAdd(list, Ref(node))
		}
		return Ref(list)
	case shape.Kind == ShapeMap && JSONKind(j) == jsonObject:
		members := NewMap()
		for _, node := range j.expand().nodes {
			MapSet(members, Ref(validString(node.step.key)), Ref(node))
		}
		return Ref(members)
	case value.Ref == nil && required:
		raiseAt(j.path(), mismatch(&shape, j.raw))
	}
	return value
}

// readScalar gives null if the JSON is not a scalar of that kind.
func readScalar(raw string, as ShapeKind) Value {
	switch kind := kindOfJSON(raw); {
	case kind == jsonBoolean && as == ShapeBoolean:
		return Bool(raw == "true")
	case kind == jsonNumber && as == ShapeInt:
		if n, ok := wholeNumber(raw); ok {
			return Int(n)
		}
	case kind == jsonNumber && as == ShapeDouble:
		payScan(doubleCost/4 + 2*len(raw))
		if f, inRange := jsonscan.Float(raw); inRange {
			return Double(f)
		}
	case kind == jsonString && as == ShapeString:
		Reserve(stringSize)
		text := unquote(raw)
		return Ref(copyString(text, countCodePoints(text)))
	}
	return Null()
}

// path lists the steps to the value.
func (j *JSON) path() []pathStep {
	var steps []pathStep
	for ; j.parent != nil && len(steps) < maxJSONDepth; j = j.parent {
		steps = append(steps, j.step)
	}
	slices.Reverse(steps)
	return steps
}

// raiseAt raises a problem with the value at a path: "ids[1]: ...".
func raiseAt(steps []pathStep, problem string) {
	Pay(longestQuote * int64(len(steps)))
	var message strings.Builder
	for _, step := range steps {
		switch {
		case !step.keyed:
			message.WriteString("[" + decimalText(step.index) + "]")
		case message.Len() > 0:
			message.WriteString("." + abridged(step.key))
		default:
			message.WriteString(abridged(step.key))
		}
	}
	if message.Len() > 0 {
		message.WriteString(": ")
	}
	Raise(JSONFault, message.String()+problem)
}

func abridged(text string) string {
	if len(text) <= longestQuote {
		return text
	}
	return strings.ToValidUTF8(text[:longestQuote], "") + "..."
}

// Describe implements Object. The other methods replace all that it would derive.
func (j *JSON) Describe(d *Description) { d.Plain(&jsonClass, new(int64)) }

// ToString is the value as compact JSON.
func (j *JSON) ToString() *String { return JSONText(Ref(j), false) }

// Equals compares numbers by value, and objects in any order. A missing value equals null.
func (j *JSON) Equals(other Value) bool {
	that, ok := other.Ref.(*JSON)
	if !ok || max(JSONKind(j), jsonNull) != max(JSONKind(that), jsonNull) {
		return false
	}
	Pay(stringCost)
	if JSONKind(j) < jsonArray {
		return j.scalar() == that.scalar()
	}
	if JSONSize(j) != JSONSize(that) {
		return false
	}
	for place, node := range j.children.nodes {
		if node.step.keyed {
			place = that.children.find(node.step.key)
		}
		if place < 0 || !node.Equals(Ref(that.children.nodes[place])) {
			return false
		}
	}
	return true
}

// scalar is a text that equal scalars of one kind share.
func (j *JSON) scalar() string {
	switch JSONKind(j) {
	case jsonString:
		return unquote(j.raw)
	case jsonNumber:
		if n, ok := wholeNumber(j.raw); ok {
			return decimalText(n)
		}
		if f := readScalar(j.raw, ShapeDouble); f.Ref != nil {
			return string(appendDouble(nil, f.Double()))
		}
	case jsonMissing:
		return "null"
	}
	return j.raw
}

// HashCode agrees with Equals.
func (j *JSON) HashCode() int64 {
	if JSONKind(j) < jsonArray {
		return StringHashCode(validString(j.scalar()))
	}
	var hash int64
	for _, node := range j.expand().nodes {
		if node.step.keyed {
			hash += StringHashCode(validString(node.step.key)) ^ node.HashCode()
		} else {
			hash = 31*hash + node.HashCode()
		}
	}
	return int64(int32(hash))
}

package guest_test

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/effc/effc/guest" //nolint:revive // The package under test.
	"github.com/effc/effc/guest/decimal"
	"github.com/effc/effc/guest/digest"
	"github.com/effc/effc/guest/regex"
	"github.com/effc/effc/guest/wire"
)

const (
	largeSize = 1 << 18
	noLimit   = math.MaxInt64
)

func text(s string) *String { return NewString(s) }

func listOf(values ...Value) *List {
	l := NewList(0)
	for _, v := range values {
		ListAdd(l, v)
	}
	return l
}

// large holds large arguments, made before the budget starts.
type large struct {
	accents, digits, spaces, array *String
	builder                        *Builder
	bytes, chars                   *List
	json                           *JSON
	object                         *JSON
	integer                        *decimal.Integer
	pattern                        *regex.Program
}

func newLarge() *large {
	l := &large{
		accents: StringRepeat(text("é"), largeSize), digits: StringRepeat(text("1"), largeSize),
		spaces: StringRepeat(text(" "), largeSize), array: text("[" + strings.Repeat("1,", largeSize) + "1]"),
		builder: NewBuilder(), bytes: NewByteArray(make([]byte, largeSize)), chars: ListRepeat(largeSize, Char('a')),
		integer: decimal.Shift(decimal.OfInt(1), 8*largeSize), pattern: regex.Compile(text("(?<name>x)")),
	}
	BuilderString(l.builder, l.accents)
	l.json, l.object = JSONParse(l.array), JSONParse(text(`{"a":`+l.array.UTF8()+`}`))
	return l
}

// A primitive's work grows with its arguments. The ones that allocate in proportion are marked.
var primitives = map[string]struct {
	allocates bool
	call      func(l *large)
}{
	"AppendJSON":             {true, func(l *large) { AppendJSON(nil, Ref(l.accents)) }},
	"BuilderChar":            {true, func(*large) { repeatedly(func(b *Builder) { BuilderChar(b, 'a') }) }},
	"BuilderDouble":          {true, func(*large) { repeatedly(func(b *Builder) { BuilderDouble(b, 1) }) }},
	"BuilderInt":             {true, func(*large) { repeatedly(func(b *Builder) { BuilderInt(b, 1) }) }},
	"BuilderReplace":         {true, func(l *large) { BuilderReplace(l.builder, 0, 0, l.accents) }},
	"BuilderString":          {true, func(l *large) { BuilderString(l.builder, l.accents) }},
	"BuilderValue":           {true, func(l *large) { BuilderValue(NewBuilder(), Ref(l.chars)) }},
	"Concat":                 {true, func(l *large) { Concat(l.digits, l.accents) }},
	"DecodeBase64":           {true, func(l *large) { DecodeBase64(l.digits, false) }},
	"DecodeHex":              {true, func(l *large) { DecodeHex(l.digits) }},
	"DecodeJSON":             {true, func(*large) { DecodeJSON(arrayBytes, 0) }},
	"DecodeUTF8":             {true, func(l *large) { DecodeUTF8(l.bytes) }},
	"DecodeValue":            {true, func(l *large) { DecodeValue(l.json, 0) }},
	"DescribeThrowable":      {true, func(l *large) { DescribeThrowable(l.digits, l.accents) }},
	"DoubleRem":              {false, func(*large) { DoubleRem(math.MaxFloat64, 3e-300) }},
	"EncodeBase64":           {true, func(l *large) { EncodeBase64(l.bytes, false) }},
	"EncodeHex":              {true, func(l *large) { EncodeHex(l.bytes) }},
	"EncodeUTF8":             {true, func(l *large) { EncodeUTF8(l.accents) }},
	"Format":                 {true, func(*large) { Format(text("%999999999s"), listOf(Null())) }},
	"JSONElement":            {true, func(l *large) { JSONElement(l.json, 0) }},
	"JSONMember":             {false, func(l *large) { JSONMember(l.object, text("b")) }},
	"JSONOf":                 {true, func(l *large) { JSONOf(Ref(l.chars)) }},
	"JSONParse":              {false, func(l *large) { JSONParse(l.array) }},
	"JSONRead":               {true, func(l *large) { JSONRead(l.json, int64(ShapeList), true) }},
	"JSONSize":               {true, func(l *large) { JSONSize(l.json) }},
	"JSONText":               {true, func(l *large) { JSONText(Ref(l.json), true) }},
	"Literal":                {false, func(l *large) { Literal(l.digits.UTF8()) }},
	"NewString":              {true, func(*large) { NewString(invalidText) }},
	"ParseDouble":            {false, func(l *large) { ParseDouble(l.digits) }},
	"ParseInt":               {false, func(l *large) { ParseInt(l.digits, 10) }},
	"StringAt":               {false, func(l *large) { StringAt(l.accents, largeSize-1) }},
	"StringChars":            {true, func(l *large) { StringChars(l.accents) }},
	"StringCompare":          {false, func(l *large) { StringCompare(l.digits, l.digits) }},
	"StringCountBetween":     {false, func(l *large) { StringCountBetween(l.accents, 0, largeSize) }},
	"StringOffset":           {false, func(l *large) { StringOffset(l.accents, largeSize-1) }},
	"StringEqual":            {false, func(l *large) { StringEqual(l.digits, l.spaces) }},
	"StringFoldCase":         {true, func(l *large) { StringFoldCase(l.accents) }},
	"StringHashCode":         {false, func(l *large) { StringHashCode(l.accents) }},
	"StringLines":            {false, func(l *large) { StringLines(l.accents) }},
	"StringLowercase":        {true, func(l *large) { StringLowercase(l.accents) }},
	"StringOfChars":          {true, func(l *large) { StringOfChars(l.chars) }},
	"StringPad":              {true, func(*large) { StringPad(text(""), largeSize, ' ', true) }},
	"StringRepeat":           {true, func(*large) { StringRepeat(text("ab"), largeSize) }},
	"StringReplace":          {true, func(l *large) { StringReplace(l.digits, text("1"), l.digits, false) }},
	"StringReindent":         {true, func(l *large) { StringReindent(l.digits, l.accents) }},
	"StringReversed":         {true, func(l *large) { StringReversed(l.accents) }},
	"StringSplit":            {true, func(l *large) { StringSplit(l.array, listOf(Char(',')), true, 0) }},
	"StringTrim":             {false, func(l *large) { StringTrim(l.spaces, false, true) }},
	"StringUppercase":        {true, func(l *large) { StringUppercase(l.accents) }},
	"Substring":              {false, func(l *large) { Substring(l.accents, 1, largeSize-1) }},
	"TextAt":                 {false, func(l *large) { TextAt(Ref(l.builder), largeSize-1) }},
	"TextHasAt":              {false, func(l *large) { TextHasAt(Ref(l.digits), l.digits, 0, true) }},
	"TextIndexOf":            {false, func(l *large) { TextIndexOf(Ref(l.digits), text("12"), 0, false) }},
	"TextIndexOfChar":        {false, func(l *large) { TextIndexOfChar(Ref(l.accents), 'x', 0, true) }},
	"TextLastIndexOf":        {false, func(l *large) { TextLastIndexOf(Ref(l.digits), text("x"), largeSize, false) }},
	"TextPart":               {true, func(l *large) { TextPart(Ref(l.builder), 0, largeSize) }},
	"decimal.Add":            {true, func(l *large) { decimal.Add(l.integer, l.integer) }},
	"decimal.And":            {true, func(l *large) { decimal.And(l.integer, l.integer) }},
	"decimal.Divide":         {true, func(l *large) { decimal.Divide(l.integer, decimal.OfInt(3)) }},
	"decimal.GCD":            {true, func(l *large) { decimal.GCD(l.integer, l.integer) }},
	"decimal.Multiply":       {true, func(l *large) { decimal.Multiply(l.integer, l.integer) }},
	"decimal.Or":             {true, func(l *large) { decimal.Or(l.integer, l.integer) }},
	"decimal.Parse":          {true, func(l *large) { decimal.Parse(l.digits, 10) }},
	"decimal.PlainText":      {true, func(*large) { decimal.PlainText(decimal.New(decimal.OfInt(1), math.MaxInt32)) }},
	"decimal.Power":          {true, func(*large) { decimal.Power(decimal.OfInt(3), noLimit) }},
	"decimal.Remainder":      {true, func(l *large) { decimal.Remainder(l.integer, decimal.OfInt(3)) }},
	"decimal.Shift":          {true, func(*large) { decimal.Shift(decimal.OfInt(1), noLimit) }},
	"decimal.FromStoredText": {true, func(l *large) { decimal.FromStoredText(Ref(l.digits)) }},
	"decimal.StoredText":     {true, func(l *large) { decimal.StoredText(Ref(l.integer)) }},
	"regex.CompileOrNil":     {true, func(*large) { regex.CompileOrNil(text("(a{30}){31}")) }},
	"decimal.Subtract":       {true, func(l *large) { decimal.Subtract(l.integer, l.integer) }},
	"decimal.Text":           {true, func(l *large) { decimal.Text(l.integer, 10) }},
	"decimal.UnscaledAt":     {true, func(*large) { decimal.UnscaledAt(decimal.New(decimal.OfInt(1), 0), noLimit) }},
	"decimal.Xor":            {true, func(l *large) { decimal.Xor(l.integer, l.integer) }},
	"digest.SHA256":          {true, func(l *large) { digest.SHA256(l.bytes) }},
	"regex.Compile":          {true, func(*large) { regex.Compile(text("(a{30}){30}")) }},
	"regex.GroupIndex":       {false, func(l *large) { regex.GroupIndex(l.pattern, l.digits) }},
	"regex.Search":           {false, func(l *large) { regex.Search(l.pattern, l.digits, 0, false, false) }},
}

var (
	arrayBytes  = []byte("[" + strings.Repeat("1,", largeSize) + "1]")
	invalidText = strings.Repeat("a\xff", largeSize)
)

func repeatedly(write func(*Builder)) {
	for b := NewBuilder(); ; {
		write(b)
	}
}

// boundedPrimitives do little work whatever their arguments, as does all of package elementary.
var boundedPrimitives = strings.Fields(`BuilderClear BuilderFinish Ceil CharDigit CharIsDigit CharIsLetter CharIsLowerCase
	CharIsUpperCase CharIsWhitespace CharLowercase CharTitlecase CharToString CharUppercase DoubleAbs DoubleBits DoubleMax
	DoubleMin DoubleToInt Floor IntToString JSONKind LeadingZeros NewBuilder NextAfter OneBits RoundHalfUp RoundToEven Sqrt
	StringLength StringTryAt Template TextLength TextOf TrailingZeros Truncate decimal.BitLength decimal.LowBits decimal.New decimal.OfInt
	decimal.Scale decimal.Sign decimal.Unscaled`)

func TestEveryTextPrimitiveHasAKnownCost(t *testing.T) {
	files := strings.Fields("binary builder char decode encode format json number string decimal/ digest/ regex/")
	for _, name := range Primitives(t, files...) {
		if primitives[name].call == nil && !slices.Contains(boundedPrimitives, name) {
			t.Errorf("add %s to primitives or boundedPrimitives", name)
		}
	}
}

func withListOfInts(t *testing.T) {
	t.Helper()
	WithShapes(t, Shape{Kind: ShapeList, Elem: 1}, Shape{Kind: ShapeInt})
}

// allocatedBy runs work under budgets, and gives the bytes that it allocated and the budget that ran out.
func allocatedBy(fuel, memory int64, work func()) (bytes uint64, exhausted string) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, exhausted = Metered(fuel, memory, work)
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, exhausted
}

func TestTextPrimitivesPayFuelBeforeTheyWork(t *testing.T) {
	withListOfInts(t)
	for name, primitive := range primitives {
		l := newLarge()
		bytes, exhausted := allocatedBy(1000, noLimit, func() { primitive.call(l) })
		if exhausted != wire.BudgetFuel || bytes > largeSize/4 {
			t.Errorf("%s allocated %d bytes, and ended with %q %s", name, bytes, exhausted, Thrown())
		}
	}
}

func TestTextPrimitivesAskForMemoryBeforeTakingIt(t *testing.T) {
	withListOfInts(t)
	const budget = largeSize / 8
	for name, primitive := range primitives {
		if !primitive.allocates {
			continue
		}
		l := newLarge()
		bytes, exhausted := allocatedBy(noLimit, budget, func() { primitive.call(l) })
		if exhausted != wire.BudgetMemory || bytes >= largeSize {
			t.Errorf("%s allocated %d bytes, and ended with %q %s", name, bytes, exhausted, Thrown())
		}
		runtime.KeepAlive(l)
	}
}

func TestLoopsOverTextAreNotQuadratic(t *testing.T) {
	eachIndex := func(visit func(s *String, i int64)) func(int64) {
		return func(n int64) {
			s := StringRepeat(text("é,"), n/2)
			for i := range n {
				visit(s, i)
			}
		}
	}
	comma := regex.Compile(text(`\b|,`))
	for name, work := range map[string]func(n int64){
		"index forward":  eachIndex(func(s *String, i int64) { StringAt(s, i) }),
		"index backward": eachIndex(func(s *String, i int64) { StringAt(s, StringLength(s)-1-i) }),
		"index at ends":  eachIndex(func(s *String, i int64) { StringAt(s, i); StringAt(s, StringLength(s)-1-i) }),
		"substring":      eachIndex(func(s *String, i int64) { Substring(s, i, i+1) }),
		"indexOf":        eachIndex(func(s *String, i int64) { TextIndexOfChar(Ref(s), ',', i, false) }),
		"find":           eachIndex(func(s *String, i int64) { regex.Search(comma, s, i, false, false) }),
		"s += x": func(n int64) {
			for s := text(""); StringLength(s) < n; {
				s = Concat(s, text("é"))
			}
		},
		"s += x, then read the last": func(n int64) {
			for s := text(""); StringLength(s) < n; StringAt(s, StringLength(s)-1) {
				s = Concat(s, text("é"))
			}
		},
		"s = s.drop(1)": func(n int64) {
			for s := StringRepeat(text("é"), n); StringLength(s) > 0; {
				s = Substring(s, 1, StringLength(s))
			}
		},
		"append and take back": func(n int64) {
			b := NewBuilder()
			for i := range n {
				BuilderString(b, text("éé"))
				BuilderReplace(b, i+1, i+2, text(""))
				TextAt(Ref(b), i)
			}
		},
		"a regex that would backtrack": func(n int64) {
			regex.Search(regex.Compile(text("(a+)+b")), StringRepeat(text("a"), n), 0, true, true)
		},
	} {
		small, _ := Metered(noLimit, noLimit, func() { work(2000) })
		if big, _ := Metered(noLimit, noLimit, func() { work(20_000) }); big > 15*small {
			t.Errorf("%s: %d fuel, and %d at ten times the size", name, small, big)
		}
	}
}

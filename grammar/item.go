package grammar

// place is what a pair of brackets holds.
type place uint8

const (
	inBlock place = iota
	inFile
	inClass
	inEnum
	inWhen
	inHandler
	// From here on, line breaks mean nothing.
	inExpression
	inArguments
	inParameters
	inTypes
	inFunctionType
	inLambdaParameters
	inEnumEntries
)

// item is what the filter remembers of the statement, or the element of a list, that it is in.
type item struct {
	place place
	begin int // index in out of its first token

	operand    bool  // the last token ended an operand or a type, so the item could end here
	prelude    bool  // only modifiers so far
	pattern    bool  // before the `->` of a `when` entry or a clause
	heading    bool  // in a declaration, before its body or initialiser
	parameters bool  // the next `(` opens parameters
	accessors  bool  // a property that may have them
	enum       bool  // the modifier was seen
	typed      bool  // a function type was seen, which `uses` may follow
	row        bool  // in a list of effects
	tries      bool  // `try` was seen
	handles    bool  // `handle` was seen
	braces     place // what the next `{` opens
	ifs, dos   int   // that still lack their `else` or `while`
}

func (it *item) takesAnnotations() bool {
	return it.prelude && (it.place <= inClass || it.place == inParameters || it.place == inEnumEntries)
}

// note records the effect on the item of a token that has been copied.
func (it *item) note(kind int) {
	switch kind {
	case tIncrement, tDecrement, tNotNull, tAtLabel:
		return
	case tNumber, tCharacter, tTrue, tFalse, tNull, tThis, tSuper, tBreak, tContinue, tQuestion, tRangle, tWhenElse:
		it.operand = true
		return
	case tIf:
		it.ifs++
	case tElse:
		it.ifs--
	case tDo:
		it.dos++
	case tDoWhile:
		it.dos--
	case tArrow:
		it.pattern = false
	case tColon:
		it.parameters = false
	case tAssign:
		it.assign()
	default:
		it.noteKeyword(kind)
	}
	it.operand = false
}

func (it *item) assign() {
	it.row = it.heading && it.braces == inClass // `effect Name = a, b`
	it.heading, it.parameters, it.typed, it.braces = false, false, false, inBlock
}

func (it *item) noteKeyword(kind int) {
	switch kind {
	case tWhen:
		it.braces = inWhen
	case tWith:
		it.braces = inHandler
	case tTry:
		it.tries = true
	case tHandle:
		it.handles = true
	case tUses, tWhere:
		it.row = kind == tUses
	case tBy:
		it.heading = it.braces != inBlock
	case tCatch:
		it.parameters = true
	case tGet, tSet, tConstructor:
		it.heading, it.parameters = true, true
	case tEffect:
		it.heading, it.braces = true, inClass
	}
}

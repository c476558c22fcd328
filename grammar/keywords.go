package grammar

import "github.com/effc/effc/grammar/syntax"

// prelude copies the next token if it is an annotation or a modifier, or starts a directive.
func (f *filter) prelude(it *item) bool {
	t := f.peek(0)
	if !it.prelude && it.operand && t.is(tName, tAnnotation) {
		it.prelude = f.startsAccessor(it, f.next) || f.startsPrimaryConstructor(it)
	}
	switch {
	case t.kind == tAnnotation:
		f.annotation(it)
	case !it.prelude:
		return false
	case f.isModifier(it):
		it.enum = it.enum || f.isWord(t, "enum")
		f.copyAs(tModifier)
	default:
		it.prelude = false
		return t.kind == tName && f.leadingKeyword(it)
	}
	return true
}

// annotation copies an annotation and its arguments. One on an expression or a type means nothing, and is dropped.
func (f *filter) annotation(it *item) {
	t, kind := f.peek(0), tAnnotation
	called := f.after(f.next) != f.afterAnnotation(f.next)
	target, name := splitAnnotation(f.text(t))
	if hint := serialisationHint(name, called); hint != "" {
		f.problems.Errorf(f.span(t), "`@%s` is not supported, and ignoring it would change the JSON", name).WithHint("%s", hint)
	}
	switch {
	case target == "file" || name == "import":
		kind, called = tFileAnnotation, f.peek(1).kind == tLparen
		it.prelude, it.operand = false, true
	case !it.takesAnnotations():
		f.next = f.afterAnnotation(f.next)
		return
	case called:
		kind = tAnnotationCall
	}
	f.copyAs(kind)
	if called {
		f.group(tLparen, inArguments)
	}
}

func (f *filter) afterAnnotation(index int) int {
	if next := f.at(index + 1); next.kind == tLparen && f.at(index).touches(next) {
		return f.after(index + 1)
	}
	return index + 1
}

func (f *filter) isModifierWord(t *token) bool {
	return t.kind == tName && syntax.ModifierNamed(string(f.bytes(t))) != 0
}

// maxModifiers bounds the look ahead, which is repeated at each word.
const maxModifiers = 16

func (f *filter) afterModifiers(index int) int {
	for range maxModifiers {
		switch t := f.at(index); {
		case t.kind == tAnnotation:
			index = f.afterAnnotation(index)
		case f.isModifierWord(t):
			index++
		default:
			return index
		}
	}
	return index
}

// endsLine holds the modifiers that may have a line to themselves. There, a word such as `value` is a variable.
const endsLine = syntax.ModPublic | syntax.ModPrivate | syntax.ModInternal | syntax.ModInline | syntax.ModTailrec

func (f *filter) isModifier(it *item) bool {
	t, next := f.peek(0), f.peek(1)
	switch {
	case t.kind == tFun:
		return next.kind == tInterface
	case !f.isModifierWord(t):
		return false
	case it.place == inParameters:
		return next.is(tName, tVal, tVar, tAnnotation)
	case it.place == inTypes:
		return f.isWord(t, "reified") && next.is(tName, tIn)
	case it.place == inClass || it.operand:
		return true
	case it.place > inClass || next.firstWord && syntax.ModifierNamed(f.text(t))&endsLine == 0:
		return false
	}
	keyword := f.afterModifiers(f.next)
	return f.at(keyword).is(tFun, tVal, tVar, tClass, tInterface, tObject, tTypealias) || f.startsEffect(keyword)
}

func (f *filter) startsEffect(index int) bool {
	name := f.at(index + 1)
	return f.isWord(f.at(index), "effect") && name.kind == tName && !name.firstWord
}

// leadingKeyword copies the next name if it is a keyword that comes first in an item, after any modifiers.
func (f *filter) leadingKeyword(it *item) bool {
	kind := f.leadingKind(it)
	if kind == tName {
		return false
	}
	f.copyAs(kind)
	it.note(kind)
	switch kind {
	case tImport, tPackage:
		for f.peek(0).is(tName, tDot, tStar, tAs) && !f.peek(0).firstWord {
			f.copy()
		}
		it.operand = true
	case tGet, tSet:
		it.operand = true
	}
	return true
}

func (f *filter) leadingKind(it *item) int {
	next := f.peek(1)
	named := next.kind == tName && !next.firstWord
	kind, applies := tName, false
	switch string(f.bytes(f.peek(0))) {
	case "import":
		kind, applies = tImport, named && it.place <= inFile
	case "package":
		kind, applies = tPackage, named && it.place <= inFile
	case "effect":
		kind, applies = tEffect, named && (it.place <= inClass || it.place == inTypes)
	case "init":
		kind, applies = tInit, it.place == inClass && next.kind == tLbrace
	case "constructor":
		kind, applies = tConstructor, it.place == inClass || it.heading
	case "get":
		kind, applies = tGet, it.accessors
	case "set":
		kind, applies = tSet, it.accessors
	case "enum", "struct":
		kind, applies = tForeign, named && f.peek(2).kind == tLbrace
	case "out":
		kind, applies = tOut, it.place == inTypes && next.is(tName, tLparen)
	}
	if applies {
		return kind
	}
	return tName
}

func (f *filter) startsAccessor(it *item, index int) bool {
	if !it.accessors {
		return false
	}
	keyword := f.afterModifiers(index)
	if !f.isWord(f.at(keyword), "get") && !f.isWord(f.at(keyword), "set") {
		return false
	}
	if next := f.at(keyword + 1); next.kind != tLparen {
		return (keyword > index || it.place == inClass) && (next.firstWord || next.is(tSemicolon, tRbrace))
	}
	body := f.at(f.after(keyword + 1))
	return body.is(tAssign, tLbrace, tColon) || f.isWord(body, "uses")
}

func (f *filter) startsPrimaryConstructor(it *item) bool {
	if !it.parameters || it.braces == inBlock || it.place == inClass && f.peek(0).firstWord {
		return false
	}
	return f.isWord(f.at(f.afterModifiers(f.next)), "constructor")
}

func (f *filter) name(it *item) {
	kind := tName
	switch {
	case f.last().is(tDot, tSafeDot, tColons):
	case it.operand:
		kind = f.infixKeyword(it)
	case f.namesArgument(it):
		kind = tArgumentName
	default:
		kind = f.prefixKeyword(it)
	}
	f.copyAs(kind)
	if kind == tName {
		// A name after an operand is an infix function, which needs another operand.
		it.operand = !it.operand
	} else {
		it.note(kind)
	}
}

func (f *filter) namesArgument(it *item) bool {
	if len(f.out) != it.begin {
		return false
	}
	next := f.peek(1).kind
	return it.place == inArguments && next == tAssign || it.place == inFunctionType && next == tColon
}

// infixKeyword returns the kind of the next name, which follows an operand.
func (f *filter) infixKeyword(it *item) int {
	next, afterBlock := f.peek(1), f.last().kind == tRbrace
	kind, applies := tName, false
	switch string(f.bytes(f.peek(0))) {
	case "catch":
		kind, applies = tCatch, it.tries && afterBlock
	case "finally":
		kind, applies = tFinally, it.tries && afterBlock
	case "with":
		kind, applies = tWith, it.handles && afterBlock && next.kind == tName
	case "by":
		kind, applies = tBy, it.heading
	case "where":
		kind, applies = tWhere, it.heading && next.kind == tName
	case "uses":
		kind, applies = tUses, (it.heading || it.typed) && (next.kind == tName || !f.peek(0).firstWord)
	}
	if applies {
		return kind
	}
	return tName
}

// prefixKeyword returns the kind of the next name, which stands where an operand or a type may start.
func (f *filter) prefixKeyword(it *item) int {
	next, beyond := f.peek(1), f.at(f.after(f.next+1))
	kind, applies := tName, false
	switch string(f.bytes(f.peek(0))) {
	case "handle":
		kind, applies = tHandle, next.kind == tLbrace && f.isWord(beyond, "with") && f.at(f.after(f.next+1)+1).kind == tName
	case "mask":
		kind, applies = tMask, next.kind == tLangle && beyond.kind == tLbrace
	case "without":
		kind, applies = tWithout, next.kind == tLparen && beyond.kind == tLbrace
	case "shallow":
		kind, applies = tShallow, f.last().kind == tWith && next.kind == tName
	case "suspend":
		namesClause := it.place == inHandler && it.pattern
		kind, applies = tSuspend, !namesClause && !next.firstWord && (f.opensFunctionType(f.next+1) || next.kind == tName && beyond.is(tDot, tLangle))
	}
	if applies {
		return kind
	}
	return tName
}

// continuesRow reports whether the next comma has another effect after it, and not the next parameter.
func (f *filter) continuesRow(it *item) bool {
	if !it.row || f.peek(1).kind != tName {
		return false
	}
	next := f.peek(2)
	return it.place < inExpression || !next.is(tColon, tName, tVal, tVar, tQuestion)
}

func (f *filter) declarationKeyword(it *item) {
	kind := f.peek(0).kind
	if kind == tClass && f.last().kind == tColons {
		f.copyAs(tName)
		it.operand = true
		return
	}
	if kind == tObject && f.last().kind != tModifier && f.peek(1).is(tColon, tLbrace) {
		kind = tObjectLiteral
	}
	f.copyAs(kind)
	it.heading, it.operand = true, false
	switch kind {
	case tFun:
		f.function(it)
	case tVal, tVar:
		it.accessors = it.place == inFile || it.place == inClass
		f.receiver()
	case tClass, tInterface, tObject, tObjectLiteral:
		it.braces, it.parameters = inClass, kind == tClass
		if it.enum {
			it.braces = inEnum
		}
		// A companion needs no name.
		it.operand = kind == tObject && (f.peek(0).kind != tName || f.peek(0).firstWord)
	}
	if f.peek(0).kind == tName && !it.operand {
		f.copy()
		it.operand = true
	}
}

func (f *filter) function(it *item) {
	keyword, generic := len(f.out)-1, f.peek(0).kind == tLangle
	f.receiver()
	if f.peek(0).kind == tLparen && !generic {
		f.out[keyword].kind = tAnonymousFun
	}
	it.parameters = true
}

// receiver copies what lies between `fun` or `val` and the name: type parameters, and the type that is extended.
func (f *filter) receiver() {
	if f.peek(0).kind == tLangle {
		f.group(tLangle, inTypes)
	}
	dot := f.extensionDot()
	if dot < 0 {
		return
	}
	f.mark(tReceiver)
	f.elements(inTypes, dot)
	if f.peek(0).kind == tSafeDot {
		f.split(tQuestion, tExtensionDot)
	} else {
		f.copyAs(tExtensionDot)
	}
}

// extensionDot returns the index of the dot that ends a receiver type, or -1.
func (f *filter) extensionDot() int {
	dot := -1
	for i := f.next; f.at(i).kind == tName || i == f.next && f.at(i).kind == tLparen; i++ {
		for i = f.after(i); f.at(i).is(tLangle, tQuestion); {
			i = f.after(i)
		}
		if !f.at(i).is(tDot, tSafeDot) {
			break
		}
		dot = i
	}
	return dot
}

package syntax

import (
	"slices"
	"strings"
)

// Modifiers is a set of modifier keywords.
type Modifiers uint32

// The modifiers, in the order in which they are usually written.
const (
	ModExport Modifiers = 1 << iota
	ModPublic
	ModProtected
	ModPrivate
	ModInternal
	ModFinal
	ModOpen
	ModAbstract
	ModSealed
	ModConst
	ModExternal
	ModOverride
	ModLateinit
	ModTailrec
	ModVararg
	ModSuspend
	ModInner
	ModEnum
	ModAnnotation
	ModFun // fun interface
	ModCompanion
	ModInline
	ModNoinline
	ModCrossinline
	ModReified
	ModValue
	ModInfix
	ModOperator
	ModData
)

var modifierWords = [...]string{
	"export", "public", "protected", "private", "internal", "final", "open", "abstract", "sealed", "const",
	"external", "override", "lateinit", "tailrec", "vararg", "suspend", "inner", "enum", "annotation", "fun",
	"companion", "inline", "noinline", "crossinline", "reified", "value", "infix", "operator", "data",
}

// ModifierNamed returns the modifier spelled word, or 0.
func ModifierNamed(word string) Modifiers {
	if i := slices.Index(modifierWords[:], word); i >= 0 {
		return 1 << i
	}
	return 0
}

// String returns the keywords, separated by spaces.
func (m Modifiers) String() string {
	var words []string
	for i, word := range modifierWords {
		if m&(1<<i) != 0 {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

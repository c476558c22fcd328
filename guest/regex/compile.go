// Package regex is the part of the runtime behind Regex. Only a script that uses it links it.
//
// A pattern is translated from the JVM's syntax to RE2's, and regexp/syntax makes a program of it. The program is run
// here rather than by package regexp, which cannot start in the middle of a text, stop when fuel runs out, or take
// CRLF for the end of a line.
package regex

import (
	"errors"
	"regexp/syntax"
	"slices"

	"github.com/effc/effc/guest"
)

// Program is a compiled pattern.
type Program struct {
	code *syntax.Prog
	// names has an entry for each group, from the whole match on.
	names []string
	// opening, unless it is nil, holds the bytes that a match can begin with. OnlyOpening is the one, or else -1.
	opening     *byteSet
	onlyOpening int
	backtracker backtracker
	machine     machine
}

const (
	// instructionCost and instructionSize are the fuel and memory for compiling one instruction.
	instructionCost = 150
	instructionSize = 256
	// cacheSize bounds the programs kept for scripts that make the same Regex again and again.
	cacheSize = 32
)

var cache = map[string]*Program{}

// Compile reads a pattern, or raises.
func Compile(pattern *guest.String) *Program {
	source := pattern.UTF8()
	guest.Pay(1 + int64(len(source)))
	if program := cache[source]; program != nil {
		return program
	}
	program, err := compile(source)
	if err != nil {
		guest.Raise(guest.IllegalArgumentFault, explain(err))
		return nil
	}
	if len(cache) == cacheSize {
		clear(cache)
	}
	cache[source] = program
	return program
}

func compile(source string) (*Program, error) {
	payForInstructions(int64(len(source)))
	translated, err := translate(source)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program := &Program{names: tree.CapNames()}
	markDollars(tree, len(program.names))
	payForInstructions(expandedSize(tree))
	if program.code, err = syntax.Compile(tree.Simplify()); err != nil {
		return nil, err
	}
	program.prepareSteps()
	return program, nil
}

func payForInstructions(count int64) {
	guest.Pay(instructionCost * count)
	guest.Reserve(instructionSize * count)
}

// markDollars turns each $ into an empty group past the real ones, since a program would not tell it from \z.
func markDollars(tree *syntax.Regexp, group int) {
	for _, sub := range tree.Sub {
		markDollars(sub, group)
	}
	if tree.Op == syntax.OpEndText && tree.Flags&syntax.WasDollar != 0 {
		*tree = syntax.Regexp{Op: syntax.OpCapture, Cap: group, Sub: []*syntax.Regexp{{Op: syntax.OpEmptyMatch}}}
	}
}

// expandedSize bounds the number of instructions once counted repeats are written out.
func expandedSize(tree *syntax.Regexp) int64 {
	size := int64(2)
	if tree.Op == syntax.OpLiteral {
		size += int64(len(tree.Rune))
	}
	for _, sub := range tree.Sub {
		size += expandedSize(sub)
	}
	if tree.Op == syntax.OpRepeat {
		size *= int64(max(tree.Min, tree.Max, 1))
	}
	return size
}

func explain(err error) string {
	invalid, ok := errors.AsType[*syntax.Error](err)
	switch {
	case !ok:
		return err.Error()
	case invalid.Code == syntax.ErrInvalidRepeatOp && invalid.Expr[len(invalid.Expr)-1] == '+':
		return unsupported("a possessive quantifier", "drop the last + of "+invalid.Expr).Error()
	case invalid.Code == syntax.ErrInvalidRepeatSize:
		return "a counted repeat must run from low to high, and to at most 1000: " + invalid.Expr
	case invalid.Code == syntax.ErrMissingParen:
		return "Unclosed group"
	case invalid.Code == syntax.ErrUnexpectedParen:
		return "Unmatched closing ')'"
	}
	return string(invalid.Code) + ": " + invalid.Expr
}

func unsupported(feature, fix string) error {
	return errors.New("Regex runs in linear time and does not support " + feature + ": " + fix)
}

// GroupIndex is the number of a named group, or -1.
func GroupIndex(p *Program, name *guest.String) int64 {
	guest.Pay(int64(len(p.names)) * (1 + guest.StringLength(name)/8))
	if name.UTF8() == "" {
		return -1
	}
	return int64(slices.Index(p.names, name.UTF8()))
}

package grammar

import (
	"unicode/utf8"

	"github.com/effc/effc/diag"
)

// The limits on a source. They bound the depth of the tree, so later passes may recurse over it.
const (
	// MaxSourceBytes is the size of the largest source.
	MaxSourceBytes = 1 << 20
	// MaxNesting is how deep brackets, templates, types, prefix operators and bodies may nest.
	MaxNesting = 250
	// MaxChain is how many operators, selectors, calls and `else if`s may lie on one path through the tree.
	MaxChain = 10_000
)

// maxRuleDepth stops the generated parser on input that the builder would refuse in any case.
const maxRuleDepth = 4*MaxChain + 20*MaxNesting

// refusal is the panic that abandons a source. Parse recovers it.
type refusal diag.List

func checkText(source *diag.Source) {
	if len(source.Text) > MaxSourceBytes {
		panic(refusal{diag.Errorf(source.Span(0, 0), "the script is too large: the limit is 1 MiB").
			WithHint("pass large data as input, or read it through an effect")})
	}
	if utf8.Valid(source.Text) {
		return
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRune(source.Text[offset:])
		if r == utf8.RuneError && size == 1 {
			panic(refusal{diag.Errorf(source.Span(offset, offset+1), "the script is not valid UTF-8").
				WithHint("save the file with the encoding UTF-8")})
		}
		offset += size
	}
}

// maxErrors is where Parse concludes that the source is not a script at all.
const maxErrors = 1000

func (in *input) checkErrorCount(next *token) {
	if len(in.problems) < maxErrors {
		return
	}
	first := in.problems[:diag.MaxShown-1].Sorted()
	first.Errorf(in.span(next), "stopped after %d syntax errors", maxErrors).WithHint("check that this is the right file")
	panic(refusal(first))
}

func refuseNesting(at diag.Span) {
	panic(refusal{diag.Errorf(at, "the code is nested more than %d levels deep", MaxNesting).
		WithHint("move inner parts into functions or `val`s of their own")})
}

func refuseChain(at diag.Span) {
	panic(refusal{diag.Errorf(at, "the expression is too deep: it chains more than %d operations", MaxChain).
		WithHint("split it into several statements")})
}

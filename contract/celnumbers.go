package contract

import (
	"encoding/json"
	"math"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/numeral"
)

// CEL compares an int with a double by rounding the int. That is exact unless the double is among the large whole
// numbers, so those are kept out of conditions.

func amongLargeInts(number float64) bool {
	return math.Abs(number) >= numeral.Large && math.Abs(number) <= -math.MinInt64
}

// celNumber is what the handler will read, or else inexact, which denies the call if a condition reads it.
func celNumber(number json.Number, t *effects.Type) any {
	near, _ := number.Float64() // too large a number is an infinity
	if t.Kind == effects.Double && !t.Mixed {
		return near
	}
	if whole, err := number.Int64(); err == nil {
		return whole
	}
	if whole, fits := numeral.Whole(string(number)); fits && amongLargeInts(near) {
		return whole
	}
	if amongLargeInts(near) || numeral.Rounds(string(number)) {
		return inexact{}
	}
	return near
}

// exactLiterals refuses a double with which an int would be compared roughly.
type exactLiterals struct{}

func (exactLiterals) Name() string { return "effc.exactLiterals" }

func (exactLiterals) Validate(_ *cel.Env, _ cel.ValidatorConfig, checked *ast.AST, issues *cel.Issues) {
	for _, literal := range ast.MatchDescendants(ast.NavigateAST(checked), ast.KindMatcher(ast.LiteralKind)) {
		if number, isDouble := literal.AsLiteral().(types.Double); isDouble && amongLargeInts(float64(number)) {
			issues.ReportErrorAtID(literal.ID(), "a double of this size is not compared exactly; write it as a whole number")
		}
	}
}

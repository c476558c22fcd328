package low

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

// interval holds every value that an Int can have.
type interval struct{ least, most int64 }

var anyInt = interval{math.MinInt64, math.MaxInt64}

// mostSteps is more times than any statement can run: at ten in a nanosecond it would take fourteen years.
const mostSteps = 1 << 62

// bounds finds an interval for each variable from all of its assignments, wherever they are.
type bounds struct {
	definitions map[*Var][]*Stmt
	known       map[*Var]interval
	depth       int
}

// dropNeedlessChecks removes the tests for overflow that can never fail.
func (p *Program) dropNeedlessChecks() {
	b := bounds{definitions: map[*Var][]*Stmt{}, known: map[*Var]interval{}}
	for _, f := range p.Funcs {
		Walk(f.Body, func(s *Stmt) {
			if s.Dst != nil && s.Dst.Type.Kind == Int && s.Kind != Declare {
				b.definitions[s.Dst] = append(b.definitions[s.Dst], s)
			}
		})
	}
	needless := func(s *Stmt) bool {
		if s.Guards == nil {
			return false
		}
		_, fits := b.ofOperation(s.Guards)
		return fits
	}
	for _, f := range p.Funcs {
		f.Body = rewrite(f.Body, func(body []*Stmt) []*Stmt { return slices.DeleteFunc(body, needless) })
	}
}

func (b *bounds) of(e Expr) interval {
	switch e := e.(type) {
	case *Const:
		if n, isInt := e.Value.(int64); isInt {
			return interval{n, n}
		}
	case *Var:
		return b.ofVar(e)
	case *Op:
		result, _ := b.ofOperation(e)
		return result
	}
	return anyInt
}

func (b *bounds) ofVar(v *Var) interval {
	const deepest = 200
	if known, isKnown := b.known[v]; isKnown {
		return known
	}
	if len(b.definitions[v]) == 0 || b.depth > deepest {
		return anyInt
	}
	// A variable that depends on itself, other than by counting, meets this.
	b.known[v] = anyInt
	b.depth++
	all, rises, falls := interval{math.MaxInt64, math.MinInt64}, false, false
	if v.Declared {
		all = interval{}
	}
	for _, s := range b.definitions[v] {
		if step := b.stepOf(s); step != 0 {
			rises, falls = rises || step > 0, falls || step < 0
		} else {
			given := b.ofDefinition(s)
			all = interval{min(all.least, given.least), max(all.most, given.most)}
		}
	}
	b.depth--
	if (rises || falls) && (all.least <= -mostSteps || all.most >= mostSteps) {
		return anyInt
	}
	if rises {
		all.most += mostSteps
	}
	if falls {
		all.least -= mostSteps
	}
	b.known[v] = all
	return all
}

func (b *bounds) ofDefinition(s *Stmt) interval {
	const longestString = 1 << 48
	switch {
	case s.Kind == Assign:
		return b.of(s.Args[0])
	case strings.HasPrefix(s.Text, "guest.StringLength("), strings.HasPrefix(s.Text, "guest.TextLength("),
		strings.HasPrefix(s.Text, "guest.MapSize("), strings.HasPrefix(s.Text, "guest.SetSize("):
		return interval{0, longestString}
	case strings.HasPrefix(s.Text, "guest.ListSize("):
		// A range is a list too.
		return interval{0, math.MaxInt64}
	}
	return anyInt
}

// stepOf is 1 or -1 if a statement adds that to a value which its variable has had, and else 0.
func (b *bounds) stepOf(s *Stmt) int64 {
	if s.Kind != Assign || !s.Dst.Declared {
		return 0
	}
	sum, isOp := b.origin(s.Args[0]).(*Op)
	if !isOp || len(sum.Args) != 2 || b.origin(sum.Args[0]) != Expr(s.Dst) || !isConstant(sum.Args[1], int64(1)) {
		return 0
	}
	return map[string]int64{"$ + $": 1, "$ - $": -1}[sum.Text]
}

// origin looks through the variables that only name another expression.
func (b *bounds) origin(e Expr) Expr {
	for {
		v, isVar := e.(*Var)
		if !isVar || v.Declared || len(b.definitions[v]) != 1 || b.definitions[v][0].Kind != Assign {
			return e
		}
		e = b.definitions[v][0].Args[0]
	}
}

// ofOperation also reports whether the operation is arithmetic that cannot overflow.
func (b *bounds) ofOperation(op *Op) (result interval, fits bool) {
	if op.Text == "int64($)" && op.Args[0].Rep().Kind == Char {
		return interval{math.MinInt32, math.MaxInt32}, true
	}
	if len(op.Args) != 2 || op.Args[0].Rep().Kind != Int || op.Args[1].Rep().Kind != Int {
		return anyInt, false
	}
	switch x, y := b.of(op.Args[0]), b.of(op.Args[1]); {
	case op.Text == "$ + $":
		return extremes((*big.Int).Add, x, y)
	case op.Text == "$ - $":
		return extremes((*big.Int).Sub, x, y)
	case op.Text == "$ * $":
		return extremes((*big.Int).Mul, x, y)
	case op.Text == "$ / $" && y.least > 0:
		return extremes((*big.Int).Quo, x, y)
	case op.Text == "$ % $" && y.least >= 0 && y.most > 0:
		return interval{max(min(x.least, 0), 1-y.most), min(max(x.most, 0), y.most-1)}, true
	case op.Text == "$ & $" && y.least >= 0:
		return interval{0, y.most}, true
	}
	return anyInt, false
}

// extremes serves an operation whose least and greatest results come from the ends of its operands' intervals.
func extremes(operation func(z, x, y *big.Int) *big.Int, x, y interval) (result interval, fits bool) {
	result = interval{math.MaxInt64, math.MinInt64}
	var left, right, corner big.Int
	for _, pair := range [...][2]int64{{x.least, y.least}, {x.least, y.most}, {x.most, y.least}, {x.most, y.most}} {
		if !operation(&corner, left.SetInt64(pair[0]), right.SetInt64(pair[1])).IsInt64() {
			return anyInt, false
		}
		result = interval{min(result.least, corner.Int64()), max(result.most, corner.Int64())}
	}
	return result, true
}

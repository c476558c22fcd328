package codegen

import (
	"math"
	"math/big"

	"github.com/effc/effc/codegen/low"
)

// checkedArithmetic emits an operation on Ints that throws rather than wrap.
func (b *builder) checkedArithmetic(site int, operator string, x, y low.Expr) low.Expr {
	if folded := foldArithmetic(operator, x, y); folded != nil {
		return folded
	}
	if _, isConst := x.(*low.Const); isConst && (operator == "+" || operator == "*") {
		x, y = y, x
	}
	x = b.atRunTime(x)[0]
	n, known := constant[int64](y)
	operation := op(low.IntRep, "$ "+operator+" $", x, y)
	overflowsIf := func(condition string, args ...low.Expr) {
		b.when(op(low.BoolRep, condition, args...), func() { b.raise(site, low.Overflow) })
		if !b.dead && !b.options.Plain {
			b.stmts[len(b.stmts)-1].Guards = operation
		}
	}
	divides := operator == "/" || operator == "%"
	switch {
	case divides && known && n == 0:
		return b.raise(site, "guest.DivisionByZero()")
	case divides && !known:
		b.when(b.compare("==", y, integer(0)), func() { b.raise(site, "guest.DivisionByZero()") })
	case !divides && known:
		// Go drops these comparisons where it knows the range of x.
		least, most := safeRange(operator, n)
		switch below, above := long(least), long(most); {
		case least > math.MinInt64 && most < math.MaxInt64:
			overflowsIf("$ < $ || $ > $", x, below, x, above)
		case least > math.MinInt64:
			overflowsIf("$ < $", x, below)
		case most < math.MaxInt64:
			overflowsIf("$ > $", x, above)
		}
	}
	if operator == "/" && (!known || n == -1) {
		overflowsIf("$ == -1 && $ == -1<<63", y, x)
	}
	result := b.hold(low.IntRep, operation)
	switch {
	case known || divides:
	case operator == "*":
		overflowsIf("guest.ProductOverflows($, $)", x, y)
	case operator == "+":
		overflowsIf("($^$)&($^$) < 0", x, result, y, result)
	default:
		overflowsIf("($^$)&($^$) < 0", x, y, x, result)
	}
	return result
}

func long(n int64) *low.Const { return &low.Const{Type: low.IntRep, Value: n} }

// safeRange returns the bounds within which x may be added to, reduced or multiplied by n.
func safeRange(operator string, n int64) (least, most int64) {
	least, most = math.MinInt64, math.MaxInt64
	switch {
	case n == 0:
	case operator == "+" && n > 0:
		most -= n
	case operator == "+":
		least -= n
	case operator == "-" && n > 0:
		least += n
	case operator == "-":
		most += n
	case n == -1:
		least++
	case n > 0:
		least, most = least/n, most/n
	default:
		least, most = most/n, least/n
	}
	return least, most
}

// foldArithmetic returns the result of an operation on two constants, or nil if there is none.
func foldArithmetic(operator string, x, y low.Expr) low.Expr {
	left, leftKnown := constant[int64](x)
	right, rightKnown := constant[int64](y)
	if !leftKnown || !rightKnown || right == 0 && (operator == "/" || operator == "%") {
		return nil
	}
	operation := map[string]func(z, x, y *big.Int) *big.Int{
		"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	}[operator]
	if result := operation(new(big.Int), big.NewInt(left), big.NewInt(right)); result.IsInt64() {
		return long(result.Int64())
	}
	return nil
}

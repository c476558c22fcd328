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
	fail := func(fault, condition string, args ...low.Expr) {
		b.when(b.compute(low.BoolRep, condition, args...), func() { b.raise(site, "guest."+fault+"()") })
	}
	if operator == "/" || operator == "%" {
		switch {
		case known && n == 0:
			return b.raise(site, "guest.DivisionByZero()")
		case !known:
			fail("DivisionByZero", "$ == 0", y)
		}
		if operator == "/" && (!known || n == -1) {
			fail("Overflow", "$ == -1 && $ == -1<<63", y, x)
		}
	}
	if known && operator != "/" && operator != "%" {
		// Go drops these comparisons where it knows the range of x.
		least, most := safeRange(operator, n)
		if least > math.MinInt64 {
			fail("Overflow", "$ < $", x, &low.Const{Type: low.IntRep, Value: least})
		}
		if most < math.MaxInt64 {
			fail("Overflow", "$ > $", x, &low.Const{Type: low.IntRep, Value: most})
		}
	}
	result := b.compute(low.IntRep, "$ "+operator+" $", x, y)
	switch {
	case known || operator == "/" || operator == "%":
	case operator == "*":
		fail("Overflow", "guest.ProductOverflows($, $)", x, y)
	case operator == "+":
		fail("Overflow", "($^$)&($^$) < 0", x, result, y, result)
	default:
		fail("Overflow", "($^$)&($^$) < 0", x, y, x, result)
	}
	return result
}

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
		return &low.Const{Type: low.IntRep, Value: result.Int64()}
	}
	return nil
}

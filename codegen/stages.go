package codegen

import (
	"strings"

	"github.com/effc/effc/codegen/low"
)

// stage prepares one function of Sequence to be part of a loop, and returns the sink that takes its input. It jumps to
// done when it wants no more.
type stage func(b *builder, site int, done *target, each sink) sink

// stageNamed does what the function of that name does in sequence_operations.effc, or is nil.
func stageNamed(name string, args []low.Expr) stage {
	switch name {
	case "take":
		return taking(args[0])
	case "drop":
		return dropping(args[0])
	case "dropWhile":
		return droppingWhile(args[0])
	case "filterNotNull":
		return func(_ *builder, _ int, _ *target, each sink) sink { return unlessNull(each) }
	}
	indexed := strings.Contains(name, "Indexed")
	use := usesOfResults(strings.Replace(name, "Indexed", "", 1))
	if use == nil {
		return nil
	}
	return func(b *builder, site int, done *target, each sink) sink {
		var index *low.Var
		if indexed {
			index = b.variable("index", low.IntRep, integer(0))
		}
		return func(b *builder, element low.Expr) {
			operands := []low.Expr{b.stable(element)}
			if indexed {
				operands = []low.Expr{b.increment(index), operands[0]}
			}
			if result := b.callStage(site, args[0], operands...); !b.dead {
				use(b, operands[len(operands)-1], result, done, each)
			}
		}
	}
}

// usesOfResults says what a stage does with an element and with what its lambda has made of it.
func usesOfResults(name string) func(b *builder, element, result low.Expr, done *target, each sink) {
	switch name {
	case "map":
		return func(b *builder, _, result low.Expr, _ *target, each sink) { each(b, result) }
	case "mapNotNull":
		return func(b *builder, _, result low.Expr, _ *target, each sink) { unlessNull(each)(b, result) }
	case "onEach":
		return func(b *builder, element, _ low.Expr, _ *target, each sink) { each(b, element) }
	case "filter", "filterNot":
		return func(b *builder, element, result low.Expr, _ *target, each sink) {
			if result = b.coerce(result, low.BoolRep); name == "filterNot" {
				result = b.not(result)
			}
			b.when(result, func() { each(b, element) })
		}
	case "takeWhile":
		return func(b *builder, element, result low.Expr, done *target, each sink) {
			b.stopIf(b.not(b.coerce(result, low.BoolRep)), done)
			each(b, element)
		}
	}
	return nil
}

func unlessNull(each sink) sink {
	return func(b *builder, element low.Expr) { b.when(b.not(b.isNull(element)), func() { each(b, element) }) }
}

// increment adds one to a counter, and gives the value that it had.
func (b *builder) increment(counter *low.Var) low.Expr {
	if b.dead {
		return unit
	}
	before := b.stable(counter)
	b.assign(counter, b.compute(low.IntRep, "$ + $", before, integer(1)))
	return before
}

// taking never asks for the element after its last.
func taking(n low.Expr) stage {
	return func(b *builder, _ int, done *target, each sink) sink {
		taken := b.variable("taken", low.IntRep, integer(0))
		b.stopIf(b.compare("==", taken, n), done)
		return func(b *builder, element low.Expr) {
			each(b, element)
			b.increment(taken)
			b.stopIf(b.compare("==", taken, n), done)
		}
	}
}

func dropping(n low.Expr) stage {
	return func(b *builder, _ int, _ *target, each sink) sink {
		seen := b.variable("seen", low.IntRep, integer(0))
		return func(b *builder, element low.Expr) {
			b.when(b.compare(">=", b.increment(seen), n), func() { each(b, element) })
		}
	}
}

func droppingWhile(predicate low.Expr) stage {
	return func(b *builder, site int, _ *target, each sink) sink {
		skipping := b.variable("skipping", low.BoolRep, boolean(true))
		return func(b *builder, element low.Expr) {
			element = b.stable(element)
			b.when(skipping, func() { b.assign(skipping, b.callStage(site, predicate, element)) })
			b.when(b.not(skipping), func() { each(b, element) })
		}
	}
}

package codegen

import (
	"github.com/effc/effc/codegen/low"
)

// A fast path is a function of the runtime that is small enough for Go to inline, and that says whether it could do
// the job. Code that runs once has none, since each costs compile time.

func (b *builder) wantsFastPaths() bool { return !b.cold && !b.options.Plain }

// fastPrimitive tries a cheaper form of a primitive before the general one.
func (b *builder) fastPrimitive(name string, args []low.Expr, result low.Rep, general func() low.Expr) low.Expr {
	if known := b.knownPrimitive(name, args); known != nil {
		return known
	}
	if !b.wantsFastPaths() || len(args) == 0 {
		return general()
	}
	last := args[len(args)-1].Rep().Scalar()
	switch {
	case name == "ListGet":
		return b.tryElement(b.coerce(args[0], listRep), args[1], result, nil, general)
	case name == "StringAt" || name == "TextAt" && b.stringIn(args[0]) != nil:
		return b.either(low.CharRep, op(low.CharRep, "guest.StringTryAt($, $)", b.coerce(args[0], low.StringRep), args[1]), nil, general)
	case result.Kind == low.Void && (name == "ListSet" && last != "" && last != "Char" || name == "ListAdd" && last == "Int"):
		fast := "guest.ListTry" + name[len("List"):] + last + placeholders(len(args))
		done := b.get(low.BoolRep, fast, append([]low.Expr{b.coerce(args[0], listRep)}, args[1:]...)...)
		b.when(b.not(done), func() { general() })
		return unit
	}
	return general()
}

// knownPrimitive gives a primitive's result where what is known of its argument makes the call needless, or else nil.
func (b *builder) knownPrimitive(name string, args []low.Expr) low.Expr {
	if b.options.Plain || len(args) == 0 {
		return nil
	}
	switch {
	case name == "KnownSize" && b.pipelineOf(args[0]) != nil:
		return integer(0)
	case name == "KnownSize" && b.ranges[args[0]] != nil && b.ranges[args[0]].exclusive && isOne(b.ranges[args[0]].step):
		// It is only a hint, so it may be negative or wrap.
		r := b.ranges[args[0]]
		return b.compute(low.IntRep, "$ - $", b.atRunTime(r.bound, r.first)...)
	case name == "CollectionSize" && args[0].Rep().Go == listRep.Go:
		return b.get(low.IntRep, "guest.ListSize($)", args[0])
	case name == "TextOf":
		return b.stringIn(args[0])
	case name == "TextLength" && b.stringIn(args[0]) != nil:
		return b.get(low.IntRep, "guest.StringLength($)", b.stringIn(args[0]))
	case name == "BuilderValue":
		parts := b.templates[args[1]]
		if parts == nil && isTemplatePart(args[1]) {
			parts = args[1:]
		}
		if parts != nil {
			b.appendParts(b.coerce(args[0], builderRep), parts)
			return unit
		}
	}
	return nil
}

// stringIn is the String that a CharSequence is known to be, or nil.
func (b *builder) stringIn(sequence low.Expr) low.Expr {
	if sequence.Rep() == low.StringRep {
		return sequence
	}
	return nil
}

// tryElement reads a list's bare storage, if there is any for the representation and the guard, which may be nil, holds.
func (b *builder) tryElement(list, position low.Expr, rep low.Rep, guard low.Expr, general func() low.Expr) low.Expr {
	form := rep.Scalar()
	if rep.Kind == low.Pointer || rep.Kind == low.Any {
		rep, form = low.AnyRep, "Ref"
	}
	if form == "" {
		return general()
	}
	return b.either(rep, op(rep, "guest.ListTry"+form+"($, $)", list, position), guard, general)
}

// either gives the first result of a fast path if its second and the guard are true, and else the general one.
func (b *builder) either(rep low.Rep, fast *low.Op, guard low.Expr, general func() low.Expr) low.Expr {
	value, ok := b.declare("", rep, false), b.temporary(low.BoolRep)
	b.emit(&low.Stmt{Kind: low.Do, Dst: value, Ok: ok, Pair: true, Text: fast.Text, Args: fast.Args})
	var succeeded low.Expr = ok
	if guard != nil {
		succeeded = op(low.BoolRep, "$ && $", ok, guard)
	}
	b.when(low.Not(succeeded), func() { b.assign(value, general()) })
	return value
}

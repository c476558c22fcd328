package typecheck

import (
	"cmp"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// loop is a loop whose body is being checked.
type loop struct {
	name   string
	extent diag.Span
	// exit leaves the loop, and next, made when it is first needed, leaves its body.
	exit, next *ir.Label
	// broken and continued are what is known at the jumps to them.
	broken, continued flow
}

// inLoop runs check, in a new scope, as the repeated part of a loop.
func (c *checker) inLoop(label *syntax.Name, extent diag.Span, check func(*loop)) *loop {
	l := &loop{extent: extent, exit: &ir.Label{Name: "loop"}, broken: flow{dead: true}, continued: flow{dead: true}}
	if label != nil {
		l.name = label.Text
	}
	c.forgetAssignedIn(extent)
	c.frame.loops = append(c.frame.loops, l)
	c.inBlock(extent, func() { check(l) })
	c.frame.loops = c.frame.loops[:len(c.frame.loops)-1]
	return l
}

func (c *checker) loopBody(l *loop, body *syntax.Block) *ir.Block {
	block := c.statements(body)
	block.Label = l.next
	return block
}

func (c *checker) leaveLoop(label *syntax.Name, keyword string, at diag.Span) ir.Expr {
	for f := c.frame; f != nil; f = f.parent {
		for _, l := range slices.Backward(f.loops) {
			if label != nil && label.Text != l.name {
				continue
			}
			jump := &ir.Break{Node: ir.Node{Span: at, Type: c.nothing}, Label: l.exit}
			if keyword == "break" {
				l.broken = c.merge(l.broken, c.flow)
				return jump
			}
			l.next, l.continued = cmp.Or(l.next, &ir.Label{Name: "next"}), c.merge(l.continued, c.flow)
			jump.Label = l.next
			return jump
		}
		if !f.transparent {
			break
		}
	}
	if d := c.errorf(at, "this `%s` is not inside a loop that it can leave", keyword); c.frame.lambda {
		d.WithHint("write `return@%s` to go on to the next element, or use a `for` loop", cmp.Or(c.frame.label, "label"))
	}
	return c.invalidExpr(at)
}

// leaveUnless ends a loop when a condition is false.
func (c *checker) leaveUnless(l *loop, test ir.Expr) ir.Expr {
	node, implied, start := ir.Node{Span: spanOf(test), Type: c.unit}, c.implicationsOf(test), c.flow
	if constant, isConst := test.(*ir.Const); !isConst || constant.Value != any(true) {
		l.broken = c.merge(l.broken, c.knowing(start, implied.ifFalse))
	}
	c.knowing(start, implied.ifTrue)
	return &ir.If{Node: node, Cond: test, Then: &ir.Block{Node: node}, Else: &ir.Break{Node: ir.Node{Span: node.Span, Type: c.nothing}, Label: l.exit}}
}

func (c *checker) repeated(l *loop, at diag.Span, turn ...ir.Expr) ir.Expr {
	c.flow = l.broken
	node := ir.Node{Span: at, Type: c.unit}
	return &ir.Loop{Node: node, Label: l.exit, Body: &ir.Block{Node: node, Exprs: turn}}
}

func (c *checker) whileLoop(s *syntax.While) ir.Expr {
	var turn []ir.Expr
	l := c.inLoop(s.Label, s.Span(), func(l *loop) {
		turn = append(turn, c.leaveUnless(l, c.value(s.Cond, c.boolean)), c.loopBody(l, s.Body))
	})
	return c.repeated(l, s.Span(), turn...)
}

func (c *checker) doWhileLoop(s *syntax.DoWhile) ir.Expr {
	var turn []ir.Expr
	l := c.inLoop(s.Label, s.Span(), func(l *loop) {
		// The condition sees what the body declares before its first continue.
		var skippable *ir.Block
		visible := c.scope
		for _, statement := range s.Body.Stmts {
			made := c.statement(statement)
			if l.next != nil && skippable == nil {
				skippable = &ir.Block{Node: ir.Node{Span: s.Body.Span(), Type: c.unit}, Label: l.next}
				turn, c.scope = append(turn, skippable), c.scope.child()
			}
			if skippable == nil {
				turn = append(turn, made...)
			} else {
				skippable.Exprs = append(skippable.Exprs, made...)
			}
		}
		c.scope, c.flow = visible, c.merge(c.flow, l.continued)
		turn = append(turn, c.leaveUnless(l, c.value(s.Cond, c.boolean)))
	})
	return c.repeated(l, s.Span(), turn...)
}

func (c *checker) forLoop(s *syntax.For) ir.Expr {
	at := s.Iterable.Span()
	over := presumed(c.known(s.Iterable))
	if t := typeOf(over); c.descendsFrom(t, "Map") && !t.Nullable && !c.descendsFrom(t, "Entry") {
		over = c.settle(func() ir.Expr {
			return c.resolve(&site{name: "entries", span: at, nameSpan: at, receiver: over, reading: true})
		})
	}
	node := &ir.For{Node: ir.Node{Span: s.Span(), Type: c.unit}, Over: over}
	element := c.indexedElement(node)
	if element == nil || node.Over != over || !c.isNative(typeOf(over)) {
		node.Fallback = c.iteration(typeOf(node.Over), at)
	}
	var body []ir.Expr
	var skipped flow
	l := c.inLoop(s.Label, s.Span(), func(l *loop) {
		skipped = c.flow
		t := element
		if t == nil {
			t = typeOf(node.Fallback.Next)
		}
		node.Var = c.bindPattern(s.Binding, t, &body)
		body = append(body, c.loopBody(l, s.Body))
	})
	l.broken = c.merge(l.broken, skipped)
	if element != nil {
		node.Label, node.Body, c.flow = l.exit, c.sequence(body, c.unit), l.broken
		return node
	}
	let := func(v *ir.Var, value ir.Expr) ir.Expr { return &ir.Let{Node: node.Node, Var: v, Value: value} }
	protocol := node.Fallback
	turn := append([]ir.Expr{c.leaveUnless(l, protocol.HasNext), let(node.Var, protocol.Next)}, body...)
	return c.sequence([]ir.Expr{let(protocol.Source, over), let(protocol.Iterator, protocol.Start), c.repeated(l, s.Span(), turn...)}, c.unit)
}

// indexedElement is the element type of a loop that code generation may run by index, or nil.
func (c *checker) indexedElement(node *ir.For) *ir.Type {
	for _, view := range views(node.Over) {
		t := typeOf(view)
		if is(t, c.text) {
			node.Over = view
			return c.char
		}
		if iterable := t.As(c.libraryClass("Iterable").ir); iterable != nil && !mayBeNull(t) {
			node.Over = view
			return iterable.Args[0]
		}
	}
	return nil
}

// isNative reports whether the runtime holds every value of a type.
func (c *checker) isNative(t *ir.Type) bool {
	return is(t, c.text) || slices.ContainsFunc(t.Ancestors(), func(class *ir.Class) bool { return class.Annotations["Native"] != nil })
}

func (c *checker) iteration(source *ir.Type, at diag.Span) *ir.Iteration {
	protocol := &ir.Iteration{Source: &ir.Var{Span: at, Type: source}}
	protocol.Start = c.callMember(get(protocol.Source, at), "iterator", at)
	protocol.Iterator = &ir.Var{Span: at, Type: typeOf(protocol.Start)}
	protocol.HasNext = c.coerce(c.callMember(get(protocol.Iterator, at), "hasNext", at), c.boolean)
	protocol.Next = c.callMember(get(protocol.Iterator, at), "next", at)
	if c.descendsFrom(source, "Iterable") && !mayBeNull(source) && protocol.Iterator.Type.Class.IsLibrary("Iterator") {
		// The loop keeps its place in a sequence in a var, so that each resumption of the body goes on from its own.
		protocol.Iterator.Mutable = true
		fork := &ir.Set{Node: ir.Node{Span: at, Type: c.unit}, Var: protocol.Iterator}
		fork.Value = c.callLibrary("iteratorForTurn", at, get(protocol.Source, at), get(protocol.Iterator, at))
		protocol.HasNext = c.sequence([]ir.Expr{fork, protocol.HasNext}, c.boolean)
	}
	return protocol
}

package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// branches gathers the results of an expression that can end in several ways.
type branches struct {
	*checker
	want *ir.Type
	// discards is set if the expression is a statement.
	discards bool
	start    mark
	results  []*ir.Expr
	// end is what is known after the branches so far.
	end flow
}

func (c *checker) branching(want *ir.Type) *branches {
	return &branches{checker: c, want: want, start: c.mark(), end: flow{dead: true}, discards: is(want, c.unit)}
}

func (c *checker) discarding() *branches { return c.branching(c.unit) }

// add checks a branch, starting from the current flow.
func (b *branches) add(block *syntax.Block, result *ir.Expr) {
	if b.discards {
		*result = b.statements(block)
	} else {
		*result = b.blockValue(block, b.want)
	}
	b.results = append(b.results, result)
	b.end = b.merge(b.end, b.flow)
}

// finish ends the branching, and gives its type.
func (b *branches) finish(at diag.Span) *ir.Type {
	if b.flow = b.end; b.discards {
		return b.unit
	}
	return b.join(at)
}

func (b *branches) join(at diag.Span) *ir.Type {
	types := make([]*ir.Type, len(b.results))
	for i, result := range b.results {
		*result = b.coerce(*result, b.want)
		types[i] = typeOf(*result)
	}
	if !slices.ContainsFunc(types, b.hasUnknowns) {
		if best := b.greatest(types); best != nil {
			return best
		}
	}
	if b.want != nil && !is(b.want, b.anything) {
		return b.want
	}
	common := b.newUnknown("T", at).typ
	for _, t := range types {
		b.subtype(t, common)
	}
	return common
}

func (c *checker) ifExpr(e *syntax.If, b *branches) ir.Expr {
	// A chain of else ifs is one set of branches, however long it is.
	var chain []*ir.If
	for {
		test, implied := c.condition(e.Cond)
		choice, start := &ir.If{Node: ir.Node{Span: e.Span()}, Cond: test}, c.flow
		if chain = append(chain, choice); len(chain) > 1 {
			chain[len(chain)-2].Else = choice
		}
		c.learn(implied.ifTrue...)
		b.add(e.Then, &choice.Then)
		c.knowing(start, implied.ifFalse)
		if e.Else == nil {
			b.end = c.merge(b.end, c.flow)
			break
		}
		next, isIf := soleStatement(e.Else).(*syntax.If)
		if !isIf || next.Else == nil && !b.discards {
			b.add(e.Else, &choice.Else)
			break
		}
		e = next
	}
	return typeChain(chain, b.finish(chain[0].Span))
}

func typeChain(chain []*ir.If, t *ir.Type) ir.Expr {
	for _, choice := range chain {
		choice.Type = t
	}
	return chain[0]
}

func (c *checker) try(e *syntax.Try, b *branches) ir.Expr {
	node := &ir.Try{Node: ir.Node{Span: e.Span()}, Catches: make([]ir.Catch, len(e.Catches))}
	start := c.flow
	b.add(e.Body, &node.Body)
	c.flow = start
	c.forgetAssignedIn(e.Body.Span())
	interrupted := c.flow
	for i, catch := range e.Catches {
		t := c.resolveType(catch.Type, c.scope)
		if t.Nullable || t.Param != nil && !t.Param.Reified || !c.wouldFit(t, c.throwable()) {
			c.errorf(catch.Type.Span(), "only a class that extends `Throwable` can be caught, and `%s` is not one", t)
		}
		c.flow = interrupted
		c.inBlock(catch.Span(), func() {
			node.Catches[i].Var = c.bindVar(&ir.Var{Name: catch.Name.Text, Span: catch.Name.Span(), Type: t})
			b.add(catch.Body, &node.Catches[i].Body)
		})
	}
	node.Type = b.finish(e.Span())
	if e.Finally != nil {
		completed := c.flow
		c.flow = start
		c.forgetAssignedIn(e.Span().Source.Span(e.Span().Start, e.Finally.Span().Start))
		node.Finally = c.statements(e.Finally)
		completed.dead = completed.dead || c.flow.dead
		c.flow = completed
		c.forgetAssignedIn(e.Finally.Span())
	}
	return node
}

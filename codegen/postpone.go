package codegen

import (
	"slices"
	"strconv"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

// postponement runs a clause of the form { before; val answer = resume(x); after } without capturing. The part before
// runs in place, and puts the values that the part after needs on a stack. When the handle has its answer, the parts
// after run, latest first. The stack is an immutable list in a local variable, so it is right if resumed twice itself.
type postponement struct {
	source        *ir.Clause
	before, after []ir.Expr
	argument      ir.Expr
	answer        *ir.Var // nil if the answer is dropped
	// kept holds the clause's variables that the part after reads.
	kept  []*ir.Var
	node  *low.Struct
	stack *low.Var
}

// postpone returns nil unless a clause has that form, with no jump that could leave it.
func postpone(c *ir.Clause) *postponement {
	body, isBlock := c.Func.Body.(*ir.Block)
	if !isBlock || body.Label != nil || count(body, reads(c.Resume)) != 1 || ir.JumpsOut(body) {
		return nil
	}
	declared := slices.Clone(c.Func.Params)
	for i, statement := range body.Exprs {
		p := &postponement{source: c, before: body.Exprs[:i], after: body.Exprs[i+1:]}
		switch e := statement.(type) {
		case *ir.Let:
			p.answer, statement = e.Var, e.Value
		case *ir.LocalFunc:
			return nil
		}
		if !callsOf(c.Resume)(statement) {
			if p.answer != nil {
				declared = append(declared, p.answer)
			}
			continue
		}
		p.argument = statement.(*ir.Invoke).Args[0]
		p.kept = slices.DeleteFunc(declared, func(v *ir.Var) bool { return !contains(&ir.Block{Exprs: p.after}, mentionsVar(v)) })
		if slices.ContainsFunc(p.kept, func(v *ir.Var) bool { return v.Mutable }) || len(p.after) == 0 {
			return nil
		}
		return p
	}
	return nil
}

func mentionsVar(v *ir.Var) func(ir.Expr) bool {
	return func(e ir.Expr) bool {
		set, isSet := e.(*ir.Set)
		return isSet && set.Var == v || reads(v)(e)
	}
}

func (p *postponement) rep() low.Rep { return low.PlumbingRep("*" + p.node.Name) }

func (b *builder) startPostponing(p *postponement) {
	p.node = &low.Struct{Name: b.out.Name("postponed")}
	p.node.Fields = []low.Field{{Name: "next", Go: p.rep().Go}}
	for i, v := range p.kept {
		p.node.Fields = append(p.node.Fields, low.Field{Name: "kept" + strconv.Itoa(i), Go: stored(b.rep(v.Type)).Go})
	}
	b.out.Structs = append(b.out.Structs, p.node)
	p.stack = b.variable("postponed", p.rep(), null(p.rep()))
}

func (b *builder) expandPostponing(p *postponement, s *scope, args []argument) low.Expr {
	return b.in(s, func() low.Expr {
		for i, param := range p.source.Func.Params {
			b.bindArgument(param, args[i])
		}
		for _, statement := range p.before {
			b.expr(statement)
		}
		result := b.stable(b.expr(p.argument))
		if b.dead {
			return unit
		}
		fields := []low.Expr{p.stack}
		for _, v := range p.kept {
			fields = append(fields, b.coerce(b.read(v), stored(b.rep(v.Type))))
		}
		list := placeholders(len(fields))
		b.assign(p.stack, b.get(p.rep(), "&"+p.node.Name+"{"+list[1:len(list)-1]+"}", fields...))
		return result
	})
}

func (b *builder) finishPostponed(p *postponement, rep low.Rep, first low.Expr) low.Expr {
	if b.dead {
		return unit
	}
	answer := b.variable("answer", rep, first)
	b.block("done", func(done *target) {
		b.forever(func() {
			b.stopIf(b.isNil(p.stack), done)
			b.assign(answer, b.in(b.scope.child(), func() low.Expr {
				for i, v := range p.kept {
					b.bindValue(v, b.compute(stored(b.rep(v.Type)), "$."+p.node.Fields[i+1].Name, p.stack))
				}
				b.assign(p.stack, b.compute(p.rep(), "$.next", p.stack))
				if p.answer != nil {
					b.bindValue(p.answer, valueOf(answer))
				}
				return b.expr(&ir.Block{Node: *p.source.Func.Body.Info(), Exprs: p.after})
			}))
		})
	})
	return valueOf(answer)
}

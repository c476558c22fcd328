package labels

import (
	"fmt"

	"github.com/effc/effc/typecheck/ir"
)

// eval runs an expression, which may be nil.
func (a *analysis) eval(e ir.Expr) value {
	if e == nil || a.dead {
		return value{}
	}
	if a.steps++; a.steps > maxSteps {
		a.giveUp("there are too many ways through it")
	}
	node, outer := e.Info(), a.site
	if node.Span.IsValid() && a.sources[node.Span.Source] {
		a.site = node.Span
	}
	v := a.evalNode(e)
	a.site = outer
	switch {
	case node.Type == nil:
	case node.Type.Class == a.builtins.Unit && !node.Type.Nullable:
		return value{}
	case v.objects != nil && a.isScalar(node.Type):
		v.objects = nil
	}
	return v
}

func (a *analysis) evalAll(list []ir.Expr) []value {
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = a.eval(e)
	}
	return values
}

func (a *analysis) evalNode(e ir.Expr) value {
	switch e := e.(type) {
	case *ir.Const:
		return value{taint: a.author}
	case *ir.Get:
		return a.lookUp(e.Var)
	case *ir.GetGlobal:
		return a.getGlobal(e.Global)
	case *ir.GetField:
		return a.getField(a.eval(e.Object), e.Field)
	case *ir.Call:
		return a.evalCall(e)
	case *ir.Invoke:
		return a.invoke(e, a.eval(e.Callee), a.evalAll(e.Args))
	case *ir.New:
		return a.construct(e).with(a.author)
	case *ir.Lambda:
		return a.closure(e.Func)
	case *ir.Vararg:
		return a.vararg(e).with(a.author)
	case *ir.Template:
		return value{taint: a.template(e).join(a.author)}
	case *ir.Equals:
		return value{taint: a.equals(e).join(a.author)}
	case *ir.Compare:
		return value{taint: a.eval(e.Left).taint.join(a.eval(e.Right).taint).join(a.author)}
	case *ir.Is:
		return value{taint: a.eval(e.Value).taint.join(a.author)}
	case *ir.Cast:
		v := a.eval(e.Value)
		if e.Checked {
			a.fail(v.taint)
		}
		return v
	}
	return a.evalControl(e)
}

func (a *analysis) evalControl(e ir.Expr) value {
	switch e := e.(type) {
	case *ir.Block:
		return a.block(e)
	case *ir.If:
		return a.branch(e)
	case *ir.Loop:
		return a.loop(e)
	case *ir.For:
		return a.forEach(e)
	case *ir.Break:
		return a.leaveTo(e.Label, e.Value)
	case *ir.Return:
		return a.leaveTo(e.From, e.Value)
	case *ir.Try:
		return a.try(e)
	case *ir.Perform:
		return a.perform(e)
	case *ir.Handle:
		return a.handle(e)
	case *ir.Abandon:
		return a.abandon(e)
	case *ir.Mask:
		return a.runPart(e, e.Body, a.closure(e.Body))
	case *ir.Without:
		return a.eval(e.Body)
	}
	a.execute(e)
	return value{}
}

func (a *analysis) execute(e ir.Expr) {
	switch e := e.(type) {
	case *ir.Let:
		a.declare(e.Var, a.eval(e.Value))
	case *ir.Set:
		a.assign(e)
	case *ir.SetGlobal:
		a.setGlobal(e)
	case *ir.SetField:
		a.setField(e)
	case *ir.LocalFunc:
		a.bind(e.Func, false, a.closure(e.Func))
	case *ir.Throw:
		a.throw(a.eval(e.Value), nil)
		a.dead = true
	default:
		a.giveUp(fmt.Sprintf("the analysis does not know %T", e))
	}
}

func (a *analysis) getField(owners value, field *ir.Field) value {
	v := value{taint: owners.taint}
	for _, o := range owners.objects {
		switch {
		case o.kind == fault || o.kind == hostFault:
			v = v.with(a.read(o.shape).taint)
		case o.kind == instance && a.descends(o.class, field.Owner):
			v = v.join(a.read(a.field(o, field)))
		}
	}
	if field.Lateinit {
		a.fail(v.taint)
	}
	return v
}

func (a *analysis) setField(e *ir.SetField) {
	owners, v := a.eval(e.Object), a.eval(e.Value)
	if a.dead {
		return
	}
	v = v.with(owners.taint)
	if a.inScript() {
		v.taint = v.taint.through(a.site, "it is stored in the field `%s`", e.Field.Name)
	}
	for _, o := range owners.objects {
		if o.kind == instance && a.descends(o.class, e.Field.Owner) {
			a.write(a.field(o, e.Field), v)
		}
	}
}

func (a *analysis) vararg(e *ir.Vararg) value {
	elements := a.evalAll(e.Elements)
	array := a.allocate(e, collection)
	array.array = true
	for i, element := range elements {
		if i < len(e.Spread) && e.Spread[i] {
			a.note(array.shape, a.shapeOf(element))
			element = a.itemsOf(element)
		}
		a.grow(array.items, element)
	}
	return array.value()
}

// template looks at each part twice, because a later part may change an earlier one, before or after it is printed.
func (a *analysis) template(e *ir.Template) (t taint) {
	var parts []value
	for _, part := range e.Parts {
		v := a.eval(part)
		if t = t.join(a.inspect(part, printing, v)); len(v.objects) > 0 {
			parts = append(parts, v)
		}
	}
	if len(parts) > 0 && len(e.Parts) > 1 {
		t = t.join(a.inspect(e, looking, parts...))
	}
	return t
}

func (a *analysis) equals(e *ir.Equals) taint {
	left, right := a.eval(e.Left), a.eval(e.Right)
	if e.Identity || isNull(e.Left) || isNull(e.Right) {
		return left.taint.join(right.taint)
	}
	return a.inspect(e, comparing, left, right)
}

func isNull(e ir.Expr) bool {
	constant, ok := e.(*ir.Const)
	return ok && constant.Value == nil
}

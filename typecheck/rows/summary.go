package rows

import (
	"slices"
	"strconv"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// Summary is a function's type and row as text. A parameter's name in the row stands for all that its argument
// performs, and "×2" after an operation says that it needs two handlers.
type Summary struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	Type string `json:"type"`
	Row  string `json:"row"`
}

// String writes the summary on one line.
func (s Summary) String() string { return s.Name + ": " + s.Type + " uses " + s.Row }

// probe is an analysis of a function apart from its callers, with a stand-in for each argument. It gives the function
// its summary, and checks its declarations even if nothing calls it.
type probe struct {
	fn  *ir.Func
	row *row
}

// standIn identifies the value that is assumed for an argument. Functions that pass theirs on then share frames.
type standIn struct {
	position int
	typ      *typ
}

func (a *analysis) probe(fn *ir.Func, env *frame) *probe {
	s := a.rootScope(nameOf(fn))
	c := callSite{fn: fn, env: env, virtual: fn.Body == nil, alsoDefaults: true}
	for _, param := range fn.TypeParams {
		c.types = append(c.types, a.rigidType(param))
	}
	types := bind(env.substitution(), fn.TypeParams, c.types)
	for i, param := range fn.Params {
		c.args = append(c.args, a.assume(i+1, a.resolve(types, param.Type)))
	}
	if fn.Kind != ir.OperationFunc {
		s.call(c)
	}
	if fn.Uses != nil {
		a.bounds = append(a.bounds, usesBound(s.row, fn, a.resolveRow(types, fn.Uses), func(l label) bool {
			return l.op != nil || slices.Contains(fn.RowParams, l.variable)
		}))
	}
	if isCalledByRuntime(fn) {
		a.bounds = append(a.bounds, consoleBound(s.row, "`"+nameOf(fn)+"`", fn.Span))
	}
	a.probeOverridden(fn, s.row, types)
	return &probe{fn, s.row}
}

// probeOverridden holds an override to the rows that are declared on the methods that it overrides.
func (a *analysis) probeOverridden(fn *ir.Func, r *row, types ir.Substitution) {
	for _, parent := range fn.Overrides {
		inherited := types
		if self := a.resolve(types, fn.Params[0].Type).As(parent.Owner); self != nil {
			inherited = bind(types, parent.Owner.TypeParams, a.intern(self).args)
		}
		if parent.Uses != nil {
			a.bounds = append(a.bounds, usesBound(r, parent, a.resolveRow(inherited, parent.Uses), func(l label) bool {
				return l.op != nil && !l.assumed
			}))
		}
		a.probeOverridden(parent, r, inherited)
	}
}

// rigidType returns the type that stands for a type parameter in probes: it equals itself alone.
func (a *analysis) rigidType(param *ir.TypeParam) *typ {
	if a.rigidTypes[param.Name] == nil {
		marker := &ir.TypeParam{Name: param.Name}
		a.rigid[marker] = true
		a.rigidTypes[param.Name] = a.intern(&ir.Type{Param: marker})
	}
	return a.rigidTypes[param.Name]
}

// assume returns the stand-in for an argument.
func (a *analysis) assume(position int, t *typ) *cell {
	if !t.carries {
		return a.anyOf(t)
	}
	key := standIn{position, t}
	if a.standIns[key] == nil {
		a.standIns[key] = a.newStandIn(position, t)
	}
	return a.standIns[key]
}

func (a *analysis) newStandIn(position int, t *typ) *cell {
	if !t.class.carries {
		return a.ownCell(t.class)
	}
	v := &value{assumed: a.newRow()}
	if t.Uses == nil {
		v.assumed.raise(label{argument: position, assumed: true}, 1, nil)
	} else {
		assumeDeclared(v.assumed, a.resolveRow(nil, t.Uses))
	}
	if t.IsFunction() {
		v.function = &routine{row: v.assumed}
	}
	return a.newValue(t, v).self
}

func assumeDeclared(r *row, declared written) {
	for _, item := range declared {
		if item.Param != nil {
			r.raise(label{variable: item.Param, assumed: true}, 1, nil)
			continue
		}
		for _, op := range item.effect.Class.Methods {
			if item.Op == nil || item.Op == op {
				r.raise(label{effect: item.effect, op: op, assumed: true}, 1, nil)
			}
		}
	}
}

// assumedResult returns what a method of a stand-in gives, such as the iterator of a sequence.
func (a *analysis) assumedResult(receiver *value, t *typ) *cell {
	for _, f := range receiver.assumed.facts {
		if f.argument > 0 && t.depth <= maxTypeDepth {
			return a.assume(f.argument, t)
		}
	}
	return nil
}

// summarise leaves out the constructors of the classes that come with an imported effect.
func (a *analysis) summarise(probes []*probe) []Summary {
	summaries := make([]Summary, 0, len(probes))
	for _, p := range probes {
		imported := slices.ContainsFunc(a.host.Signatures, func(s effects.Signature) bool { return p.fn.Span.File() == "<"+s.Name+">" })
		if p.fn.Kind != ir.OperationFunc && p.fn.Span != (diag.Span{}) && !imported {
			summaries = append(summaries, Summary{Name: nameOf(p.fn), Line: p.fn.Span.Line(), Type: p.typeText(), Row: p.rowText()})
		}
	}
	return summaries
}

func (p *probe) typeText() string {
	params, result := p.fn.Params, p.fn.Result
	if p.fn.Kind == ir.ConstructorFunc {
		result = params[0].Type
	}
	if p.fn.Kind == ir.MethodFunc || p.fn.Kind == ir.ConstructorFunc {
		params = params[1:]
	}
	texts := make([]string, len(params))
	for i, param := range params {
		texts[i] = param.Name + ": " + typeText(param.Type)
	}
	return "(" + strings.Join(texts, ", ") + ") -> " + typeText(result)
}

// typeText allows for the types that are missing after an error.
func typeText(t *ir.Type) string {
	if t == nil {
		return "?"
	}
	return t.String()
}

func (p *probe) rowText() string {
	counts := map[string]int{}
	for _, f := range p.row.facts {
		if name := p.nameOf(f.label); name != "" {
			counts[name] = max(counts[name], f.count)
		}
	}
	var names []string
	for name, count := range counts {
		names = append(names, name+countText(count))
	}
	slices.Sort(names)
	return listOrNone(names)
}

// nameOf returns "" for a label that means nothing to the function's callers.
func (p *probe) nameOf(l label) string {
	switch {
	case l.op != nil || slices.Contains(p.fn.RowParams, l.variable):
		return describe(l)
	case l.argument > 0 && l.argument <= len(p.fn.Params):
		return p.fn.Params[l.argument-1].Name
	}
	return ""
}

func countText(count int) string {
	switch count {
	case 1:
		return ""
	case unbounded:
		return "×∞"
	}
	return "×" + strconv.Itoa(count)
}

package labels

import (
	"slices"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// hostState is what the run has left outside its own memory.
type hostState struct {
	origins map[source]*origin
	// author is on every value that the script makes, rather than takes from the host.
	author taint
	stores map[string]*cell
	// tallies is what the counts behind a denial depend on, and lastIdentity what the numbering of objects does.
	tallies, lastIdentity cell
	// everReceived holds what any way has received so far. surelyAfter is the part of that which counts on every
	// way from now on, because the order of events was not followed exactly.
	everReceived, surelyAfter cell
	receipts                  int
	anyFault                  *object
}

func (a *analysis) receive(t taint) {
	if t = t.filter(isData); len(t) > 0 {
		a.received = a.received.join(t)
		a.note(&a.everReceived, t)
		a.receipts++
	}
}

// receiveAnywhere gives up telling which ways have received what.
func (a *analysis) receiveAnywhere() { a.note(&a.surelyAfter, a.read(&a.everReceived).taint) }

func (a *analysis) after() taint { return a.received.join(a.read(&a.surelyAfter).taint) }

func (a *analysis) store(name string) *cell {
	if a.stores[name] == nil {
		a.stores[name] = &cell{mutable: true}
	}
	return a.stores[name]
}

// show gives something to the run's caller.
func (a *analysis) show(what string, t taint) {
	a.shown = a.shown.join(t.join(a.guardsSince(0)).filter(isData))
	if len(a.rules.ResultNotAfter) > 0 {
		s := a.sinkAt(a.site, "", what)
		s.after = s.after.join(a.after()).join(t.filter(isData))
	}
}

func (a *analysis) callHost(op operation) reply {
	if !op.Effect.Class.Host {
		return reply{}
	}
	a.touch(nil)
	name := effects.Qualify(op.Effect.Class.Name, op.Op.Name)
	if name == effects.ConsoleWrite {
		a.show("the script's output", op.args[0].taint)
		return reply{}
	}
	outer := a.site
	if a.sources[op.Span.Source] {
		a.site = op.Span
	}
	defer func() { a.site = outer }()
	rule := a.rules.Operations[name]
	sent := a.send(name, op)
	if a.inTask > 0 {
		a.reschedule(nil)
	}
	if rule.Delegates != "" {
		rule = a.withChild(rule, op.Perform)
	}
	carried := sent.through(a.site, "it is passed to %s, whose answer may depend on it", name)
	carried = carried.join(a.labelled(rule.KeptAt(a.site.Line()), name, name+" reads what another run has stored"))
	carried = carried.join(a.useStores(name, rule, sent))
	carried = carried.filter(func(r *trail) bool { return !rule.Clears.Has(r.label) })
	for _, r := range a.repetitions {
		carried = carried.join(r.turn)
	}
	return a.answer(name, op, rule, sent, carried)
}

// useStores gives what an operation may read of earlier writes, and makes its own.
func (a *analysis) useStores(name string, rule effects.OperationFlow, sent taint) (found taint) {
	for _, store := range rule.Stores {
		found = found.join(a.read(a.store(store)).taint.through(a.site, "%s may read it back", name))
	}
	if rule.Delegates != "" {
		sent = sent.join(found).join(a.labelled(rule.Gives.All(), name, name+" gives it"))
	}
	for _, store := range rule.Stores {
		if rule.Writes {
			a.write(a.store(store), value{taint: sent.through(a.site, "%s stores it", name)})
		}
	}
	return found
}

// withChild gives an operation that starts a child the flows of every effect that the child's contract may name.
func (a *analysis) withChild(rule effects.OperationFlow, e *ir.Perform) effects.OperationFlow {
	contract, known := "", true
	for i, arg := range e.Args {
		if e.Op.Params[i].Name != rule.Delegates {
			continue
		}
		if arg == nil {
			arg = e.Op.Params[i].Default
		}
		constant, isConst := arg.(*ir.Const)
		if known = isConst || arg == nil; isConst {
			contract, _ = constant.Value.(string)
		}
	}
	// An escape or a tag could spell a name without showing it.
	known = known && !strings.ContainsAny(contract, "\\!\x00")
	rule.Stores = nil
	for name, other := range a.rules.Operations {
		if effect, _ := effects.SplitName(name); !known || strings.Contains(contract, effect) {
			rule.Gives = rule.Gives.Union(effects.LabelMap{effects.WholeValue: other.Gives.All()})
			rule.Stores = effects.NewLabels(slices.Concat(rule.Stores, other.Stores)...)
			rule.Counted = rule.Counted || other.Counted
		}
	}
	return rule
}

// send records what reaches a call, and returns all that its arguments hold.
func (a *analysis) send(name string, op operation) (sent taint) {
	s := a.sinkAt(a.site, name, name)
	s.noteLiterals(op.Perform)
	for i, param := range op.Op.Params {
		t := a.inspect([2]any{op.site, param}, encoding, op.args[i])
		s.reach(param.Name, a.chosen(t))
		sent = sent.join(t)
	}
	s.reach(effects.WholeCall, a.guardsSince(0).join(a.author).filter(isData))
	s.after = s.after.join(a.after()).join(sent.filter(isData))
	return sent
}

func (a *analysis) answer(name string, op operation, rule effects.OperationFlow, sent, carried taint) (got reply) {
	how := name + " gives it"
	json := a.labelledTree(op.site, rule.Gives, name, how).with(carried)
	all := a.contents(json).taint
	failure := json.taint
	if rule.Counted {
		failure = failure.join(a.read(&a.tallies).taint.through(a.site, "it decides whether a limit on %s has been reached", name))
	}
	if rule.Counted || len(rule.Gives) > 0 {
		a.write(&a.tallies, value{taint: sent})
	}
	if isHandle(op.result) {
		got.disclosed = all.filter(isData)
		if a.watched() {
			a.note(&a.everReceived, got.disclosed)
		}
	} else {
		a.receive(all)
	}
	if a.watched() {
		exception := a.allocate(op.site, hostFault)
		a.note(exception.shape, all)
		got.raised = exception.value().with(failure)
	}
	got.answer = a.decode(op.site, json, op.result, map[decoding]value{})
	return got
}

// isHandle reports whether a result is a token for an object that stays in the host, and so tells the script nothing.
func isHandle(t *ir.Type) bool {
	return t.Class != nil && !t.Nullable && t.Class.Annotations["Handle"] != nil
}

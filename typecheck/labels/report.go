package labels

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// mostSteps is how much of a long trail an error shows.
const mostSteps = 12

// longestLiteral bounds the arguments that a proof repeats, which serve as paths and keys.
const longestLiteral = 1024

// findings is what reaches the host and the caller, from every entry point.
type findings struct {
	sinks map[sinkKey]*sink
	shown taint
	// stored holds what may be in each of an actor's variables.
	stored effects.LabelMap
}

// sinkKey is a call of an operation or, if that is empty, something shown to the caller.
type sinkKey struct {
	at              diag.Span
	operation, what string
}

type sink struct {
	sinkKey
	// from is keyed by parameter, or by WholeCall for the decision to call.
	from     map[string]taint
	after    taint
	literals map[string]string
}

func newFindings() *findings { return &findings{sinks: map[sinkKey]*sink{}} }

func (f *findings) sinkAt(at diag.Span, operation, what string) *sink {
	key := sinkKey{at, operation, what}
	if f.sinks[key] == nil {
		f.sinks[key] = &sink{sinkKey: key, from: map[string]taint{}}
	}
	return f.sinks[key]
}

func (s *sink) reach(part string, t taint) {
	if len(t) > 0 {
		s.from[part] = s.from[part].join(t)
	}
}

func (s *sink) noteLiterals(e *ir.Perform) {
	s.literals = map[string]string{}
	for i, arg := range e.Args {
		if constant, ok := arg.(*ir.Const); ok {
			if text, ok := constant.Value.(string); ok && len(text) <= longestLiteral {
				s.literals[e.Op.Params[i].Name] = text
			}
		}
	}
}

func (f *findings) inOrder() []*sink {
	return slices.SortedFunc(maps.Values(f.sinks), func(a, b *sink) int {
		return cmp.Or(cmp.Compare(a.at.File(), b.at.File()), a.at.Start-b.at.Start, a.at.End-b.at.End, cmp.Compare(a.what, b.what))
	})
}

func (f *findings) proof(rules *effects.FlowRules) *effects.FlowProof {
	proof := &effects.FlowProof{Rules: rules.Digest(), Shown: f.shown.labels(), Stored: f.stored}
	for _, s := range f.inOrder() {
		if s.operation == "" {
			continue
		}
		call := effects.CallFlow{Operation: s.operation, Line: s.at.Line(), After: s.after.labels(), Literals: s.literals}
		for part, t := range s.from {
			call.From = call.From.Union(effects.LabelMap{part: t.labels()})
			for _, r := range t {
				call.Sources = call.Sources.Union(effects.LabelMap{r.label: {r.from}})
			}
		}
		proof.Calls = append(proof.Calls, call)
	}
	return proof
}

func (f *findings) errors(rules *effects.FlowRules) (errors diag.List) {
	for _, s := range f.inOrder() {
		rule := rules.Operations[s.operation]
		if s.operation == "" {
			rule.NotAfter = rules.ResultNotAfter
		}
		if r := firstOf(s.after, rule.NotAfter); r != nil {
			errors.Add(s.tooLate(r))
		} else if d := s.influenced(rule.NotFrom); d != nil {
			errors.Add(d)
		}
	}
	return errors
}

func firstOf(t taint, labels effects.Labels) *trail {
	if i := slices.IndexFunc(t, func(r *trail) bool { return labels.Has(r.label) }); i >= 0 {
		return t[i]
	}
	return nil
}

func (s *sink) tooLate(r *trail) *diag.Diagnostic {
	d := diag.Errorf(s.at, "%s may come after the script has received `%s` data from %s", s.what, r.label, r.from)
	explain(d, r).WithNote("the contract says: not_after: [%s]", r.label)
	switch {
	case r.from == fromAuthor || r.from == fromInput || r.from == fromParent:
		return d.WithHint("the data is there before the script starts: leave this out, or do it in a run or a session that has not had the data")
	case s.operation == "":
		return d.WithHint("print before calling %s, and end the script with a statement that has no value", r.from)
	}
	return d.WithHint("finish every call of %s before the first of %s; a later turn of a loop, a resumption or an unfinished task counts as after",
		s.operation, r.from)
}

func (s *sink) influenced(limits effects.LabelMap) *diag.Diagnostic {
	// Arguments come before the decision to call, whose key sorts first.
	for _, part := range slices.Backward(slices.Sorted(maps.Keys(s.from))) {
		r := firstOf(s.from[part], limits[part].Union(limits[effects.WholeCall]))
		if r == nil {
			continue
		}
		subject, key := "`"+part+"` of "+s.operation, part
		if part == effects.WholeCall {
			subject = "whether " + s.operation + " is called"
		}
		if part == effects.WholeCall || !limits[part].Has(r.label) {
			key = `"*"`
		}
		d := diag.Errorf(s.at, "%s may depend on `%s` data from %s", subject, r.label, r.from)
		return explain(d, r).WithNote("the contract says: not_from: {%s: [%s]}", key, r.label).WithHint("%s", remedy(part, r))
	}
	return nil
}

func remedy(part string, r *trail) string {
	switch {
	case r.from == fromAuthor:
		return "all that the script writes or computes counts as such data: pass on a value from an unlabelled operation as it is, or start a new session"
	case part == effects.WholeCall:
		return "make the call on every way through the script, outside the branches, loops and try blocks that this data decides"
	case !r.passesBranch():
		return "take `" + part + "` from a literal or from data without that label; the labelled data may still go in other arguments"
	}
	return "do not let this data choose `" + part + "`: write a call with a fixed `" + part + "` in each branch, or choose by data without that label"
}

func (r *trail) passesBranch() bool {
	return r != nil && (strings.HasPrefix(r.step.format, "it decides") || r.previous.passesBranch())
}

// explain adds a note for each step of a trail, from where the data entered.
func explain(d *diag.Diagnostic, r *trail) *diag.Diagnostic {
	var steps []string
	for ; r != nil; r = r.previous {
		text := r.step.format
		if r.step.name != "" {
			text = fmt.Sprintf(text, r.step.name)
		}
		switch {
		case !r.at.IsValid():
		case r.at.Source == d.Span.Source:
			text = fmt.Sprintf("line %d: %s", r.at.Line(), text)
		default:
			text = fmt.Sprintf("%s, line %d: %s", r.at.File(), r.at.Line(), text)
		}
		steps = append(steps, text)
	}
	slices.Reverse(steps)
	if steps = slices.Compact(steps); len(steps) > mostSteps {
		steps = slices.Replace(steps, mostSteps/2, len(steps)-mostSteps/2, fmt.Sprintf("(%d more steps)", len(steps)-mostSteps))
	}
	d.Notes = append(d.Notes, steps...)
	return d
}

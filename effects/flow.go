package effects

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Flow is the part of a Rule that is about labels.
type Flow struct {
	// Gives labels the paths of the result, and the text of errors.
	Gives LabelMap `json:"gives,omitempty"`
	// Clears takes labels off the result. Only the host's own contract can.
	Clears Labels `json:"clears,omitempty"`
	// Store names the state that the operation reads and writes, in place of its effect's.
	Store    string   `json:"store,omitempty"`
	NotAfter Labels   `json:"not_after,omitempty"`
	NotFrom  LabelMap `json:"not_from,omitempty"`
	// Unless picks the calls that the two limits do not apply to, and Asks has the others approved rather than denied.
	Unless *Condition `json:"unless,omitempty"`
	Asks   bool       `json:"asks,omitempty"`
}

// Limits reports whether labels can keep a call from being made.
func (f *Flow) Limits() bool { return len(f.NotAfter) > 0 || len(f.NotFrom) > 0 }

// hasExceptions reports whether the gateway, and not the compiler, has the last word on the limits.
func (f *Flow) hasExceptions() bool { return f.Unless != nil || f.Asks }

// breach says which limit a call would break, or is empty.
func (f *Flow) breach(call *CallFlow) string {
	if call == nil {
		return ""
	}
	if labels := call.After.Within(f.NotAfter); len(labels) > 0 {
		return fmt.Sprintf("it comes after `%s` data", labels[0])
	}
	for _, part := range slices.Sorted(maps.Keys(call.From)) {
		labels := call.From[part].Within(f.NotFrom[part].Union(f.NotFrom[WholeCall]))
		if len(labels) > 0 && part == WholeCall {
			return fmt.Sprintf("whether it is called may depend on `%s` data", labels[0])
		} else if len(labels) > 0 {
			return fmt.Sprintf("`%s` may depend on `%s` data", part, labels[0])
		}
	}
	return ""
}

// judge denies a call that breaks a limit, or reports that it must be approved.
func (f *Flow) judge(attempt Attempt, context json.RawMessage) (asks bool, err error) {
	breach := f.breach(attempt.Flow)
	if breach == "" {
		return false, nil
	}
	if f.Unless != nil {
		excepted, err := f.Unless.Holds(attempt.Operation, attempt.Args, context)
		if err != nil {
			return false, conditionFailed(f.Unless, err)
		} else if excepted {
			return false, nil
		}
		breach += ", which is allowed only when " + f.Unless.Source
	}
	if f.Asks {
		return true, nil
	}
	return false, &Denied{Reason: breach}
}

// wording puts the limits in plain words.
func (f *Flow) wording() (limits []string) {
	if len(f.NotAfter) > 0 {
		limits = append(limits, fmt.Sprintf("not after %s data", f.NotAfter))
	}
	for _, part := range slices.Sorted(maps.Keys(f.NotFrom)) {
		if part == WholeCall {
			limits = append(limits, fmt.Sprintf("if neither the call nor its arguments depend on %s data", f.NotFrom[part]))
		} else {
			limits = append(limits, fmt.Sprintf("if `%s` does not depend on %s data", part, f.NotFrom[part]))
		}
	}
	if f.Unless != nil {
		limits = append(limits, "or else if "+f.Unless.Source)
	}
	if f.Asks {
		limits = append(limits, "or else with approval")
	}
	return limits
}

// Gives holds the labels that any rule puts on the result of an "effect.operation".
func (p Policy) Gives(name string) (gives LabelMap) {
	for _, layer := range p.Allow[name] {
		for _, rule := range layer {
			gives = gives.Union(rule.Flow.Gives)
		}
	}
	return gives
}

// HasLabels reports whether the policy gives a label to anything, or limits anything by one.
func (p Policy) HasLabels() bool {
	for _, layers := range p.Allow {
		for _, layer := range layers {
			if slices.ContainsFunc(layer, func(r *Rule) bool { return len(r.Flow.Gives) > 0 || r.Flow.Limits() }) {
				return true
			}
		}
	}
	return p.Labelled || len(p.Input) > 0 || len(p.ResultNotAfter) > 0
}

// FlowRules gives what the compiler must prove under the policy. It is nil if the policy has no labels.
func (p Policy) FlowRules(signatures []Signature) *FlowRules {
	if !p.HasLabels() {
		return nil
	}
	rules := &FlowRules{Operations: map[string]OperationFlow{}, Input: p.Input, ResultNotAfter: p.ResultNotAfter}
	for _, signature := range signatures {
		for _, op := range signature.Operations {
			if name := Qualify(signature.Name, op.Name); len(p.Allow[name]) > 0 {
				flow := operationFlow(signature.Name, op, p.Allow[name])
				flow.Gives = p.Gives(name)
				rules.Operations[name] = flow
			}
		}
	}
	return rules
}

// operationFlow assumes the worst of the rules, since which of them will match a call is not known.
func operationFlow(effect string, op Operation, layers []Rules) OperationFlow {
	flow := OperationFlow{Clears: layers[0][0].Flow.Clears}
	for _, rule := range layers[0] {
		flow.Clears = flow.Clears.Within(rule.Flow.Clears)
		flow.Writes = flow.Writes || rule.ReadOnly == nil && !op.ReadOnly
		if rule.Flow.Store == "" {
			flow.Stores = []string{effect}
		}
	}
	for _, rule := range slices.Concat(layers...) {
		flow.Writes = flow.Writes || rule.ReadOnly != nil && !*rule.ReadOnly
		flow.Counted = flow.Counted || rule.isCounted() || rule.Flow.hasExceptions()
		if rule.Flow.Store != "" {
			flow.Stores = NewLabels(append(flow.Stores, rule.Flow.Store)...)
		}
		if !rule.Flow.hasExceptions() {
			flow.NotAfter, flow.NotFrom = flow.NotAfter.Union(rule.Flow.NotAfter), flow.NotFrom.Union(rule.Flow.NotFrom)
		}
	}
	return flow
}

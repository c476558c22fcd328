package effc

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/actorstate"
	"github.com/effc/effc/runner"
)

// actorGrant is what narrows all of an actor's calls, beyond its host's contract.
type actorGrant struct {
	ContractFile string   `json:"contract_file,omitempty"`
	Contract     *string  `json:"contract,omitempty"`
	Leases       []string `json:"leases,omitempty"`
	// Budget has the largest number for each limit that is left to the host.
	Budget  *Budget         `json:"budget,omitempty"`
	Context json.RawMessage `json:"context,omitempty"`
}

// replaced takes each part that some options have.
func (kept actorGrant) replaced(p *Program, g grant) (actorGrant, error) {
	if _, err := p.policyFor(g); err != nil {
		return kept, err
	}
	if g.contract != nil {
		kept.ContractFile, kept.Contract = g.contract.File(), new(string(g.contract.Text()))
	}
	if len(g.leases) > 0 {
		kept.Leases = g.leases
	}
	if g.context != nil {
		kept.Context = g.context
	}
	if len(g.limits) > 0 {
		own, budget := p.host.policy.Budget, p.host.policy.Budget
		for _, change := range g.limits {
			change(&budget)
		}
		for _, resource := range effects.Resources() {
			if limit := budget.Limit(resource); *limit >= *own.Limit(resource) {
				*limit = math.MaxInt64
			}
		}
		kept.Budget = &budget
	}
	return kept, nil
}

// policy is nil if the grant narrows nothing.
func (kept actorGrant) policy(p *Program) (_ *effects.Policy, err error) {
	g := grant{leases: kept.Leases, restricted: kept.Contract != nil}
	if kept.Budget != nil {
		g.limits = append(g.limits, func(b *Budget) { *b = b.Min(*kept.Budget) })
	}
	if g.restricted {
		if g.contract, err = ParseContract(kept.ContractFile, []byte(*kept.Contract)); err != nil {
			return nil, err
		}
	} else if g.limits == nil && g.leases == nil {
		return nil, nil
	}
	policy, err := p.policyFor(g)
	return &policy, err
}

// narrow puts a call under its actor's own grant.
func (t *turn) narrow(policy *effects.Policy) (err error) {
	kept, narrowing := t.record.Grant, t.narrowing
	if t.storedCall.Grant != nil {
		kept, narrowing = *t.storedCall.Grant, nil
	}
	if narrowing == nil {
		if narrowing, err = kept.policy(t.program); err != nil {
			return err
		}
	}
	if t.config.context == nil && kept.Context != nil && t.Past == nil {
		policy.Context = kept.Context
	}
	if narrowing == nil {
		return nil
	}
	if *policy = policy.Narrow(*narrowing); t.storedCall.Grant == nil {
		t.narrowing = narrowing
	}
	return withStatus(StatusDenied, policy.CheckTerms(time.Now()))
}

// actorLabels is what an actor has met. Its script is proved for a whole life under all of it.
type actorLabels struct {
	// Received and Present are the marks that each call starts with.
	Received Labels `json:"received,omitempty"`
	Present  Labels `json:"present,omitempty"`
	// Variables and Storage hold what may be in each variable, and in the items and alarms.
	Variables effects.LabelMap `json:"variables,omitempty"`
	Storage   Labels           `json:"storage,omitempty"`
	// Silenced holds those after which its contracts let nothing be shown.
	Silenced Labels `json:"silenced,omitempty"`
	// Upgraded says that the state may be one that the program could not have made itself.
	Upgraded bool `json:"upgraded,omitempty"`

	// Rules is the digest of the contract's rules, and the rest is what has been added to them.
	Rules  string                    `json:"rules,omitempty"`
	Author Labels                    `json:"author,omitempty"`
	Before Labels                    `json:"before,omitempty"`
	Kept   map[string]map[int]Labels `json:"kept,omitempty"`
	Flow   *effects.ActorFlow        `json:"flow,omitempty"`
}

// startMarks narrows a call's policy, and proves the script under it with all that the actor has met and the call brings.
func (t *turn) startMarks(ctx context.Context, request *runner.Request) error {
	if err := t.narrow(&request.Policy); err != nil {
		return err
	}
	l, call := &t.next.Labels, t.storedCall
	if t.Step != runner.Call {
		l.Author, l.Rules, l.Upgraded = call.Sent, "", t.Step == runner.Upgrade
	}
	request.Policy.Labelled = request.Policy.Labelled || len(l.Present)+len(call.Sent)+len(call.After) > 0
	rules := t.host.flowRules(request.Policy)
	if rules == nil {
		return nil
	}
	if err := l.rebase(rules, t.record.state); err != nil {
		return err
	}
	if t.Step == runner.Call {
		l.admit(call)
	}
	rules.Author, rules.Before, rules.Actor = l.Author, l.Before, l.Flow
	for operation, lines := range l.Kept {
		for line, found := range lines {
			rules = rules.WithKept(operation, line, found)
		}
	}
	if err := t.program.mark(ctx, request, rules, nil); err != nil {
		request.Marks = nil
		return err
	}
	request.Marks.Inherit(l.Received, l.Present)
	return nil
}

// rebase starts again from what each variable holds, if the proofs so far were of another program or under other rules.
func (l *actorLabels) rebase(rules *effects.FlowRules, state []byte) error {
	digest := rules.Digest()
	if known := l.Rules; known == digest || !l.Upgraded && len(l.Present) == 0 {
		l.Rules = digest
		return nil
	}
	stored, err := actorstate.Parse(state)
	if err != nil {
		return err
	}
	l.Rules, l.Before, l.Kept = digest, l.Present, nil
	l.Flow = &effects.ActorFlow{Restored: true, Stored: l.Variables, Shared: stored.Shared(), Reorders: stored.Reorders()}
	return nil
}

func (l *actorLabels) admit(call storedCall) {
	if l.Before = l.Before.Union(call.Sent).Union(call.After); len(call.Sent) > 0 {
		var flow effects.ActorFlow
		if l.Flow != nil {
			flow = *l.Flow
		}
		flow.Inputs = flow.Inputs.Union(effects.LabelMap{call.Entry: call.Sent})
		l.Flow = &flow
	}
}

// keepLabels puts the call's marks in a change, and reports whether they are news. Even a call that fails leaves them,
// since whether it did is part of the state.
func (t *turn) keepLabels(c *change) bool {
	marks := t.request.Marks
	if marks == nil {
		return false
	}
	l := t.next.Labels
	l.Received, l.Present, l.Silenced = marks.Received(), marks.Present(), l.Silenced.Union(marks.Silenced())
	l.Variables, l.Kept = nil, nil
	for name, labels := range marks.Proof().Stored {
		l.Variables = l.Variables.Union(effects.LabelMap{name: labels.Within(l.Present)})
	}
	if c != &t.next {
		l.Variables = l.Variables.Union(t.record.Labels.Variables)
	}
	for operation, flow := range marks.Rules().Operations {
		if len(flow.Kept) > 0 && l.Kept == nil {
			l.Kept = map[string]map[int]Labels{}
		}
		if len(flow.Kept) > 0 {
			l.Kept[operation] = flow.Kept
		}
	}
	if !l.Upgraded && len(l.Present) == 0 {
		l = actorLabels{}
	}
	if unsent := c.Sent - t.record.Sent; unsent > 0 {
		c.Outbox = slices.Clone(c.Outbox)
		for i := len(c.Outbox) - int(unsent); i < len(c.Outbox); i++ {
			c.Outbox[i].After = l.Received
		}
	}
	c.Labels = l
	return !bytes.Equal(compactJSON(l), compactJSON(t.record.Labels))
}

// separateActorStores tells the compiler which operations of the effect share their data.
func (h *Host) separateActorStores(rules *effects.FlowRules) {
	for _, handler := range h.handlers {
		if !isActorEffect(handler) {
			continue
		}
		for _, operation := range []string{"name", "sender", "send"} {
			name := effects.Qualify(handler.Signature().Name, operation)
			if flow, allowed := rules.Operations[name]; allowed {
				flow.Stores = nil
				rules.Operations[name] = flow
			}
		}
	}
}

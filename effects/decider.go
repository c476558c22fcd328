package effects

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"
)

// Verdict is the answer to a request to make a call.
type Verdict string

// The verdicts.
const (
	Allow Verdict = "allow"
	Deny  Verdict = "deny"
	Ask   Verdict = "ask"
)

// Attempt is a call that a script wants to make.
type Attempt struct {
	// Operation is an "effect.operation".
	Operation string
	// Args are well typed and canonical.
	Args json.RawMessage
	// ReadOnly is the handler's claim.
	ReadOnly bool
	// Approved says that someone has approved this very call.
	Approved bool
	// Flow holds the labels that may reach the call. It is nil if the policy has none.
	Flow *CallFlow
	// At is the time of the call. The zero time stands for now.
	At time.Time
}

// Decision is the policy's word on an Attempt.
type Decision struct {
	Verdict Verdict
	// Reason explains a denial to the script.
	Reason   string
	ReadOnly bool
}

// Decider applies a policy to the calls of one run, and keeps count of what the run and its descendants have used.
// It is safe for concurrent use.
type Decider struct {
	policy Policy
	parent *Decider
	tree   *tree
	// spent includes what descendants hold or have spent. The tree's mutex guards it.
	spent Budget
}

// tree is what a root run shares with its descendants.
type tree struct {
	mutex   sync.Mutex
	tallies map[*Rule]*tally
}

// NewDecider starts the accounts of a run that has no parent.
func NewDecider(policy Policy) *Decider {
	return &Decider{policy: policy, tree: &tree{tallies: map[*Rule]*tally{}}}
}

// Policy is the policy in force.
func (d *Decider) Policy() Policy { return d.policy }

// Decide judges a call, and counts it if it is allowed. A call that must be asked about is not counted until it is
// decided again as approved; one that would be denied anyway is never asked about.
func (d *Decider) Decide(attempt Attempt) Decision {
	matched, err := d.judge(attempt)
	if err == nil {
		err = d.tree.admit(matched.rules, attempt, !matched.asks)
	}
	switch {
	case err != nil:
		return Decision{Verdict: Deny, Reason: attempt.Operation + " is denied: " + err.Error(), ReadOnly: matched.readOnly}
	case matched.asks:
		return Decision{Verdict: Ask, ReadOnly: matched.readOnly}
	}
	return Decision{Verdict: Allow, ReadOnly: matched.readOnly}
}

// Restore counts a call that the run, or a descendant, was allowed before it was suspended. It counts against the
// rules that match the call today, even beyond their limits.
func (d *Decider) Restore(attempt Attempt) {
	var rules []*Rule
	for _, layer := range d.policy.Allow[attempt.Operation] {
		if rule, err := layer.match(attempt, d.policy.Context); err == nil {
			rules = append(rules, rule)
		}
	}
	d.tree.mutex.Lock()
	defer d.tree.mutex.Unlock()
	d.tree.count(rules, attempt)
}

// match is the rule of each contract that applies to a call.
type match struct {
	rules          []*Rule
	asks, readOnly bool
}

func (d *Decider) judge(attempt Attempt) (match, error) {
	matched := match{readOnly: attempt.ReadOnly}
	layers, listed := d.policy.Allow[attempt.Operation]
	if !listed {
		return matched, &Denied{Reason: "it is not allowed in this run"}
	}
	if len(d.policy.Terms) > 0 {
		if err := d.policy.CheckTerms(attempt.time()); err != nil {
			return matched, err
		}
	}
	for i, layer := range layers {
		rule, err := layer.match(attempt, d.policy.Context)
		if err != nil {
			return matched, err
		}
		if rule.Ask != nil {
			asks, err := rule.Ask.Holds(attempt.Operation, attempt.Args, d.policy.Context)
			if err != nil {
				return matched, conditionFailed(rule.Ask, err)
			}
			matched.asks = matched.asks || asks && !attempt.Approved
		}
		asks, err := rule.Flow.judge(attempt, d.policy.Context)
		if err != nil {
			return matched, err
		}
		matched.asks = matched.asks || asks && !attempt.Approved
		if rule.ReadOnly != nil && (i == 0 || !*rule.ReadOnly) {
			matched.readOnly = *rule.ReadOnly
		}
		if rule.isCounted() {
			matched.rules = append(matched.rules, rule)
		}
	}
	return matched, nil
}

func (a Attempt) time() time.Time {
	if a.At.IsZero() {
		return time.Now()
	}
	return a.At
}

func (r Rules) match(attempt Attempt, context json.RawMessage) (*Rule, error) {
	var unmet string
	for _, rule := range r {
		if rule.When == nil {
			return rule, nil
		}
		switch holds, err := rule.When.Holds(attempt.Operation, attempt.Args, context); {
		case err != nil:
			return nil, conditionFailed(rule.When, err)
		case holds:
			return rule, nil
		case unmet != "":
			unmet += ", or"
		}
		unmet += " when " + rule.When.Source
	}
	return nil, &Denied{Reason: "it is allowed only" + unmet}
}

func conditionFailed(condition *Condition, cause error) error {
	return fmt.Errorf("the condition %s could not be evaluated: %w", condition.Source, cause)
}

// termPoll is how soon a run that makes no calls notices that a term has lapsed.
const termPoll = 50 * time.Millisecond

type deciderKey struct{}

// Attach makes the context for the run and its handlers. It ends, with a *Denied as its cause, when a term of the
// policy lapses. The caller must call stop.
func (d *Decider) Attach(parent context.Context) (ctx context.Context, stop func()) {
	ctx = context.WithValue(parent, deciderKey{}, d)
	if len(d.policy.Terms) == 0 {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		ticker := time.NewTicker(termPoll)
		defer ticker.Stop()
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case now := <-ticker.C:
				if err := d.policy.CheckTerms(now); err != nil {
					cancel(err)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// DeciderOf gives a handler the decider of the run that called it, or nil outside a run.
func DeciderOf(ctx context.Context) *Decider {
	d, _ := ctx.Value(deciderKey{}).(*Decider)
	return d
}

// Recheck judges a further step of a call that was allowed, such as a redirect. It counts nothing, and returns a
// *Denied unless the conditions allow the step without asking.
func (d *Decider) Recheck(operation string, args json.RawMessage, flow *CallFlow) error {
	switch matched, err := d.judge(Attempt{Operation: operation, Args: args, Flow: flow}); {
	case err != nil:
		return &Denied{Reason: operation + " is denied: " + err.Error()}
	case matched.asks:
		return &Denied{Reason: operation + " is denied: it would go on with arguments that nobody has approved"}
	}
	return nil
}

package effects

import (
	"fmt"
	"math/big"
	"slices"
	"time"
)

// tally is what has been allowed under one rule.
type tally struct {
	calls int64
	// totals follows the order of the rule's MaxTotal.
	totals []big.Rat
	// recent holds the times of the calls that the rule's Rate still counts, in order.
	recent []time.Time
}

func (r *Rule) isCounted() bool { return r.MaxCalls != nil || r.Rate != nil || len(r.MaxTotal) > 0 }

// admit checks every rule's limits before it counts against any, so a denied call uses up nothing.
func (t *tree) admit(rules []*Rule, attempt Attempt, count bool) error {
	if len(rules) == 0 {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	attempt.At = attempt.time()
	for _, rule := range rules {
		if err := t.tallyOf(rule).check(rule, attempt); err != nil {
			return err
		}
	}
	if count {
		t.count(rules, attempt)
	}
	return nil
}

func (t *tree) tallyOf(rule *Rule) *tally {
	if t.tallies[rule] == nil {
		t.tallies[rule] = &tally{totals: make([]big.Rat, len(rule.MaxTotal))}
	}
	return t.tallies[rule]
}

func (t *tree) count(rules []*Rule, attempt Attempt) {
	for _, rule := range rules {
		counted := t.tallyOf(rule)
		counted.calls++
		for i, total := range rule.MaxTotal {
			if amount, ok := ParseAmount(member(attempt.Args, total.Argument)); ok {
				counted.totals[i].Add(&counted.totals[i], amount)
			}
		}
		if rule.Rate != nil {
			at := attempt.time()
			place, _ := slices.BinarySearchFunc(counted.recent, at, time.Time.Compare)
			counted.recent = slices.Insert(counted.recent, place, at)
		}
	}
}

func (t *tally) check(rule *Rule, attempt Attempt) error {
	if rule.MaxCalls != nil && t.calls >= *rule.MaxCalls {
		return fmt.Errorf("its max_calls of %d is used up", *rule.MaxCalls)
	}
	for i, total := range rule.MaxTotal {
		amount, ok := ParseAmount(member(attempt.Args, total.Argument))
		if !ok {
			return fmt.Errorf("its max_total needs %s to be a number that is not negative", total.Argument)
		}
		if limit, ok := ParseAmount(string(total.Limit)); !ok || amount.Add(amount, &t.totals[i]).Cmp(limit) > 0 {
			return fmt.Errorf("it would take %s past its max_total of %s", total.Argument, total.Limit)
		}
	}
	if rule.Rate != nil {
		for len(t.recent) > 0 && attempt.At.Sub(t.recent[0]) >= rule.Rate.Per {
			t.recent = t.recent[1:]
		}
		if int64(len(t.recent)) >= rule.Rate.Calls {
			return fmt.Errorf("it would pass its rate of %s", rule.Rate)
		}
	}
	return nil
}

// member gives the JSON of one member of a valid object, or nothing.
func member(object []byte, name string) string {
	if len(object) == 0 {
		return ""
	}
	c := cursor{data: object}
	for more := c.peek() == '{' && c.enter('}'); more; more = c.next('}') {
		found := string(c.key()) == name
		c.peek()
		start := c.at
		if c.skip(syntaxDepth); found {
			return string(object[start:c.at])
		}
	}
	return ""
}

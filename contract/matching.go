package contract

import (
	"errors"
	"maps"
	"slices"

	"github.com/effc/effc/effects"
)

const (
	everyOperation = "*"
	// mostConditions bounds the work of loading. A wildcard's condition counts once for each operation.
	mostConditions = 5000
)

// matchRules expands wildcards, and checks each rule against the operations that it governs.
func (c *Contract) matchRules(signatures []effects.Signature) (map[string][]effects.Rules, error) {
	governed := c.governed(append(slices.Clip(signatures), effects.Console()))
	allow := map[string][]effects.Rules{}
	var faults []error
	room := mostConditions
	for i := 0; i < len(c.entries) && len(faults) < mostErrors; i++ {
		e := c.entries[i]
		targets, matches := governed[e.pattern.Value]
		if !matches {
			faults = append(faults, e.pattern.errorf("the rule %.80q matches no operation", e.pattern.Value).
				hint(suggest(e.pattern.Value, slices.Sorted(maps.Keys(governed)))))
			continue
		}
		if room -= e.conditions() * len(targets); room < 0 {
			return nil, e.pattern.errorf("the contract has more than %d conditions", mostConditions)
		}
		rules, targets, err := e.compileFitting(targets)
		if err != nil {
			faults = append(faults, err)
		}
		for _, target := range targets {
			allow[target.name] = []effects.Rules{rules}
		}
	}
	return allow, errors.Join(faults...)
}

// governed gives the operations of each possible pattern. A wildcard leaves out those that have their own entry.
func (c *Contract) governed(signatures []effects.Signature) map[string][]operation {
	written := map[string]bool{}
	for _, e := range c.entries {
		written[e.pattern.Value] = true
	}
	governed := map[string][]operation{}
	for _, signature := range signatures {
		var rest []operation
		for _, declared := range signature.Operations {
			target := operation{declared, effects.Qualify(signature.Name, declared.Name), signature.Types}
			if governed[target.name] = []operation{target}; !written[target.name] {
				rest = append(rest, target)
			}
		}
		if len(signature.Operations) > 0 {
			governed[effects.Qualify(signature.Name, everyOperation)] = rest
		}
	}
	return governed
}

func (e entry) conditions() (count int) {
	for _, rule := range e.rules {
		for _, condition := range []node{rule.when, rule.ask, rule.flow.unless} {
			if condition.Node != nil {
				count++
			}
		}
	}
	return count
}

// compileFitting leaves out, and so denies, those of a wildcard's operations that its rules do not fit. Taking a
// missing argument for null would let `args.path != "/secret"` allow a rename from there.
func (e entry) compileFitting(targets []operation) (effects.Rules, []operation, error) {
	rules, err := e.compile(targets)
	if err == nil {
		return rules, targets, nil
	}
	fitting := slices.DeleteFunc(slices.Clone(targets), func(target operation) bool {
		_, err := e.compile([]operation{target})
		return err != nil
	})
	if len(fitting) > 0 {
		rules, err = e.compile(fitting)
	}
	return rules, fitting, err
}

func (e entry) compile(targets []operation) (effects.Rules, error) {
	var rules effects.Rules
	for _, written := range e.rules {
		if effect, _ := effects.SplitName(written.Pattern); effect == effects.Console().Name && len(written.place.Content) > 0 {
			return nil, written.place.errorf("printing takes no rules").hint("limit it with budget: {output: SIZE}")
		}
		rule := written.Rule
		var whenErr, askErr, unlessErr error
		rule.When, whenErr = written.when.condition(targets)
		rule.Ask, askErr = written.ask.condition(targets)
		rule.Flow.Unless, unlessErr = written.flow.unless.condition(targets)
		if err := errors.Join(whenErr, askErr, unlessErr, written.checkTotals(targets), written.checkFlow(targets)); err != nil {
			return nil, err
		}
		rules = append(rules, &rule)
	}
	return rules, nil
}

func (r writtenRule) checkTotals(targets []operation) error {
	for _, argument := range r.totalled {
		for _, target := range targets {
			if !slices.ContainsFunc(target.Params, func(p effects.Field) bool {
				return p.Name == argument.Value && (p.Type.Kind == effects.Int || p.Type.Kind == effects.Double)
			}) {
				return argument.errorf("%s has no Int or Double argument %.80q to add up", target.name, argument.Value).
					hint(target.outline(len(targets) > 1))
			}
		}
	}
	return nil
}

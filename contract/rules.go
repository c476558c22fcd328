package contract

import (
	"errors"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/effects"
)

const everyOperation = "*"

var ruleKeys = vocabulary{
	what: "rule key",
	reserved: []string{
		"when", "ask", "max_calls", "max_total", "rate", "read_only", "returns",
		"gives", "clears", "not_after", "not_from", "unless", "on_flow", "store",
	},
}

func (c *Contract) readRules(allow node) error {
	if allow.Kind != yaml.MappingNode && !allow.isNull() {
		return allow.expected("a mapping of operations to rules").hint("write allow: {fs.read: {}, mail.*: {}}")
	}
	return allow.eachMember(func(pattern, value node) error {
		c.patterns = append(c.patterns, pattern)
		return checkRules(value)
	})
}

func checkRules(value node) error {
	// Of a list of rules the first that matches applies, and a rule without a condition matches every call.
	if value.Kind == yaml.SequenceNode && len(value.Content) > 0 {
		var faults []error
		for i := range value.Content {
			faults = append(faults, checkRule(value.child(i)))
		}
		return errors.Join(faults...)
	}
	return checkRule(value)
}

func checkRule(value node) error {
	if value.Kind != yaml.MappingNode && !value.isNull() {
		return value.expected("a rule").hint("write {} to allow the operation, or leave it out to deny it")
	}
	return value.eachMember(func(key, _ node) error { return ruleKeys.refuse(key) })
}

// matchRules expands wildcards.
func (c *Contract) matchRules(signatures []effects.Signature) (map[string][]effects.Rules, error) {
	matches := map[string][]string{}
	for name := range effects.AllowAll(append(slices.Clip(signatures), effects.Console())...).Allow {
		effect, _ := effects.SplitName(name)
		wildcard := effects.Qualify(effect, everyOperation)
		matches[name], matches[wildcard] = []string{name}, append(matches[wildcard], name)
	}
	allow := map[string][]effects.Rules{}
	var faults []error
	for _, key := range c.patterns {
		pattern := key.Value
		if matches[pattern] == nil && len(faults) < mostErrors {
			faults = append(faults, key.errorf("the rule %.80q matches no operation", pattern).
				hint(suggest(pattern, slices.Sorted(maps.Keys(matches)))))
		}
		for _, name := range matches[pattern] {
			allow[name] = []effects.Rules{{{Pattern: pattern}}}
		}
	}
	return allow, errors.Join(faults...)
}

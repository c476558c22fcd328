package contract

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/effects"
)

var ruleKeys = vocabulary{
	what: "rule key",
	known: []string{
		"when", "ask", "max_calls", "max_total", "rate", "read_only", "returns",
		"gives", "clears", "not_after", "not_from", "unless", "on_flow", "store",
	},
}

// entry is one key under `allow`, with its rules.
type entry struct {
	pattern node
	rules   []writtenRule
}

// writtenRule is a rule that has not yet met the types of its operations.
type writtenRule struct {
	effects.Rule
	place, when, ask node
	// totalled holds the keys under max_total.
	totalled []node
	returns  *writtenResult
	flow     writtenFlow
}

func (c *Contract) readRules(allow node) error {
	if allow.Kind != yaml.MappingNode && !allow.isNull() {
		return allow.expected("a mapping of operations to rules").hint("write allow: {fs.read: {}, mail.*: {}}")
	}
	return allow.eachMember(func(pattern, value node) error {
		c.entries = append(c.entries, entry{pattern: pattern})
		read := c.entries[len(c.entries)-1].readRule
		if value.Kind == yaml.SequenceNode && len(value.Content) > 0 {
			return value.eachElement(read)
		}
		return read(value)
	})
}

func (e *entry) readRule(value node) error {
	if value.Kind != yaml.MappingNode && !value.isNull() {
		return value.expected("a rule").hint("write {} to allow the operation, or leave it out to deny it")
	}
	if i := slices.IndexFunc(e.rules, func(r writtenRule) bool { return r.when.Node == nil }); i >= 0 {
		return value.errorf("this rule can never apply, since the one on line %d has no `when`", e.rules[i].place.Line).
			hint("the first rule that matches applies, so put the one without a condition last")
	}
	rule := writtenRule{Rule: effects.Rule{Pattern: e.pattern.Value}, place: value}
	err := value.eachMember(rule.readKey)
	e.rules = append(e.rules, rule)
	return err
}

func (r *writtenRule) readKey(key, value node) error {
	switch key.Value {
	case "when":
		r.when = value
		return value.checkCondition()
	case "ask":
		if value.ShortTag() != tagBool || !strings.EqualFold(value.Value, "false") {
			r.ask = value
		}
		return value.checkCondition()
	case "max_calls":
		r.MaxCalls = new(int64)
		return value.decodeAmount(r.MaxCalls, parseCount)
	case "max_total":
		if value.Kind != yaml.MappingNode {
			return value.expected("a mapping of arguments to limits").hint("write max_total: {amount: 100}")
		}
		return value.eachMember(r.readTotal)
	case "rate":
		return r.readRate(value)
	case "returns":
		return r.readReturns(value)
	case "read_only":
		return value.Decode(&r.ReadOnly)
	}
	return r.readFlowKey(key, value)
}

func (r *writtenRule) readTotal(argument, value node) error {
	var limit json.RawMessage
	if err := value.Decode(&limit); err != nil {
		return err
	}
	if _, ok := effects.ParseAmount(string(limit)); !ok {
		return value.expected("a number that is not negative")
	}
	r.MaxTotal = append(r.MaxTotal, effects.Total{Argument: argument.Value, Limit: json.Number(limit)})
	r.totalled = append(r.totalled, argument)
	return nil
}

func (r *writtenRule) readRate(value node) error {
	units := map[string]string{
		"s": "1s", "second": "1s", "m": "1m", "min": "1m", "minute": "1m", "h": "1h", "hour": "1h", "day": "24h",
	}
	count, span, _ := strings.Cut(strings.ReplaceAll(value.Value, " ", ""), "/")
	if units[span] != "" {
		span = units[span]
	}
	calls, countErr := parseCount(count)
	per, spanErr := parseDuration(span)
	if errors.Join(countErr, spanErr) != nil || calls == 0 || per <= 0 {
		return value.expected("calls per span of time, such as 10/s, 100/hour or 3/500ms")
	}
	r.Rate = &effects.Rate{Calls: calls, Per: time.Duration(per)}
	return nil
}

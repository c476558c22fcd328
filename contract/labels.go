package contract

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/effects"
)

// labelName keeps to what any file system can store, since labels are kept as file names.
var labelName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`) })

// writtenFlow holds the places of what can be checked only against an operation's types, or the whole contract.
type writtenFlow struct {
	unless, onFlow    node
	paths, parameters []node
	// limited holds each label that a limit or a clears names.
	limited []node
}

// readFlowKey reads a rule's key if it is about labels.
func (r *writtenRule) readFlowKey(key, value node) (err error) {
	switch flow := &r.Flow; key.Value {
	case "gives":
		flow.Gives, r.flow.paths, err = value.gives()
	case "clears":
		flow.Clears, err = value.labels(&r.flow.limited)
	case "not_after":
		flow.NotAfter, err = value.labels(&r.flow.limited)
	case "not_from":
		return r.readNotFrom(value)
	case "unless":
		r.flow.unless = value
		return value.checkCondition()
	case "on_flow":
		if r.flow.onFlow, flow.Asks = value, value.Value == "ask"; !flow.Asks && value.Value != "deny" {
			return value.expected("ask or deny")
		}
	case "store":
		if flow.Store = value.Value; value.ShortTag() != "!!str" || value.Value == "" {
			return value.expected("the name of a store")
		}
	default:
		return ruleKeys.refuse(key)
	}
	return err
}

func (n node) labels(places *[]node) (labels effects.Labels, _ error) {
	if n.Kind != yaml.SequenceNode {
		return nil, n.expected("a list of labels").hint("write [private], or [private, untrusted]")
	}
	err := n.eachElement(func(label node) error {
		if label.Kind != yaml.ScalarNode || label.isNull() || !labelName().MatchString(label.Value) {
			return label.expected("a label").hint("a label starts with a small letter, and goes on with those, digits, _ and -")
		}
		labels, *places = labels.Union(effects.Labels{label.Value}), append(*places, label)
		return nil
	})
	return labels, err
}

func (n node) gives() (gives effects.LabelMap, paths []node, _ error) {
	if n.Kind != yaml.MappingNode {
		labels, err := n.labels(new([]node))
		return gives.Union(effects.LabelMap{effects.WholeValue: labels}), nil, err
	}
	err := n.eachMember(func(path, value node) error {
		steps := effects.PathSteps(path.Value)
		if strings.ReplaceAll(strings.Join(steps, "."), ".[]", "[]") != path.Value || strings.ContainsAny(strings.ReplaceAll(path.Value, "[]", ""), "[]*") {
			return path.expected("a path").hint(`write field names with dots between them, and [] for every element, as in "items[].title"`)
		}
		labels, err := value.labels(new([]node))
		gives, paths = gives.Union(effects.LabelMap{path.Value: labels}), append(paths, path)
		return err
	})
	return gives, paths, err
}

func (r *writtenRule) readNotFrom(value node) error {
	if value.Kind != yaml.MappingNode {
		return value.expected("a mapping of arguments to labels").hint(`write not_from: {to: [untrusted]}, or {"*": [untrusted]} for the whole call`)
	}
	return value.eachMember(func(parameter, value node) error {
		labels, err := value.labels(&r.flow.limited)
		r.Flow.NotFrom = r.Flow.NotFrom.Union(effects.LabelMap{parameter.Value: labels})
		r.flow.parameters = append(r.flow.parameters, parameter)
		return err
	})
}

func (c *Contract) readInput(section node) error {
	return section.eachMember(func(key, value node) (err error) {
		if key.Value != "gives" {
			return vocabulary{what: "input key", known: []string{"gives"}}.refuse(key)
		}
		c.input, _, err = value.gives()
		return err
	})
}

// checkFlow refuses a rule about an argument or a field that is not there, which would protect nothing.
func (r writtenRule) checkFlow(targets []operation) error {
	for _, exception := range []node{r.flow.unless, r.flow.onFlow} {
		if exception.Node != nil && !r.Flow.Limits() {
			return exception.errorf("this rule has no `not_after` or `not_from` to make an exception to")
		}
	}
	for _, target := range targets {
		for _, parameter := range r.flow.parameters {
			named := func(p effects.Field) bool { return p.Name == parameter.Value }
			if parameter.Value != effects.WholeCall && !slices.ContainsFunc(target.Params, named) {
				return parameter.errorf("%s has no argument %.80q", target.name, parameter.Value).hint(target.outline(len(targets) > 1))
			}
		}
		for _, path := range r.flow.paths {
			if !target.leads(target.Result, effects.PathSteps(path.Value)) {
				return path.errorf("the result of %s has no part %.80q", target.name, path.Value).
					hint("it is a " + target.Result.String() + `; [] stands for every element, as in "[].title"`)
			}
		}
	}
	return nil
}

// leads reports whether a value of the type can have something at the end of a path.
func (o operation) leads(t effects.Type, steps []string) bool {
	if len(steps) == 0 || t.Kind == effects.JSON || t.Kind == effects.TypeParameter {
		return true
	}
	if t.Elem != nil {
		return (steps[0] == effects.EveryElement || t.Kind == effects.Map) && o.leads(*t.Elem, steps[1:])
	}
	i := slices.IndexFunc(o.types, func(d effects.Definition) bool { return d.Name == t.Name })
	return i >= 0 && (slices.ContainsFunc(o.types[i].Fields, func(f effects.Field) bool {
		return f.Name == steps[0] && o.leads(f.Type, steps[1:])
	}) || slices.ContainsFunc(o.types[i].Variants, func(variant string) bool {
		return o.leads(effects.Type{Kind: effects.Record, Name: variant}, steps)
	}))
}

// checkLabelNames catches a limit on a label that is a slip away from one that is given. Any other label may come from
// another contract, or with stored data.
func (c *Contract) checkLabelNames() error {
	given, limited := c.input, slices.Clone(c.resultLimits)
	for _, e := range c.entries {
		for _, rule := range e.rules {
			given, limited = given.Union(rule.Flow.Gives), append(limited, rule.flow.limited...)
		}
	}
	names := effects.NewLabels(slices.Concat(slices.Collect(maps.Values(given))...)...)
	for _, label := range limited {
		i := slices.IndexFunc(names, func(name string) bool { return levenshtein.ComputeDistance(name, label.Value) <= min(len(name)/4, 2) })
		if i >= 0 && !names.Has(label.Value) {
			return label.errorf("nothing gives the label %q", label.Value).hint(suggest(label.Value, names))
		}
	}
	return nil
}

package contract

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/effects"
)

var returnsKeys = vocabulary{what: "key of `returns`", known: []string{"type", "declare"}}

// readReturns takes a type alone, or a mapping that also declares its classes.
func (r *writtenRule) readReturns(value node) error {
	r.returns = &writtenResult{place: value}
	if value.ShortTag() == tagString {
		return value.Decode(&r.returns.name)
	} else if value.Kind != yaml.MappingNode {
		return value.expected("a type, such as List<String>")
	}
	err := value.eachMember(func(key, value node) error {
		if into := map[string]*string{"type": &r.returns.name, "declare": &r.returns.declare}[key.Value]; into != nil {
			return value.Decode(into)
		}
		return returnsKeys.refuse(key)
	})
	if err == nil && r.returns.name == "" {
		return value.errorf("`returns` needs a type").hint("write returns: List<String>")
	}
	return err
}

// returned is the one `returns` among an entry's rules, or nil.
func (e *entry) returned() (only *writtenResult, err error) {
	for _, rule := range e.rules {
		if rule.returns != nil && only != nil {
			return nil, rule.returns.place.errorf("an operation has one type, and line %d gives it already", only.place.Line)
		} else if rule.returns != nil {
			only = rule.returns
		}
	}
	return only, nil
}

// checkReturns refuses `returns` in a contract that only narrows another, since scripts are compiled without it.
func (c *Contract) checkReturns() error {
	for _, e := range c.entries {
		effect, _ := effects.SplitName(e.pattern.Value)
		result, err := e.returned()
		if err != nil {
			return err
		}
		if result != nil && !slices.ContainsFunc(c.handlers, func(h handlerEntry) bool { return h.effect.Value == effect }) {
			return result.place.errorf("`returns` needs %.80q to be among this contract's `handlers`", effect)
		}
	}
	return nil
}

// Retype gives the operations of a handler that Provide has made the types that the rules' `returns` supply.
func (c *Contract) Retype(handler effects.Handler, parse SignatureParser) error {
	for _, e := range c.entries {
		result, _ := e.returned() // Policy reports the error
		if result == nil || handler == nil {
			continue
		}
		governed := c.governed([]effects.Signature{handler.Signature()})[e.pattern.Value]
		if err := result.retype(handler, governed, parse); err != nil {
			return err
		}
	}
	return nil
}

func (r *writtenResult) retype(handler effects.Handler, operations []operation, parse SignatureParser) error {
	if len(operations) == 0 {
		return nil
	}
	retyper, able := handler.(effects.Retyper)
	if !able {
		return r.place.errorf("this handler declares its own results").hint("`returns` is for the kinds mcp and openapi")
	}
	parsed, err := r.types(parse)
	if err != nil {
		return err
	}
	for _, target := range operations {
		if err := retyper.Retype(target.Name, parsed[0].Type, parsed[0].Types); err != nil {
			return r.place.errorf("%v", err)
		}
	}
	return nil
}

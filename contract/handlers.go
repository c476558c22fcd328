package contract

import (
	"errors"
	"maps"
	"slices"

	"github.com/effc/effc/effects"
)

// handlerEntry is `effect: {kind: settings}`.
type handlerEntry struct{ effect, kind, settings node }

var reservedKinds = []string{"http", "clock", "random", "kv", "llm", "spawn", "mcp", "openapi"}

func (c *Contract) readHandler(effect, value node) error {
	var entries []handlerEntry
	err := value.eachMember(func(kind, settings node) error {
		entries = append(entries, handlerEntry{effect, kind, settings})
		return nil
	})
	if err != nil || len(entries) != 1 {
		return effect.errorf("the effect %.80q needs exactly one handler", effect.Value).
			hint("write its kind and then its settings, as in {fs: {mounts: {/data: {path: ./data}}}}")
	}
	c.handlers = append(c.handlers, entries...)
	return nil
}

// HasHandlers reports whether the contract has entries under `handlers`.
func (c *Contract) HasHandlers() bool { return len(c.handlers) > 0 }

// Provide makes each handler that the contract names, with the provider of its kind, and gives it to accept. No
// handler may reach the protected paths, nor the contract itself.
func (c *Contract) Provide(providers map[string]effects.Provider, protected []string, accept func(effects.Handler) error) error {
	protected = append(slices.Clip(protected), c.file)
	for _, entry := range c.handlers {
		provide := providers[entry.kind.Value]
		if provide == nil {
			return missingProvider(entry.kind, providers)
		}
		handler, err := provide(effects.Setup{Effect: entry.effect.Value, Settings: entry.settings, Protected: protected})
		if err == nil {
			err = accept(handler)
		}
		if placed := (*Error)(nil); errors.As(err, &placed) {
			return err
		} else if err != nil {
			return entry.effect.errorf("%v", err)
		}
	}
	return nil
}

func missingProvider(kind node, providers map[string]effects.Provider) error {
	if len(providers) == 0 {
		return kind.errorf("this host has no handler of the kind %.80q", kind.Value).
			hint("register a provider for it with effc.WithProvider")
	}
	return vocabulary{what: "kind of handler", known: slices.Sorted(maps.Keys(providers)), reserved: reservedKinds}.refuse(kind)
}

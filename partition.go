package effc

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/effc/effc/effects"
)

// handlerSetup is how the host's contract made a handler, so that a scope can have one made in the same way.
type handlerSetup struct {
	kind string
	effects.Setup
}

// builtIn gives the kinds of handler that work through their host, and so are made again for each scope.
func (h *Host) builtIn() map[string]Provider {
	return map[string]Provider{spawnKind: h.provideSpawn, actorKind: provideActorEffect}
}

// allProviders gives the built-in providers and the chosen ones, each of which notes what it is asked for.
func (h *Host) allProviders(chosen map[string]Provider) map[string]Provider {
	t, providers := h.tenancy, h.builtIn()
	t.providers, t.setups = chosen, map[string]handlerSetup{}
	maps.Copy(providers, chosen)
	for kind, provide := range providers {
		if provide != nil {
			providers[kind] = func(setup effects.Setup) (Handler, error) {
				t.setups[setup.Effect] = handlerSetup{kind, setup}
				return provide(setup)
			}
		}
	}
	return providers
}

func (h *Host) deriveHandlers(root *Host, own []Handler) error {
	if err := root.checkStandIns(own); err != nil {
		return err
	}
	h.handlers, h.signatures = slices.Clone(root.handlers), root.signatures
	for i, signature := range root.signatures {
		var err error
		if given := slices.Index(effectNames(own), signature.Name); given >= 0 {
			h.handlers[i] = own[given]
		} else if h.handlers[i], err = h.partition(root.handlers[i], signature); err != nil {
			return fmt.Errorf("the effect %q: %w", signature.Name, err)
		}
		switch h.handlers[i].(type) {
		case effects.Keeper, effects.Measurable:
			h.measure(h.handlers[i], "the handler of "+signature.Name)
		}
	}
	return nil
}

// partition gives the scope a handler of its own, unless the host's keeps nothing from one run for the next.
func (h *Host) partition(shared Handler, signature Signature) (own Handler, err error) {
	setup, provided := h.tenancy.setups[signature.Name]
	partitioned, divides := shared.(effects.Partitioned)
	_, keeps := shared.(effects.Keeper)
	switch builtIn := h.builtIn()[setup.kind]; {
	case divides:
		own, err = partitioned.ForTenant(h.tenant)
	case keeps:
		err = errors.New("its handler keeps data and has no method ForTenant, so the scope needs its own; see effc.WithScopeOptions")
	case builtIn != nil && h.tenancy.providers[setup.kind] == nil:
		own, err = builtIn(setup.Setup)
	case provided && signature.Stateful:
		own, err = h.tenancy.providers[setup.kind](setup.Setup)
	default:
		return shared, nil
	}
	if err != nil {
		return nil, err
	}
	if closer, ok := own.(io.Closer); ok {
		h.life.own(closer)
	}
	if provided {
		err = h.tenancy.root.own.contract.Retype(own, ParseSignatures)
	}
	return own, err
}

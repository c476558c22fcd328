package effc

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/effc/effc/effects"
)

// WithContext gives conditions their `context`: facts that the host vouches for, such as the user it acts for. It
// takes the same forms as a run's input, and scripts cannot read it. A run's context replaces the host's.
func WithContext(facts any) Option {
	encoded, err := encodeContext(facts)
	return grantOption(func(g *grant) { g.context, g.fault = encoded, errors.Join(g.fault, err) })
}

func encodeContext(facts any) ([]byte, error) {
	encoded, err := encodeInput(facts)
	if err != nil {
		return nil, fmt.Errorf("bad context: %w", err)
	}
	encoded = bytes.TrimSpace(bytes.TrimPrefix(encoded, []byte("\uFEFF")))
	if len(encoded) == 0 || string(encoded) == "null" {
		return []byte("{}"), nil
	}
	if err := effects.NewSchema(nil).CheckResult(encoded, effects.Type{Kind: effects.JSON}); err != nil {
		return nil, fmt.Errorf("bad context: %w", err)
	}
	if encoded[0] != '{' {
		return nil, errors.New(`bad context: expected an object, such as {"user": "ada"}`)
	}
	return bytes.Clone(encoded), nil
}

// ownPolicy is what the host allows to every run.
func (h *Host) ownPolicy(g grant) (effects.Policy, error) {
	policy, err := g.policy(h.signatures, effects.AllowAll(h.signatures...))
	if err != nil {
		return policy, withStatus(StatusInvalid, err)
	}
	policy.Context = g.context
	return h.underLeases(policy, g.leases)
}

// narrowed is what a run's grant, or a scope's, leaves of a policy.
func (h *Host) narrowed(wider effects.Policy, g grant) (effects.Policy, error) {
	if g.contract != nil && g.contract.HasHandlers() {
		return wider, invalidf("a run's contract cannot have `handlers`, nor can a scope's; pass them with effc.WithHandlers")
	}
	policy := wider
	if g.restricted || len(g.limits) > 0 || g.fault != nil {
		asked, err := g.policy(h.signatures, effects.Policy{Allow: wider.Allow, Budget: wider.Budget})
		if err != nil {
			return wider, withStatus(StatusInvalid, err)
		}
		policy = wider.Narrow(asked)
	}
	if g.context != nil {
		policy.Context = g.context
	}
	return h.underLeases(policy, g.leases)
}

// policyFor is what one run of the program is allowed.
func (p *Program) policyFor(g grant) (effects.Policy, error) {
	h := p.host
	policy, err := h.narrowed(h.policy, g)
	if err != nil {
		return policy, err
	}
	policy.Budget = h.withinQuota(policy.Budget)
	policy.Labelled = policy.Labelled || p.mayCopyLabelled()
	if !p.maySpawn() {
		policy.Budget.Children = 0 // so that its process keeps the whole budget
	}
	if err := policy.CheckTerms(time.Now()); err != nil {
		return policy, withStatus(StatusDenied, err)
	}
	return policy, p.checkPins(policy)
}

// Hash is the name by which a contract's `artifacts` pins the program.
func (p *Program) Hash() (string, error) { return p.loaded.Digest() }

func (p *Program) checkPins(policy effects.Policy) error {
	if len(policy.Artifacts) == 0 {
		return nil
	}
	hash, err := p.Hash()
	if err != nil {
		return err
	}
	return withStatus(StatusUnverified, policy.CheckArtifact(hash))
}

// policy is what the grant allows. Whatever it is silent on comes from base.
func (g grant) policy(signatures []effects.Signature, base effects.Policy) (policy effects.Policy, err error) {
	policy = base
	if g.fault != nil {
		return policy, g.fault
	}
	if g.restricted {
		if g.contract == nil {
			return policy, errors.New("the contract is nil")
		}
		if policy, err = g.contract.Policy(signatures, base.Budget, ParseSignatures); err != nil {
			return policy, err
		}
	}
	for _, change := range g.limits {
		change(&policy.Budget)
	}
	return policy, policy.Budget.Validate()
}

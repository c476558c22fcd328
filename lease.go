package effc

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/effc/effc/contract"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/lease"
)

// Lease is a contract that is signed, expires, and can be revoked. Its Token is what a holder keeps.
type Lease = lease.Lease

// LeaseTerms is what a lease grants.
type LeaseTerms struct {
	// Contract says what is allowed. Its handlers are left out of the lease.
	Contract *Contract
	Expires  time.Time
	// Holder is a label that says whom the lease is meant for.
	Holder string
}

func (t LeaseTerms) grant() (lease.Grant, error) {
	if t.Contract == nil {
		return lease.Grant{}, errors.New("a lease needs a contract")
	}
	if !t.Expires.Truncate(time.Second).After(time.Now()) {
		return lease.Grant{}, errors.New("a lease must expire at least a second from now")
	}
	terms, err := t.Contract.Terms()
	return lease.Grant{Contract: terms, Holder: t.Holder, Expires: t.Expires}, err
}

// WithLease puts a lease's token in force. Like a run's contract it can only take away, and the run ends as denied
// when the lease expires or is revoked. Its issuer must be this user, or one of the trusted signers.
func WithLease(token string) Option {
	return grantOption(func(g *grant) { g.leases = append(g.leases, token) })
}

// ParseLease reads a token and checks that it is whole. It does not say whether a host would accept it.
func ParseLease(token string) (*Lease, error) {
	parsed, err := lease.Parse(token)
	if errors.Is(err, lease.ErrAltered) {
		return nil, withStatus(StatusUnverified, err)
	}
	return parsed, withStatus(StatusInvalid, err)
}

// IssueLease signs a lease with this user's key. The contract must fit the host's effects.
func (h *Host) IssueLease(terms LeaseTerms) (*Lease, error) {
	granted, err := terms.grant()
	if err == nil {
		_, err = terms.Contract.Policy(h.signatures, h.policy.Budget, ParseSignatures)
	}
	if err := errors.Join(err, h.stateDir.missing); err != nil {
		return nil, withStatus(StatusInvalid, err)
	}
	key, err := artifact.UserKey(h.stateDir.path)
	if err != nil {
		return nil, withStatus(StatusInvalid, err)
	}
	issued, err := lease.Issue(key.Private(), granted)
	return issued, withStatus(StatusInvalid, err)
}

// NarrowLease makes a lease that allows only what both the lease and the terms allow. It needs no key and no host.
func NarrowLease(wider *Lease, terms LeaseTerms) (*Lease, error) {
	granted, err := terms.grant()
	if err != nil {
		return nil, withStatus(StatusInvalid, err)
	}
	narrowed, err := wider.Narrow(granted)
	return narrowed, withStatus(StatusInvalid, err)
}

// RevokeLease ends the lease with this ID and all its narrowings, for every host that shares the state directory.
func (h *Host) RevokeLease(id string) error {
	if h.stateDir.missing != nil {
		return h.stateDir.missing
	}
	return withStatus(StatusInvalid, h.revocations().Revoke(id))
}

// RevokedLeases gives the sorted IDs that RevokeLease has been given, so that other machines can be told of them.
func (h *Host) RevokedLeases() ([]string, error) {
	if h.stateDir.missing != nil {
		return nil, h.stateDir.missing
	}
	return h.revocations().List()
}

func (h *Host) revocations() lease.Revocations {
	return lease.Revocations(filepath.Join(h.stateDir.path, "revoked-leases"))
}

// CheckLease says why this host would refuse a lease now: its issuer, its expiry or a revocation.
func (h *Host) CheckLease(l *Lease) error {
	if h.stateDir.missing != nil {
		return h.stateDir.missing
	}
	trusted, err := artifact.TrustedSigners(h.stateDir.path)
	if err != nil {
		return withStatus(StatusInvalid, err)
	}
	if issuer := artifact.Signer(l.Issuer()); !slices.Contains(trusted, issuer) {
		return withStatus(StatusUnverified, fmt.Errorf("the %s was issued by %s, who is not a trusted signer", l, issuer))
	}
	return withStatus(StatusDenied, h.revocations().Check(l, time.Now()))
}

// leaseTerm keeps a policy in force for as long as a lease is.
type leaseTerm struct {
	lease       *Lease
	revocations lease.Revocations
}

func (t leaseTerm) Check(now time.Time) error { return t.revocations.Check(t.lease, now) }
func (t leaseTerm) String() string            { return t.lease.String() }

// underLeases narrows a policy by every block of each lease.
func (h *Host) underLeases(policy effects.Policy, tokens []string) (effects.Policy, error) {
	for _, token := range tokens {
		held, err := ParseLease(token)
		if err != nil {
			return policy, err
		}
		if err := h.CheckLease(held); err != nil {
			return policy, err
		}
		for _, block := range held.Blocks() {
			narrower, err := narrowing("lease "+block.ID, block.Contract, h.signatures, policy.Budget)
			if err != nil {
				return policy, withStatus(StatusInvalid, err)
			}
			policy = policy.Narrow(narrower)
		}
		policy.Terms = append(slices.Clip(policy.Terms), leaseTerm{held, h.revocations()})
	}
	return policy, nil
}

// narrowing reads a contract that a lease's holder or a script wrote, and that therefore may provide nothing.
func narrowing(name string, text []byte, signatures []Signature, base Budget) (effects.Policy, error) {
	parsed, err := contract.Parse(name, text)
	if err != nil {
		return effects.Policy{}, err
	}
	if parsed.HasHandlers() {
		return effects.Policy{}, fmt.Errorf("%s: only the host's contract can have `handlers`", name)
	}
	return parsed.Policy(signatures, base, ParseSignatures)
}

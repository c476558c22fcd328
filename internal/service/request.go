package service

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/effc/effc"
	"github.com/effc/effc/contract"
)

// The limits on a request. The contract's `message` budget bounds its input further.
const (
	MaxRequest        = 64 << 20
	MaxIdempotencyKey = 1024
)

// Code is a script, or else the ID of an artifact that the tenant keeps.
type Code struct {
	Sources  []effc.Source
	Artifact string
}

// Grant says on whose word some code runs, and what narrows it.
type Grant struct {
	// Principal is who authorises it, for the evidence.
	Principal string
	// Budget lowers limits, each written as in a contract, such as "wall": "2s".
	Budget map[string]string
	// Leases holds tokens, all of which must allow each call.
	Leases []string
	// Context is what the caller's host vouches for; see effc.WithContext.
	Context json.RawMessage
}

// Request asks for a run.
type Request struct {
	Sources  []effc.Source
	Artifact string
	Entry    string
	Input    json.RawMessage

	// Principal, Budget, Leases and Context are as in a Grant.
	Principal string
	Budget    map[string]string
	Leases    []string
	Context   json.RawMessage

	// Priority may lower the run's place in the queue below its tenant's.
	Priority effc.Priority
	// IdempotencyKey makes the same request, if it comes again, name the first one's run.
	IdempotencyKey string
}

// order is a request as workers get it. JSON is held as bytes, so that it arrives as it was, even if it is wrong.
type order struct {
	Sources   []effc.Source     `json:"sources,omitempty"`
	Artifact  string            `json:"artifact,omitempty"`
	Entry     string            `json:"entry,omitempty"`
	Input     []byte            `json:"input,omitempty"`
	Principal string            `json:"principal"`
	Budget    map[string]string `json:"budget,omitempty"`
	Leases    []string          `json:"leases,omitempty"`
	Context   []byte            `json:"context,omitempty"`
}

func newOrder(code Code, entry string, input json.RawMessage, grant Grant) order {
	return order{
		Sources: code.Sources, Artifact: code.Artifact, Entry: entry, Input: input,
		Principal: cmp.Or(grant.Principal, anonymous), Budget: grant.Budget, Leases: grant.Leases, Context: grant.Context,
	}
}

func (r *Request) order() order {
	return newOrder(Code{r.Sources, r.Artifact}, r.Entry, r.Input, Grant{r.Principal, r.Budget, r.Leases, r.Context})
}

// checkCode refuses an order that names no program, or one that is not there.
func (t *Tenant) checkCode(ctx context.Context, o order) error {
	switch {
	case (len(o.Sources) == 0) == (o.Artifact == ""):
		return errorf(ErrInvalid, "give either a script or an artifact")
	case o.Artifact != "":
		_, err := t.artifactRecord(ctx, kindArtifact, o.Artifact)
		return err
	}
	return nil
}

// checkGrant refuses what can be seen to be wrong without running anything.
func (t *Tenant) checkGrant(o order, idempotencyKey string) error {
	size := len(o.Input) + len(o.Context) + len(o.Entry) + len(o.Principal)
	for _, source := range o.Sources {
		size += len(source.Name) + len(source.Text)
	}
	switch {
	case size > MaxRequest:
		return errorf(ErrInvalid, "the request has %d bytes, and may have %d", size, MaxRequest)
	case len(idempotencyKey) > MaxIdempotencyKey:
		return errorf(ErrInvalid, "an idempotency key has at most %d bytes", MaxIdempotencyKey)
	}
	for _, token := range o.Leases {
		held, err := effc.ParseLease(token)
		if err == nil {
			err = t.host.CheckLease(held)
		}
		if err != nil {
			return err
		}
	}
	_, err := budgetOptions(o.Budget)
	return err
}

// budgetOptions can only lower limits, whichever comes last.
func budgetOptions(amounts map[string]string) (options []effc.RunOption, _ error) {
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		set, err := contract.ParseLimit(name, amounts[name])
		if err != nil {
			return nil, errorf(ErrInvalid, "the budget %.40q: %w", name, err)
		}
		options = append(options, effc.WithBudget(func(b *effc.Budget) {
			asked := *b
			set(&asked)
			*b = b.Min(asked)
		}))
	}
	return options, nil
}

func (o order) options() ([]effc.RunOption, error) {
	options, err := budgetOptions(o.Budget)
	for _, token := range o.Leases {
		options = append(options, effc.WithLease(token))
	}
	if len(o.Context) > 0 {
		options = append(options, effc.WithContext(o.Context))
	}
	return append(options, effc.WithPrincipal(o.Principal)), err
}

// program builds or loads an order's code under this worker's contract, unless the host has it ready.
func (t *Tenant) program(ctx context.Context, o order, options ...effc.CompileOption) (*effc.Program, error) {
	if o.Artifact == "" {
		return t.host.CompileFiles(ctx, o.Sources, options...)
	}
	return t.host.Program(ctx, o.Artifact, func(ctx context.Context) (*effc.Program, error) { return t.loadArtifact(ctx, o.Artifact) })
}

func (t *Tenant) start(ctx context.Context, o order, options []effc.RunOption) (*effc.Result, error) {
	own, err := o.options()
	if err != nil {
		return nil, err
	}
	program, err := t.program(ctx, o)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	return program.Run(ctx, o.Input, slices.Concat(options, own, []effc.RunOption{effc.WithEntry(o.Entry)})...)
}

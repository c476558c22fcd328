package effects

import (
	"encoding/json"
	"math/big"
	"time"
)

// Rules is one contract's entry for an operation. The first rule whose condition holds applies, and if there is
// none the call is denied.
type Rules []*Rule

// Rule is the terms on which an operation is allowed. The zero Rule sets none. Calls are counted by the rule's
// address, so operations that share a rule share its limits.
type Rule struct {
	// Pattern is the key under `allow` that the rule was written for.
	Pattern string     `json:"pattern,omitempty"`
	When    *Condition `json:"when,omitempty"`
	// Ask picks the calls that someone must approve.
	Ask      *Condition `json:"ask,omitempty"`
	MaxCalls *int64     `json:"max_calls,omitempty"`
	MaxTotal []Total    `json:"max_total,omitempty"`
	Rate     *Rate      `json:"rate,omitempty"`
	// ReadOnly overrides the handler's claim. Only the host's own contract can turn a write into a read.
	ReadOnly *bool `json:"read_only,omitempty"`
	Flow     Flow  `json:"flow,omitzero"`
}

// Condition is a test of a call's arguments and the run's context.
type Condition struct {
	// Source is the condition as it was written.
	Source string
	// Holds must be safe for concurrent use. An error denies the call.
	Holds func(operation string, args, context json.RawMessage) (bool, error)
}

// Always is the condition that every call meets.
func Always() *Condition {
	return &Condition{Source: "true", Holds: func(string, json.RawMessage, json.RawMessage) (bool, error) { return true, nil }}
}

// MarshalJSON gives the condition's source.
func (c *Condition) MarshalJSON() ([]byte, error) { return json.Marshal(c.Source) }

// Total bounds the sum of a numeric argument over all calls.
type Total struct {
	Argument string `json:"argument"`
	// Limit is a decimal number.
	Limit json.Number `json:"limit"`
}

// Rate bounds the calls in any span of time of the given length.
type Rate struct {
	Calls int64         `json:"calls"`
	Per   time.Duration `json:"per_ns"`
}

// ParseAmount reads a JSON number that is not negative, exactly as a decimal, so that ten times 0.1 is 1.
func ParseAmount(number string) (*big.Rat, bool) {
	const longest, mostBits = 400, 2048 // room for any Double
	if len(number) > longest || !json.Valid([]byte(number)) {
		return nil, false
	}
	amount, ok := new(big.Rat).SetString(number)
	return amount, ok && amount.Sign() >= 0 && amount.Num().BitLen()+amount.Denom().BitLen() <= mostBits
}

// Canonicalizer is a Handler whose arguments have many spellings, as paths and URLs do.
type Canonicalizer interface {
	// Canonical rewrites well-typed arguments to the one spelling that rules judge and Handle then receives. It
	// changes nothing in the world. An error is thrown in the script, as Handle's would be.
	Canonical(operation string, args json.RawMessage) (json.RawMessage, error)
}

// CanonicalArguments gives the arguments of a call as its handler will understand them.
func CanonicalArguments(handler Handler, operation string, args json.RawMessage) (json.RawMessage, error) {
	if canonicalizer, ok := handler.(Canonicalizer); ok {
		return canonicalizer.Canonical(operation, args)
	}
	return args, nil
}

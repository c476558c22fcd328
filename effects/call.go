package effects

import (
	"context"
	"encoding/json"
)

// Call is what a handler may learn about the call that it serves. Outside a run, all of its fields are zero.
type Call struct {
	// Key names this call of this run, and is the same if the call is made again after a crash. An Idempotent
	// operation that sees a key twice must act once.
	Key string
	// Scope holds what lives as long as the run.
	Scope *Scope
	// Tokens is the run's `tokens` budget. Nil sets no limit.
	Tokens TokenMeter
	// Recheck asks whether the rules would also allow an operation of the same effect with other canonical
	// arguments, such as the target of a redirect. It counts nothing and asks nobody. Nil allows all.
	Recheck func(operation string, args json.RawMessage) error
	// Marks follows the labels of the call. It is nil if the policy has none.
	Marks *CallMarks
}

// TokenMeter counts what language models read and write for a run. It is safe for concurrent use.
type TokenMeter interface {
	// Left is how many may still be spent.
	Left() int64
	// Charge spends some. If that passes the budget it ends the run, and returns an error for the handler to return.
	Charge(tokens int64) error
}

type callKey struct{}

// WithCall gives the context in which a handler serves a call.
func WithCall(ctx context.Context, call Call) context.Context {
	return context.WithValue(ctx, callKey{}, call)
}

// CallOf returns the call that a handler's context belongs to.
func CallOf(ctx context.Context) Call {
	call, _ := ctx.Value(callKey{}).(Call)
	return call
}

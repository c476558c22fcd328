package effctest

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// Call is a call that the contract let through to a handler.
type Call struct {
	Operation string
	Args      json.RawMessage
}

// String gives the operation and then its arguments, as JSON.
func (c Call) String() string { return c.Operation + " " + string(c.Args) }

// Args holds the arguments that an assertion cares about, by name. Others may be anything.
type Args map[string]any

// Recorder is a handler that notes the calls of another. It is safe for concurrent use.
type Recorder struct {
	t       testing.TB
	handler effc.Handler

	mu    sync.Mutex
	calls []Call
}

// Record wraps a handler.
func Record(t testing.TB, handler effc.Handler) *Recorder { return &Recorder{t: t, handler: handler} }

// Signature implements effc.Handler.
func (r *Recorder) Signature() effects.Signature { return r.handler.Signature() }

// Canonical implements effects.Canonicalizer, so that rules see what they would without the Recorder.
func (r *Recorder) Canonical(operation string, args json.RawMessage) (json.RawMessage, error) {
	return effects.CanonicalArguments(r.handler, operation, args)
}

// Handle implements effc.Handler.
func (r *Recorder) Handle(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	r.mu.Lock()
	r.calls = append(r.calls, Call{operation, slices.Clone(args)})
	r.mu.Unlock()
	return r.handler.Handle(ctx, operation, args)
}

// Calls lists the calls so far, in the order in which they began.
func (r *Recorder) Calls() []Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

// AssertCalled fails the test unless some call of the operation had the arguments.
func (r *Recorder) AssertCalled(operation string, args Args) {
	r.t.Helper()
	if r.count(operation, args) == 0 {
		r.fail("%s was not called with %v", r.qualified(operation), args)
	}
}

// AssertNotCalled fails the test if any call of the operation had the arguments. Nil stands for any.
func (r *Recorder) AssertNotCalled(operation string, args Args) {
	r.t.Helper()
	r.AssertCount(operation, args, 0)
}

// AssertCount fails the test unless just so many calls of the operation had the arguments.
func (r *Recorder) AssertCount(operation string, args Args, want int) {
	r.t.Helper()
	if got := r.count(operation, args); got != want {
		r.fail("%s was called %d times with %v, not %d", r.qualified(operation), got, args, want)
	}
}

// AssertOrder fails the test unless the calls were of these operations, in this order, and no others.
func (r *Recorder) AssertOrder(operations ...string) {
	r.t.Helper()
	if !slices.EqualFunc(r.Calls(), operations, func(c Call, operation string) bool { return c.Operation == operation }) {
		r.fail("the calls of %s were not %v", r.Signature().Name, operations)
	}
}

func (r *Recorder) fail(format string, args ...any) {
	r.t.Helper()
	var made strings.Builder
	for _, call := range r.Calls() {
		fmt.Fprintf(&made, "\n  %.300s", call)
	}
	r.t.Errorf("%s; the calls were:%s", fmt.Sprintf(format, args...), made.String())
}

func (r *Recorder) qualified(operation string) string {
	return effects.Qualify(r.Signature().Name, operation)
}

// operation stops a test that misspells a name, which would otherwise pass for never having been called.
func (r *Recorder) operation(name string) effects.Operation {
	r.t.Helper()
	operation, found := r.Signature().Operation(name)
	if !found {
		r.t.Fatalf("there is no operation %s", r.qualified(name))
	}
	return operation
}

func (r *Recorder) count(operation string, args Args) (count int) {
	r.t.Helper()
	params := r.operation(operation).Params
	for name := range args {
		if !slices.ContainsFunc(params, func(param effects.Field) bool { return param.Name == name }) {
			r.t.Fatalf("%s has no parameter %q", r.qualified(operation), name)
		}
	}
	data, err := godata.Encode(args)
	if err != nil {
		r.t.Fatal(err)
	}
	want := members(data)
	for _, call := range r.Calls() {
		if call.Operation == operation && includes(members(call.Args), want) {
			count++
		}
	}
	return count
}

func members(object json.RawMessage) (decoded map[string]any) {
	_ = godata.Decode(object, &decoded) // arguments are always an object
	return decoded
}

func includes(given, want map[string]any) bool {
	for name, value := range want {
		if !same(given[name], value) {
			return false
		}
	}
	return true
}

// same compares decoded JSON. A script writes 2.0 where Go writes 2, and whole numbers keep all their digits.
func same(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		other, ok := b.(json.Number)
		x, _ := a.Float64()
		y, _ := other.Float64()
		return ok && (a == other || x == y && strings.ContainsAny(string(a+other), ".eE"))
	case []any:
		other, ok := b.([]any)
		return ok && slices.EqualFunc(a, other, same)
	case map[string]any:
		other, ok := b.(map[string]any)
		return ok && includes(a, other) && includes(other, a)
	}
	return reflect.DeepEqual(a, b)
}

package effctest

import (
	"context"
	"encoding/json"
	"sync"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// Fake is a Recorder whose answers a test gives. An operation without one fails the test if it is called, unless its
// result is Unit.
type Fake struct{ *Recorder }

// NewFake makes a fake from source text that declares one effect.
func NewFake(t testing.TB, declaration string) Fake {
	t.Helper()
	signatures, err := effc.ParseSignatures("declaration", []byte(declaration))
	if err != nil {
		t.Fatal(err)
	}
	if len(signatures) != 1 {
		t.Fatalf("the declaration must hold one effect, and holds %d", len(signatures))
	}
	return FakeOf(t, signatures[0])
}

// FakeOf makes a fake that stands in for the handler with the given signature.
func FakeOf(t testing.TB, signature effc.Signature) Fake {
	return Fake{Record(t, &canned{t: t, signature: signature, answers: map[string][]answer{}})}
}

// Returns queues answers to an operation, as Go values or json.RawMessage. The last in the queue is repeated.
func (f Fake) Returns(operation string, values ...any) Fake {
	f.t.Helper()
	result, schema := f.operation(operation).Result, effects.NewSchema(f.Signature().Types)
	for _, value := range values {
		data, err := godata.Encode(value)
		if err == nil {
			err = schema.CheckResult(data, result)
		}
		if err != nil {
			f.t.Fatalf("the answer to %s does not fit: %v", f.qualified(operation), err)
		}
		f.Answers(operation, func(json.RawMessage) (any, error) { return data, nil })
	}
	return f
}

// Fails queues a failure, such as an *effc.HostError.
func (f Fake) Fails(operation string, err error) Fake {
	f.t.Helper()
	return f.Answers(operation, func(json.RawMessage) (any, error) { return nil, err })
}

// Answers queues a function of the call's arguments.
func (f Fake) Answers(operation string, compute func(args json.RawMessage) (any, error)) Fake {
	f.t.Helper()
	f.handler.(*canned).queue(f.operation(operation).Name, compute)
	return f
}

type answer = func(json.RawMessage) (any, error)

type canned struct {
	t         testing.TB
	signature effects.Signature

	mu      sync.Mutex
	answers map[string][]answer
}

func (c *canned) Signature() effects.Signature { return c.signature }

func (c *canned) queue(operation string, next answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers[operation] = append(c.answers[operation], next)
}

func (c *canned) next(operation string) answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	queued := c.answers[operation]
	if len(queued) == 0 {
		return nil
	}
	if len(queued) > 1 {
		c.answers[operation] = queued[1:]
	}
	return queued[0]
}

func (c *canned) Handle(_ context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	if compute := c.next(operation); compute != nil {
		value, err := compute(args)
		if err != nil {
			return nil, err
		}
		return godata.Encode(value)
	}
	if declared, _ := c.signature.Operation(operation); declared.Result.Kind == effects.Unit {
		return json.RawMessage("null"), nil
	}
	missing := &effects.HostError{Code: "no_answer", Message: "the test gives no answer for " + effects.Qualify(c.signature.Name, operation)}
	c.t.Error(missing) // the script may catch it
	return nil, missing
}

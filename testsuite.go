package effc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/runner"
	"github.com/effc/effc/typecheck"
)

// TestSuite is a script whose entry points are its functions that are marked @Test.
type TestSuite struct{ program *Program }

// CompileTests compiles a script for its tests. They may name the operations that the contract allows, but reach no
// handler that is not fake, so the contract's rules and labels have nothing to guard and do not apply.
func (h *Host) CompileTests(ctx context.Context, sources ...Source) (*TestSuite, error) {
	if err := checkNames(sources); err != nil {
		return nil, err
	}
	offer := typecheck.Host{Signatures: h.signatures, Allowed: h.policy.Allowed(), AutoImport: h.policy.AutoImport, Tests: true}
	program, err := h.compile(ctx, copySources(sources), compileConfig{}, offer)
	if err != nil {
		return nil, err
	}
	return &TestSuite{program}, nil
}

// Names lists the tests in the order of the source.
func (s *TestSuite) Names() (names []string) {
	for _, entry := range s.program.Manifest().Entries {
		names = append(names, entry.Name)
	}
	return names
}

// Run runs the script's top-level code and then one test, in a new process. It leaves no evidence. The test has
// passed if the error is nil.
func (s *TestSuite) Run(ctx context.Context, name string) (*Result, error) {
	h := s.program.host
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	request := runner.Request{Entry: name, Policy: effects.AllowAll(h.signatures...)}
	request.Policy.Budget = h.withinQuota(h.policy.Budget)
	for _, handler := range h.handlers {
		if _, fake := handler.(effects.Fake); !fake {
			handler = unmocked{handler.Signature(), stop}
		}
		request.Handlers = append(request.Handlers, handler)
	}
	result, err := neverNil(h.running(ctx, request.Policy.Budget, runConfig{}, func(ctx context.Context) (*Result, error) {
		return s.program.loaded.Run(ctx, request)
	}))
	if cause := context.Cause(ctx); errors.Is(cause, errUnmocked) {
		result.Status, err = StatusFailed, withStatus(StatusFailed, cause)
	}
	return result, err
}

// Close frees the suite's binary.
func (s *TestSuite) Close() error { return s.program.Close() }

var errUnmocked = errors.New("a test reaches only `fake` handlers")

// unmocked stands in for a real handler. It ends the test, since the script could catch an exception.
type unmocked struct {
	signature Signature
	stop      context.CancelCauseFunc
}

func (u unmocked) Signature() Signature { return u.signature }

func (u unmocked) Handle(_ context.Context, operation string, _ json.RawMessage) (json.RawMessage, error) {
	err := fmt.Errorf("nothing mocks %s: %w\n  take the call with: handle { … } with %s { %s -> resume(…) }\n"+
		"  top-level code runs before the test and outside its handlers, so move any call there into `fun main`",
		effects.Qualify(u.signature.Name, operation), errUnmocked, effects.Identifier(u.signature.Name), u.clauseHead(operation))
	u.stop(err)
	return nil, err
}

func (u unmocked) clauseHead(name string) string {
	var params []string
	for _, operation := range u.signature.Operations {
		if operation.Name == name {
			for _, param := range operation.WrittenParams() {
				params = append(params, effects.Identifier(param.Name))
			}
		}
	}
	return effects.Identifier(name) + "(" + strings.Join(params, ", ") + ")"
}

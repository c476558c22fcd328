package effc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/godata"
	"github.com/effc/effc/runner"
)

type (
	// Result is what a run did, however it ended.
	Result = runner.Result
	// Usage is what a run spent.
	Usage = runner.Usage
	// Write is a call that changed the world, or may have.
	Write = runner.Write
)

// Program is a script that is ready to run any number of times. It is safe for concurrent use.
type Program struct {
	*script
	release func() error
	closed  atomic.Bool
}

// script is what the Programs that come from one entry of the cache have in common.
type script struct {
	host   *Host
	built  *artifact.Artifact
	loaded *runner.Program
	proofs proofs
	// holders counts the Programs and the cache's entries. The last of them to go calls free.
	holders atomic.Int64
	free    func() error
}

func (h *Host) newProgram(built *artifact.Artifact) (*Program, error) {
	loaded, err := h.tenancy.supply.Load(built, h.policy.Confinement)
	if err != nil {
		return nil, err
	}
	return (&script{host: h, built: built, loaded: loaded, free: h.life.own(loaded)}).hold(), nil
}

// keep adds a holder to a script that is new, or that has one.
func (s *script) keep() (release func() error) {
	s.holders.Add(1)
	return sync.OnceValue(func() error {
		if s.holders.Add(-1) > 0 {
			return nil
		}
		return s.free()
	})
}

func (s *script) hold() *Program {
	p := &Program{script: s, release: s.keep()}
	// A host that lives long may compile without end, and need not close each program.
	runtime.AddCleanup(p, func(release func() error) { _ = release() }, p.release)
	return p
}

// Run runs the script once, in a new process that has been killed when Run returns.
//
// The input fills the entry point's parameters by name. It is a struct, a map, JSON text as a json.RawMessage or
// []byte, or nil. The result is never nil: after an error it tells what was printed, spent and written until then.
func (p *Program) Run(ctx context.Context, input any, options ...RunOption) (*Result, error) {
	config := newRunConfig(options)
	return neverNil(config.session.sees(p.run(ctx, input, config)))
}

func neverNil(result *Result, err error) (*Result, error) {
	if result == nil {
		result = &Result{Status: StatusOf(err)}
	}
	return result, err
}

func (p *Program) run(ctx context.Context, input any, config runConfig) (*Result, error) {
	request, err := p.request(config)
	if err != nil {
		return nil, err
	}
	release := p.keep() // the run may have to wait for its turn
	defer func() { _ = release(); runtime.KeepAlive(p) }()
	if request.Input, err = encodeInput(input); err != nil {
		return nil, invalidf("bad input: %w", err)
	}
	p.join(config.dialogue, &request)
	config.author = config.session.Labels()
	if err := p.startMarks(ctx, &request, config); err != nil {
		return nil, err
	}
	if request.Journal != nil {
		if request.Grant, err = p.host.keepGrant(config, request.Policy); err != nil {
			return nil, err
		}
	}
	result, err := p.host.running(ctx, request.Policy.Budget, config, func(ctx context.Context) (*Result, error) {
		ctx, endFamily := withFamily(ctx, config.grant)
		defer endFamily()
		result, err := p.loaded.Run(ctx, request)
		if result != nil {
			result.Writes = append(result.Writes, endFamily()...)
		}
		return result, err
	})
	config.parentCall.Report(request.Marks.Answered())
	if errors.Is(err, runner.ErrClosed) {
		return nil, ErrClosed
	}
	return result, err
}

// request is all that a new run and a resumed one have in common.
func (p *Program) request(config runConfig) (request runner.Request, err error) {
	if p.closed.Load() {
		return request, ErrClosed
	}
	if config.turn == nil && (config.key != "" || config.discard != nil) {
		return request, invalidf("effc.WithIdempotencyKey and effc.Discarding are for actors, and not for a run")
	}
	h := p.host
	request = runner.Request{
		Entry: config.entry, Output: config.output, Trace: config.trace, Handlers: slices.Concat(h.handlers, config.handlers),
		Journal: h.journal, By: h.principal(config.principal), Note: config.note, Ask: config.ask, Announce: config.announce,
		ID: config.id, Decider: config.decider, Parent: config.parent, Storage: h.tenant.Storage,
	}
	if request.Ask == nil {
		request.Ask = h.own.ask
	}
	if request.Announce == nil {
		request.Announce = h.own.announce
	}
	if err := h.checkStandIns(config.handlers); err != nil {
		return request, withStatus(StatusInvalid, err)
	}
	if config.decider != nil {
		request.Policy = config.decider.Policy()
		return request, nil
	}
	request.Policy, err = p.policyFor(config.grant)
	return request, err
}

func (h *Host) checkStandIns(handlers []Handler) error {
	for _, handler := range handlers {
		signature, err := signatureOf(handler)
		if err != nil {
			return err
		}
		if !h.provides(signature.Name) {
			return fmt.Errorf("the host has no effect %q for this run's handler to stand in for", signature.Name)
		}
	}
	return nil
}

func encodeInput(input any) (json.RawMessage, error) {
	switch input := input.(type) {
	case nil:
		return nil, nil
	case json.RawMessage:
		return input, nil
	case []byte:
		return input, nil
	}
	return godata.Encode(input)
}

// Manifest returns all that the program may ask of its host, and its entry points. The caller must not change it.
func (p *Program) Manifest() *Manifest { return p.built.Manifest }

// GoSource returns the verified Go that the program was built from.
func (p *Program) GoSource() []byte { return bytes.Clone(p.built.Go) }

// Close frees the program's binary now, rather than when it is collected or the host is closed. Runs in progress go on.
// A program that came from the cache is freed once the cache has let go of it too.
func (p *Program) Close() error {
	p.closed.Store(true)
	return p.release()
}

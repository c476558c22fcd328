package effc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"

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
	host    *Host
	built   *artifact.Artifact
	loaded  *runner.Program
	release func() error
}

func (h *Host) newProgram(built *artifact.Artifact) (*Program, error) {
	loaded, err := runner.Load(built)
	if err != nil {
		return nil, err
	}
	p := &Program{host: h, built: built, loaded: loaded, release: h.life.own(loaded)}
	// A host that lives long may compile without end, and need not close each program.
	runtime.AddCleanup(p, func(release func() error) { _ = release() }, p.release)
	return p, nil
}

// Run runs the script once, in a new process that is gone when Run returns.
//
// The input fills the entry point's parameters by name. It is a struct, a map, JSON text as a json.RawMessage or
// []byte, or nil. The result is never nil: after an error it tells what was printed, spent and written until then.
func (p *Program) Run(ctx context.Context, input any, options ...RunOption) (*Result, error) {
	var config runConfig
	for _, option := range options {
		option.configureRun(&config)
	}
	result, err := p.run(ctx, input, config)
	if result == nil {
		result = &Result{Status: StatusOf(err)}
	}
	return result, err
}

func (p *Program) run(ctx context.Context, input any, config runConfig) (*Result, error) {
	defer runtime.KeepAlive(p)
	request, err := p.host.request(config)
	if err != nil {
		return nil, withStatus(StatusInvalid, err)
	}
	if request.Policy, err = p.policyFor(config.grant); err != nil {
		return nil, err
	}
	if request.Input, err = encodeInput(input); err != nil {
		return nil, invalidf("bad input: %w", err)
	}
	ctx, leave, err := p.host.life.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	result, err := p.loaded.Run(ctx, request)
	if errors.Is(err, runner.ErrClosed) {
		return nil, ErrClosed
	}
	return result, err
}

func (h *Host) request(config runConfig) (runner.Request, error) {
	request := runner.Request{Entry: config.entry, Output: config.output, Trace: config.trace}
	for _, handler := range config.handlers {
		signature, err := signatureOf(handler)
		if err != nil {
			return request, err
		}
		if !h.provides(signature.Name) {
			return request, invalidf("the host has no effect %q for this run's handler to stand in for", signature.Name)
		}
	}
	request.Handlers = slices.Concat(h.handlers, config.handlers)
	return request, nil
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
func (p *Program) Close() error { return p.release() }

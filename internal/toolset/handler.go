package toolset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/jsontypes"
)

// Handler is the effect of one Source.
type Handler struct {
	source    Source
	tools     []Tool
	signature effects.Signature
	schemas   map[string]*schema
	secrets   *effects.Scrubber
	// types holds the classes from schemas, and resultTypes also those that rules declare.
	types, resultTypes map[string]*effects.Definition
}

// schema is what is known of a tool that scripts can call.
type schema struct {
	tool      Tool
	operation *effects.Operation
	validator func() (*jsontypes.Validator, error)

	mu sync.Mutex
	// confirmed is the last description by the source that was found to agree with tool.
	confirmed Tool
}

// Options say how far a Source is trusted.
type Options struct {
	// TrustReadOnly takes the tools' word for it that they change nothing.
	TrustReadOnly bool
	Stateful      bool
}

// Open makes the effect, and takes over the duty to close the source. With a lock file it asks the source nothing.
func Open(setup effects.Setup, source Source, options Options) (*Handler, error) {
	tools, locked, err := pinned(setup)
	if err == nil && !locked {
		tools, err = source.Tools(context.Background())
		tools = slices.Clone(tools)
		for i, tool := range tools {
			tools[i] = tool.scrubbed(setup.Secrets)
		}
	}
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	h := &Handler{
		source: source, tools: tools, signature: signatureOf(setup.Effect, tools, options.TrustReadOnly),
		schemas: make(map[string]*schema, len(tools)), types: map[string]*effects.Definition{}, secrets: setup.Secrets,
	}
	h.signature.Stateful = options.Stateful
	for i, operation := range h.signature.Operations {
		tool, _ := find(tools, operation.Name)
		h.schemas[tool.Name] = &schema{
			tool: tool, confirmed: tool, operation: &h.signature.Operations[i],
			validator: sync.OnceValues(func() (*jsontypes.Validator, error) { return jsontypes.NewValidator(tool.Input) }),
		}
	}
	for i, definition := range h.signature.Types {
		h.types[definition.Name] = &h.signature.Types[i]
	}
	h.resultTypes = maps.Clone(h.types)
	return h, nil
}

// Tools are those from which the signature was made.
func (h *Handler) Tools() []Tool { return h.tools }

// Signature implements effects.Handler.
func (h *Handler) Signature() effects.Signature { return h.signature }

// Close closes the source.
func (h *Handler) Close() error { return h.source.Close() }

// Retype implements effects.Retyper.
func (h *Handler) Retype(operation string, result effects.Type, types []effects.Definition) error {
	for _, definition := range types {
		i := slices.IndexFunc(h.signature.Types, func(d effects.Definition) bool { return d.Name == definition.Name })
		if i < 0 {
			h.signature.Types = append(h.signature.Types, definition)
			h.resultTypes[definition.Name] = &definition
		} else if h.types[definition.Name] != nil || !h.signature.Types[i].Equal(definition) {
			return fmt.Errorf("%s already has another type named %s; choose a new name", h.signature.Name, definition.Name)
		}
	}
	known, err := h.schemaOf(operation)
	if err == nil {
		known.operation.Result = result
	}
	return err
}

func (h *Handler) schemaOf(operation string) (*schema, error) {
	if known := h.schemas[operation]; known != nil {
		return known, nil
	}
	return nil, h.failure("unknown_tool", operation, "there is no such tool")
}

func (h *Handler) failure(code, operation, format string, args ...any) error {
	return &effects.HostError{Code: code, Message: effects.Qualify(h.signature.Name, operation) + ": " + fmt.Sprintf(format, args...)}
}

// Canonical implements effects.Canonicalizer. So arguments meet the tool's own schema before any rule counts the call
// or anyone is asked to approve it.
func (h *Handler) Canonical(operation string, args json.RawMessage) (json.RawMessage, error) {
	known, err := h.schemaOf(operation)
	if err != nil {
		return nil, err
	}
	validator, err := known.validator()
	if err != nil {
		return nil, h.failure("invalid_schema", operation, "its arguments cannot be checked: %.300v", err)
	}
	args, err = canonical(args, known.operation.Params, h.types)
	if err == nil {
		err = validator.Check(args)
	}
	if err != nil {
		return nil, h.failure("invalid_argument", operation, "%v", err)
	}
	return args, nil
}

// ErrTryAgain marks the failure of a call that had no effect, and that may succeed once the tools are listed again.
var ErrTryAgain = errors.New("the call was not taken")

// Handle implements effects.Handler.
func (h *Handler) Handle(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	answer, err := h.attempt(ctx, operation, args)
	if errors.Is(err, ErrTryAgain) {
		return h.attempt(ctx, operation, args)
	}
	return answer, err
}

func (h *Handler) attempt(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	known, err := h.schemaOf(operation)
	if err != nil {
		return nil, err
	}
	current, err := h.source.Tools(ctx)
	if err != nil {
		return nil, h.failure("unavailable", operation, "%v", err)
	}
	const advice = "run `effc lock`, or start again, to take the tools as they are now"
	tool, found := find(current, operation)
	if !found {
		return nil, h.failure("tool_changed", operation, "the tool is no longer offered; %s", advice)
	}
	if change := known.confirm(tool, h.secrets); change != "" {
		return nil, h.failure("tool_changed", operation, "the tool has changed %s; %s", change, advice)
	}
	answer, err := h.source.Call(ctx, *known.operation, args)
	if err != nil {
		return nil, err
	}
	return h.fitNumbers(answer, known.operation)
}

func (s *schema) confirm(current Tool, secrets *effects.Scrubber) (change string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if current == s.confirmed {
		return ""
	}
	if change = s.tool.differs(current.scrubbed(secrets)); change == "" {
		s.confirmed = current
	}
	return change
}

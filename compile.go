package effc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/internal/admission"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/toolchain"
	"github.com/effc/effc/typecheck"
	"github.com/effc/effc/verifier"
)

// Compile checks, verifies and links a script, or finds it in the cache. The error of a script that is rejected
// holds Diagnostics.
func (h *Host) Compile(ctx context.Context, name string, source []byte, options ...CompileOption) (*Program, error) {
	return h.CompileFiles(ctx, []Source{{Name: name, Text: source}}, options...)
}

// CompileFiles is Compile for a script of several files. They see each other's declarations, and their top-level
// statements run in the order given.
func (h *Host) CompileFiles(ctx context.Context, sources []Source, options ...CompileOption) (*Program, error) {
	var config compileConfig
	for _, option := range options {
		option(&config)
	}
	if err := checkNames(sources); err != nil {
		return nil, err
	}
	sources = copySources(sources)
	config.suggest = true
	offer := h.offerUnder(h.policy)
	offer.Actor = config.actor
	return h.compile(ctx, sources, config, offer)
}

func (h *Host) compile(ctx context.Context, sources []Source, config compileConfig, offer typecheck.Host) (*Program, error) {
	key, err := buildKey(h.tenant, sources, offer, config.codegen())
	if err != nil {
		return nil, err
	}
	return h.reused(ctx, programKey{compiled, string(key) + string(config.shape())}, func(ctx context.Context) (*Program, error) {
		built, err := h.build(ctx, key, sources, config, offer)
		if config.suggest && is[Diagnostics](err) {
			return guarded(ctx, func() (*Program, error) { return nil, h.withAddition(sources, config.actor, err) })
		} else if err != nil {
			return nil, err
		}
		program, err := h.newProgram(built)
		if err == nil {
			program.proofs.offer = &offer
		}
		return program, err
	})
}

// copySources leaves the caller free to reuse its buffers: the artifact and the diagnostics keep the text.
func copySources(sources []Source) []Source {
	copies := make([]Source, len(sources))
	for i, source := range sources {
		copies[i] = Source{Name: source.Name, Text: bytes.Clone(source.Text)}
	}
	return copies
}

func (c compileConfig) shape() artifact.Shape {
	if c.portable {
		return artifact.Portable
	}
	return toolchain.DefaultShape()
}

func (c compileConfig) codegen() codegen.Options { return codegen.Options{Trace: c.trace} }

func (h *Host) build(ctx context.Context, key []byte, sources []Source, config compileConfig, offer typecheck.Host) (*artifact.Artifact, error) {
	if cached, found := h.toolchain.Cached(key, config.shape()); found {
		return cached, nil
	}
	h.toolchain.Prepare()
	translated, err := guarded(ctx, func() (translation, error) { return translate(sources, offer, config.codegen()) })
	if err != nil {
		return nil, err
	}
	draft := h.toolchain.Draft(ctx, translated.goSource, config.shape())
	defer draft.Discard()
	proof, err := guarded(ctx, func() (*verifier.Proof, error) { return h.prove(translated) })
	if err != nil {
		return nil, err
	}
	built, err := h.toolchain.Build(ctx, proof, toolchain.Request{Sources: sources, Shape: config.shape(), Key: key, Draft: draft})
	if errors.Is(err, toolchain.ErrStarved) {
		return nil, admission.Crowded(h.tenant.Name)
	}
	return built, err
}

// buildKey covers all that the compiler is given, so that a script found under it need not even be parsed.
// It covers the tenant too, who could otherwise tell from a quick compile what another has run.
func buildKey(tenant Tenant, sources []Source, offer typecheck.Host, options codegen.Options) ([]byte, error) {
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode([]any{offer, options, tenant.Key()})
	for _, source := range sources {
		fmt.Fprintf(hash, "%q %d\n", source.Name, len(source.Text))
		hash.Write(source.Text)
	}
	return hash.Sum(nil), err
}

// translation is what the compiler makes of a script.
type translation struct {
	goSource []byte
	manifest *Manifest
}

func translate(sources []Source, offer typecheck.Host, options codegen.Options) (translation, error) {
	checked, diagnostics := check(sources, offer)
	if err := diagnostics.Err(); err != nil {
		return translation{}, err
	}
	generated, err := codegen.Generate(checked.Program, checked.Manifest, options)
	return translation{generated, checked.Manifest}, err
}

func (h *Host) prove(translated translation) (*verifier.Proof, error) {
	proof, err := h.toolchain.Verify(translated.goSource, translated.manifest)
	if err != nil {
		return nil, newTranslationError(translated.goSource, err)
	}
	return proof, nil
}

// TranslationError says that the verifier refused the Go that the compiler made of a script.
type TranslationError struct {
	// Go is the refused source.
	Go    []byte
	Cause error
}

// Error gives the verifier's reason, without the Go.
func (e *TranslationError) Error() string {
	return fmt.Sprintf("the verifier refused the Go that was generated for this script: %v", e.Cause)
}

// Unwrap gives the verifier's refusal.
func (e *TranslationError) Unwrap() error { return e.Cause }

func newTranslationError(generated []byte, cause error) error {
	status := StatusInternal
	if refusal, ok := errors.AsType[*verifier.Error](cause); ok {
		switch refusal.Rule {
		case verifier.RuleGo: // it would not compile, which no script should be able to cause
		case verifier.RuleSize:
			status = StatusRejected
		default:
			status = StatusUnverified
		}
	}
	return withStatus(status, &TranslationError{Go: generated, Cause: cause})
}

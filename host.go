package effc

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/toolchain"
	"github.com/effc/effc/internal/userdir"
	"github.com/effc/effc/journal"
)

// Host compiles and runs scripts against one set of handlers and one contract. It is safe for concurrent use.
type Host struct {
	handlers   []Handler
	signatures []effects.Signature
	policy     effects.Policy
	own        grant
	// spawning names the operations that start children.
	spawning []string
	journal  *journal.Journal

	stateDir  directory
	toolchain *toolchain.Toolchain
	life      *lifetime
}

// NewHost checks the handlers and the contract. It builds nothing, and needs no Go until a script is compiled.
func NewHost(options ...HostOption) (*Host, error) {
	h := &Host{life: newLifetime()}
	config := hostConfig{providers: map[string]Provider{spawnKind: h.provideSpawn}}
	for _, option := range options {
		option.configureHost(&config)
	}
	if err := h.configure(config); err != nil {
		if err = errors.Join(err, h.Close()); !is[*statusError](err) {
			err = withStatus(StatusInvalid, err)
		}
		return nil, err
	}
	return h, nil
}

func (h *Host) configure(config hostConfig) (err error) {
	cacheDir := locate(config.cacheDir, userdir.Cache)
	h.stateDir = locate(config.stateDir, userdir.State)
	if err := h.gatherHandlers(config, cacheDir, h.stateDir, locate("", userdir.Config)); err != nil {
		return err
	}
	if h.policy, err = h.ownPolicy(config.grant); err != nil {
		return err
	}
	if h.own = config.grant; config.journal != nil {
		if h.journal, err = config.journal(h.stateDir); err != nil {
			return err
		}
	}
	h.toolchain = toolchain.New(toolchain.Options{
		Module: guestSource, CacheDir: cacheDir.path, StateDir: h.stateDir.path, Progress: config.progress,
	})
	return nil
}

// directory is one of effc's own. A user without a home has none, which matters only once it is needed.
type directory struct {
	path    string
	missing error
}

func locate(chosen string, fallback func() (string, error)) directory {
	find := fallback
	if chosen != "" {
		find = func() (string, error) { return filepath.Abs(chosen) }
	}
	path, err := find()
	return directory{path, withStatus(StatusInvalid, err)}
}

func (h *Host) gatherHandlers(config hostConfig, own ...directory) error {
	for _, handler := range config.handlers {
		if err := h.add(handler); err != nil {
			return err
		}
	}
	if config.contract == nil {
		return nil
	}
	var protected []string
	for _, dir := range own {
		if dir.missing == nil {
			protected = append(protected, dir.path)
		}
	}
	return config.contract.Provide(config.providers, protected, func(handler Handler) error {
		if closer, ok := handler.(io.Closer); ok {
			h.life.own(closer)
		}
		if err := config.contract.Retype(handler, ParseSignatures); err != nil {
			return err
		}
		return h.add(handler)
	})
}

func (h *Host) add(handler Handler) error {
	signature, err := signatureOf(handler)
	if err != nil {
		return err
	}
	if h.provides(signature.Name) {
		return fmt.Errorf("the effect %q has two handlers", signature.Name)
	}
	h.handlers, h.signatures = append(h.handlers, handler), append(h.signatures, signature)
	return nil
}

func (h *Host) provides(effect string) bool {
	return slices.ContainsFunc(h.signatures, func(s effects.Signature) bool { return s.Name == effect })
}

// signatureOf refuses a handler that scripts could not use.
func signatureOf(handler Handler) (effects.Signature, error) {
	if handler == nil {
		return effects.Signature{}, errors.New("a handler is nil")
	}
	signature := handler.Signature()
	if made, ok := handler.(*goEffect); ok && made.fault != nil {
		return signature, made.fault
	}
	if signature.Name == effects.Console().Name {
		return signature, errors.New("the effect console is built in; effc.WithOutput receives what a script prints")
	}
	return signature, signature.Validate()
}

// Allowed lists the operations that scripts may perform, as sorted "effect.operation" names.
func (h *Host) Allowed() []string { return h.policy.Allowed() }

// Close stops the runs in progress, waits for their processes to go, and closes the host's programs and the handlers
// that its contract made.
func (h *Host) Close() error { return h.life.end() }

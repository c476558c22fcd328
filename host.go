package effc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/admission"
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

	tenancy *tenancy
	tenant  Tenant
	account *admission.Account
	// unmeasured names a store that cannot say how much it holds.
	unmeasured string
	// actors is nil without WithActors, and actorPrefix starts the stored names of a scope's.
	actors      *actorSystem
	actorPrefix string
	// forget frees a scope's name.
	forget func()
}

// NewHost checks the handlers and the contract. It builds nothing, and needs no Go until a script is compiled.
func NewHost(options ...HostOption) (*Host, error) {
	h := &Host{life: newLifetime(context.Background())}
	h.tenancy = &tenancy{root: h, scopes: map[string]*opening{}}
	if err := h.configure(h.gather(options)); err != nil {
		return nil, invalidOr(errors.Join(err, h.Close()))
	}
	return h, nil
}

// invalidOr blames the options for an error that has no status yet.
func invalidOr(err error) error {
	if is[*statusError](err) {
		return err
	}
	return withStatus(StatusInvalid, err)
}

// gather takes on the duty to close what the options bring, whatever becomes of the host.
func (h *Host) gather(options []HostOption) hostConfig {
	config := hostConfig{providers: map[string]Provider{}}
	for _, option := range options {
		option.configureHost(&config)
	}
	for _, release := range config.closers {
		h.life.own(closerFunc(release))
	}
	return config
}

func (h *Host) configure(config hostConfig) (err error) {
	h.tenancy.options, h.tenancy.amongMachines = config.scopeOptions, config.amongMachines
	if h.tenancy.machine, h.account, err = newMachine(config.capacity); err != nil {
		return err
	}
	if err := h.openPools(config); err != nil {
		return err
	}
	cacheDir := locate(config.cacheDir, userdir.Cache)
	h.stateDir = locate(config.stateDir, userdir.State)
	if err := h.gatherHandlers(config, cacheDir, h.stateDir, locate("", userdir.Config)); err != nil {
		return err
	}
	if err := h.provideActors(config.actors); err != nil {
		return err
	}
	if h.policy, err = h.ownPolicy(config.grant); err != nil {
		return err
	}
	h.own = config.grant
	h.toolchain = toolchain.New(toolchain.Options{
		Module: guestSource, CacheDir: cacheDir.path, StateDir: h.stateDir.path, Progress: config.progress,
	})
	return h.openStores(config)
}

// openStores sets up what a host and each of its scopes have one of.
func (h *Host) openStores(config hostConfig) (err error) {
	if config.journal != nil {
		if h.journal, err = config.journal(h); err != nil {
			return err
		}
	}
	return h.startActors(config.actors)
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
	protected := slices.Clone(config.protected)
	for _, dir := range own {
		if dir.missing == nil {
			protected = append(protected, dir.path)
		}
	}
	return config.contract.Provide(h.allProviders(config.providers), protected, func(handler Handler) error {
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
// that its contract made. A host closes its scopes too. What a scope has stored stays.
func (h *Host) Close() error {
	if h.forget != nil {
		defer h.forget()
	}
	return h.life.end(func() (err error) {
		h.actors.drop(h)
		h.tenancy.programs.drop(h)
		for _, scope := range h.Scopes() {
			err = errors.Join(err, scope.Close())
		}
		return err
	})
}

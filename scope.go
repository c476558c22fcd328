package effc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/admission"
	"github.com/effc/effc/runner"
)

// MaxScopeName bounds the bytes of a scope's name.
const MaxScopeName = 256

// Tenant is whom a scope works for. Its Key is safe in paths and subjects.
type Tenant = effects.Tenant

// TenantOf tells a handler which scope's run has called it. Outside any scope, the name is empty.
func TenantOf(ctx context.Context) Tenant { return effects.TenantOf(ctx) }

// tenancy is what a host shares with its scopes.
type tenancy struct {
	root     *Host
	machine  *admission.Machine
	programs *programCache
	supply   *runner.Supply
	options  func(Tenant) ([]HostOption, error)
	// providers and setups are what the root's contract made its handlers of.
	providers     map[string]Provider
	setups        map[string]handlerSetup
	amongMachines bool

	mutex  sync.Mutex
	scopes map[string]*opening
}

// opening is a scope from the moment when it is first asked for. The rest is set once done is closed.
type opening struct {
	done chan struct{}
	host *Host
	err  error
}

// WithScopeOptions gives each scope options of its own as it is opened, such as its journal. See Host.Scope.
func WithScopeOptions(options func(Tenant) ([]HostOption, error)) HostOption {
	return hostOption(func(c *hostConfig) { c.scopeOptions = options })
}

// OnClose is called when the host or the scope is closed, after its work has ended, or if it fails to open.
func OnClose(release func() error) HostOption {
	return hostOption(func(c *hostConfig) { c.closers = append(c.closers, release) })
}

// Scope gives a tenant a host of its own, whose work waits for its turn within the quota. It has this host's effects
// and contract, and shares no cache entry, journal, store or label with another scope. A name may be any text.
//
// Asking again for a name gives the same scope, with the new quota. A scope lasts until it or its host is closed.
//
// The options follow those of WithScopeOptions, and can be given only as the scope is opened. Handlers replace the
// host's of the same effect, and a contract, a lease or a budget narrows the host's. If the host has a journal, each
// scope must be given its own.
func (h *Host) Scope(name string, quota Quota, options ...HostOption) (*Host, error) {
	switch {
	case h != h.tenancy.root:
		return nil, invalidf("the scope %q cannot have scopes of its own", h.tenant.Name)
	case name == "" || len(name) > MaxScopeName:
		return nil, invalidf("a scope's name has from 1 to %d bytes", MaxScopeName)
	}
	limits, err := quota.limits()
	if err != nil {
		return nil, err
	}
	o, first := h.tenancy.claim(name)
	if first {
		h.openScope(o, name, limits, quota, options)
	}
	if <-o.done; o.err != nil || first {
		return o.host, o.err
	}
	if len(options) > 0 {
		return nil, invalidf("the scope %q is open already, so it cannot take options", name)
	}
	if err := o.host.setQuota(limits, quota); err != nil {
		return nil, err
	}
	return o.host, nil
}

func (t *tenancy) claim(name string) (o *opening, first bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if o = t.scopes[name]; o != nil {
		return o, false
	}
	o = &opening{done: make(chan struct{}), err: ErrClosed}
	t.scopes[name] = o
	return o, true
}

func (t *tenancy) forget(name string, o *opening) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.scopes[name] == o {
		delete(t.scopes, name)
	}
}

// openScope lets go of those who wait for the scope, even if the host's function for its options panics.
func (h *Host) openScope(o *opening, name string, limits admission.Limits, quota Quota, options []HostOption) {
	t := h.tenancy
	defer func() {
		if o.err != nil {
			t.forget(name, o)
		}
		close(o.done)
	}()
	_, leave, err := h.life.enter(h.life.alive)
	if err != nil {
		return
	}
	defer leave()
	scope := &Host{
		stateDir: h.stateDir, toolchain: h.toolchain, tenancy: t, life: newLifetime(h.life.alive),
		tenant: Tenant{Name: name, Storage: new(effects.TenantStorage)}, account: t.machine.NewAccount(name, limits),
	}
	scope.forget = func() { t.forget(name, o) }
	if err = scope.derive(h, options); err == nil {
		err = scope.setQuota(limits, quota)
	}
	if err != nil {
		o.err = invalidOr(fmt.Errorf("scope %q: %w", name, errors.Join(err, scope.Close())))
		return
	}
	o.host, o.err = scope, nil
}

// derive gives a new scope what it takes from its host, and what it has instead.
func (h *Host) derive(root *Host, options []HostOption) (err error) {
	if common := h.tenancy.options; common != nil {
		first, err := common(h.tenant)
		if err != nil {
			return err
		}
		options = slices.Concat(first, options)
	}
	config := h.gather(options)
	if err := config.checkForScope(); err != nil {
		return err
	}
	if root.journal != nil && config.journal == nil {
		return errors.New("the host keeps a journal, so the scope needs one of its own; see effc.WithScopeOptions")
	}
	if err := h.deriveHandlers(root, config.handlers); err != nil {
		return err
	}
	h.own = config.within(root.own)
	if h.policy, err = h.narrowed(root.policy, config.grant); err != nil {
		return err
	}
	return h.openStores(config)
}

func (c *hostConfig) checkForScope() error {
	for option, given := range map[string]bool{
		"WithDirectories": c.cacheDir != "" || c.stateDir != "", "WithProgress": c.progress != nil, "WithCapacity": c.capacity != nil,
		"WithPools": c.pools != nil, "WithLauncher": c.launcher != nil, "WithScopeOptions": c.scopeOptions != nil,
		"WithProvider": len(c.providers) > 0, "WithProtected": len(c.protected) > 0, "WithActors": c.actors != nil,
	} {
		if given {
			return fmt.Errorf("effc.%s is for the host, and not for one scope", option)
		}
	}
	return nil
}

// within keeps a scope's own approver and principal, and its host's where it has none.
func (g grant) within(host grant) grant {
	if g.ask == nil {
		g.ask = host.ask
	}
	if g.announce == nil {
		g.announce = host.announce
	}
	if g.principal == "" {
		g.principal = host.principal
	}
	g.leases = slices.Concat(host.leases, g.leases)
	return g
}

func (h *Host) setQuota(limits admission.Limits, quota Quota) error {
	if quota.Storage > 0 && h.unmeasured != "" {
		return invalidf("a quota of storage cannot be kept, since %s has no method Stored", h.unmeasured)
	}
	h.account.SetLimits(limits)
	h.tenant.Storage.SetLimit(quota.Storage)
	return nil
}

// measure counts a store against the scope's quota.
func (h *Host) measure(store any, name string) {
	if measurable, ok := store.(effects.Measurable); !ok {
		h.unmeasured = name
	} else if h.tenant.Storage != nil {
		h.tenant.Storage.Include(measurable)
	}
}

// CheckConfinement fails if the host cannot give the level that its contract requires, and so can run nothing.
func (h *Host) CheckConfinement() error {
	return h.tenancy.supply.CheckConfinement(h.policy.Confinement)
}

// Tenant says whose scope the host is. For one that NewHost made, the name is empty.
func (h *Host) Tenant() Tenant { return h.tenant }

// Scopes lists the host's open scopes, by name. A scope has none.
func (h *Host) Scopes() (scopes []*Host) {
	if h != h.tenancy.root {
		return nil
	}
	h.tenancy.mutex.Lock()
	defer h.tenancy.mutex.Unlock()
	for o := range maps.Values(h.tenancy.scopes) {
		if scope := o.opened(); scope != nil {
			scopes = append(scopes, scope)
		}
	}
	slices.SortFunc(scopes, func(a, b *Host) int { return strings.Compare(a.tenant.Name, b.tenant.Name) })
	return scopes
}

// FindScope gives the host's scope of that name, or nil if it is not open.
func (h *Host) FindScope(name string) *Host {
	if h != h.tenancy.root {
		return nil
	}
	h.tenancy.mutex.Lock()
	defer h.tenancy.mutex.Unlock()
	if o := h.tenancy.scopes[name]; o != nil {
		return o.opened()
	}
	return nil
}

func (o *opening) opened() *Host {
	select {
	case <-o.done:
		return o.host
	default:
		return nil
	}
}

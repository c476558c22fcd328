package effc

import (
	"context"
	"encoding/json"
	"io"

	"github.com/effc/effc/contract"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/runner"
)

type (
	// Contract says who provides each effect, which operations are allowed, and what a run may spend.
	Contract = contract.Contract
	// Budget bounds one run.
	Budget = effects.Budget
	// Provider makes handlers of one kind from the entries of a contract.
	Provider = effects.Provider
)

// LoadContract reads a contract from a YAML or JSON file.
func LoadContract(path string) (*Contract, error) {
	loaded, err := contract.Load(path)
	return loaded, withStatus(StatusInvalid, err)
}

// ParseContract reads a contract's text. Errors cite path, and relative paths start from its directory.
func ParseContract(path string, text []byte) (*Contract, error) {
	parsed, err := contract.Parse(path, text)
	return parsed, withStatus(StatusInvalid, err)
}

// HostOption configures NewHost.
type HostOption interface{ configureHost(*hostConfig) }

// RunOption configures Program.Run.
type RunOption interface{ configureRun(*runConfig) }

// Option configures a host or a single run.
type Option interface {
	HostOption
	RunOption
}

// CompileOption configures Host.Compile.
type CompileOption func(*compileConfig)

// grant is what a host, or one run, gives to scripts.
type grant struct {
	handlers []Handler
	contract *Contract
	// restricted is set even for a nil contract, so that a contract that failed to load does not allow everything.
	restricted bool
	limits     []func(*Budget)
	// context is the JSON that conditions see, unless fault says why it could not be made.
	context []byte
	fault   error
	leases  []string

	principal string
	ask       func(context.Context, Pending) (bool, error)
	announce  func(Pending)
}

type hostConfig struct {
	grant
	providers          map[string]Provider
	cacheDir, stateDir string
	progress           io.Writer
	journal            func(*Host) (*journal.Journal, error)
	capacity           *Capacity
	protected          []string
	launcher           Launcher
	pools              *Pools
	scopeOptions       func(Tenant) ([]HostOption, error)
	closers            []func() error
	amongMachines      bool
	actors             *actorConfig
}

type runConfig struct {
	grant
	id, entry     string
	output, trace io.Writer
	note          json.RawMessage
	accepted      func()
	// decider keeps the accounts of a child run, and parent is the key of the call that started it.
	decider *effects.Decider
	parent  string
	// flow holds a child's rules about labels, and parentCall the labels of the call that started it.
	flow       *effects.FlowRules
	parentCall *effects.CallMarks
	// author holds the labels that the session had when the run started.
	session *Session
	author  Labels
	// dialogue is nil unless the run is one input of a Dialogue.
	dialogue *runner.Dialogue
	// turn is set for a call of an actor, which alone has a key or discards anything.
	turn    *turn
	key     string
	discard []string
}

func newRunConfig(options []RunOption) runConfig {
	if len(options) == 0 {
		return runConfig{} // the other is on the heap, which a call of an actor would notice
	}
	var config runConfig
	for _, option := range options {
		option.configureRun(&config)
	}
	return config
}

type compileConfig struct {
	portable, trace, actor bool
	// suggest has a rejection say what the contract lacks.
	suggest bool
}

type (
	grantOption func(*grant)
	hostOption  func(*hostConfig)
	runOption   func(*runConfig)
)

func (o grantOption) configureHost(c *hostConfig) { o(&c.grant) }
func (o grantOption) configureRun(c *runConfig)   { o(&c.grant) }
func (o hostOption) configureHost(c *hostConfig)  { o(c) }
func (o runOption) configureRun(c *runConfig)     { o(c) }

// WithHandlers provides effects. On a run, each stands in for the host's handler of the same effect.
// The caller keeps the duty to close them.
func WithHandlers(handlers ...Handler) Option {
	return grantOption(func(g *grant) { g.handlers = append(g.handlers, handlers...) })
}

// WithContract says what is allowed. A host without one allows every operation of its handlers, within the default
// budget. On a run it can only take away: a call must be allowed by the host's contract and by this one.
func WithContract(c *Contract) Option {
	return grantOption(func(g *grant) { g.contract, g.restricted = c, true })
}

// WithBudget changes the budget that the contract gives. On a run, a limit can only go down.
func WithBudget(change func(*Budget)) Option {
	return grantOption(func(g *grant) { g.limits = append(g.limits, change) })
}

// WithProvider lets the contract's `handlers` name a kind of handler, such as fs.Provide under "fs".
func WithProvider(kind string, provider Provider) HostOption {
	return hostOption(func(c *hostConfig) { c.providers[kind] = provider })
}

// WithDirectories says where built programs and the signing key are kept. An empty name keeps the default, which
// EFFC_CACHE_DIR and EFFC_STATE_DIR can set.
func WithDirectories(cache, state string) HostOption {
	return hostOption(func(c *hostConfig) { c.cacheDir, c.stateDir = cache, state })
}

// WithProtected keeps files and directories from every script, even under a mount, as effc's own are kept.
func WithProtected(paths ...string) HostOption {
	return hostOption(func(c *hostConfig) { c.protected = append(c.protected, paths...) })
}

// WithProgress reports the one-time build of the runtime to w.
func WithProgress(w io.Writer) HostOption {
	return hostOption(func(c *hostConfig) { c.progress = w })
}

// WithEntry runs an `export fun` instead of main.
func WithEntry(name string) RunOption {
	return runOption(func(c *runConfig) { c.entry = name })
}

// WithOutput sends the script's output to w as it is printed, instead of to Result.Output.
func WithOutput(w io.Writer) RunOption {
	return runOption(func(c *runConfig) { c.output = w })
}

// WithTrace sends the trace of a Traced program to w.
func WithTrace(w io.Writer) RunOption {
	return runOption(func(c *runConfig) { c.trace = w })
}

// Portable links the script with go-plugin's net/rpc server, so that any go-plugin host can start it.
func Portable() CompileOption { return func(c *compileConfig) { c.portable = true } }

// Traced makes the program report each operation, the handler that takes it, and each resumption. See WithTrace.
func Traced() CompileOption { return func(c *compileConfig) { c.trace = true } }

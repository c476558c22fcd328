package effc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/runner"
)

const (
	spawnKind      = "spawn"
	spawnOperation = "run"
	// usualParallel is how many children of one run may be alive at once, unless the contract says otherwise.
	usualParallel = 4
)

type spawnArgs struct {
	Script   string          `json:"script" doc:"The child's source."`
	Contract string          `json:"contract,omitempty" doc:"YAML or JSON. The child may do only what both this and its parent's contract allow."`
	Input    json.RawMessage `json:"input,omitempty" doc:"The arguments of the child's main, by name."`
}

// ChildRun is what a script learns of a child that it ran with the spawn effect.
type ChildRun struct {
	Status string          `json:"status" doc:"ok, failed, rejected, denied, exhausted, unverified, invalid or busy"`
	Result json.RawMessage `json:"result"`
	Output string          `json:"output"`
	Error  *string         `json:"error"`
	Fuel   int64           `json:"fuel" doc:"What the child and its descendants used."`
}

// spawner runs child scripts on its host.
type spawner struct {
	host     *Host
	parallel int64
}

func (h *Host) provideSpawn(setup effects.Setup) (Handler, error) {
	settings := struct {
		Parallel int64 `json:"parallel"`
	}{usualParallel}
	if err := setup.Settings.Decode(&settings); err != nil {
		return nil, err
	}
	if settings.Parallel < 1 {
		return nil, setup.Settings.Fault(errors.New("parallel must be at least 1"), "parallel")
	}
	h.spawning = append(h.spawning, effects.Qualify(setup.Effect, spawnOperation))
	return Effect(setup.Effect,
		Doc("Runs other scripts, with no more authority than this one and on its budget."),
		Op(spawnOperation, spawner{h, settings.Parallel}.spawn, Doc("Compiles and runs a child script, and waits for its end.")),
	), nil
}

func (p *Program) maySpawn() bool {
	return slices.ContainsFunc(p.host.spawning, func(name string) bool { return slices.Contains(p.built.Manifest.Effects, name) })
}

// family is one run's children.
type family struct {
	// inherited is the parent's own handlers and approver, which serve its children too.
	inherited grant

	mutex   sync.Mutex
	changed sync.Cond
	alive   int64
	ended   bool
	// writes holds those of the children that have ended, and of their descendants.
	writes []Write
}

type familyKey struct{}

// withFamily lets the run have children. end follows the run's own end, and gives their writes once theirs have come too.
func withFamily(ctx context.Context, parent grant) (_ context.Context, end func() []Write) {
	f := &family{inherited: grant{handlers: parent.handlers, ask: parent.ask, announce: parent.announce, principal: parent.principal}}
	f.changed.L = &f.mutex
	ctx, cancel := context.WithCancel(context.WithValue(ctx, familyKey{}, f))
	return ctx, func() []Write {
		cancel()
		f.mutex.Lock()
		defer f.mutex.Unlock()
		for f.ended = true; f.alive > 0; {
			f.changed.Wait()
		}
		return f.writes
	}
}

// admit waits for a child's turn, and lends it its budget. A limit that the child's contract is silent on gets an
// even share of what is left, so that there is some for each sibling that could be alive beside it.
func (f *family) admit(parent *effects.Decider, narrower effects.Policy, parallel int64) (*effects.Decider, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for f.alive >= parallel {
		f.changed.Wait()
	}
	if f.ended {
		return nil, context.Canceled
	}
	lendable, sharers := parent.Lendable(), max(min(parallel-f.alive, parent.Left(effects.Children)), 1)
	for _, resource := range effects.LentResources() {
		if limit := narrower.Budget.Limit(resource); *limit == unstated {
			*limit = *lendable.Limit(resource) / sharers
		}
	}
	child, err := parent.Child(narrower)
	if err == nil {
		f.alive++
	}
	return child, err
}

func (f *family) release(child *effects.Decider, ended *Result) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	used := Budget{Fuel: ended.Usage.Fuel, Output: int64(len(ended.Output))}
	if ended.Status == StatusExhausted || ended.Status == StatusCancelled || ended.Status == StatusInternal {
		used.Fuel = child.Policy().Own().Fuel // a process that was killed may have used more than it last noted
	}
	child.Settle(used)
	f.writes = append(f.writes, journal.MadeBy(ended.RunID, ended.Writes)...)
	f.alive--
	f.changed.Broadcast()
}

func (s spawner) spawn(ctx context.Context, args spawnArgs) (ChildRun, error) {
	parent := effects.DeciderOf(ctx)
	f, inRun := ctx.Value(familyKey{}).(*family)
	if !inRun || parent == nil {
		return ChildRun{}, errors.New("only a running script can have children")
	}
	narrower, err := s.host.childPolicy(parent.Policy(), args.Contract)
	if err != nil {
		return ChildRun{}, &HostError{Code: "invalid_contract", Message: err.Error()}
	}
	child, err := f.admit(parent, narrower, s.parallel)
	if err != nil {
		return ChildRun{}, err
	}
	ended := new(Result)
	defer func() { f.release(child, ended) }()
	offer := s.host.offerUnder(child.Policy())
	offer.AutoImport = offer.AutoImport || narrower.AutoImport
	call := effects.CallOf(ctx)
	offer.Flow = s.host.childRules(child.Policy(), narrower, call.Marks)
	program, err := s.host.compile(ctx, []Source{{Name: "child.effc", Text: []byte(args.Script)}}, compileConfig{}, offer)
	if err == nil {
		defer program.Close()
		config := runConfig{grant: f.inherited, decider: child, parent: call.Key, flow: offer.Flow, parentCall: call.Marks}
		ended, err = program.runChild(ctx, args.Input, config)
	}
	return childRun(ended, child.Spent(), err)
}

// unstated marks a limit that a child's contract leaves to its parent.
const unstated = -1

// childPolicy reads a child's contract against the operations that its parent has, so its errors name no others.
func (h *Host) childPolicy(parent effects.Policy, text string) (effects.Policy, error) {
	base := parent.Budget
	base.Children = 0
	for _, resource := range effects.LentResources() {
		*base.Limit(resource) = unstated
	}
	var signatures []Signature
	for _, signature := range h.signatures {
		signatures = append(signatures, signature.Filter(func(op effects.Operation) bool {
			return parent.Allows(effects.Qualify(signature.Name, op.Name))
		}))
	}
	return narrowing("the child's contract", []byte(text), signatures, base)
}

func (p *Program) runChild(ctx context.Context, input json.RawMessage, config runConfig) (*Result, error) {
	err := p.checkPins(config.decider.Policy())
	var ended *Result
	if err == nil {
		ended, err = p.run(ctx, input, config)
	}
	if ended == nil {
		ended = new(Result)
	}
	return ended, err
}

// childRun reports a child's end as a value, unless the parent must not go on without knowing what it wrote.
func childRun(ended *Result, descendants Budget, err error) (ChildRun, error) {
	status := StatusOf(err)
	inDoubt := slices.ContainsFunc(ended.Writes, func(w Write) bool { return w.Outcome == runner.Unknown })
	switch {
	case inDoubt, status == StatusCancelled && len(ended.Writes) > 0:
		return ChildRun{}, fmt.Errorf("the child was interrupted in its writes: %w", effects.ErrOutcomeUnknown)
	case status == StatusCancelled:
		return ChildRun{}, errors.New("the child was stopped before it wrote anything")
	}
	run := ChildRun{Status: string(status), Result: ended.Value, Output: ended.Output, Fuel: ended.Usage.Fuel + descendants.Fuel}
	if err != nil {
		run.Error = new(err.Error())
	}
	return run, nil
}

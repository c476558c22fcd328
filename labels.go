package effc

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/labelstore"
	"github.com/effc/effc/runner"
	"github.com/effc/effc/typecheck"
)

type (
	// Labels is a sorted set of the labels that a contract gives to data.
	Labels = effects.Labels
	// CallFlow is what can reach one call in a script.
	CallFlow = effects.CallFlow
)

// mostProofs bounds what a program remembers of the rules that it has been checked under.
const mostProofs = 64

// flowRules is what a script must be proved to keep under a policy, or nil if that has no labels.
func (h *Host) flowRules(policy effects.Policy) *effects.FlowRules {
	rules := policy.FlowRules(h.signatures)
	if rules != nil {
		h.separateActorStores(rules)
	}
	for _, name := range h.spawning {
		if rules != nil && policy.Allows(name) {
			flow := rules.Operations[name]
			flow.Delegates, flow.Stores, flow.Writes = "contract", nil, true
			rules.Operations[name] = flow
		}
	}
	return rules
}

// childRules starts a child with the labels of what its parent made it from. It answers to the parent, not the caller.
func (h *Host) childRules(policy, own effects.Policy, call *effects.CallMarks) *effects.FlowRules {
	rules := h.flowRules(policy)
	if rules == nil {
		return nil
	}
	rules.Input, rules.ResultNotAfter = own.Input, own.ResultNotAfter
	if flow := call.Flow(); flow != nil {
		rules.Author, rules.Before, rules.Decided = flow.From["script"].Union(flow.From["contract"]), flow.After, flow.From[effects.WholeCall]
		rules.Input = rules.Input.Union(effects.LabelMap{effects.WholeValue: flow.From["input"]})
	}
	return rules
}

func (h *Host) labelMemory() labelstore.Memory {
	if h.tenancy.amongMachines {
		return unsharedLabels{h.storedLabels()}
	}
	return h.storedLabels()
}

func (h *Host) storedLabels() labelstore.Memory {
	in := func(dir string) labelstore.Store {
		return func() (string, error) { return filepath.Join(dir, "labels", labelstore.Version), h.stateDir.missing }
	}
	if h.tenant.Name == "" {
		return in(h.stateDir.path)
	}
	return labelstore.Layered{Store: in(h.tenant.Directory(h.stateDir.path)), Common: in(h.stateDir.path)}
}

// mayCopyLabelled reports whether the program could store what another run has labelled. It must then be followed
// even if its own contract has no labels, or the copy would have none.
func (p *Program) mayCopyLabelled() bool {
	stores := slices.ContainsFunc(p.host.handlers, func(handler Handler) bool {
		if _, keeps := handler.(effects.Keeper); !keeps {
			return false
		}
		signature := handler.Signature()
		return slices.ContainsFunc(signature.Operations, func(op effects.Operation) bool {
			return !op.ReadOnly && (p.maySpawn() || slices.Contains(p.built.Manifest.Effects, effects.Qualify(signature.Name, op.Name)))
		})
	})
	return stores && p.host.labelMemory().InUse()
}

// startMarks proves the script under a run's own rules, and under the labels of the stored data that it names.
func (p *Program) startMarks(ctx context.Context, request *runner.Request, config runConfig) (err error) {
	if config.turn != nil {
		return config.turn.startMarks(ctx, request)
	}
	rules := config.flow
	if config.decider == nil {
		if rules = p.host.flowRules(request.Policy); rules != nil {
			rules.Author = config.author
		}
	}
	if rules == nil {
		return nil
	}
	return p.mark(ctx, request, rules, config.parentCall.Run())
}

func (p *Program) mark(ctx context.Context, request *runner.Request, rules *effects.FlowRules, parent *effects.Marks) (err error) {
	prove := func(rules *effects.FlowRules) (*effects.FlowProof, error) { return p.prove(ctx, rules) }
	if request.Marks, err = effects.NewMarks(rules, prove, p.host.labelMemory(), parent); err != nil {
		return err
	}
	return request.Marks.Foresee(request.Handlers)
}

// proofs holds what a program has been shown to keep, beyond the rules in its manifest.
type proofs struct {
	mutex sync.Mutex
	// byRules may be read without the mutex. It has count entries.
	byRules sync.Map
	count   int
	checked *typecheck.Result
	// offer is what the program was compiled against. It is nil for one that was loaded.
	offer *typecheck.Host
}

// ready gives a proof that takes neither work nor waiting.
func (known *proofs) ready(digest string) *effects.FlowProof {
	if proof, found := known.byRules.Load(digest); found {
		return proof.(*effects.FlowProof)
	}
	return nil
}

func (p *Program) prove(ctx context.Context, rules *effects.FlowRules) (*effects.FlowProof, error) {
	digest := rules.Digest()
	if built := p.built.Manifest.Flow; built != nil && built.Rules == digest {
		return built, nil
	}
	known := &p.proofs
	if proof := known.ready(digest); proof != nil {
		return proof, nil
	}
	return compileStage(ctx, p.host, func() (_ *effects.FlowProof, err error) {
		known.mutex.Lock()
		defer known.mutex.Unlock()
		if proof := known.ready(digest); proof != nil {
			return proof, nil
		}
		if known.checked == nil {
			if known.checked, err = p.checkAgain(); err != nil {
				return nil, err
			}
		}
		proof, diagnostics := known.checked.Prove(rules)
		if proof != nil {
			if known.count++; known.count > mostProofs {
				known.byRules.Clear()
				known.count = 1
			}
			known.byRules.Store(digest, proof)
		}
		return proof, diagnostics.Err()
	})
}

// checkAgain gives the program's script as the checker sees it. For a loaded artifact that must translate to the very
// Go in it, or what was proved would be about another program.
func (p *Program) checkAgain() (*typecheck.Result, error) {
	if p.proofs.offer != nil {
		offer := *p.proofs.offer
		offer.Flow = nil
		checked, diagnostics := check(p.built.Sources, offer)
		return checked, diagnostics.Err()
	}
	for _, policy := range []effects.Policy{p.host.policy, effects.AllowAll(p.host.signatures...)} {
		for _, policy.AutoImport = range []bool{policy.AutoImport, !policy.AutoImport} {
			offer := p.host.offerUnder(policy)
			offer.Actor = p.built.Manifest.Actor != nil
			if offer.Flow = nil; len(p.built.Sources) > 0 && p.translatesAsBuilt(offer) {
				checked, diagnostics := check(p.built.Sources, offer)
				return checked, diagnostics.Err()
			}
		}
	}
	return nil, withStatus(StatusUnverified, errors.New("the artifact was not proved under these label rules, and cannot be checked "+
		"again, since it was built by another version of effc or for other declarations; build it again with this contract"))
}

func (p *Program) translatesAsBuilt(offer typecheck.Host) bool {
	return slices.ContainsFunc([]bool{false, true}, func(trace bool) bool {
		checked, _ := check(p.built.Sources, offer)
		if checked == nil {
			return false
		}
		generated, err := codegen.Generate(checked.Program, checked.Manifest, codegen.Options{Trace: trace})
		return err == nil && bytes.Equal(generated, p.built.Go)
	})
}

// guardedCalls gives what can reach each call that writes or has a limit on labels, with the labels that stored data
// has today.
func (h *Host) guardedCalls(checked *typecheck.Result, rules *effects.FlowRules) ([]CallFlow, error) {
	if rules == nil {
		return nil, nil
	}
	marks, err := effects.NewMarks(rules, func(wanted *effects.FlowRules) (*effects.FlowProof, error) {
		if wanted == rules {
			return checked.Manifest.Flow, nil
		}
		proof, diagnostics := checked.Prove(wanted)
		return proof, diagnostics.Err()
	}, h.labelMemory(), nil)
	if err == nil {
		err = marks.Foresee(h.handlers)
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(marks.Proof().Calls), func(call CallFlow) bool {
		limited := slices.ContainsFunc(slices.Concat(h.policy.Allow[call.Operation]...), func(r *effects.Rule) bool { return r.Flow.Limits() })
		return !limited && !rules.Operations[call.Operation].Writes
	}), nil
}

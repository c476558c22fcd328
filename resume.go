package effc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/runner"
)

// Resume goes on with a run that was suspended or cancelled, or whose host died. Calls that have an answer are not
// made again. The rest are judged by this host's contract, and by whatever narrowed the run when it started; what it
// has spent stays spent. The result's output is only what is new.
//
// A run that has ended for good is left as it is, and its recorded end is returned.
func (h *Host) Resume(ctx context.Context, runID string, options ...RunOption) (*Result, error) {
	config := newRunConfig(options)
	return h.withRun(ctx, runID, config.session, func(ctx context.Context, run *journal.Run) (*Result, error) {
		if !run.Resumable() && run.Start().Parent == "" {
			return runner.Recorded(run)
		}
		program, err := h.programOf(ctx, run)
		if err != nil {
			return nil, err
		}
		defer program.Close()
		request, err := program.resumption(ctx, run, config)
		if err != nil {
			return nil, err
		}
		return h.running(ctx, request.Policy.Budget, config, func(ctx context.Context) (*Result, error) {
			ctx, endFamily := withFamily(ctx, config.grant)
			defer endFamily()
			return program.loaded.Resume(ctx, run, request)
		})
	})
}

// Replay runs a recorded run again on its recorded answers, and calls no handler. It prints and ends as the run did.
// If the script does anything else, the error wraps ErrDiverged. Only WithOutput, WithTrace and InSession apply.
func (h *Host) Replay(ctx context.Context, runID string, options ...RunOption) (*Result, error) {
	config := newRunConfig(options)
	return h.withRun(ctx, runID, config.session, func(ctx context.Context, run *journal.Run) (*Result, error) {
		program, err := h.programOf(ctx, run)
		if err != nil {
			return nil, err
		}
		defer program.Close()
		return h.running(ctx, run.Budget, config, func(ctx context.Context) (*Result, error) {
			return program.loaded.Replay(ctx, run, config.output, config.trace)
		})
	})
}

// ErrDiverged says that a script that was replayed or resumed did not do what its journal has.
var ErrDiverged = runner.ErrDiverged

func (h *Host) withRun(ctx context.Context, id string, session *Session, work func(context.Context, *journal.Run) (*Result, error)) (*Result, error) {
	var result *Result
	err := h.withJournal(func(j *journal.Journal) error {
		ctx, leave, err := h.life.enter(ctx)
		if err != nil {
			return err
		}
		defer leave()
		run, err := j.ReadWhole(ctx, id)
		if err != nil {
			return err
		}
		if result, err = session.sees(work(ctx, run)); result == nil {
			return err
		}
		inherited, unread := j.WritesUnder(context.WithoutCancel(ctx), run, journal.AnyCall)
		if result.Writes = append(result.Writes, inherited...); unread != nil {
			result.Status = StatusInternal
			return withStatus(StatusInternal, errors.Join(err, fmt.Errorf("cannot list the writes of the run's children: %w", unread)))
		}
		return err
	})
	return neverNil(result, err)
}

// programOf loads the artifact that the journal keeps. The run's signed chain vouches for it.
func (h *Host) programOf(ctx context.Context, run *journal.Run) (*Program, error) {
	body, err := h.journal.Artifact(ctx, run)
	if err != nil {
		return nil, err
	}
	built, err := artifact.Unmarshal(body)
	if err != nil {
		return nil, withStatus(StatusUnverified, err)
	}
	return h.newProgram(built)
}

// keptGrant is what narrowed a run apart from its host's contract. Resuming must not shed any of it.
type keptGrant struct {
	Budget       Budget   `json:"budget"`
	Leases       []string `json:"leases,omitempty"`
	ContractFile string   `json:"contract_file,omitempty"`
	Contract     *string  `json:"contract,omitempty"`
	// StandIns names the effects for which the run had handlers of its own.
	StandIns []string `json:"stand_ins,omitempty"`
	// Author and Input hold the labels that the script and its input came with.
	Author Labels           `json:"author,omitempty"`
	Input  effects.LabelMap `json:"input,omitempty"`
}

func (h *Host) keepGrant(g runConfig, policy effects.Policy) (json.RawMessage, error) {
	kept := keptGrant{
		Budget: policy.Budget, Leases: slices.Concat(h.own.leases, g.leases), StandIns: effectNames(g.handlers),
		Author: g.author, Input: policy.Input,
	}
	if g.contract != nil {
		kept.ContractFile, kept.Contract = g.contract.File(), new(string(g.contract.Text()))
	}
	return json.Marshal(kept)
}

func effectNames(handlers []Handler) (names []string) {
	for _, handler := range handlers {
		names = append(names, handler.Signature().Name)
	}
	return names
}

// resumption narrows today's request by the grant that the run started with.
func (p *Program) resumption(ctx context.Context, run *journal.Run, config runConfig) (runner.Request, error) {
	var kept keptGrant
	origin, err := run.Origin()
	if err == nil {
		err = json.Unmarshal(origin.Grant, &kept)
	}
	if err != nil {
		return runner.Request{}, withStatus(StatusUnverified, fmt.Errorf("run %s has no readable grant: %w", run.ID, err))
	}
	config.context = origin.Context
	request, err := p.request(config)
	if err != nil {
		return request, err
	}
	for _, effect := range kept.StandIns {
		if !slices.Contains(effectNames(config.handlers), effect) {
			return request, invalidf("run %s had its own handler for %q; pass one with effc.WithHandlers", run.ID, effect)
		}
	}
	first := grant{leases: kept.Leases, limits: []func(*Budget){func(b *Budget) { *b = b.Min(kept.Budget) }}}
	if first.restricted = kept.Contract != nil; first.restricted {
		if first.contract, err = ParseContract(kept.ContractFile, []byte(*kept.Contract)); err != nil {
			return request, err
		}
	}
	original, err := p.policyFor(first)
	if err != nil {
		return request, err
	}
	request.Policy, config.author = request.Policy.Narrow(original), kept.Author
	request.Policy.Input = request.Policy.Input.Union(kept.Input)
	err = p.startMarks(ctx, &request, config)
	return request, err
}

package effc

import (
	"context"
	"fmt"
	"slices"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/runner"
	"github.com/effc/effc/typecheck"
)

// Dialogue is a script that is given one input at a time, as in a REPL. To the contract it is one run: limits, labels and
// handles last from input to input.
//
// Each input runs in a new process, which first computes the earlier ones again from the answers that they got. Their
// calls reach no handler and their output is not shown, but their fuel is spent again. It is not safe for concurrent use.
type Dialogue struct {
	host      *Host
	runs      *runner.Dialogue
	sources   []Source
	abandoned []int
	entered   int
}

// NewDialogue starts a dialogue, in which every allowed effect is imported.
func (h *Host) NewDialogue() *Dialogue { return &Dialogue{host: h, runs: runner.NewDialogue(h.policy)} }

// Enter runs one input, and prints the value of its last expression. An input may declare a name again; earlier code keeps
// the old meaning. One that is rejected or fails declares and assigns nothing, but what its calls did stays done.
// Of the options, only WithOutput and OnAsk apply.
func (d *Dialogue) Enter(ctx context.Context, text []byte, options ...RunOption) (*Result, error) {
	d.entered++
	earlier, offer := d.Script()
	sources := copySources(append(earlier, Source{Name: fmt.Sprint("input-", d.entered), Text: text}))
	program, err := d.host.compile(ctx, sources, compileConfig{}, offer)
	if err != nil {
		return neverNil(nil, err)
	}
	defer program.Close()
	given := newRunConfig(options)
	config := runConfig{grant: grant{ask: given.ask}, output: given.output, dialogue: d.runs}
	result, err := neverNil(program.run(ctx, nil, config))
	if err != nil && result.Usage.Calls > 0 {
		d.abandoned = append(d.abandoned, len(d.sources))
	}
	if err == nil || result.Usage.Calls > 0 {
		d.sources = sources
	}
	return result, err
}

// Script gives what the checker needs to judge a further input, which goes after the sources.
func (d *Dialogue) Script() ([]Source, typecheck.Host) {
	offer := d.host.Offer()
	offer.AutoImport, offer.Dialogue = true, &typecheck.Dialogue{Abandoned: slices.Clone(d.abandoned)}
	return slices.Clone(d.sources), offer
}

// Close releases the handles and the state that handlers keep for the dialogue.
func (d *Dialogue) Close() error { return d.runs.Close() }

// join makes a run a part of a dialogue, which may be nil. One that can call no handler leaves no evidence.
func (p *Program) join(dialogue *runner.Dialogue, request *runner.Request) {
	callsHost := slices.ContainsFunc(p.Manifest().Effects, func(name string) bool { return name != effects.ConsoleWrite })
	if request.Dialogue = dialogue; dialogue != nil && !callsHost {
		request.Journal = nil
	}
}

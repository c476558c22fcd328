package journal

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/effc/effc/effects"
)

// Filter chooses runs. Its zero fields choose all.
type Filter struct {
	// Since and Until bound the start.
	Since, Until   time.Time
	Parent, Status string
	// Operation and Decision must be true of one and the same call. Operation is a pattern such as "mail.*".
	Operation string
	Decision  effects.Verdict
	// Limit is the most runs to give.
	Limit int
}

// Chooses reports whether a call has the filter's operation, and had its decision at any time.
func (f Filter) Chooses(event *Event) bool {
	matches, _ := path.Match(f.Operation, event.Operation) // a malformed pattern matches nothing
	return event.Decision != "" && (f.Operation == "" || matches) && (f.Decision == "" || f.Decision == event.Decision)
}

func (f Filter) choosesRun(run *Run) bool {
	return (f.Parent == "" || f.Parent == run.Start().Parent) && (f.Status == "" || f.Status == run.Status()) &&
		(f.Operation == "" && f.Decision == "" || slices.ContainsFunc(run.Events, func(e Event) bool { return f.Chooses(&e) }))
}

// List gives the chosen runs, newest first. It reads only their facts, and does not verify them.
func (j *Journal) List(ctx context.Context, filter Filter) ([]Summary, error) {
	ids, err := j.store.Runs(ctx, filter.Since, filter.Until)
	if err != nil {
		return nil, err
	}
	summaries := []Summary{}
	for _, id := range ids {
		run, err := j.skim(ctx, id)
		if errors.Is(err, ErrNotFound) {
			continue // a store may name a run just before it has the first block
		} else if err != nil {
			return nil, err
		}
		if !filter.choosesRun(run) {
			continue
		}
		if summaries = append(summaries, run.Summary()); len(summaries) == filter.Limit {
			break
		}
	}
	return summaries, nil
}

// skim gives a run that cannot be read the status Damaged, so that it does not hide the others.
func (j *Journal) skim(ctx context.Context, id string) (*Run, error) {
	blocks, err := j.blocks(ctx, id, false)
	if err != nil {
		return nil, err
	}
	end := head{run: id}
	if len(blocks) > 0 {
		end.hash = blocks[len(blocks)-1].Hash
	}
	events, _ := end.decode(blocks) // newRun refuses a run without events
	if run, err := newRun(end, events); err == nil {
		return run, nil
	}
	return newRun(end, []Event{{Kind: Started, Detail: &Detail{}}, {Kind: Ended, Detail: &Detail{Status: Damaged}}})
}

// AnyCall stands for all the calls of a run.
const AnyCall = 0

// offspring lists the runs that descend from a call, oldest first.
func (j *Journal) offspring(ctx context.Context, ancestor *Run, call int64) (found []Summary, err error) {
	if budget := ancestor.Start().Budget; budget != nil && budget.Children == 0 {
		return nil, nil
	}
	meanwhile := Filter{Since: ancestor.Start().At.Time()}
	if ancestor.End != nil {
		const slack = time.Minute // for the clocks of other machines
		meanwhile.Until = ancestor.End.At.Time().Add(slack)
	}
	later, err := j.List(ctx, meanwhile)
	family := map[string]bool{}
	for _, run := range slices.Backward(later) {
		if family[run.Parent] || run.Parent == ancestor.ID && (call == AnyCall || call == run.ParentCall) {
			family[run.ID], found = true, append(found, run)
		}
	}
	return found, err
}

// Descendants reads the children of a run, and theirs.
func (j *Journal) Descendants(ctx context.Context, ancestor *Run) (runs []*Run, err error) {
	found, err := j.offspring(ctx, ancestor, AnyCall)
	if err != nil {
		return nil, err
	}
	for _, summary := range found {
		run, err := j.ReadWhole(ctx, summary.ID)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// WritesUnder lists the writes of the runs that descend from one of a run's calls, or from AnyCall.
func (j *Journal) WritesUnder(ctx context.Context, ancestor *Run, call int64) (writes []Write, err error) {
	found, err := j.offspring(ctx, ancestor, call)
	for _, run := range found {
		writes = append(writes, MadeBy(run.ID, run.Writes)...)
	}
	return writes, err
}

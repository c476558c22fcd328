package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/effc/effc/effects"
)

// Tail reads a run as it grows, and checks each block once. It is for one goroutine at a time.
type Tail struct {
	journal *Journal
	head    head
}

// Tail starts before the first event of a run, which need not have begun.
func (j *Journal) Tail(id string) *Tail { return &Tail{j, emptyChain(id)} }

// Next gives the events that have been committed since it was last called.
func (t *Tail) Next(ctx context.Context) ([]Event, error) {
	blocks, err := t.journal.store.Blocks(ctx, t.head.run, t.head.seq, true)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	next, events, err := t.journal.verify(t.head, blocks)
	if err == nil {
		t.head = next
	}
	return events, err
}

// End gives a status to a run that could go on and is not going to. Like Continue, it stops a process that still has
// the run before its next write. It does nothing to a run that has ended for good.
func (j *Journal) End(ctx context.Context, id, by, status, reason string) error {
	conclusion, _ := json.Marshal(Conclusion{Error: reason}) // strings always encode
	for {
		run, err := j.Read(ctx, id)
		if err != nil || !run.Resumable() {
			return err
		}
		used := &effects.Budget{Wall: run.Spent.Wall, Calls: int64(len(run.Calls))}
		if run.End != nil {
			used = run.End.Used
		}
		end := Event{Kind: Ended, At: MomentOf(time.Now()), Value: conclusion, Detail: &Detail{By: cmp.Or(by, "an operator"), Status: status, Used: used}}
		if _, err := j.append(ctx, run.head, []Event{end}, Durable); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

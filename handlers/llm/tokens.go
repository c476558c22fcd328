package llm

import (
	"cmp"
	"context"
	"math"
	"sync"

	"github.com/effc/effc/effects"
)

type unlimited struct{}

func (unlimited) Left() int64        { return math.MaxInt64 }
func (unlimited) Charge(int64) error { return nil }

func meterOf(ctx context.Context) effects.TokenMeter {
	return cmp.Or[effects.TokenMeter](effects.CallOf(ctx).Tokens, unlimited{})
}

// reservations holds what each run's requests in flight may come to cost. A cost is known only from the answer, so
// without them any number of concurrent calls could each spend all that is left.
type reservations struct {
	mu   sync.Mutex
	held map[*effects.Scope]int64
	// released is closed, and replaced, whenever a request ends.
	released chan struct{}
}

// reserve waits until the run can afford a request, or has no other in flight.
func (r *reservations) reserve(ctx context.Context, tokens int64) (release func(), err error) {
	run := effects.CallOf(ctx).Scope
	for {
		busy := r.try(run, tokens, meterOf(ctx))
		if busy == nil {
			return func() { r.release(run, tokens) }, nil
		}
		select {
		case <-busy:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (r *reservations) try(run *effects.Scope, tokens int64, meter effects.TokenMeter) (busy <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held == nil {
		r.held, r.released = map[*effects.Scope]int64{}, make(chan struct{})
	}
	if held := r.held[run]; held > 0 && tokens > meter.Left()-held {
		return r.released
	}
	r.held[run] += tokens
	return nil
}

func (r *reservations) release(run *effects.Scope, tokens int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held[run] -= tokens; r.held[run] == 0 {
		delete(r.held, run)
	}
	close(r.released)
	r.released = make(chan struct{})
}

// charge records tokens that have been used. If they pass the budget they take all that is left, so that no request
// that was waiting goes out before the run has ended.
func charge(meter effects.TokenMeter, used int64) error {
	err := meter.Charge(used)
	if err != nil {
		_ = meter.Charge(meter.Left()) // the run is ending whatever this says
	}
	return err
}

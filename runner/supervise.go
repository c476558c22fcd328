package runner

import (
	"context"
	"errors"
	"time"

	"github.com/effc/effc/guest/wire"
)

// errWall is the cause that a run's context has once its wall budget is spent.
var errWall = errors.New("the wall budget is exhausted")

// supervise takes a run from the launch of its guest to its result.
func supervise(ctx context.Context, p *Program, g *gateway, start []byte) (*Result, error) {
	began := time.Now()
	ctx, cancel := context.WithTimeoutCause(ctx, g.budget.Wall, errWall)
	defer cancel()

	var value []byte
	guest, err := launch(ctx, p, start)
	switch {
	case errors.Is(err, ErrClosed):
		return nil, &InputError{err}
	case err != nil && ctx.Err() != nil:
		err = interruption(ctx, g)
	case err != nil:
		err = internalf("cannot start the script's process: %w", err)
	default:
		value, err = attend(ctx, cancel, guest, g)
	}

	result := g.result()
	result.Usage.Wall = time.Since(began)
	var ending *Error
	switch {
	case err == nil:
		result.Status, result.Value = OK, value
	case errors.As(err, &ending):
		result.Status = ending.Status
	default:
		result = nil
	}
	return result, err
}

// attend waits for the guest's run to end in any way, and leaves nothing of it behind.
func attend(ctx context.Context, cancel context.CancelFunc, guest *guest, g *gateway) ([]byte, error) {
	defer guest.release()
	g.open(ctx, guest.conn)
	var interrupted error
	select {
	case <-g.readerDone:
	case <-g.refused:
	case <-ctx.Done():
	}
	// The context's end kills the guest, which the reader may be the first to notice.
	if ctx.Err() != nil {
		interrupted = interruption(ctx, g)
	}
	cancel()
	guest.stop()
	end, refusal := g.close()
	if end != nil && refusal == nil && interrupted == nil {
		return g.conclude(end)
	}
	if spool, err := guest.readSpool(); err == nil && end == nil {
		g.salvage(spool)
	}
	switch {
	case interrupted != nil:
		return nil, interrupted
	case refusal != nil:
		return nil, refusal
	}
	return nil, guest.causeOfDeath(g.budget)
}

func interruption(ctx context.Context, g *gateway) error {
	if errors.Is(context.Cause(ctx), errWall) {
		return exhausted(wire.BudgetWall, g.budget)
	}
	return stopped(ctx)
}

package runner

import (
	"context"
	"errors"

	"github.com/effc/effc/guest/wire"
)

// errWall is the cause that a run's context has once its wall budget is spent.
var errWall = errors.New("the wall budget is exhausted")

// supervise takes a run from the launch of its guest to its result.
func supervise(ctx context.Context, g *gateway) (*Result, error) { return oversee(ctx, g, attend) }

// oversee keeps the wall budget while attend deals with the guest, and then concludes the run.
func oversee(ctx context.Context, g *gateway, attend func(context.Context, context.CancelFunc, *gateway) ([]byte, error)) (*Result, error) {
	ctx, detach := g.decider.Attach(ctx)
	defer detach()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	g.clock.start(g.budget.Wall, func() { cancel(errWall) })

	value, err := attend(ctx, func() { cancel(nil) }, g)
	g.clock.stop()
	if g.turn != nil {
		err = g.endTurn(err)
	} else if closing := g.scope.Close(); closing != nil && err == nil {
		value, err = nil, internalf("cannot close what the run held: %w", g.request.Policy.Secrets.Error(closing))
	}

	result := g.result()
	if result.Value = value; err == nil {
		err = g.commitTurn(result)
	}
	err = g.finish(result, err)
	g.keepTurn(err)
	if _, refused := errors.AsType[*InputError](err); refused {
		return nil, err
	}
	return result, err
}

func statusOf(err error) Status {
	if ending, ok := errors.AsType[*Error](err); ok {
		return ending.Status
	}
	if err != nil {
		return invalid
	}
	return OK
}

// launch starts a guest for the run, or says why not as the end of the run.
func (g *gateway) launch(ctx context.Context) (*guest, error) {
	guest, err := launch(ctx, g)
	switch {
	case errors.Is(err, ErrClosed):
		return nil, &InputError{err}
	case err != nil && ctx.Err() != nil:
		return nil, interruption(ctx, g)
	case err != nil:
		return nil, internalf("cannot start the script's process: %w", err)
	}
	return guest, nil
}

// attend waits for a new guest's run to end in any way, and leaves nothing of it behind.
func attend(ctx context.Context, cancel context.CancelFunc, g *gateway) ([]byte, error) {
	guest, err := g.launch(ctx)
	if err != nil {
		return nil, err
	}
	g.open(ctx, guest.conn, wire.NewReader(guest.conn))
	return windUp(ctx, cancel, guest, g, g.awaitEnd(ctx, guest))
}

// awaitEnd reports whether the guest has told of its own end.
func (g *gateway) awaitEnd(ctx context.Context, guest *guest) (reported bool) {
	defer g.watchProcessor(ctx, guest)()
	select {
	case <-g.readerDone:
		return g.end != nil
	case <-g.refused:
	case <-ctx.Done():
	}
	return false
}

// windUp ends the guest, and gives the reason why its run is over.
func windUp(ctx context.Context, cancel context.CancelFunc, guest *guest, g *gateway, reported bool) ([]byte, error) {
	var interrupted error
	// The context's end kills the guest, which the reader may be the first to notice.
	if ctx.Err() != nil {
		interrupted = interruption(ctx, g)
	}
	guest.unbind()
	cancel()
	if reported && guest.warm {
		guest.kill()
		defer g.program.supply.dismiss(guest)
	} else {
		guest.stop()
		defer guest.release()
	}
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

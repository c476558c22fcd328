package runner

import (
	"context"
	"errors"

	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/journal"
)

// errFirstCall has the reader of an actor's call go on in a goroutine of its own.
var errFirstCall = errors.New("the guest has called its host")

// readUntilCall serves an actor's call on the caller's goroutine for as long as no handler, which may never return, has to
// run. That saves two switches of threads. It reports whether the reader is done.
func (g *gateway) readUntilCall(ctx context.Context, frames *wire.Reader) bool {
	err := g.read(ctx, frames, true)
	if errors.Is(err, errFirstCall) {
		if err = g.beginTurn(ctx); err == nil {
			return false
		}
		g.refuse(err)
	}
	g.endReading(err)
	return true
}

// beginTurn finds the handlers and starts the journal, which a call that asks nothing of its host does without.
func (g *gateway) beginTurn(ctx context.Context) (err error) {
	turn := g.request.turn
	if g.id == "" {
		g.id = journal.NewRunID()
	}
	if g.bindings, err = g.program.bind(g.request); err != nil || g.request.Journal == nil {
		return err
	}
	if g.request.Grant, err = turn.Grant(); err == nil {
		err = g.begin(ctx)
	}
	if err == nil && len(turn.unrecorded) > 0 {
		_, err = g.recordOutput(turn.unrecorded)
	}
	return err
}

// intend records that a write is about to be made. An actor must be held first: an intent that no handler followed
// would need an operator's word.
func (g *gateway) intend(c *call) error {
	if turn := g.request.turn; turn != nil {
		// The run must outlive the machine before the actor's record names it.
		if turn.Past == nil && !turn.held.Load() {
			if err := g.commit(c.decision(journal.Decided), journal.Durable); err != nil {
				return err
			}
		}
		if err := turn.Hold(g.id); err != nil {
			return err
		}
		turn.held.Store(true)
	}
	return g.commit(journal.Event{Kind: journal.Intended, Call: c.id}, journal.Durable)
}

// commitTurn follows the end of a guest that has returned.
func (g *gateway) commitTurn(result *Result) error {
	turn := g.request.turn
	if turn == nil || turn.Keeper == nil {
		return nil
	}
	if g.past != nil && !g.relivedPast() {
		return diverged("it ended early")
	}
	// Nothing takes effect whose decision is not on record.
	if err := g.evidence.Flush(); err != nil {
		return unrecorded(err)
	}
	result.Labels = g.labelsShown(OK)
	err := turn.Commit(turn.saved, result)
	g.committed = err == nil
	return err
}

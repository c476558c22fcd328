package effc

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/runner"
)

// commitReserve is the room in a commit that a call leaves for the notes about a later one.
const commitReserve = 64 << 10

// Grant implements runner.Keeper.
func (t *turn) Grant() ([]byte, error) { return t.host.keepGrant(t.config, t.request.Policy) }

var errTurnOver = runner.Ending(StatusCancelled, "", errors.New("the call is over"))

// Hold implements runner.Keeper.
func (t *turn) Hold(run string) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.over {
		return errTurnOver
	}
	if t.detach(); t.record.Pending != nil {
		return t.stillOwner(t.system.term)
	}
	return t.markPending(run)
}

func (t *turn) markPending(run string) error {
	if t.record.Pending != nil {
		return nil
	}
	marked, call := t.newChange(), t.storedCall
	call.Run, marked.Pending = run, &call
	if t.Step == runner.Create {
		marked.ID, marked.Scope = t.next.ID, t.next.Scope
		if err := t.adoptProgram(&marked); err != nil {
			return err
		}
	}
	return t.save(t.ctx, &marked)
}

func (t *turn) adoptProgram(c *change) error {
	hash, err := t.program.Hash()
	c.program, c.body, c.Grant = t.host.actorKey(hash), t.program.Artifact, *t.storedCall.Grant
	c.ProgramBytes = int64(len(t.program.built.Binary))
	if err == nil && t.host.stateDir.missing != nil {
		err = t.host.stateDir.missing
	}
	return err
}

// Commit implements runner.Keeper.
func (t *turn) Commit(state []byte, result *Result) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.over = true
	c, call := &t.next, t.storedCall
	if state != nil {
		c.state = state
	}
	if t.Step != runner.Call {
		if err := t.adoptProgram(c); err != nil {
			return err
		}
	}
	learned := t.keepLabels(c)
	if !learned && !t.changed && state == nil && t.Step == runner.Call && t.record.Pending == nil && !call.awaitsRecord() && call.Key == "" {
		return t.stillOwner(0)
	}
	if err := t.noteEnd(t.ctx, c, call, result, nil); err != nil {
		return runner.Ending(StatusCancelled, "", fmt.Errorf("the actor's store failed: %w", err))
	}
	commit := t.encode(c)
	if err := t.checkRoom(c, commit.Size()); err != nil {
		return err
	}
	t.wrote = true
	return t.write(t.ctx, c, commit)
}

// awaitsRecord reports whether the call would be made again unless the store has its end.
func (c storedCall) awaitsRecord() bool { return c.Alarm != "" || c.From.Number != 0 }

// noteEnd adds to a change that a call is over, and must not be made again.
func (a *activation) noteEnd(ctx context.Context, c *change, call storedCall, result *Result, ending error) error {
	c.Pending = nil
	switch {
	case call.From.Number != 0:
		return a.setItem(ctx, c, senderItem+call.From.ID, strconv.AppendInt(nil, call.From.Number, 10))
	case call.Key != "":
		return a.addReceipt(ctx, c, call, result, ending)
	}
	return nil
}

func storageSpent(format string, args ...any) error {
	return runner.Ending(StatusExhausted, effects.Storage, fmt.Errorf("the storage budget is exhausted: "+format, args...))
}

func (t *turn) checkCommitSize(size int) error {
	if most := t.system.store.MaxCommit() - commitReserve; size > most {
		return storageSpent("the actor's variables, alarms and unsent messages, with what one call puts, may take %s in this store",
			effects.SizeText(int64(most)))
	}
	return nil
}

// checkRoom lets an actor that is over its budget shrink.
func (t *turn) checkRoom(c *change, commitSize int) error {
	total, limit := c.size+c.ItemBytes, t.request.Policy.Budget.Storage
	growth := total - t.record.size - t.record.ItemBytes
	if growth > 0 && total > limit {
		return storageSpent("the actor would keep more than %s", effects.SizeText(limit))
	}
	if err := t.checkCommitSize(commitSize); err != nil {
		return err
	}
	if c.program != t.record.program {
		growth += c.ProgramBytes
	}
	if err := t.host.tenant.Storage.Charge(t.ctx, growth); err != nil {
		return storageSpent("%w", err)
	}
	return nil
}

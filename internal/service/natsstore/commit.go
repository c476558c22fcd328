package natsstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/service/store"
)

// MaxCommit implements actor.Store.
func (a *actors) MaxCommit() int { return maxCommit }

// Commit implements actor.Store.
func (a *actors) Commit(ctx context.Context, lease actor.Lease, commit actor.Commit) error {
	return a.under(ctx, lease, func(h *holding) error {
		was := h.cell
		if commit.Version != was.Record.Version+1 {
			return actor.ErrFenced
		}
		next, err := a.prepare(ctx, lease, h, commit)
		if err == nil {
			err = a.save(ctx, lease.Actor, &next)
		}
		if errors.Is(err, store.ErrChanged) {
			a.tidy(ctx, next, was)
		}
		if err != nil {
			return err
		}
		h.cell = next
		h.forgetMerged()
		a.tidy(ctx, was, next)
		return nil
	})
}

// prepare stores what the next cell names.
func (a *actors) prepare(ctx context.Context, lease actor.Lease, h *holding, commit actor.Commit) (next actorCell, err error) {
	was := h.cell.Record
	next = h.cell
	next.Record = commit.Record
	if commit.Program != was.Program {
		if next.Use, err = a.startUsing(ctx, lease.Actor, commit); err != nil {
			return next, err
		}
	}
	if !commit.Wake.Equal(was.Wake) {
		if next.Alarm, err = a.setAlarm(ctx, lease, commit.Wake); err != nil {
			return next, err
		}
	}
	next.Segments, err = a.addSegment(ctx, lease.Actor, h, commit.Items)
	return next, err
}

// tidy removes what only the first of two cells names.
func (a *actors) tidy(ctx context.Context, gone, kept actorCell) {
	var err error
	if gone.Use.Subject != kept.Use.Subject {
		err = a.stopUsing(ctx, gone.Use)
	}
	if gone.Alarm.Subject != kept.Alarm.Subject {
		err = errors.Join(err, a.backend.cells.purge(ctx, gone.Alarm.Subject, gone.Alarm.Sequence))
	}
	for _, name := range gone.Segments {
		if !slices.Contains(kept.Segments, name) {
			err = errors.Join(err, a.backend.deleteCell(ctx, name.Subject, name.Revision))
		}
	}
	a.backend.warn("cannot remove what an actor no longer needs", err)
}

func (a *actors) program(digestToken string) body {
	return body{a.backend, "program." + digestToken, "use." + digestToken + ".>"}
}

// startUsing names each use apart, so that undoing one that failed cannot undo another owner's.
func (a *actors) startUsing(ctx context.Context, name string, commit actor.Commit) (entryName, error) {
	use, err := a.addEntry(ctx, fmt.Sprintf("use.%s.%s.%s", token(commit.Program), rand.Text(), token(name)))
	if err != nil {
		return use, err
	}
	_, err = a.program(token(commit.Program)).keep(ctx, func() ([]byte, error) {
		if commit.Body == nil {
			return nil, fmt.Errorf("the program %s: %w", commit.Program, actor.ErrNotFound)
		}
		return commit.Body()
	})
	return use, err
}

func (a *actors) stopUsing(ctx context.Context, use entryName) error {
	if use.Subject == "" {
		return nil
	}
	if err := a.backend.cells.purge(ctx, use.Subject, use.Sequence); err != nil {
		return err
	}
	_, err := a.program(strings.Split(use.Subject, ".")[1]).collect(ctx)
	return err
}

// Program implements actor.Store.
func (a *actors) Program(ctx context.Context, digest string) ([]byte, error) {
	return a.program(token(digest)).read(ctx, actor.ErrNotFound)
}

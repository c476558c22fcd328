package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// The kinds of error, for errors.Is. Any other error has a status; see effc.StatusOf.
var (
	ErrInvalid  = errors.New("the request is wrong")
	ErrNotFound = errors.New("there is no such thing")
	// ErrConflict says that the request does not fit what has happened before it.
	ErrConflict = errors.New("the request conflicts with an earlier one")
	// ErrUnavailable says that the service is stopping, or cannot use its store. The request may have taken effect.
	ErrUnavailable = errors.New("the service is unavailable")
)

// Busy refuses work that a tenant's quota has no room for. Nothing has been done.
type Busy struct {
	Reason     string
	RetryAfter time.Duration
}

func (b *Busy) Error() string {
	return fmt.Sprintf("%s; try again in %s", b.Reason, (b.RetryAfter + time.Second - 1).Truncate(time.Second))
}

// kindError gives an error a kind, and leaves its message alone.
type kindError struct {
	error
	kind error
}

func (e *kindError) Unwrap() []error { return []error{e.error, e.kind} }

func errorf(kind error, format string, args ...any) error {
	return &kindError{fmt.Errorf(format, args...), kind}
}

var errDraining = errorf(ErrUnavailable, "the service is shutting down")

// ofStore gives a kind to an error that a store or a journal has returned.
func ofStore(err error) error {
	is := func(targets ...error) bool {
		for _, target := range targets {
			if errors.Is(err, target) {
				return true
			}
		}
		return false
	}
	switch {
	case err == nil, errors.As(err, new(*kindError)), errors.As(err, new(*Busy)), is(journal.ErrDamaged, context.Canceled):
		return err
	case is(store.ErrNotFound, journal.ErrNotFound, actor.ErrNotFound):
		return &kindError{err, ErrNotFound}
	case is(journal.ErrNotPending, journal.ErrBadSettlement, journal.ErrErased):
		return &kindError{err, ErrConflict}
	}
	return &kindError{err, ErrUnavailable}
}

// outage marks a store's failure to answer as ErrUnavailable, and leaves any answer of its alone.
func outage(err error) error {
	if marked := ofStore(err); errors.Is(marked, ErrUnavailable) && !errors.Is(err, journal.ErrConflict) {
		return marked
	}
	return err
}

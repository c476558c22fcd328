package natsstore

import (
	"context"
	"errors"

	"github.com/effc/effc/internal/service/store"
)

// body is a program that is stored once, for as long as some subject names it as in use.
//
// A user first publishes its subject and then looks at the body. A collector first marks the body and then looks for
// users. So one of them sees the other, and a user that sees the mark stores the body afresh.
type body struct {
	backend *Backend
	subject string
	// users matches the subjects of its users.
	users string
}

const doomedHeader = "Effc-Doomed"

// keep gives the bytes that it has had to store.
func (b body) keep(ctx context.Context, content func() ([]byte, error)) (int64, error) {
	for {
		m, err := b.backend.cells.last(ctx, b.subject)
		if err != nil || m != nil && m.Header.Get(doomedHeader) == "" {
			return 0, err
		}
		data, err := content()
		if err != nil {
			return 0, err
		}
		if _, err = b.backend.swapCell(ctx, b.subject, revisionIn(m), data, 0); errors.Is(err, store.ErrChanged) {
			continue
		} else if err != nil || m != nil {
			return 0, err
		}
		return int64(len(data)), nil
	}
}

// collect removes the body if it has no user, and gives the bytes that this has freed.
func (b body) collect(ctx context.Context) (int64, error) {
	cells := b.backend.cells
	if user, err := cells.next(ctx, b.users, 0); user != nil || err != nil {
		return 0, err
	}
	m, err := cells.last(ctx, b.subject)
	if m == nil || err != nil {
		return 0, err
	}
	p, doomed := partsIn(m.Header), message{subject: b.subject, data: m.Data}.with(doomedHeader, "true")
	if p.count > 0 {
		doomed = doomed.with(partsHeader, m.Header.Get(partsHeader))
	}
	sequence, err := cells.swap(ctx, doomed, m.Sequence)
	if errors.Is(err, store.ErrChanged) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if users, _, err := cells.count(ctx, b.users, sequence); len(users) > 0 || err != nil {
		return 0, err
	}
	return p.size + int64(len(m.Data)), b.backend.deleteCell(ctx, b.subject, revisionOf(sequence, p))
}

// read gives the error missing if there is no body.
func (b body) read(ctx context.Context, missing error) ([]byte, error) {
	record, err := b.backend.getCell(ctx, b.subject)
	if err == nil && record.Revision == 0 {
		err = missing
	}
	return record.Value, err
}

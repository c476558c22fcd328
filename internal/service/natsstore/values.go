package natsstore

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/effc/effc/internal/service/store"
)

// A value that one message cannot hold is stored in parts, before the message that names them. NATS's object store
// does not serve: its objects cannot expire one by one, and its reads are direct gets.
const (
	partSize    = leastPayload - 16<<10
	partsHeader = "Effc-Parts"
	// partsOutlast is how much longer than their value parts are kept, which covers the time that storing them takes.
	partsOutlast = 5 * time.Minute
)

// errPartMissing says that a value has been replaced while it was read, or that the read was stale.
var errPartMissing = errors.New("a part of a stored value is missing")

// partsOf starts the subjects of the parts of all values that a subject has had.
func partsOf(subject string) string {
	owner := sha256.Sum256([]byte(subject))
	return fmt.Sprintf("part.%x.", owner[:16])
}

// parts is where the data of one message is. It is zero for a message that holds its own.
type parts struct {
	prefix string
	count  int
	size   int64
	// last is the sequence of the last part.
	last uint64
}

func partsIn(header nats.Header) (p parts) {
	if _, err := fmt.Sscan(header.Get(partsHeader), &p.prefix, &p.count, &p.size, &p.last); err != nil {
		return parts{}
	}
	return p
}

// spill gives a message that is small enough to send.
func (b *Backend) spill(ctx context.Context, m message, life time.Duration) (message, error) {
	if len(m.data) <= partSize {
		return m, nil
	}
	if life > 0 {
		life += partsOutlast
	}
	p := parts{prefix: partsOf(m.subject) + rand.Text() + ".", size: int64(len(m.data))}
	for data := range slices.Chunk(m.data, partSize) {
		sequence, err := b.cells.add(ctx, message{subject: fmt.Sprint(p.prefix, p.count), data: data}.lasting(life))
		if err != nil {
			return m, err
		}
		p.count, p.last = p.count+1, sequence
	}
	m.data = nil
	return m.with(partsHeader, fmt.Sprint(p.prefix, " ", p.count, p.size, p.last)), nil
}

// gather undoes spill.
func (b *Backend) gather(ctx context.Context, header nats.Header, data []byte) ([]byte, error) {
	p := partsIn(header)
	for i := range p.count {
		part, err := b.cells.last(ctx, fmt.Sprint(p.prefix, i))
		if err != nil {
			return nil, err
		}
		if part == nil {
			return nil, errPartMissing
		}
		data = append(data, part.Data...)
	}
	return data, nil
}

// drop removes the parts of a message that is no longer needed.
func (b *Backend) drop(ctx context.Context, header nats.Header) {
	p := partsIn(header)
	b.warn("cannot remove the parts of a value", b.cells.purge(ctx, p.prefix+"*", p.last))
}

// swapValue is swap for data of any size.
func (s *stream) swapValue(ctx context.Context, m message, last uint64, life time.Duration) (uint64, parts, error) {
	m, err := s.backend.spill(ctx, m, life)
	if err != nil {
		return 0, parts{}, err
	}
	sequence, err := s.swap(ctx, m.lasting(life), last)
	if errors.Is(err, store.ErrChanged) {
		s.backend.drop(ctx, m.header)
	}
	return sequence, partsIn(m.header), err
}

// again reads once more, a few times, if what was being read has been replaced meanwhile.
func again[T any](read func() (T, error)) (value T, err error) {
	const tries = 8
	for try := range tries {
		if value, err = read(); !errors.Is(err, errPartMissing) {
			break
		}
		time.Sleep(time.Millisecond << try)
	}
	return value, err
}

// A revision is twice the sequence of a cell's message, plus one if that has parts, which must go when it does.
func revisionOf(sequence uint64, p parts) int64 { return int64(2*sequence) + int64(min(p.count, 1)) }

func revisionIn(m *jetstream.RawStreamMsg) int64 {
	if m == nil {
		return 0
	}
	return revisionOf(m.Sequence, partsIn(m.Header))
}

func sequenceOf(revision int64) uint64 { return uint64(revision / 2) }
func hasParts(revision int64) bool     { return revision%2 == 1 }

// getCell gives the value of a subject that keeps only its last. The revision is zero if there is none.
func (b *Backend) getCell(ctx context.Context, subject string) (store.Record, error) {
	return again(func() (store.Record, error) {
		m, err := b.cells.last(ctx, subject)
		if m == nil || err != nil {
			return store.Record{}, err
		}
		value, err := b.gather(ctx, m.Header, m.Data)
		return store.Record{Value: value, Revision: revisionIn(m)}, err
	})
}

func (b *Backend) swapCell(ctx context.Context, subject string, revision int64, value []byte, life time.Duration) (int64, error) {
	sequence, p, err := b.cells.swapValue(ctx, message{subject: subject, data: value}, sequenceOf(revision), life)
	if err != nil {
		return 0, err
	}
	if hasParts(revision) {
		b.warn("cannot remove the parts of a value", b.cells.purge(ctx, partsOf(subject)+">", sequenceOf(revision)))
	}
	return revisionOf(sequence, p), nil
}

// deleteCell leaves a cell that has a later revision.
func (b *Backend) deleteCell(ctx context.Context, subject string, revision int64) error {
	err := b.cells.purge(ctx, subject, sequenceOf(revision))
	if err == nil && hasParts(revision) {
		err = b.cells.purge(ctx, partsOf(subject)+">", sequenceOf(revision))
	}
	return err
}

func recordsOf(kind, tenant string) string {
	return "record." + token(kind) + "." + token(tenant) + "."
}

func subjectOf(key store.Key) string { return recordsOf(key.Kind, key.Tenant) + token(key.Name) }

// Get implements store.Records.
func (b *Backend) Get(ctx context.Context, key store.Key) (store.Record, error) {
	record, err := b.getCell(ctx, subjectOf(key))
	if err == nil && record.Revision == 0 {
		err = store.ErrNotFound
	}
	return record, err
}

// Swap implements store.Records. How much a change survives is a matter of the servers' own settings.
func (b *Backend) Swap(ctx context.Context, key store.Key, revision int64, value []byte, keep store.Keep) (int64, error) {
	return b.swapCell(ctx, subjectOf(key), revision, value, keep.For)
}

// Delete implements store.Records.
func (b *Backend) Delete(ctx context.Context, key store.Key, revision int64) error {
	return b.deleteCell(ctx, subjectOf(key), revision)
}

// Names implements store.Records.
func (b *Backend) Names(ctx context.Context, kind, tenant string) ([]string, error) {
	return b.cells.names(ctx, recordsOf(kind, tenant)+"*")
}

// names gives the text of the last token of each subject that matches a filter.
func (s *stream) names(ctx context.Context, filter string) ([]string, error) {
	return s.namesSince(ctx, filter, 0)
}

// namesSince is names from a server that has the sequence seen.
func (s *stream) namesSince(ctx context.Context, filter string, seen uint64) ([]string, error) {
	names, err := s.subjectsSince(ctx, filter, seen)
	for i, subject := range names {
		names[i] = textOf(lastToken(subject))
	}
	return names, err
}

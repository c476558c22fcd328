package natsstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal"
)

// evidence is one tenant's journal.Store. A run is a subject with a message for each block. Erasing it replaces them
// all with one that has no payloads.
type evidence struct {
	backend *Backend
	// tenant is a token.
	tenant string
}

// Journal implements store.Backend.
func (b *Backend) Journal(tenant string) journal.Store { return evidence{b, token(tenant)} }

// link is one message of a run.
type link struct {
	// Previous is the sequence of the message before it, or zero.
	Previous uint64          `json:"previous,omitempty"`
	Blocks   []journal.Block `json:"blocks"`
	// Started, in microseconds, and Artifact are those of the run, and name its entry in the index.
	Started  int64  `json:"started"`
	Artifact string `json:"artifact"`
	Erased   bool   `json:"erased,omitempty"`
}

// head is a run's last message, without the blocks.
type head struct {
	link
	sequence uint64
	block    int64
}

func headOf(l link, sequence uint64) head {
	h := head{l, sequence, l.Blocks[len(l.Blocks)-1].Seq}
	h.Blocks = nil
	return h
}

// headCache spares an append the read of the head. One that is out of date only makes the append fail once.
type headCache = lru.Cache[string, head]

func newHeadCache() *headCache {
	cache, _ := lru.New[string, head](4096) // it refuses only a size below one
	return cache
}

func (e evidence) subject(run string) string { return e.tenant + "." + token(run) }
func (e evidence) account() string           { return "journal." + e.tenant }

// Stored implements effects.Measurable.
func (e evidence) Stored(ctx context.Context) (int64, error) {
	return e.backend.stored(ctx, e.account())
}

func sizeOf(blocks []journal.Block) (bytes int64) {
	const framing = 256
	for _, block := range blocks {
		bytes += int64(framing + len(block.Facts) + len(block.Payload))
	}
	return bytes
}

// Create implements journal.Store. The run is in the index first, so that none is ever missing from it.
func (e evidence) Create(ctx context.Context, first journal.Block, artifact journal.Artifact) error {
	l := link{Blocks: []journal.Block{first}, Started: first.Time.UnixMicro(), Artifact: artifact.Digest}
	if _, err := e.backend.cells.add(ctx, message{subject: e.entry(whole, first.Run, l)}); err != nil {
		return err
	}
	stored, err := e.body(artifact.Digest).keep(ctx, artifact.Body)
	if err != nil {
		return err
	}
	e.backend.usage.add(e.account(), stored)
	if err = e.write(ctx, l, 0); errors.Is(err, store.ErrChanged) {
		return journal.ErrConflict
	}
	return err
}

// write adds a link after the message that has the sequence. One that is erased replaces all before it.
func (e evidence) write(ctx context.Context, l link, after uint64) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	m := message{subject: e.subject(l.Blocks[0].Run), data: data}
	if l.Erased {
		m = m.with(jetstream.MsgRollup, jetstream.MsgRollupSubject)
	}
	sequence, _, err := e.backend.chains.swapValue(ctx, m, after, 0)
	if err != nil {
		e.backend.heads.Remove(m.subject)
		return err
	}
	e.backend.heads.Add(m.subject, headOf(l, sequence))
	e.backend.usage.add(e.account(), sizeOf(l.Blocks))
	return nil
}

// Append implements journal.Store. How much a block survives is a matter of the servers' own settings.
func (e evidence) Append(ctx context.Context, block journal.Block, _ journal.Durability) error {
	for {
		h, known := e.backend.heads.Get(e.subject(block.Run))
		if !known || h.block != block.Seq-1 {
			last, err := again(func() (chain, error) { return e.read(ctx, block.Run, justTheHead) })
			if errors.Is(err, journal.ErrNotFound) || err == nil && last.head.block != block.Seq-1 {
				return journal.ErrConflict
			} else if err != nil {
				return err
			}
			h = last.head
		}
		if h.Erased { // what is added must expire too
			if _, err := e.backend.cells.add(ctx, message{subject: e.entry(whole, block.Run, h.link)}); err != nil {
				return err
			}
		}
		l := link{Previous: h.sequence, Blocks: []journal.Block{block}, Started: h.Started, Artifact: h.Artifact}
		if err := e.write(ctx, l, h.sequence); !errors.Is(err, store.ErrChanged) {
			return err
		}
	}
}

// chain is the end of a run.
type chain struct {
	head head
	// blocks are in order, and may start before the ones that were asked for.
	blocks []journal.Block
}

const justTheHead = 1 << 62

// read goes back from the last message, which fixes the moment that it sees, as far as the block after the given one.
func (e evidence) read(ctx context.Context, run string, after int64) (c chain, _ error) {
	chains := e.backend.chains
	m, err := chains.last(ctx, e.subject(run))
	if err == nil && m == nil {
		err = journal.ErrNotFound
	}
	for err == nil {
		var l link
		if l, err = e.decode(ctx, m); err != nil {
			break
		}
		if c.blocks == nil {
			c.head = headOf(l, m.Sequence)
		}
		slices.Reverse(l.Blocks)
		if c.blocks = append(c.blocks, l.Blocks...); l.Previous == 0 || c.blocks[len(c.blocks)-1].Seq <= after+1 {
			break
		}
		if m, err = chains.next(ctx, e.subject(run), l.Previous); err == nil && (m == nil || m.Sequence != l.Previous) {
			err = errPartMissing // the run has been erased meanwhile
		}
	}
	slices.Reverse(c.blocks)
	return c, err
}

func (e evidence) decode(ctx context.Context, m *jetstream.RawStreamMsg) (l link, _ error) {
	data, err := e.backend.gather(ctx, m.Header, m.Data)
	if err != nil {
		return l, err
	}
	if json.Unmarshal(data, &l) != nil || len(l.Blocks) == 0 || l.Previous >= m.Sequence {
		return l, fmt.Errorf("%w: message %d of its stream cannot be read", journal.ErrDamaged, m.Sequence)
	}
	return l, nil
}

// Blocks implements journal.Store.
func (e evidence) Blocks(ctx context.Context, run string, after int64, payloads bool) ([]journal.Block, error) {
	c, err := again(func() (chain, error) { return e.read(ctx, run, after) })
	if errors.Is(err, errPartMissing) {
		return nil, fmt.Errorf("%w: %w", journal.ErrDamaged, err)
	} else if err != nil {
		return nil, err
	}
	e.backend.heads.Add(e.subject(run), c.head)
	blocks := slices.DeleteFunc(c.blocks, func(b journal.Block) bool { return b.Seq <= after })
	for i := range blocks {
		if !payloads {
			blocks[i].Payload = nil
		}
	}
	return blocks, nil
}

func (e evidence) body(digest string) body {
	return body{e.backend, "artifact." + e.tenant + "." + token(digest), e.entries(whole) + "*.*.*." + token(digest)}
}

// Artifact implements journal.Store.
func (e evidence) Artifact(ctx context.Context, digest string) ([]byte, error) {
	return e.body(digest).read(ctx, journal.ErrNotFound)
}

// Erase implements journal.Store. JetStream frees the space, and does not overwrite it.
func (e evidence) Erase(ctx context.Context, runs ...string) error {
	artifacts := map[string]bool{}
	for _, run := range runs {
		var h head
		err := store.ErrChanged
		for errors.Is(err, store.ErrChanged) {
			h, err = again(func() (head, error) { return e.erase(ctx, run) })
		}
		if err != nil {
			return fmt.Errorf("run %.80q: %w", run, err)
		}
		artifacts[h.Artifact] = true
	}
	for digest := range artifacts {
		if err := e.collect(ctx, digest); err != nil {
			return err
		}
	}
	return nil
}

func (e evidence) collect(ctx context.Context, digest string) error {
	freed, err := e.body(digest).collect(ctx)
	e.backend.usage.add(e.account(), -freed)
	return err
}

// erase takes the run out of the index of whole ones last, so that an erasure that stops half way is made again.
func (e evidence) erase(ctx context.Context, run string) (head, error) {
	cells := e.backend.cells
	c, err := e.read(ctx, run, 0)
	if err != nil {
		return c.head, err
	}
	// Whatever is added to the run once it is erased has a later sequence than this, in its entry and its parts.
	before, err := cells.add(ctx, message{subject: e.entry(erased, run, c.head.link)})
	if err != nil {
		return c.head, err
	}
	size := sizeOf(c.blocks)
	for i := range c.blocks {
		if c.blocks[i].Payload = nil; i < len(c.blocks)-1 {
			c.blocks[i].Seal = nil
		}
	}
	if err := e.write(ctx, link{Blocks: c.blocks, Started: c.head.Started, Artifact: c.head.Artifact, Erased: true}, c.head.sequence); err != nil {
		return c.head, err
	}
	e.backend.usage.add(e.account(), -size)
	if err := cells.purge(ctx, partsOf(e.subject(run))+">", before); err != nil {
		return c.head, err
	}
	return c.head, cells.purge(ctx, e.entry(whole, run, c.head.link), before)
}

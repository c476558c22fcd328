package natsstore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/kv"
	"github.com/effc/effc/internal/service/store"
)

// table is a kv.Table with a cell for each key.
type table struct {
	backend *Backend
	// name is the start of its subjects, and its account.
	name string
}

// A cell's first byte says whether the key has a value. A key is deleted by a swap too, since of two deletions only
// one may report a value; the mark that this leaves goes after deletedLife.
const (
	present     = "="
	deletedLife = time.Second
)

// Table gives one of a tenant's key-value stores.
func (b *Backend) Table(tenant, name string) kv.Table {
	hash := sha256.Sum256([]byte(name))
	return table{b, fmt.Sprintf("kv.%s.%x", token(tenant), hash[:12])}
}

func (t table) Stored(ctx context.Context) (int64, error) { return t.backend.stored(ctx, t.name) }

func (t table) read(ctx context.Context, key string) (value *string, revision int64, _ error) {
	cell, err := t.backend.getCell(ctx, t.name+"."+token(key))
	if text, found := strings.CutPrefix(string(cell.Value), present); found {
		value = &text
	}
	return value, cell.Revision, err
}

func (t table) Get(ctx context.Context, key string) (*string, error) {
	for {
		value, revision, err := t.read(ctx, key)
		if err == nil {
			err = t.confirm(ctx, key, revision)
		}
		if !errors.Is(err, store.ErrChanged) {
			return value, err
		}
	}
}

func (t table) confirm(ctx context.Context, key string, revision int64) error {
	return t.backend.cells.confirm(ctx, t.name+"."+token(key), sequenceOf(revision))
}

func (t table) Keys(ctx context.Context, prefix, after string, limit int) ([]string, error) {
	seen, err := t.backend.cells.add(ctx, barrier())
	if err != nil {
		return nil, err
	}
	keys, err := t.backend.cells.namesSince(ctx, t.name+".*", seen)
	if err != nil {
		return nil, err
	}
	// Only a key that has been deleted lately can have a cell and no value.
	lately, err := t.backend.cells.namesSince(ctx, t.deleted("*"), seen)
	if err != nil {
		return nil, err
	}
	slices.Sort(keys)
	slices.Sort(lately)
	var page []string
	for _, key := range keys {
		if len(page) == limit || key <= after || !strings.HasPrefix(key, prefix) {
			continue
		}
		if _, doubtful := slices.BinarySearch(lately, key); doubtful {
			if value, err := t.Get(ctx, key); err != nil {
				return nil, err
			} else if value == nil {
				continue
			}
		}
		page = append(page, key)
	}
	return page, nil
}

func (t table) deleted(keyToken string) string { return t.name + ".deleted." + keyToken }

func (t table) Update(ctx context.Context, key string, change func(*string) (*string, error)) error {
	for {
		old, revision, err := t.read(ctx, key)
		if err != nil {
			return err
		}
		next, refusal := change(old)
		if refusal != nil {
			if err := t.confirm(ctx, key, revision); !errors.Is(err, store.ErrChanged) {
				return cmp.Or(err, refusal)
			}
			continue
		}
		cell, life := "", deletedLife
		if next != nil {
			cell, life = present+*next, 0
		} else if _, err := t.backend.cells.add(ctx, message{subject: t.deleted(token(key))}.lasting(partsOutlast)); err != nil {
			return err
		}
		switch _, err := t.backend.swapCell(ctx, t.name+"."+token(key), revision, []byte(cell), life); {
		case err == nil:
			t.backend.usage.add(t.name, entrySize(key, next)-entrySize(key, old))
			return nil
		case !errors.Is(err, store.ErrChanged):
			t.backend.warn("cannot write to a key-value store", err)
			return effects.ErrOutcomeUnknown
		}
	}
}

func entrySize(key string, value *string) int64 {
	if value == nil {
		return 0
	}
	return int64(len(key) + len(*value))
}

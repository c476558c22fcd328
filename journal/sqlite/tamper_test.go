package sqlite_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/effc/effc/internal/tamper"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/sqlite"
)

// lying is a store that gives these blocks for any run.
type lying struct {
	journal.Store
	blocks []journal.Block
}

func (l *lying) Blocks(context.Context, string, int64, bool) ([]journal.Block, error) {
	return l.blocks, nil
}

func TestNoPartOfABlockCanChange(t *testing.T) {
	j, path := recorded(t)
	record(t, j, "s")
	store := &lying{Store: open(t, path)}
	ours, ourErr := store.Store.Blocks(t.Context(), "r", 0, true)
	theirs, theirErr := store.Store.Blocks(t.Context(), "s", 0, true)
	must(t, errors.Join(ourErr, theirErr))
	reader := journal.New(store, journal.KeyFile(path+".key"))
	// Without its values a run is an erased one, and says so.
	noticed := func(blocks []journal.Block) bool {
		store.blocks = blocks
		run, err := reader.Verify(t.Context(), "r")
		return errors.Is(err, journal.ErrDamaged) || err == nil && run.Erased
	}
	if noticed(ours) {
		t.Fatal("the sound run does not verify")
	}
	for i := range ours {
		for _, part := range []string{"Facts", "Payload", "Digest", "Hash", "Seal"} {
			field := func(blocks []journal.Block) reflect.Value {
				return reflect.ValueOf(&blocks[i]).Elem().FieldByName(part)
			}
			for name, changed := range tamper.Changes(field(ours).Bytes(), field(theirs).Bytes()) {
				blocks := slices.Clone(ours)
				if field(blocks).SetBytes(changed); !noticed(blocks) {
					t.Errorf("block %d: %s %s", i+1, part, name)
				}
			}
		}
	}
	cutBack := slices.Clone(ours[:2])
	cutBack[1].Seal = ours[2].Seal
	for name, blocks := range map[string][]journal.Block{
		"another run's": theirs, "one of another run's": {ours[0], theirs[1], ours[2]}, "swapped": {ours[1], ours[0], ours[2]},
		"repeated": {ours[0], ours[1], ours[1], ours[2]}, "without the first": ours[1:], "without the last": ours[:2], "cut back": cutBack, "none": nil,
	} {
		if !noticed(blocks) {
			t.Errorf("%s blocks were accepted", name)
		}
	}
}

// Much of a database's file means nothing, so a change may go unnoticed; but it must never give another run.
func TestAChangedFileGivesTheSameRunOrAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.db")
	key := journal.KeyFile(path + ".key")
	store := sqlite.New(path)
	record(t, journal.New(store, key), "r")
	want, err := journal.New(store, key).Verify(t.Context(), "r")
	must(t, errors.Join(err, store.Erase(t.Context()), store.Close())) // erasing nothing empties the log into the file
	sound, err := os.ReadFile(path)
	must(t, err)
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for turn := 0; turn < 300; {
		changed, at := slices.Clone(sound), random.IntN(len(sound))
		if sound[at] == 0 {
			continue
		}
		if changed[at] ^= 1 << random.IntN(8); turn%10 == 0 {
			changed = changed[:at]
		}
		turn++
		copied := filepath.Join(t.TempDir(), "journal.db")
		must(t, os.WriteFile(copied, changed, 0o600))
		store := sqlite.New(copied)
		if got, err := journal.New(store, key).Verify(t.Context(), "r"); err != nil || got.Erased {
			refused++
		} else if !reflect.DeepEqual(got.Events, want.Events) {
			t.Errorf("a change at %d gave %+v", at, got.Events)
		}
		_ = store.Close() // it may fail for the damage
	}
	if refused < 30 || refused == 300 {
		t.Errorf("%d of 300 changes were refused", refused)
	}
}

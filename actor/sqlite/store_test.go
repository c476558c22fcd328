package sqlite_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/actor/sqlite"
	"github.com/effc/effc/actor/storetest"
)

func open(t *testing.T, path string) *sqlite.Store {
	store := sqlite.New(path)
	t.Cleanup(func() { store.Close() })
	return store
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() actor.Store {
		path := filepath.Join(t.TempDir(), "actors.db")
		return func() actor.Store { return open(t, path) }
	})
}

func TestProgramGoesWithItsLastActor(t *testing.T) {
	store := open(t, filepath.Join(t.TempDir(), "actors.db"))
	var leases []actor.Lease
	for _, name := range []string{"a", "b"} {
		lease, _, err := store.Acquire(t.Context(), name, "me", time.Hour)
		first := actor.Commit{Record: actor.Record{Version: 1, Program: "p"}, Body: func() ([]byte, error) { return []byte("body"), nil }}
		if err := errors.Join(err, store.Commit(t.Context(), lease, first)); err != nil {
			t.Fatal(err)
		}
		leases = append(leases, lease)
	}
	for i, want := range []error{nil, actor.ErrNotFound} {
		if err := store.Delete(t.Context(), leases[i]); err != nil {
			t.Fatal(err)
		}
		if _, err := store.Program(t.Context(), "p"); !errors.Is(err, want) {
			t.Errorf("after %d deletions: got %v, want %v", i+1, err, want)
		}
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "actors.db")
	if _, err := open(t, path).Due(t.Context(), time.Now()); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), "PRAGMA user_version = 2"); err != nil {
		t.Fatal(err)
	}
	if _, err := open(t, path).Due(t.Context(), time.Now()); err == nil || !strings.Contains(err.Error(), "has format 2") {
		t.Errorf("got %v", err)
	}
}

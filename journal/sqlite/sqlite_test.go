package sqlite_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/sqlite"
	"github.com/effc/effc/journal/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *sqlite.Store {
	store := sqlite.New(path)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func TestStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() journal.Store {
		path := filepath.Join(t.TempDir(), "café #1 %41", "journal.db")
		return func() journal.Store { return open(t, path) }
	})
}

const private = "a diagnosis"

// recorded makes a journal with the run "r", of three blocks.
func recorded(t *testing.T) (j *journal.Journal, path string) {
	path = filepath.Join(t.TempDir(), "journal.db")
	j = journal.New(open(t, path), journal.KeyFile(path+".key"))
	record(t, j, "r")
	return j, path
}

func record(t *testing.T, j *journal.Journal, id string) {
	const emptyDigest = "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	w := j.Begin(t.Context(), id, func() (journal.Event, journal.Artifact, error) {
		body := func() ([]byte, error) { return []byte{}, nil }
		return journal.Event{Detail: &journal.Detail{Artifact: emptyDigest}}, journal.Artifact{Digest: emptyDigest, Body: body}, nil
	})
	must(t, w.Commit(journal.Event{Kind: journal.Called, Call: 1, Operation: "mail.send", Value: []byte(private)}, journal.Durable))
	must(t, w.Finish(journal.Event{Kind: journal.Ended, Detail: &journal.Detail{Status: "ok"}}, journal.Committed))
}

func alter(t *testing.T, path, statement string) {
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	must(t, errors.Join(err, db.Close()))
}

func TestEveryAlterationIsFound(t *testing.T) {
	for statement, words := range map[string]string{
		"UPDATE blocks SET facts = replace(facts, 'send', 'read')":   "block 2 has been changed",
		"UPDATE blocks SET payload = payload || '!' WHERE seq = 2":   "values of block 2",
		"DELETE FROM blocks WHERE seq = 2":                           "block 2 is missing",
		"DELETE FROM blocks WHERE seq = 3; UPDATE runs SET head = 2": "signature does not match",
		"DELETE FROM blocks":                                             "no start",
		"UPDATE runs SET seal = NULL":                                    "signed head",
		"UPDATE artifacts SET body = 'other'":                            "artifact has been changed",
		"DELETE FROM artifacts":                                          "artifact is missing",
		"UPDATE blocks SET facts = 'null', payload = NULL WHERE seq = 1": "block 1 has been changed",
	} {
		j, path := recorded(t)
		alter(t, path, statement)
		if _, err := j.Verify(t.Context(), "r"); !errors.Is(err, journal.ErrDamaged) || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %q", statement, err, words)
		}
		if runs, err := j.List(t.Context(), journal.Filter{}); len(runs) != 1 {
			t.Errorf("%s: the run is not listed: %v", statement, err)
		}
	}
}

func TestAnotherKeyIsNotTrusted(t *testing.T) {
	_, path := recorded(t)
	_, err := journal.New(open(t, path), journal.KeyFile(path+".other")).Read(t.Context(), "r")
	if !errors.Is(err, journal.ErrDamaged) || !strings.Contains(err.Error(), "not trusted") {
		t.Errorf("got %v", err)
	}
}

func TestErasureLeavesNoTraceInPrivateFiles(t *testing.T) {
	j, path := recorded(t)
	must(t, j.Erase(t.Context(), "r"))
	if run, err := j.Verify(t.Context(), "r"); err != nil || !run.Erased || run.Calls[0].Operation != "mail.send" {
		t.Fatalf("got %+v and %v", run, err)
	}
	files, _ := filepath.Glob(path + "*")
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		info, err := os.Stat(file)
		must(t, err)
		if bytes.Contains(data, []byte(private)) || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has the value, or the mode %v", file, info.Mode())
		}
	}
}

func TestStartingARunErasesWhatHasExpired(t *testing.T) {
	_, path := recorded(t)
	for _, retention := range []time.Duration{0, time.Hour, time.Nanosecond} {
		j := journal.New(open(t, path), journal.KeyFile(path+".key"), journal.KeepFor(retention))
		id := journal.NewRunID()
		record(t, j, id)
		old, err := j.Verify(t.Context(), "r")
		must(t, err)
		own, err := j.Verify(t.Context(), id)
		if must(t, err); old.Erased != (retention == time.Nanosecond) || own.Erased {
			t.Errorf("kept for %v: the old run is erased: %t, and the new: %t", retention, old.Erased, own.Erased)
		}
	}
}

func TestUnfitFilesAreRefused(t *testing.T) {
	for words, spoil := range map[string]func(path string){
		"has format 99": func(path string) { alter(t, path, "PRAGMA user_version = 99") },
		"chmod 600":     func(path string) { must(t, os.Chmod(path, 0o644)) },
		"not a data":    func(path string) { must(t, os.WriteFile(path, bytes.Repeat([]byte("text"), 999), 0o600)) },
	} {
		path := filepath.Join(t.TempDir(), "journal.db")
		first := sqlite.New(path)
		must(t, errors.Join(first.Open(t.Context()), first.Close()))
		spoil(path)
		if err := open(t, path).Open(t.Context()); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

package sqlitefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func notes(t *testing.T, path string) *File {
	t.Helper()
	file := New(path, Format{Name: "notebook", Version: 1, Schema: "CREATE TABLE notes(text TEXT)"})
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func add(t *testing.T, file *File, text string) {
	t.Helper()
	if err := file.Write(false, func(c *Conn) error { return c.ChangeOne(os.ErrInvalid, "INSERT INTO notes VALUES(?)", text) }); err != nil {
		t.Fatal(err)
	}
}

func TestTheLogOfADeletedFileIsNotPlayedIntoANewOne(t *testing.T) {
	old, fresh := filepath.Join(t.TempDir(), "notes.db"), filepath.Join(t.TempDir(), "notes.db")
	add(t, notes(t, old), "deleted")
	log, err := os.ReadFile(old + "-wal")
	if err := errors.Join(err, os.WriteFile(fresh+"-wal", log, 0o600)); err != nil {
		t.Fatal(err)
	}
	if names, err := notes(t, fresh).Names("SELECT text FROM notes"); len(names) > 0 || err != nil {
		t.Errorf("a new file holds %q (%v)", names, err)
	}
}

func TestScrubSaysWhenAReaderKeepsItFromFinishing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.db")
	writer, reader := notes(t, path), notes(t, path)
	add(t, writer, "first")
	err := reader.Read(func(c *Conn) error {
		_, err := c.Row("SELECT text FROM notes", nil, new(string))
		add(t, writer, "second")
		impatient := func(c *Conn) error { _, err := c.Row("PRAGMA busy_timeout = 1", nil, new(int)); return err }
		return errors.Join(err, writer.Use(impatient), writer.Scrub())
	})
	if !errors.Is(err, ErrInUse) {
		t.Errorf("beside a reader: %v", err)
	}
	if err := writer.Scrub(); err != nil {
		t.Errorf("alone: %v", err)
	}
}

func TestEachWriteHasItsOwnDurability(t *testing.T) {
	file := notes(t, filepath.Join(t.TempDir(), "notes.db"))
	const full = 2
	for i, durable := range []bool{true, false, true, true, false} {
		if i == 3 {
			file.letGo()
		}
		var level int
		err := file.Write(durable, func(c *Conn) error { return c.raw.QueryRowContext(t.Context(), "PRAGMA synchronous").Scan(&level) })
		if err != nil || durable != (level == full) {
			t.Errorf("write %d had the level %d (%v)", i, level, err)
		}
	}
}

package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/effc/effc/internal/tamper"
)

// eachChange overwrites a file with the other, and with each small change of itself. It restores the file at the end.
func eachChange(t *testing.T, path, otherPath string, check func(name string)) {
	t.Helper()
	sound, err := os.ReadFile(path)
	other, otherErr := os.ReadFile(otherPath)
	must(t, errors.Join(err, otherErr, os.WriteFile(path, other, 0o600)))
	check("swapped")
	for name, changed := range tamper.Changes(sound, other) {
		must(t, os.WriteFile(path, changed, 0o600))
		check(name)
	}
	must(t, os.WriteFile(path, sound, 0o600))
}

func TestEveryByteOfAnEntryIsSealed(t *testing.T) {
	c := open(t, t.TempDir())
	must(t, errors.Join(c.Put(key(1), []byte("a program")), c.Put(key(2), []byte("b program"))))
	eachChange(t, c.path(key(1)), c.path(key(2)), func(name string) {
		if _, found := c.Get(key(1)); found {
			t.Errorf("an entry %s was accepted", name)
		}
	})
	if _, found := c.Get(key(1)); !found {
		t.Error("the sound entry is absent")
	}
}

func TestEveryByteOfATreeIsSealed(t *testing.T) {
	c := open(t, t.TempDir())
	small := func(n int, text string) *Tree {
		tree, err := c.Tree(t.Context(), key(n), func(dir string) error {
			return errors.Join(os.WriteFile(filepath.Join(dir, "a"), []byte("a "+text), 0o600), os.WriteFile(filepath.Join(dir, "b"), []byte("b "+text), 0o600))
		})
		must(t, err)
		t.Cleanup(tree.Close)
		return tree
	}
	ours, theirs := small(1, "of ours"), small(2, "of theirs")
	eachChange(t, filepath.Join(ours.Dir, indexFile), filepath.Join(theirs.Dir, indexFile), func(name string) {
		if c.readIndex(&Tree{Dir: ours.Dir}, key(1)) {
			t.Errorf("an index %s was accepted", name)
		}
	})
	for _, other := range []string{filepath.Join(ours.Dir, "b"), filepath.Join(theirs.Dir, "a")} {
		eachChange(t, filepath.Join(ours.Dir, "a"), other, func(name string) {
			if err := ours.Check(); !errors.Is(err, ErrChanged) {
				t.Errorf("a file %s gave %v", name, err)
			}
		})
	}
	must(t, ours.Check())
}

package cache

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"
)

const (
	testLimit = 1 << 20
	entrySize = testLimit / 32
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Cache {
	t.Helper()
	c, err := Open(dir, []byte("secret"), testLimit)
	must(t, err)
	return c
}

func key(n int) Key { return KeyOf([]byte(strconv.Itoa(n))) }

func contents(n int) []byte { return bytes.Repeat([]byte{byte(n)}, entrySize) }

func has(c *Cache, n int) bool {
	data, found := c.Get(key(n))
	return found && bytes.Equal(data, contents(n))
}

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func totalSize(c *Cache) (total int64) {
	for _, e := range list(filepath.Join(c.dir, entriesDir)) {
		total += e.measure()
	}
	return total
}

// openTree returns a tree of one file, and whether it had to be filled.
func openTree(t *testing.T, c *Cache, n int) (tree *Tree, filled bool) {
	t.Helper()
	tree, err := c.Tree(t.Context(), key(n), func(dir string) error {
		filled = true
		return os.WriteFile(filepath.Join(dir, "archive"), contents(n), 0o600)
	})
	must(t, err)
	t.Cleanup(tree.Close)
	return tree, filled
}

func TestKeysKeepTheirPartsApart(t *testing.T) {
	if KeyOf([]byte("ab"), []byte("c")) == KeyOf([]byte("a"), []byte("bc")) {
		t.Error("two lists have one key")
	}
}

func TestChangedEntriesAreAbsent(t *testing.T) {
	for name, change := range map[string]func(c *Cache, path string) error{
		"truncated": func(_ *Cache, path string) error { return os.Truncate(path, 5) },
		"edited": func(_ *Cache, path string) error {
			stored, _ := os.ReadFile(path)
			stored[100]++
			return os.WriteFile(path, stored, 0o600)
		},
		"replaced by another": func(c *Cache, path string) error {
			return errors.Join(c.Put(key(2), contents(2)), os.Rename(c.path(key(2)), path))
		},
		"sealed with another secret": func(c *Cache, path string) error {
			other := &Cache{dir: c.dir, secret: []byte("guess"), limit: testLimit}
			return errors.Join(other.Put(key(1), contents(1)), os.Rename(other.path(key(1)), path))
		},
		"removed with the whole cache": func(c *Cache, _ string) error { return os.RemoveAll(c.dir) },
	} {
		t.Run(name, func(t *testing.T) {
			c := open(t, t.TempDir())
			must(t, c.Put(key(1), contents(1)))
			must(t, change(c, c.path(key(1))))
			if _, found := c.Get(key(1)); found {
				t.Error("the entry was accepted")
			}
			if must(t, c.Put(key(1), contents(1))); !has(c, 1) {
				t.Error("the entry was not replaced")
			}
		})
	}
}

func TestChangedTreeIsFilledAgain(t *testing.T) {
	for _, file := range []string{"archive", indexFile} {
		c := open(t, t.TempDir())
		tree, _ := openTree(t, c, 1)
		if _, filled := openTree(t, c, 1); filled || tree.Check() != nil {
			t.Fatal("a sound tree was not reused")
		}
		must(t, os.WriteFile(filepath.Join(tree.Dir, file), contents(2), 0o600))
		if err := tree.Check(); file != indexFile && !errors.Is(err, ErrChanged) {
			t.Errorf("Check gave %v", err)
		}
		if tree, filled := openTree(t, c, 1); !filled || tree.Check() != nil {
			t.Errorf("a change of %s was not mended", file)
		}
	}
}

func TestEveryPartOfALargeFileIsChecked(t *testing.T) {
	original := slices.Concat(bytes.Repeat([]byte{1}, pieceSize), bytes.Repeat([]byte{2}, pieceSize))
	for name, changed := range map[string][]byte{
		"emptied":   nil,
		"cut":       original[:pieceSize],
		"extended":  slices.Concat(original, []byte{0}),
		"reordered": slices.Concat(original[pieceSize:], original[:pieceSize]),
		"last byte": slices.Concat(original[:len(original)-1], []byte{3}),
	} {
		tree, err := open(t, t.TempDir()).Tree(t.Context(), key(1), func(dir string) error {
			return os.WriteFile(filepath.Join(dir, "archive"), original, 0o600)
		})
		must(t, err)
		must(t, tree.Check())
		must(t, os.WriteFile(filepath.Join(tree.Dir, "archive"), changed, 0o600))
		if err := tree.Check(); !errors.Is(err, ErrChanged) {
			t.Errorf("%s: Check gave %v", name, err)
		}
		tree.Close()
	}
}

func TestFailedFillLeavesNothing(t *testing.T) {
	c, failure := open(t, t.TempDir()), errors.New("no")
	if _, err := c.Tree(t.Context(), key(1), func(string) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if _, filled := openTree(t, c, 1); !filled || len(list(filepath.Join(c.dir, scratchDir))) > 0 {
		t.Error("something was left")
	}
}

func TestWaitingForAFillCanBeCancelled(t *testing.T) {
	c := open(t, t.TempDir())
	tree, err := c.Tree(t.Context(), key(1), func(string) error {
		ctx, cancel := context.WithTimeout(t.Context(), 3*lockRetry)
		defer cancel()
		if _, err := c.Tree(ctx, key(1), nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the second caller got %v", err)
		}
		return nil
	})
	must(t, err)
	tree.Close()
}

func TestEvictionSparesWhatIsUsed(t *testing.T) {
	const favourite, heldTree, idleTree, entries = 0, 200, 201, 100
	c := open(t, t.TempDir())
	held, _ := openTree(t, c, heldTree)
	idle, _ := openTree(t, c, idleTree)
	idle.Close()
	age(t, held.Dir, 1000*time.Hour)
	age(t, idle.Dir, 1000*time.Hour)
	for n := range entries {
		must(t, c.Put(key(n), contents(n)))
		age(t, c.path(key(n)), time.Duration(entries-n)*time.Hour)
		if size := totalSize(c); !has(c, favourite) || size > testLimit {
			t.Fatalf("after %d entries the cache has %d bytes, or has lost the one in use", n+1, size)
		}
	}
	if has(c, 1) || !has(c, entries-1) || held.Check() != nil || idle.Check() == nil {
		t.Error("the wrong entries were evicted")
	}
}

func TestAbandonedScratchIsRemoved(t *testing.T) {
	c := open(t, t.TempDir())
	abandoned, _ := c.Scratch()
	live, _ := c.Scratch()
	age(t, abandoned, 2*abandonedAfter)
	must(t, c.Put(key(1), nil))
	if left := list(filepath.Dir(live)); len(left) != 1 || left[0].path != live {
		t.Errorf("left %v", left)
	}
}

func TestSharedDirectoryIsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("access is not decided by mode bits")
	}
	dir := t.TempDir()
	must(t, os.Chmod(open(t, dir).dir, 0o777))
	if _, err := Open(dir, nil, testLimit); err == nil {
		t.Error("a directory that anyone can write was accepted")
	}
}

// The test starts copies of itself, which race to fill one tree and then churn entries past the limit.
func TestConcurrentProcesses(t *testing.T) {
	const variable, processes = "CACHE_TEST_DIR", 4
	if dir := os.Getenv(variable); dir != "" {
		churn(t, dir)
		return
	}
	dir := t.TempDir()
	c := open(t, dir)
	// Holding any tree of this key keeps it from eviction between one process and the next.
	use, err := c.lock(useLock, c.path(key(-1)))
	must(t, errors.Join(err, use.RLock()))
	defer use.Close()
	results := make(chan error)
	for range processes {
		go func() {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestConcurrentProcesses$")
			child.Env = append(os.Environ(), variable+"="+dir)
			output, err := child.CombinedOutput()
			if err != nil {
				err = fmt.Errorf("%w\n%s", err, output)
			}
			results <- err
		}()
	}
	for range processes {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
	fills, _ := filepath.Glob(filepath.Join(dir, "filled-*"))
	if size := totalSize(c); len(fills) != 1 || size > testLimit+testLimit/2 {
		t.Errorf("the tree was filled %d times, and the cache has %d bytes", len(fills), size)
	}
}

func churn(t *testing.T, dir string) {
	c := open(t, dir)
	tree, filled := openTree(t, c, -1)
	if filled {
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint("filled-", os.Getpid())), nil, 0o600))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n := random.IntN(64)
		if data, found := c.Get(key(n)); !found {
			must(t, c.Put(key(n), contents(n)))
		} else if !bytes.Equal(data, contents(n)) {
			t.Fatalf("entry %d has other contents", n)
		}
	}
	must(t, tree.Check())
}

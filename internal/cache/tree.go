package cache

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// indexFile holds the sealed digests of a tree's other files.
const indexFile = "index"

const lockRetry = 20 * time.Millisecond

// The kinds of lock on a tree.
const (
	// useLock is shared by its users, and taken alone to evict it.
	useLock = "use"
	// fillLock is held by the one process that is making it.
	fillLock = "fill"
)

// ErrChanged means that a file of a tree is not as it was stored.
var ErrChanged = errors.New("a cached file has been changed")

// Tree is an entry of several files, for other programs to read. It is not evicted until it is closed.
type Tree struct {
	Dir     string
	digests map[string][]byte
	use     *flock.Flock
}

// Tree returns the tree of that key. If there is none, one caller's fill writes its files into an empty directory,
// while the others wait. Nothing read from the files may be trusted until Check has passed.
func (c *Cache) Tree(ctx context.Context, key Key, fill func(dir string) error) (*Tree, error) {
	tree := &Tree{Dir: c.path(key)}
	var err error
	if tree.use, err = c.lock(useLock, tree.Dir); err != nil {
		return nil, err
	}
	if _, err = tree.use.TryRLockContext(ctx, lockRetry); err == nil && !c.readIndex(tree, key) {
		err = c.fillOnce(ctx, tree, key, fill)
	}
	if err != nil {
		tree.Close()
		return nil, err
	}
	markUsed(tree.Dir)
	return tree, nil
}

// Close lets the tree be evicted.
func (t *Tree) Close() { _ = t.use.Close() }

// Check reads every file. If one has changed, it returns ErrChanged, and the next use fills the tree again.
func (t *Tree) Check() error {
	buffer := make([]byte, hashBuffer)
	for name, stored := range t.digests {
		path := filepath.Join(t.Dir, name)
		if digest, _, err := hashFile(path, buffer); err != nil || string(digest) != string(stored) {
			_ = os.Remove(filepath.Join(t.Dir, indexFile))
			return fmt.Errorf("%w: %s", ErrChanged, path)
		}
	}
	return nil
}

// lock files can never be removed safely, so entries share a fixed number of them.
func (c *Cache) lock(kind, entry string) (*flock.Flock, error) {
	dir, err := c.subdirectory(locksDir)
	return flock.New(filepath.Join(dir, fmt.Sprintf("%s-%.2s", kind, filepath.Base(entry)))), err
}

func (c *Cache) readIndex(tree *Tree, key Key) bool {
	index, found := c.readSealed(filepath.Join(tree.Dir, indexFile), key)
	return found && json.Unmarshal(index, &tree.digests) == nil
}

func (c *Cache) fillOnce(ctx context.Context, tree *Tree, key Key, fill func(string) error) error {
	filling, err := c.lock(fillLock, tree.Dir)
	if err != nil {
		return err
	}
	defer filling.Close()
	if _, err := filling.TryLockContext(ctx, lockRetry); err != nil || c.readIndex(tree, key) {
		return err
	}
	staged, err := c.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	if err := fill(staged); err != nil {
		return err
	}
	size, err := c.writeIndex(staged, tree, key)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(tree.Dir); err != nil {
		return err
	}
	return c.install(staged, key, size)
}

func (c *Cache) writeIndex(staged string, tree *Tree, key Key) (total int64, err error) {
	files, err := os.ReadDir(staged)
	if err != nil {
		return 0, err
	}
	tree.digests = map[string][]byte{}
	buffer := make([]byte, hashBuffer)
	for _, file := range files {
		digest, size, err := hashFile(filepath.Join(staged, file.Name()), buffer)
		if err != nil {
			return 0, err
		}
		tree.digests[file.Name()] = digest
		total += size
	}
	index, err := json.Marshal(tree.digests)
	if err != nil {
		return 0, err
	}
	return total, c.writeSealed(filepath.Join(staged, indexFile), key, index)
}

const hashBuffer = 128 << 10

func hashFile(path string, buffer []byte) (digest []byte, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	hash := sha256.New()
	// Hiding the file's WriteTo makes the copy use the buffer.
	size, err = io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer)
	return hash.Sum(nil), size, err
}

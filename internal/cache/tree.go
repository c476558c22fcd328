package cache

import (
	"context"
	"crypto/cipher"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// indexFile holds the seals of a tree's other files.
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
	Dir string
	// seals holds, for each file, the seal of each of its pieces in order.
	seals  map[string][]byte
	sealer cipher.AEAD
	use    *flock.Flock
}

// Tree returns the tree of that key. If there is none, one caller's fill writes its files into an empty directory,
// while the others wait. Nothing read from the files may be trusted until Check has passed.
func (c *Cache) Tree(ctx context.Context, key Key, fill func(dir string) error) (*Tree, error) {
	tree := &Tree{Dir: c.path(key)}
	var err error
	if tree.sealer, err = c.sealer("piece", key); err != nil {
		return nil, err
	}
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
	buffer := make([]byte, pieceSize)
	for name, seals := range t.seals {
		path := filepath.Join(t.Dir, name)
		if !t.matches(path, seals, buffer) {
			_ = os.Remove(filepath.Join(t.Dir, indexFile))
			return fmt.Errorf("%w: %s", ErrChanged, path)
		}
	}
	return nil
}

func (t *Tree) matches(path string, seals, buffer []byte) bool {
	err := eachPiece(path, buffer, func(piece []byte) error {
		seal := seals[:min(len(seals), t.sealer.Overhead())]
		seals = seals[len(seal):]
		_, err := t.sealer.Open(nil, nil, seal, piece)
		return err
	})
	return err == nil && len(seals) == 0
}

// lock files can never be removed safely, so entries share a fixed number of them.
func (c *Cache) lock(kind, entry string) (*flock.Flock, error) {
	dir, err := c.subdirectory(locksDir)
	return flock.New(filepath.Join(dir, fmt.Sprintf("%s-%.2s", kind, filepath.Base(entry)))), err
}

func (c *Cache) readIndex(tree *Tree, key Key) bool {
	index, found := c.readSealed(filepath.Join(tree.Dir, indexFile), key)
	return found && json.Unmarshal(index, &tree.seals) == nil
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
	tree.seals = map[string][]byte{}
	buffer := make([]byte, pieceSize)
	for _, file := range files {
		var seals []byte
		err := eachPiece(filepath.Join(staged, file.Name()), buffer, func(piece []byte) error {
			seals, total = tree.sealer.Seal(seals, nil, nil, piece), total+int64(len(piece))
			return nil
		})
		if err != nil {
			return 0, err
		}
		tree.seals[file.Name()] = seals
	}
	index, err := json.Marshal(tree.seals)
	if err != nil {
		return 0, err
	}
	return total, c.writeSealed(filepath.Join(staged, indexFile), key, index)
}

// pieceSize lets a piece stay in the processor's cache between being read and being checked.
const pieceSize = 128 << 10

// eachPiece fills the buffer from a file again and again, the last time perhaps in part.
func eachPiece(path string, buffer []byte, use func(piece []byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for {
		n, err := io.ReadFull(file, buffer)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		if err := use(buffer[:n]); err != nil {
			return err
		}
	}
}

// Package cache stores what can be rebuilt, for any number of processes at once, within a bound on its size.
//
// An entry is a file or a directory of files. It is written elsewhere and renamed into place, so nobody sees half of
// one. Each is sealed with a secret that is kept outside the cache: an entry that was damaged, planted or given
// another's name reads as absent. That is also why nothing here waits for the disk.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// The directories of a cache.
const (
	layoutDir  = "v1"
	entriesDir = "entries"
	scratchDir = "scratch"
	locksDir   = "locks"
)

// useResolution is how stale an entry's time of last use may be, which saves most hits a write.
const useResolution = time.Minute

// Key names an entry.
type Key [sha256.Size]byte

// KeyOf returns the key of a list. Lists that differ only in where their parts end have different keys.
func KeyOf(parts ...[]byte) Key {
	digest := sha256.New()
	for _, part := range parts {
		digest.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		digest.Write(part)
	}
	return Key(digest.Sum(nil))
}

// Cache is one process's view of a cache directory. It is safe for concurrent use.
type Cache struct {
	dir    string
	secret []byte
	limit  int64
}

// Open returns the cache in dir, which it creates if need be. The limit is in bytes.
func Open(dir string, secret []byte, limit int64) (*Cache, error) {
	c := &Cache{dir: filepath.Join(dir, layoutDir), secret: secret, limit: limit}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, err
	}
	info, err := os.Stat(c.dir)
	if err != nil {
		return nil, err
	}
	// A seal cannot stop a file from being swapped after it has been checked.
	if !isPrivate(info) {
		return nil, fmt.Errorf("other users can write to %s", c.dir)
	}
	return c, nil
}

// Get returns what Put stored, unless it is gone or has been changed.
func (c *Cache) Get(key Key) (data []byte, found bool) {
	path := c.path(key)
	data, found = c.readSealed(path, key)
	if found {
		markUsed(path)
	}
	return data, found
}

// Put stores data, and evicts other entries if that is due.
func (c *Cache) Put(key Key, data []byte) error {
	dir, err := c.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	staged := filepath.Join(dir, "entry")
	if err := c.writeSealed(staged, key, data); err != nil {
		return err
	}
	return c.install(staged, key, int64(len(data)))
}

// Scratch makes a private directory, for the caller to remove. If the caller dies first, a later call removes it.
func (c *Cache) Scratch() (string, error) {
	parent, err := c.subdirectory(scratchDir)
	if err != nil {
		return "", err
	}
	removeAbandoned(parent)
	return os.MkdirTemp(parent, "")
}

func (c *Cache) install(staged string, key Key, size int64) error {
	if _, err := c.subdirectory(entriesDir); err != nil {
		return err
	}
	if err := os.Rename(staged, c.path(key)); err != nil {
		return err
	}
	return c.account(size)
}

// subdirectory makes the directory each time, since the user may empty the cache under a running host.
func (c *Cache) subdirectory(name string) (string, error) {
	dir := filepath.Join(c.dir, name)
	return dir, os.MkdirAll(dir, 0o700)
}

// path depends on the secret, so that holders of different secrets do not keep replacing one another's entries.
func (c *Cache) path(key Key) string {
	name := c.derive("name", key)
	return filepath.Join(c.dir, entriesDir, hex.EncodeToString(name[:len(name)/2]))
}

// markUsed may fail: the entry is then evicted sooner.
func markUsed(path string) {
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > useResolution {
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
}

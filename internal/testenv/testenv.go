// Package testenv gives the tests of every package one build cache, so that the guest runtime is compiled once.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// The directory outlives a test run: its entries are named by their contents, so a stale one is never used.
var root = sync.OnceValue(func() string {
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "effc-test")
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("effc-test-%d", os.Getuid()))
})

// CacheDir is the cache that tests share. It is apart from the user's own.
func CacheDir() string { return filepath.Join(root(), "cache") }

// StateDir holds the key that signs the entries of CacheDir.
func StateDir() string { return filepath.Join(root(), "state") }

// Use points this process, and those that it starts, at the shared directories.
func Use() {
	if err := errors.Join(os.Setenv("EFFC_CACHE_DIR", CacheDir()), os.Setenv("EFFC_STATE_DIR", StateDir())); err != nil {
		panic(err)
	}
}

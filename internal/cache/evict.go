package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Listing every entry would slow each write. So a trim leaves a share of the limit free, and the next one is due when
// that much has been written. Writers count by appending to the tally file, which needs no lock.
const (
	tallyFile = "tally"
	// freeShare is the part of the limit that a trim leaves free.
	freeShare = 8
	// fullTally is the length of the tally when that part has been used up.
	fullTally = 1024
)

// abandonedAfter is longer than anyone works in a scratch directory.
const abandonedAfter = time.Hour

func (c *Cache) account(written int64) error {
	tally, err := os.OpenFile(filepath.Join(c.dir, tallyFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer tally.Close()
	free := c.limit / freeShare
	if _, err := tally.Write(make([]byte, min(written*fullTally/max(free, 1)+1, fullTally))); err != nil {
		return err
	}
	if info, err := tally.Stat(); err != nil || info.Size() < fullTally {
		return err
	}
	if err := os.Truncate(tally.Name(), 0); err != nil {
		return err
	}
	return c.trim(c.limit - free)
}

type entry struct {
	fs.FileInfo
	path  string
	bytes int64
}

// trim evicts the entries that were used longest ago. Several processes may do so at once.
func (c *Cache) trim(target int64) error {
	entries := list(filepath.Join(c.dir, entriesDir))
	var total int64
	for i := range entries {
		entries[i].bytes = entries[i].measure()
		total += entries[i].bytes
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.ModTime().Compare(b.ModTime()) })
	var failures []error
	for _, e := range entries {
		if total <= target {
			break
		}
		evicted, err := c.evict(e)
		if failures = append(failures, err); evicted {
			total -= e.bytes
		}
	}
	return errors.Join(failures...)
}

func (c *Cache) evict(e entry) (bool, error) {
	if e.IsDir() {
		use, err := c.lock(useLock, e.path)
		if err != nil {
			return false, err
		}
		defer use.Close()
		if idle, err := use.TryLock(); !idle {
			return false, err
		}
	}
	err := os.RemoveAll(e.path)
	return err == nil, err
}

func (e entry) measure() (bytes int64) {
	if !e.IsDir() {
		return e.Size()
	}
	for _, file := range list(e.path) {
		bytes += file.Size()
	}
	return bytes
}

// list leaves out what another process removes meanwhile.
func list(dir string) []entry {
	found, _ := os.ReadDir(dir)
	var entries []entry
	for _, file := range found {
		if info, err := file.Info(); err == nil {
			entries = append(entries, entry{FileInfo: info, path: filepath.Join(dir, file.Name())})
		}
	}
	return entries
}

func removeAbandoned(scratch string) {
	for _, e := range list(scratch) {
		if time.Since(e.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(e.path)
		}
	}
}

// Package labelstore keeps the labels of stored data from one run to the next.
//
// Each place has a directory, named by a hash, that holds an empty file for each label. Labels are only ever added,
// and making a file is atomic, so any number of processes can share the store without a lock.
package labelstore

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/effc/effc/effects"
)

// Version names the stored format, and the directory that holds it.
const Version = "v1"

// A place is marked with its own labels, and apart from them with those of the places within it.
const (
	own    = "own."
	within = "within."
)

// volatile holds the marks of the places that end with the process.
var volatile sync.Map

// Store is an effects.LabelMemory in the directory that it returns.
type Store func() (string, error)

// InUse reports whether any label may have been stored.
func (s Store) InUse() bool {
	dir, err := s()
	if err != nil {
		return false // without a state directory none can have been
	}
	_, err = os.Stat(dir)
	return !errors.Is(err, fs.ErrNotExist)
}

// Recall gives the labels of a place, of all within it and of all around it.
func (s Store) Recall(place effects.Place) (labels effects.Labels, _ error) {
	for depth := 1; depth <= len(place.Steps); depth++ {
		marks, err := s.marks(place, depth)
		if err != nil {
			return nil, fmt.Errorf("cannot read the labels of stored data: %w", err)
		}
		for _, mark := range marks {
			if label, ok := strings.CutPrefix(mark, own); ok {
				labels = labels.Union(effects.Labels{label})
			} else if label, ok := strings.CutPrefix(mark, within); ok && depth == len(place.Steps) {
				labels = labels.Union(effects.Labels{label})
			}
		}
	}
	return labels, nil
}

// Remember adds labels to a place. They are on disk when it returns.
func (s Store) Remember(place effects.Place, labels effects.Labels) error {
	for depth := 1; depth <= len(place.Steps); depth++ {
		kind := within
		if depth == len(place.Steps) {
			kind = own
		}
		for _, label := range labels {
			if err := s.mark(place, depth, kind+label); err != nil {
				return fmt.Errorf("cannot keep the labels of stored data: %w", err)
			}
		}
	}
	return nil
}

// Memory is a Store or a Layered.
type Memory interface {
	effects.LabelMemory
	InUse() bool
}

// Layered is a tenant's store. The files that all tenants may read keep the labels that the host's own runs gave them.
type Layered struct {
	Store
	Common Store
}

// InUse reports whether either store is.
func (l Layered) InUse() bool { return l.Store.InUse() || l.Common.InUse() }

// Recall gives the labels that either store has.
func (l Layered) Recall(place effects.Place) (effects.Labels, error) {
	own, err := l.Store.Recall(place)
	if err != nil {
		return nil, err
	}
	common, err := l.Common.Recall(place)
	return own.Union(common), err
}

func nameOf(place effects.Place, depth int) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", place.Steps[:depth]))
	return hex.EncodeToString(hash[:16])
}

func (s Store) marks(place effects.Place, depth int) (marks []string, _ error) {
	if place.Volatile {
		if set, ok := volatile.Load(nameOf(place, depth)); ok {
			for mark := range set.(*sync.Map).Range {
				marks = append(marks, mark.(string))
			}
		}
		return marks, nil
	}
	root, err := s()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(root, nameOf(place, depth)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		marks = append(marks, entry.Name())
	}
	return marks, err
}

func (s Store) mark(place effects.Place, depth int, mark string) error {
	if place.Volatile {
		set, _ := volatile.LoadOrStore(nameOf(place, depth), new(sync.Map))
		set.(*sync.Map).Store(mark, true)
		return nil
	}
	root, err := s()
	if err != nil {
		return err
	}
	dir := filepath.Join(root, nameOf(place, depth))
	if _, err := os.Lstat(filepath.Join(dir, mark)); err == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, mark), nil, 0o600); err != nil {
		return err
	}
	return errors.Join(syncDirectory(dir), syncDirectory(root))
}

// syncDirectory keeps a crash from losing the label of data that it does not lose.
func syncDirectory(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a directory
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

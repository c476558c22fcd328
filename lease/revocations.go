package lease

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Revocations is a directory with an empty file for each revoked block. Processes can share it without locks.
type Revocations string

// IsID reports whether text has the form of a block's ID.
func IsID(text string) bool {
	hash, err := hex.DecodeString(text)
	return err == nil && len(hash) == idSize
}

// Revoke ends every lease that has the block with this ID.
func (r Revocations) Revoke(id string) error {
	if !IsID(id) {
		return fmt.Errorf("a lease's id is %d hexadecimal digits, as `effc lease show` prints it", 2*idSize)
	}
	if err := r.record(strings.ToLower(id)); err != nil {
		return fmt.Errorf("cannot record the revocation: %w", err)
	}
	return nil
}

func (r Revocations) record(id string) error {
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(string(r), id), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// List gives the IDs that have been revoked, sorted.
func (r Revocations) List() (ids []string, _ error) {
	entries, err := os.ReadDir(string(r))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if IsID(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

// Check says why a lease is not in force, or returns nil. A lease whose standing cannot be read is not in force.
func (r Revocations) Check(l *Lease, now time.Time) error {
	if expires := l.Expires(); !now.Before(expires) {
		return fmt.Errorf("the %s expired at %s", l, expires.Format(time.RFC3339))
	}
	for _, block := range l.blocks {
		switch _, err := os.Lstat(filepath.Join(string(r), block.ID)); {
		case err == nil:
			return fmt.Errorf("the lease %s was revoked", block.ID)
		case !errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("the revocations cannot be read to check the %s", l)
		}
	}
	return nil
}

package lsp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/effc/effc/contract"
	"github.com/effc/effc/typecheck"
)

// contractFile is a contract as it was at one moment.
type contractFile struct {
	path string
	// stamp changes with the file or its lock file.
	stamp string
	// offer is that of the last version that could be loaded, so that a slip in the contract does not fill its scripts with errors.
	offer typecheck.Host
	fault error
}

func nearestContract(dir string) string {
	for {
		if path := contract.In(dir); path != "" {
			return path
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// stampOf refuses a pipe or a device, which might never end. A missing file has an empty stamp.
func stampOf(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}

func (s *server) contractAt(path string) *contractFile {
	own, ownErr := stampOf(path)
	lock, lockErr := stampOf(path + ".lock")
	c := &contractFile{path: path, fault: errors.Join(ownErr, lockErr)}
	c.stamp = fmt.Sprintf("%s/%s/%v", own, lock, c.fault)
	earlier := s.contracts[path]
	if earlier != nil && earlier.stamp == c.stamp {
		return earlier
	}
	if c.fault == nil {
		c.offer, c.fault = s.Load(path)
	}
	if c.fault != nil && earlier != nil {
		c.offer = earlier.offer
	}
	s.contracts[path] = c
	return c
}

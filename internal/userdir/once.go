package userdir

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// CreateOnce calls create unless there is a file at path. Of processes that race to make it, one does and the others wait.
func CreateOnce(path string, create func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	return create()
}

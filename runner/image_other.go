//go:build !linux

package runner

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/effc/effc/guest/wire"
)

// image is a binary in a directory that only this user can enter.
type image struct{ path string }

func newImage(binary []byte) (*image, error) {
	directory, err := os.MkdirTemp("", wire.ProcessName)
	if err != nil {
		return nil, err
	}
	// Windows needs the ending, and no other system minds it.
	i := &image{filepath.Join(directory, wire.ProcessName+".exe")}
	if err := os.WriteFile(i.path, binary, 0o700); err != nil {
		return nil, errors.Join(err, i.close())
	}
	return i, nil
}

func (i *image) start(command *exec.Cmd) error {
	command.Path = i.path
	return command.Start()
}

func (i *image) close() error { return os.RemoveAll(filepath.Dir(i.path)) }

//go:build !linux

package runner

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/priority"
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

func (i *image) start(command *exec.Cmd, _ priority.Class, launch func() error) error {
	command.Path = i.path
	return launch()
}

// ownProtections are those that hold under any launcher.
func ownProtections() []string {
	return []string{"the process exits when it notices that its host has gone"}
}

// limitMemory is left to the launcher here.
func limitMemory(int, uint64, uint64) error { return nil }

func (i *image) close() error { return os.RemoveAll(filepath.Dir(i.path)) }

//go:build unix && !linux

package runner

import (
	"errors"
	"os"
	"syscall"

	"github.com/effc/effc/guest/wire"
)

// processAttributes gives the guest a group of its own, so that a terminal's Ctrl-C reaches only the host.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// newSpool makes a file that has no name.
func newSpool() (*os.File, error) {
	file, err := os.CreateTemp("", "effc-spool")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Remove(file.Name()), file.Truncate(wire.SpoolSize)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

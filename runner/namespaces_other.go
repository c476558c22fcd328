//go:build !linux

package runner

import (
	"errors"
	"os/exec"

	"github.com/effc/effc/effects"
)

// Confinement implements Launcher.
func (Namespaces) Confinement() (effects.Confinement, []string) { return effects.OwnProcess, nil }

// Start implements Launcher.
func (Namespaces) Start(*exec.Cmd, string) (Enclosure, error) {
	return nil, errors.New("only Linux has namespaces")
}

//go:build !linux && !darwin && !windows

package runner

import (
	"os/exec"

	"github.com/effc/effc/effects"
)

type plain struct{}

func (plain) Confinement() (effects.Confinement, []string) {
	return effects.OwnProcess, []string{"nothing but the verifier keeps the script from files and the network"}
}

func (plain) Start(command *exec.Cmd, _ string) (Enclosure, error) { return nil, command.Start() }

package runner

import (
	"os/exec"
	"path/filepath"

	"github.com/effc/effc/effects"
)

const sandboxProgram = "/usr/bin/sandbox-exec"

// scriptProfile allows what it takes to load the binary and start Go's runtime. system.sb is Apple's list of what every
// process needs, such as the system's libraries. Paths come as parameters, so none is read as part of the profile.
const scriptProfile = `(version 1)
(deny default)
(import "system.sb")
(deny network*)
(allow process-exec file-read* file-map-executable (literal (param "BINARY")))
(allow file-read* (literal "/") (literal "/dev/fd"))
(allow sysctl-read)
(allow signal (target self))
`

// listenerProfile lets a portable script make its socket. The directory is gone before the script starts.
const listenerProfile = `(allow system-socket)
(allow file-read* file-write* network-bind network-inbound (subpath (param "SOCKETS")))
`

type plain struct{}

func (plain) Confinement() (effects.Confinement, []string) {
	return effects.Sandbox, []string{"a sandbox profile: no user's files, network, new processes or signals to others"}
}

// Start names each file without links, as the sandbox sees it.
func (plain) Start(command *exec.Cmd, directory string) (Enclosure, error) {
	binary, err := filepath.EvalSymlinks(command.Path)
	if err != nil {
		return nil, err
	}
	profile, args := scriptProfile, []string{sandboxProgram, "-D", "BINARY=" + binary}
	if directory != "" {
		if directory, err = filepath.EvalSymlinks(directory); err != nil {
			return nil, err
		}
		profile, args = profile+listenerProfile, append(args, "-D", "SOCKETS="+directory)
	}
	command.Path, command.Args, command.Dir = sandboxProgram, append(args, "-p", profile, binary), "/"
	return nil, command.Start()
}

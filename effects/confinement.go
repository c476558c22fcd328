package effects

import (
	"fmt"
	"slices"
	"strings"
)

// Confinement is how far a script's process is kept from its machine. Each level has all that those before it have.
type Confinement int

// The levels.
const (
	// OwnProcess is a new process that has nothing of its host's. Every platform gives that.
	OwnProcess Confinement = iota
	// Sandbox has the kernel refuse files, sockets, new processes and signals to others.
	Sandbox
	// Namespaces leaves the process no files, network or other processes to see.
	Namespaces
	// Cgroup has the kernel count its memory, threads and processor time.
	Cgroup
)

var confinementNames = [...]string{"process", "sandbox", "namespaces", "cgroup"}

// String gives the level's name.
func (c Confinement) String() string {
	if c < 0 || int(c) >= len(confinementNames) {
		return fmt.Sprintf("level %d", int(c))
	}
	return confinementNames[c]
}

// ParseConfinement finds a level by its name in a contract.
func ParseConfinement(name string) (Confinement, error) {
	level := slices.Index(confinementNames[:], name)
	if level < 0 {
		return 0, fmt.Errorf("there is no level of confinement %.40q; there are %s", name, strings.Join(confinementNames[:], ", "))
	}
	return Confinement(level), nil
}

package runner

import "runtime"

// Confinement lists the protections that a script's process has on this platform, one short line for each.
// A run that cannot have one of them does not start.
func Confinement() []string {
	lines := []string{"a new process for each run, without the host's environment, standard input or files"}
	if runtime.GOOS != "linux" {
		return append(lines, "the process exits when it notices that its host has gone", noFilter)
	}
	lines = append(lines,
		"the binary is executed from sealed memory",
		"the kernel kills the process when its host dies",
		"a kernel limit on memory, and no core dumps")
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return append(lines, noFilter)
	}
	return append(lines, "a seccomp allow list: no files, sockets, new processes or signals to others")
}

const noFilter = "no system call filter on this platform"

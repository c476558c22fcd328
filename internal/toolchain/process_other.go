//go:build !linux

package toolchain

import "os/exec"

// startLimited can set no hard limit here. The tool's collector still aims for one.
func startLimited(tool *exec.Cmd, _ int64) error { return tool.Start() }

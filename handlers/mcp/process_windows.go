package mcp

import (
	"os"
	"syscall"
)

func processAttributes() *syscall.SysProcAttr { return nil }

func terminateGroup(leader *os.Process) { killGroup(leader) }

func killGroup(leader *os.Process) { _ = leader.Kill() } // it may have gone

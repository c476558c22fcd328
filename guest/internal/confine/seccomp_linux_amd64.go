package confine

import "syscall"

const (
	auditArch  = 0xc000003e
	sysSeccomp = 317
	// archCloneFlags is what Go adds to threadFlags on this architecture.
	archCloneFlags = syscall.CLONE_SETTLS
)

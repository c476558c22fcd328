package confine

const (
	auditArch  = 0xc00000b7
	sysSeccomp = 277
	// archCloneFlags is what Go adds to threadFlags on this architecture.
	archCloneFlags = 0
)

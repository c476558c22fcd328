//go:build !linux && !darwin

package confine

import "github.com/effc/effc/guest/wire"

// Orphaned reports false: here a guest learns of its host's end from the connection.
func Orphaned() bool { return false }

// MapSpool returns nil: here a guest inherits no files.
func MapSpool() *wire.Spool { return nil }

// CloseInherited has nothing to close.
func CloseInherited(int) {}

func limitResources() error { return nil }

func limitMemory(int64) error { return nil }

//go:build !linux

package runner

import (
	"os"

	"github.com/effc/effc/guest/wire"
)

// mapSpool maps nothing here, where a guest could make the host fault by shortening the file.
func mapSpool(*os.File) *wire.Spool { return nil }

func unmapSpool(*wire.Spool) {}

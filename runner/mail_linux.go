package runner

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/effc/effc/guest/wire"
)

// mapSpool gives nil if it cannot, and the pipes then carry everything. The file is sealed, so the guest cannot make
// the host fault by shortening it.
func mapSpool(file *os.File) *wire.Spool {
	memory, err := unix.MmapPtr(int(file.Fd()), 0, nil, wire.SpoolSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil
	}
	return (*wire.Spool)(memory)
}

func unmapSpool(spool *wire.Spool) { _ = unix.MunmapPtr(unsafe.Pointer(spool), wire.SpoolSize) }

//go:build unix

package cache

import (
	"io/fs"
	"os"
	"syscall"
)

func isPrivate(dir fs.FileInfo) bool {
	status, ok := dir.Sys().(*syscall.Stat_t)
	return ok && int(status.Uid) == os.Geteuid() && dir.Mode().Perm()&0o022 == 0
}

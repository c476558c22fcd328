package fs

import (
	"os"
	"path"
	"strconv"

	"golang.org/x/sys/unix"
)

// stageUnnamed names the file only once it is filled. If it fails, as it does on some file systems, it leaves nothing.
func (d *disk) stageUnnamed(name string, mode os.FileMode, fill func(*os.File) error) (staged bool) {
	dir, err := d.open(path.Dir(name), isDirectory)
	if err != nil {
		return false
	}
	defer dir.Close()
	descriptor, err := unix.Openat(int(dir.Fd()), ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return false
	}
	file := os.NewFile(uintptr(descriptor), name)
	defer file.Close()
	self := "/proc/self/fd/" + strconv.Itoa(descriptor)
	return fill(file) == nil && unix.Linkat(unix.AT_FDCWD, self, int(dir.Fd()), path.Base(name), unix.AT_SYMLINK_FOLLOW) == nil
}

package fs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

// disk is a directory of the host's, as a volume. The names that it is given have been through follow.
type disk struct {
	dir       string // free of links
	root      directory
	protected protection
	measured  measurement
	swept     sync.Map // by directory
}

func openDisk(hostPath string, protected protection) (*disk, error) {
	dir, err := resolve(hostPath)
	if err != nil {
		return nil, err
	}
	// Opening a named pipe would block, so look first.
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no directory %s", hostPath)
	}
	root, err := os.OpenRoot(dir)
	return &disk{dir: dir, root: root, protected: protected}, err
}

func (d *disk) hostPath(name string) string { return filepath.Join(d.dir, filepath.FromSlash(name)) }

// follow frees a name of links, and refuses one that leads out or to what is protected.
func (d *disk) follow(name string) (string, error) {
	if _, err := filepath.Localize(name); err != nil {
		return "", errUnnameable
	}
	target, err := resolve(d.hostPath(name))
	if err != nil && !errors.Is(err, errBrokenLink) {
		return "", err
	}
	// One answer for both, or a link would tell what exists outside.
	name, outside := filepath.Rel(d.dir, target)
	if err != nil || outside != nil || !filepath.IsLocal(name) {
		return "", refusal("it follows a link that is broken or leaves the mount")
	}
	if d.protected.covers(target) || amongTenants(filepath.ToSlash(name)) {
		return "", errProtected
	}
	return filepath.ToSlash(name), nil
}

// open looks before it opens, because opening a device can have effects, and again after, because the file may
// have been swapped. It does not block, even on a named pipe.
func (d *disk) open(name string, check func(os.FileInfo) error) (*os.File, error) {
	info, err := d.root.Stat(name)
	if err != nil {
		return nil, err
	}
	if err := check(info); err != nil {
		return nil, err
	}
	file, err := d.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err = file.Stat(); err == nil {
		err = check(info)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func isRegular(info os.FileInfo) error {
	switch {
	case info.IsDir():
		return errIsDirectory
	case !info.Mode().IsRegular():
		return failure("not_a_file", "it is not a regular file")
	}
	return nil
}

func isDirectory(info os.FileInfo) error {
	if !info.IsDir() {
		return errNotDirectory
	}
	return nil
}

func (d *disk) stat(name string) (fileInfo, error) {
	info, err := d.root.Stat(name)
	if err != nil {
		return fileInfo{}, err
	}
	return fileInfo{Size: sizeOf(info), IsDirectory: info.IsDir(), Modified: info.ModTime().UnixMilli()}, nil
}

func sizeOf(info os.FileInfo) int64 {
	if info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

func (d *disk) read(name string, limit int64) ([]byte, error) {
	file, err := d.open(name, func(info os.FileInfo) error { return errors.Join(isRegular(info), checkSize(info.Size(), limit)) })
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// The file may still grow.
	data, err := io.ReadAll(io.LimitReader(file, max(limit, limit+1)))
	return data, errors.Join(err, checkSize(int64(len(data)), limit))
}

func (d *disk) list(name string) ([]string, error) {
	dir, err := d.open(name, isDirectory)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(MaxEntries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(names) > MaxEntries {
		return nil, failure("too_large", fmt.Sprintf("it has more than %d entries", MaxEntries))
	}
	// A script that reads all that it lists should not trip over the contract.
	return slices.DeleteFunc(names, func(entry string) bool {
		return isTemporary(entry) || amongTenants(entry) || slices.Contains(d.protected.resolved, d.hostPath(path.Join(name, entry)))
	}), nil
}

func (d *disk) write(name string, data []byte) error {
	old, err := d.root.Stat(name)
	if err == nil {
		err = isRegular(old)
	} else if isMissing(err) {
		err = d.mkdir(path.Dir(name))
	}
	if err != nil {
		return err
	}
	return d.replace(name, data, old)
}

// replace writes beside the file and renames, so a reader sees the old contents or the new, and a hard link to
// the old file is left alone. A file that was there keeps its permissions.
func (d *disk) replace(name string, data []byte, old os.FileInfo) error {
	mode := os.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	temporary, err := d.stage(path.Dir(name), mode, func(file *os.File) error {
		_, err := file.Write(data)
		if err == nil && old != nil {
			err = file.Chmod(mode) // the umask has narrowed it
		}
		return errors.Join(err, file.Sync())
	})
	if err != nil {
		return err
	}
	if err := d.root.Rename(temporary, name); err != nil {
		return errors.Join(err, d.root.Remove(temporary))
	}
	return nil
}

func (d *disk) mkdir(name string) error {
	if info, err := d.root.Stat(name); err == nil {
		return isDirectory(info)
	}
	return d.root.MkdirAll(name, 0o777)
}

func (d *disk) remove(name string) error {
	if err := d.checkOrdinary(name); err != nil {
		return err
	}
	err := d.root.Remove(name)
	if errors.Is(err, os.ErrExist) {
		return errNotEmpty
	}
	return err
}

func (d *disk) rename(from, to string) error {
	if err := d.checkOrdinary(from); err != nil {
		return err
	}
	if err := d.checkOrdinary(to); err != nil && !isMissing(err) {
		return err
	}
	return d.root.Rename(from, to)
}

// checkOrdinary keeps scripts from removing a socket, a pipe or a device.
func (d *disk) checkOrdinary(name string) error {
	info, err := d.root.Lstat(name)
	if err != nil || info.IsDir() {
		return err
	}
	return isRegular(info)
}

package fs

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"unicode/utf8"

	"github.com/effc/effc/effects"
)

// open looks before it opens, because opening a device can have effects, and again after, because the file may
// have been swapped. It does not block, even on a named pipe.
func (p place) open(check func(os.FileInfo) error) (*os.File, error) {
	info, err := p.root.Stat(p.name)
	if err != nil {
		return nil, err
	}
	if err := check(info); err != nil {
		return nil, err
	}
	file, err := p.root.OpenFile(p.name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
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
		return failure("not_a_file", "it is a directory")
	case !info.Mode().IsRegular():
		return failure("not_a_file", "it is not a regular file")
	}
	return nil
}

func isDirectory(info os.FileInfo) error {
	if !info.IsDir() {
		return failure("not_a_directory", "it is not a directory")
	}
	return nil
}

func (h *Handler) checkSize(size int64) error {
	if size > h.maxFile {
		return failure("too_large", fmt.Sprintf("it is larger than the limit of %d bytes (max_file)", h.maxFile))
	}
	return nil
}

func (h *Handler) read(path string) ([]byte, error) {
	p, err := h.locate(path)
	if err != nil {
		return nil, err
	}
	file, err := p.open(func(info os.FileInfo) error { return errors.Join(isRegular(info), h.checkSize(info.Size())) })
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// The file may still grow.
	data, err := io.ReadAll(io.LimitReader(file, max(h.maxFile, h.maxFile+1)))
	return data, errors.Join(err, h.checkSize(int64(len(data))))
}

func (h *Handler) readText(path string) (string, error) {
	data, err := h.read(path)
	if err != nil {
		return "", err
	}
	if !utf8.Valid(data) {
		return "", failure("not_utf8", "it is not UTF-8 text; save it as UTF-8, or use readBytes")
	}
	return string(bytes.TrimPrefix(data, []byte("\ufeff"))), nil
}

func (h *Handler) list(path string) ([]string, error) {
	mounted := h.mountNames(path)
	names, err := h.hostNames(path)
	if err != nil && (len(mounted) == 0 || !isUnreachable(err)) {
		return nil, err
	}
	names = append(append([]string{}, names...), mounted...)
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (h *Handler) hostNames(path string) ([]string, error) {
	p, err := h.locate(path)
	if err != nil {
		return nil, err
	}
	dir, err := p.open(isDirectory)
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
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains(h.protected, filepath.Join(p.hostPath(), name))
	}), nil
}

// probe treats what a script cannot reach as absent.
func (h *Handler) probe(path string) (exists, isDir bool, err error) {
	if len(h.mountNames(path)) > 0 {
		return true, true, nil
	}
	var info os.FileInfo
	p, err := h.locate(path)
	if err == nil {
		info, err = p.root.Stat(p.name)
	}
	if isUnreachable(err) {
		return false, false, nil
	}
	return err == nil, err == nil && info.IsDir(), err
}

func isUnreachable(err error) bool {
	var denied *effects.Denied
	return isAbsent(err) || errors.As(err, &denied)
}

func (h *Handler) write(path string, data []byte) error {
	p, err := h.locate(path)
	if err != nil {
		return err
	}
	if err := errors.Join(h.checkWritable(p), h.checkSize(int64(len(data)))); err != nil {
		return err
	}
	if len(h.mountNames(path)) > 0 {
		return failure("not_a_file", "it is a directory")
	}
	old, err := p.root.Stat(p.name)
	if err == nil {
		err = isRegular(old)
	} else if errors.Is(err, os.ErrNotExist) {
		err = p.root.MkdirAll(filepath.Dir(p.name), 0o777)
	}
	if err != nil {
		return err
	}
	return p.replace(data, old)
}

// replace writes beside the file and renames, so a reader sees the old contents or the new, and a hard link to
// the old file is left alone. A file that was there keeps its permissions.
func (p place) replace(data []byte, old os.FileInfo) error {
	mode := os.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(p.name), ".effc-"+rand.Text())
	file, err := p.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && old != nil {
		err = file.Chmod(mode) // the umask has narrowed it
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = p.root.Rename(temporary, p.name)
	}
	if err != nil {
		return errors.Join(err, p.root.Remove(temporary))
	}
	return nil
}

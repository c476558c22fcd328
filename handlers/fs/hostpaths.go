package fs

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

var errBrokenLink = errors.New("a link on the path leads nowhere")

// resolve makes a host path absolute and free of links. Its last elements need not exist.
func resolve(path string) (string, error) {
	existing, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	missing := ""
	for {
		_, err := os.Lstat(existing)
		if err == nil {
			break
		}
		if !isAbsent(err) || existing == filepath.Dir(existing) {
			return "", err
		}
		existing, missing = filepath.Dir(existing), filepath.Join(filepath.Base(existing), missing)
	}
	resolved, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return "", errBrokenLink
	}
	return filepath.Join(resolved, missing), nil
}

func isAbsent(err error) bool {
	return errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// within reports whether a resolved path is dir or lies under it. It ignores case, as some file systems do.
func within(dir, path string) bool {
	const separator = string(filepath.Separator)
	dir = strings.TrimSuffix(dir, separator) + separator
	return strings.HasPrefix(strings.ToLower(path+separator), strings.ToLower(dir))
}

// isProtected compares names, which covers what does not exist yet, and then identities, which covers a hard
// link to a protected file and a second mount of a protected directory.
func (h *Handler) isProtected(path string) bool {
	var guarded []os.FileInfo
	for _, protected := range h.protected {
		if within(protected, path) {
			return true
		}
		if info, err := os.Stat(protected); err == nil {
			guarded = append(guarded, info)
		}
	}
	for ; len(guarded) > 0 && path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Lstat(path)
		if err == nil && slices.ContainsFunc(guarded, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			return true
		}
	}
	return false
}

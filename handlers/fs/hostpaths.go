package fs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// within reports whether a resolved path is dir or lies under it. It ignores case, as some file systems do.
func within(dir, path string) bool {
	const separator = string(filepath.Separator)
	dir = strings.TrimSuffix(dir, separator) + separator
	return strings.HasPrefix(strings.ToLower(path+separator), strings.ToLower(dir))
}

// protection is the host's own files and directories: as it names them, and free of links.
type protection struct{ named, resolved []string }

func protect(paths []string) (p protection, err error) {
	for _, path := range paths {
		named, err := filepath.Abs(path)
		resolved, unresolved := resolve(path)
		if err := errors.Join(err, unresolved); err != nil {
			return p, fmt.Errorf("cannot protect %s: %w", path, err)
		}
		p.named, p.resolved = append(p.named, named), append(p.resolved, resolved)
	}
	return p, nil
}

// covers compares names, which covers what does not exist yet, and then identities, which covers a hard link to a
// protected file and a second mount of a protected directory.
func (p protection) covers(path string) bool {
	var guarded []os.FileInfo
	for _, protected := range p.resolved {
		if within(protected, path) {
			return true
		}
		if info, err := os.Stat(protected); err == nil {
			guarded = append(guarded, info)
		}
	}
	return leadsThrough(path, guarded)
}

// liesUnder reports whether moving dir would move something protected, or break the way to it.
func (p protection) liesUnder(dir string) bool {
	var moved []os.FileInfo
	if info, err := os.Stat(dir); err == nil {
		moved = append(moved, info)
	}
	return slices.ContainsFunc(slices.Concat(p.named, p.resolved), func(protected string) bool {
		return within(dir, protected) || leadsThrough(protected, moved)
	})
}

// leadsThrough reports whether a path, or a directory on the way to it, is one of the files.
func leadsThrough(path string, files []os.FileInfo) bool {
	for ; len(files) > 0 && path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(files, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			return true
		}
	}
	return false
}

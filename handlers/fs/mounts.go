package fs

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const maxPath = 4096

type mount struct {
	point string // as scripts see it
	dir   string // on the host, free of links
	root  *os.Root
	write bool
}

type mountError struct {
	point string
	cause error
}

func (e *mountError) Error() string { return fmt.Sprintf("mount %q: %v", e.point, e.cause) }
func (e *mountError) Unwrap() error { return e.cause }

func (h *Handler) addMount(point string, m Mount) error {
	point = path.Clean(point)
	switch {
	case !path.IsAbs(point):
		return errors.New("a mount point is an absolute path, such as /data")
	case slices.ContainsFunc(h.mounts, func(other *mount) bool { return other.point == point }):
		return errors.New("it is mounted twice")
	case m.Path == "":
		return errors.New("it needs the `path` of a directory")
	}
	dir, err := resolve(m.Path)
	if err != nil {
		return err
	}
	// Opening a named pipe would block, so look first.
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no directory %s", m.Path)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	h.mounts = append(h.mounts, &mount{point: point, dir: dir, root: root, write: m.Write})
	return nil
}

func (h *Handler) mountList() string {
	texts := make([]string, len(h.mounts))
	for i, m := range h.mounts {
		texts[i] = m.point + " (read-only)"
		if m.write {
			texts[i] = m.point + " (writable)"
		}
	}
	return strings.Join(texts, ", ")
}

func (h *Handler) clean(name string) (string, error) {
	switch {
	case len(name) > maxPath:
		return "", failure("invalid_path", fmt.Sprintf("the path is longer than %d bytes", maxPath))
	case strings.ContainsRune(name, 0):
		return "", failure("invalid_path", "the path has a NUL character")
	case !path.IsAbs(name):
		return "", failure("invalid_path", "the path must be absolute, under "+h.mountList())
	}
	return path.Clean(name), nil
}

// beneath returns what follows dir in a clean script's path, if the path is dir or lies under it.
func beneath(dir, name string) (rest string, ok bool) {
	if name == dir {
		return "", true
	}
	return strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// mountNames lists the entries of a directory that lead to mount points. They exist whatever the host has there.
func (h *Handler) mountNames(dir string) []string {
	var names []string
	for _, m := range h.mounts {
		if rest, ok := beneath(dir, m.point); ok && rest != "" {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	return names
}

// place is where a script's path leads.
type place struct {
	*mount
	name string // relative to the mount's root, free of links
}

func (p place) hostPath() string { return filepath.Join(p.dir, p.name) }

func (h *Handler) locate(name string) (place, error) {
	for _, m := range slices.Backward(h.mounts) {
		if rest, ok := beneath(m.point, name); ok {
			return h.locateIn(m, rest)
		}
	}
	return place{}, refusal("it is outside the mounts: " + h.mountList())
}

func (h *Handler) locateIn(m *mount, rest string) (place, error) {
	local, err := filepath.Localize(path.Clean(rest))
	if err != nil {
		return place{}, failure("invalid_path", "this system cannot name such a file")
	}
	target, err := resolve(filepath.Join(m.dir, local))
	if err != nil && !errors.Is(err, errBrokenLink) {
		return place{}, err
	}
	// One answer for both, or a link would tell what exists outside.
	name, outside := filepath.Rel(m.dir, target)
	if err != nil || outside != nil || !filepath.IsLocal(name) {
		return place{}, refusal("it follows a link that is broken or leaves the mount")
	}
	if h.isProtected(target) {
		return place{}, refusal("it belongs to effc itself")
	}
	return place{m, name}, nil
}

// checkWritable also keeps a link from leading into a read-only mount that is nested in a writable one.
func (h *Handler) checkWritable(p place) error {
	for _, m := range h.mounts {
		_, nested := beneath(p.point, m.point)
		if !m.write && nested && within(p.dir, m.dir) && within(m.dir, p.hostPath()) {
			return refusal("the mount " + m.point + " is read-only")
		}
	}
	return nil
}

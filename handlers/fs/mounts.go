package fs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/effc/effc/effects"
)

const maxPath = 4096

// volume is a tree of files. Names are relative, with slashes, and the root is ".".
type volume interface {
	stat(name string) (fileInfo, error)
	read(name string, limit int64) ([]byte, error)
	list(name string) ([]string, error)
	// write and mkdir create the directories that lead to the name.
	write(name string, data []byte) error
	mkdir(name string) error
	remove(name string) error
	// rename has a source that exists, and a destination whose directory does.
	rename(from, to string) error
}

type mount struct {
	Mount
	point string // as scripts see it
	disk  *disk  // nil without a Path
	// shared is what every run sees. It is nil if each has a volume of its own.
	shared   volume
	changing sync.Mutex
	// serial tells the mount from all others that this process has had.
	serial int64
}

var mountsMade atomic.Int64

func newMount(settings Mount, point string) *mount {
	return &mount{Mount: settings, point: point, serial: mountsMade.Add(1)}
}

func (m Mount) validate() error {
	switch onDisk := m.Path != ""; {
	case !onDisk && !m.Memory && !m.Scratch:
		return errors.New("it needs the `path` of a directory, or `memory: true`, or `scratch: true`")
	case onDisk && (m.Memory || m.Scratch), m.Memory && m.Scratch:
		return errors.New("it can have only one of `path`, `memory` and `scratch`")
	case m.CopyOnWrite && !onDisk:
		return errors.New("`copy_on_write` needs a `path`")
	case m.CopyOnWrite && m.Write:
		return errors.New("`write` changes the disk and `copy_on_write` does not; keep one")
	case len(m.Files) > 0 && onDisk:
		return errors.New("`files` is for a `memory` or `scratch` mount")
	case m.Quota < 0 || m.MaxFiles < 0:
		return errors.New("`quota` and `max_files` cannot be negative")
	}
	return nil
}

func (h *Handler) addMount(point string, settings Mount) (err error) {
	m := newMount(settings, path.Clean(point))
	switch {
	case !path.IsAbs(m.point):
		return errors.New("a mount point is an absolute path, such as /data")
	case slices.ContainsFunc(h.mounts, func(other *mount) bool { return other.point == m.point }):
		return errors.New("it is mounted twice")
	}
	if err := m.validate(); err != nil {
		return err
	}
	if m.Path != "" {
		m.disk, err = openDisk(m.Path, h.protected)
	} else {
		m.shared, err = m.newOverlay() // for a scratch mount, this only checks its files
	}
	if err != nil {
		return err
	}
	if m.Scratch {
		m.shared = nil
	} else if m.disk != nil && !m.CopyOnWrite {
		m.shared = m.disk
	}
	h.mounts = append(h.mounts, m)
	return nil
}

func (m *mount) newOverlay() (volume, error) {
	o := newOverlay(m.disk, usage{cmp.Or(int64(m.Quota), DefaultMemoryQuota), cmp.Or(m.MaxFiles, MaxEntries)})
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		if !fs.ValidPath(name) {
			return nil, fmt.Errorf("the file %q needs a plain relative path, such as notes/a.txt", name)
		}
		if err := o.write(name, []byte(m.Files[name])); err != nil {
			return nil, explain(name, err)
		}
	}
	return o, nil
}

// volume is the tree that the calling run sees.
func (m *mount) volume(ctx context.Context) (volume, error) {
	scope := effects.CallOf(ctx).Scope
	switch {
	case m.shared == nil:
		own, err := scope.State(m, func() (any, error) { return m.newOverlay() })
		if err != nil {
			return nil, failure("no_run", "this mount exists only within a run")
		}
		return own.(volume), nil
	case m.disk != nil && (m.Quota > 0 || m.MaxFiles > 0):
		return limitedDisk{m.disk, usage{int64(m.Quota), m.MaxFiles}, scope}, nil
	}
	return m.shared, nil
}

func (m *mount) writable() bool { return m.Write || m.Scratch || m.CopyOnWrite }

func (h *Handler) mountList() string {
	texts := make([]string, len(h.mounts))
	for i, m := range h.mounts {
		switch {
		case m.shared == nil:
			texts[i] = m.point + " (writable until the run ends)"
		case m.Write:
			texts[i] = m.point + " (writable)"
		default:
			texts[i] = m.point + " (read-only)"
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

// beneath returns what follows dir in a clean path, if the path is dir or lies under it.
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
		if rest, ok := beneath(path.Clean(dir), m.point); ok && rest != "" {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	return names
}

// place is where a script's path leads.
type place struct {
	*mount
	name string // as the mount's volume knows it
}

func (p place) path() string { return path.Join(p.point, p.name) }

func (h *Handler) mountOf(name string) (place, error) {
	name, err := h.clean(name)
	if err != nil {
		return place{}, err
	}
	for _, m := range slices.Backward(h.mounts) {
		if rest, ok := beneath(m.point, name); ok {
			return place{m, path.Clean(rest)}, nil
		}
	}
	return place{}, refusal("it is outside the mounts: " + h.mountList())
}

// locate gives a place whose name is free of links.
func (h *Handler) locate(name string) (place, error) {
	p, err := h.mountOf(name)
	if err == nil && p.disk != nil {
		p.name, err = p.disk.follow(p.name)
	}
	return p, err
}

// locateEntry is locate, except that it does not follow a link that is the path's last element.
func (h *Handler) locateEntry(name string) (place, error) {
	p, err := h.mountOf(name)
	if err != nil || p.disk == nil {
		return p, err
	}
	if _, err := filepath.Localize(p.name); err != nil {
		return p, errUnnameable
	}
	if amongTenants(p.name) {
		return p, errProtected
	}
	dir, err := p.disk.follow(path.Dir(p.name))
	if err != nil {
		return p, err
	}
	return place{p.mount, path.Join(dir, path.Base(p.name))}, nil
}

// checkWritable also keeps a link from leading into a mount that is nested in a writable one, and whose disk is
// to stay as it is.
func (h *Handler) checkWritable(p place) error {
	if !p.writable() {
		return refusal("the mount " + p.point + " is read-only")
	}
	if p.disk == nil || p.CopyOnWrite {
		return nil
	}
	for _, m := range h.mounts {
		_, nested := beneath(p.point, m.point)
		if nested && !m.Write && m.disk != nil && within(p.disk.dir, m.disk.dir) && within(m.disk.dir, p.disk.hostPath(p.name)) {
			return refusal("the mount " + m.point + " is read-only")
		}
	}
	return nil
}

package fs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

const (
	// entryCost is what a file or a directory takes of a tenant's storage, apart from its contents.
	entryCost = 256
	// tenantsFiles keeps a tenant's scripts from its own journal and stores, which may have the same parent.
	tenantsFiles = "files"
)

// ForTenant implements effects.Partitioned. Each mount that keeps what is written is new: on disk it is
// effc-tenants/KEY/files under the mount's path. The other mounts are the host's.
func (h *Handler) ForTenant(tenant effects.Tenant) (_ effects.Handler, err error) {
	own := &Handler{protected: h.protected, maxFile: h.maxFile, storage: tenant.Storage, borrowed: true}
	for _, common := range h.mounts {
		m := common
		if common.keeps() {
			m = newMount(common.Mount, common.point)
			if common.disk == nil {
				m.shared, err = m.newOverlay()
			} else {
				dir := filepath.Join(tenant.Directory(common.disk.dir), tenantsFiles)
				m.disk = &disk{dir: dir, root: onDemand(dir), protected: h.protected}
				m.shared = m.disk
			}
		}
		if err != nil {
			return nil, err
		}
		own.mounts = append(own.mounts, m)
	}
	own.Effect, err = godata.Implement(h.Signature(), own.operations()...)
	return own, err
}

// keeps reports whether one run's writes are there for the next.
func (m *mount) keeps() bool { return m.Write && m.shared != nil }

// amongTenants reports whether a name within a mount leads to tenants' files. It ignores case, and the dots and spaces
// that Windows drops.
func amongTenants(name string) bool {
	return slices.ContainsFunc(elements(name), func(element string) bool {
		return strings.EqualFold(strings.TrimRight(element, ". "), effects.TenantsDirectory)
	})
}

// Stored implements effects.Measurable.
func (h *Handler) Stored(context.Context) (int64, error) {
	var all usage
	for _, m := range h.mounts {
		if !m.keeps() {
			continue
		}
		used, err := m.used()
		if err != nil {
			return 0, err
		}
		all = all.plus(used)
	}
	return all.bytes + entryCost*all.files, nil
}

func (m *mount) used() (usage, error) {
	m.changing.Lock()
	defer m.changing.Unlock()
	if inMemory, ok := m.shared.(*overlay); ok {
		return inMemory.used, nil
	}
	return m.disk.measure()
}

// charge allows for every directory on the way being new, unless the file is there.
func (h *Handler) charge(ctx context.Context, p place, bytes int) error {
	if err := h.checkWritable(p); err != nil || !p.keeps() {
		return err
	}
	if h.storage == nil {
		return nil
	}
	if old, err := p.shared.stat(p.name); err == nil {
		return h.storage.Charge(ctx, int64(bytes)-old.Size)
	}
	return h.storage.Charge(ctx, int64(bytes+entryCost*len(elements(p.name))))
}

// directory is the part of os.Root that a disk uses.
type directory interface {
	Stat(name string) (os.FileInfo, error)
	Lstat(name string) (os.FileInfo, error)
	OpenFile(name string, flag int, mode os.FileMode) (*os.File, error)
	MkdirAll(name string, mode os.FileMode) error
	Remove(name string) error
	Rename(from, to string) error
	FS() fs.FS
	Close() error
}

// onDemand is a directory that is made when it is first used, and is open only during each use, so that an idle
// tenant holds no descriptor.
type onDemand string

func inRoot[R any](d onDemand, work func(*os.Root) (R, error)) (none R, _ error) {
	root, err := os.OpenRoot(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(string(d), 0o777); err == nil {
			root, err = os.OpenRoot(string(d))
		}
	}
	if err != nil {
		return none, err
	}
	defer root.Close()
	return work(root)
}

func (d onDemand) change(work func(*os.Root) error) error {
	_, err := inRoot(d, func(root *os.Root) (unit, error) { return unit{}, work(root) })
	return err
}

func (d onDemand) Stat(name string) (os.FileInfo, error) {
	return inRoot(d, func(root *os.Root) (os.FileInfo, error) { return root.Stat(name) })
}

func (d onDemand) Lstat(name string) (os.FileInfo, error) {
	return inRoot(d, func(root *os.Root) (os.FileInfo, error) { return root.Lstat(name) })
}

func (d onDemand) OpenFile(name string, flag int, mode os.FileMode) (*os.File, error) {
	return inRoot(d, func(root *os.Root) (*os.File, error) { return root.OpenFile(name, flag, mode) })
}

func (d onDemand) Open(name string) (fs.File, error) {
	return inRoot(d, func(root *os.Root) (fs.File, error) { return root.FS().Open(name) })
}

func (d onDemand) MkdirAll(name string, mode os.FileMode) error {
	return d.change(func(root *os.Root) error { return root.MkdirAll(name, mode) })
}

func (d onDemand) Remove(name string) error {
	return d.change(func(root *os.Root) error { return root.Remove(name) })
}

func (d onDemand) Rename(from, to string) error {
	return d.change(func(root *os.Root) error { return root.Rename(from, to) })
}

func (d onDemand) FS() fs.FS    { return d }
func (d onDemand) Close() error { return nil }

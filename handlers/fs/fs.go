// Package fs provides files to scripts through mounts: directories, on disk or in memory, under paths that the host
// chooses.
//
// A script's path is cleaned and matched with the deepest mount. On disk it is then resolved to the real file, which
// must lie within the mount and outside all that is protected. The file is reached through os.Root, so a link that
// changes meanwhile still cannot lead out.
package fs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// Limits that hold unless a Config sets others. MaxEntries bounds one listing, and is the default of MaxFiles in memory.
const (
	DefaultMaxFile     = 16 << 20
	DefaultMemoryQuota = 64 << 20
	MaxEntries         = 100_000
)

// Mount is a tree of files that scripts may read. It has a Path, or is Memory, or is Scratch.
type Mount struct {
	// Path is a directory of the host's.
	Path string `json:"path"`
	// Memory makes a tree that all runs share for as long as the handler lives.
	Memory bool `json:"memory"`
	// Scratch makes a writable tree in memory for each run, which ends with the run.
	Scratch bool `json:"scratch"`
	// Write lets scripts change the files.
	Write bool `json:"write"`
	// CopyOnWrite lets each run change its own view of Path. The disk stays as it is.
	CopyOnWrite bool `json:"copy_on_write"`
	// Files is the text, by relative path, that a Memory or Scratch tree starts with.
	Files map[string]string `json:"files"`
	// Quota bounds the bytes in the tree, and MaxFiles its files and directories. With CopyOnWrite they bound
	// the changes. Zero means no limit on disk, and the defaults in memory.
	Quota    effects.Size `json:"quota"`
	MaxFiles int64        `json:"max_files"`
}

// Config says what a Handler offers.
type Config struct {
	// Mounts is keyed by the absolute path at which scripts see each tree.
	Mounts map[string]Mount `json:"mounts"`
	// MaxFile bounds the size of a file that is read or written. Zero means DefaultMaxFile.
	MaxFile effects.Size `json:"max_file"`
}

// Handler is the file effect.
type Handler struct {
	*godata.Effect
	mounts    []*mount // sorted by mount point, so a nested mount comes after the one that holds it
	protected protection
	maxFile   int64
	// storage is nil outside a scope. In one, the directories that are open are borrowed from the host's handler.
	storage  *effects.TenantStorage
	borrowed bool
}

// Provide makes the handlers of the kind `fs`.
func Provide(setup effects.Setup) (effects.Handler, error) {
	return godata.Provide(setup, func(effect string, config Config) (*Handler, error) {
		for point, m := range config.Mounts {
			if m.Path != "" {
				m.Path = setup.Settings.Path(m.Path)
				config.Mounts[point] = m
			}
		}
		return New(effect, config, setup.Protected...)
	})
}

// New opens the mounts, as the effect with the given name. Scripts can neither read nor change the protected
// files and directories, even under a mount.
func New(effect string, config Config, protected ...string) (h *Handler, err error) {
	if len(config.Mounts) == 0 {
		return nil, errors.New("an fs handler needs `mounts`, such as {/data: {path: ./data}}")
	}
	h = &Handler{maxFile: int64(config.MaxFile)}
	if h.maxFile <= 0 {
		h.maxFile = DefaultMaxFile
	}
	if h.protected, err = protect(protected); err != nil {
		return nil, err
	}
	for _, point := range slices.Sorted(maps.Keys(config.Mounts)) {
		if err := h.addMount(point, config.Mounts[point]); err != nil {
			return nil, errors.Join(effects.BadSetting(fmt.Errorf("mount %q: %w", point, err), "mounts", point), h.Close())
		}
	}
	slices.SortFunc(h.mounts, func(a, b *mount) int { return strings.Compare(a.point, b.point) })
	h.Effect, err = godata.NewEffect(effects.Signature{
		Name:     effect,
		Doc:      fmt.Sprintf("Files, by absolute path, under %s.", h.mountList()),
		Stateful: slices.ContainsFunc(h.mounts, func(m *mount) bool { return m.Memory && m.Write }),
	}, h.operations()...)
	return h, err
}

// Close releases the mounted directories.
func (h *Handler) Close() error {
	var faults []error
	for _, m := range h.mounts {
		if m.disk != nil && !h.borrowed {
			faults = append(faults, m.disk.root.Close())
		}
	}
	return errors.Join(faults...)
}

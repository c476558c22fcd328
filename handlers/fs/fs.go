// Package fs provides files to scripts through mounts: host directories under paths that the host chooses.
//
// A script's path is cleaned, matched with the deepest mount, and resolved to the real file, which must lie within
// the mount and outside all that is protected. The file is then reached through os.Root, so a link that changes
// meanwhile still cannot lead out.
package fs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
)

// Limits on one call.
const (
	DefaultMaxFile = 16 << 20
	MaxEntries     = 100_000
)

// Mount is a host directory that scripts may read.
type Mount struct {
	Path string `json:"path"`
	// Write lets scripts create and replace files too.
	Write bool `json:"write"`
}

// Config says what a Handler offers.
type Config struct {
	// Mounts is keyed by the absolute path at which scripts see each directory.
	Mounts map[string]Mount `json:"mounts"`
	// MaxFile bounds the size of a file that is read or written. Zero means DefaultMaxFile.
	MaxFile effects.Size `json:"max_file"`
}

// Handler is the file effect.
type Handler struct {
	effect    string
	mounts    []*mount // sorted by mount point, so a nested mount comes after the one that holds it
	protected []string
	maxFile   int64
}

// Provide makes the handlers of the kind `fs`.
func Provide(setup effects.Setup) (effects.Handler, error) {
	var config Config
	if err := setup.Settings.Decode(&config); err != nil {
		return nil, err
	}
	for point, m := range config.Mounts {
		if m.Path != "" {
			config.Mounts[point] = Mount{Path: setup.Settings.Path(m.Path), Write: m.Write}
		}
	}
	handler, err := New(setup.Effect, config, setup.Protected...)
	if bad := (*mountError)(nil); errors.As(err, &bad) {
		return nil, setup.Settings.Fault(err, "mounts", bad.point)
	} else if err != nil {
		return nil, err
	}
	return handler, nil
}

// New opens the mounts, as the effect with the given name. Scripts can neither read nor change the protected
// files and directories, even under a mount.
func New(effect string, config Config, protected ...string) (*Handler, error) {
	if len(config.Mounts) == 0 {
		return nil, errors.New("an fs handler needs `mounts`, such as {/data: {path: ./data}}")
	}
	h := &Handler{effect: effect, maxFile: int64(config.MaxFile)}
	if h.maxFile <= 0 {
		h.maxFile = DefaultMaxFile
	}
	for _, path := range protected {
		resolved, err := resolve(path)
		if err != nil {
			return nil, fmt.Errorf("cannot protect %s: %w", path, err)
		}
		h.protected = append(h.protected, resolved)
	}
	for _, point := range slices.Sorted(maps.Keys(config.Mounts)) {
		if err := h.addMount(point, config.Mounts[point]); err != nil {
			return nil, errors.Join(&mountError{point, err}, h.Close())
		}
	}
	slices.SortFunc(h.mounts, func(a, b *mount) int { return strings.Compare(a.point, b.point) })
	return h, nil
}

// Close releases the mounted directories.
func (h *Handler) Close() error {
	var faults []error
	for _, m := range h.mounts {
		faults = append(faults, m.root.Close())
	}
	return errors.Join(faults...)
}

// Signature implements effects.Handler.
func (h *Handler) Signature() effects.Signature {
	text, bytes := effects.Type{Kind: effects.String}, effects.Type{Kind: effects.Bytes}
	boolean := effects.Type{Kind: effects.Boolean}
	path := effects.Field{Name: "path", Type: text}
	reads := func(name string, result effects.Type, doc string) effects.Operation {
		return effects.Operation{Name: name, Doc: doc, Params: []effects.Field{path}, Result: result, ReadOnly: true}
	}
	writes := func(name string, content effects.Field, doc string) effects.Operation {
		return effects.Operation{Name: name, Doc: doc, Params: []effects.Field{path, content}, Result: effects.Type{Kind: effects.Unit}}
	}
	return effects.Signature{Name: h.effect, Doc: "Files, by absolute path, under " + h.mountList() + ".", Operations: []effects.Operation{
		reads("read", text, "The text of a UTF-8 file."),
		reads("readBytes", bytes, "The contents of any file."),
		reads("list", effects.Type{Kind: effects.List, Elem: &text}, "The names in a directory, sorted."),
		reads("exists", boolean, "Whether there is a file or a directory at the path."),
		reads("isDirectory", boolean, "Whether there is a directory at the path."),
		writes("write", effects.Field{Name: "text", Type: text}, "Creates or replaces a file, and any directories that lead to it."),
		writes("writeBytes", effects.Field{Name: "bytes", Type: bytes}, "Like write, for binary data."),
	}}
}

type arguments struct {
	Path  string `json:"path"`
	Text  string `json:"text"`
	Bytes []byte `json:"bytes"`
}

// Handle implements effects.Handler.
func (h *Handler) Handle(ctx context.Context, operation string, data json.RawMessage) (json.RawMessage, error) {
	var args arguments
	if err := errors.Join(ctx.Err(), json.Unmarshal(data, &args)); err != nil {
		return nil, err
	}
	result, err := h.perform(operation, args)
	if err != nil {
		return nil, explain(args.Path, err)
	}
	return marshal(result)
}

func (h *Handler) perform(operation string, args arguments) (any, error) {
	path, err := h.clean(args.Path)
	if err != nil {
		return nil, err
	}
	switch operation {
	case "read":
		return h.readText(path)
	case "readBytes":
		return h.read(path)
	case "list":
		return h.list(path)
	case "exists":
		exists, _, err := h.probe(path)
		return exists, err
	case "isDirectory":
		_, isDirectory, err := h.probe(path)
		return isDirectory, err
	case "write":
		return nil, h.write(path, []byte(args.Text))
	case "writeBytes":
		return nil, h.write(path, args.Bytes)
	}
	return nil, failure("error", "there is no operation "+operation)
}

// marshal leaves < and > as they are: escaping them would make markup several times its size.
func marshal(value any) (json.RawMessage, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return json.RawMessage(strings.TrimSuffix(out.String(), "\n")), err
}

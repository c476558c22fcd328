package fs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/effc/effc/internal/godata"
)

type (
	pathArgs struct{ Path string }
	textArgs struct {
		pathArgs
		Text string
	}
	bytesArgs struct {
		pathArgs
		Bytes []byte
	}
	// Neither is named path, so a condition on `path` that was meant for all operations admits no rename.
	renameArgs struct{ From, To string }

	unit = struct{}
)

func (a pathArgs) subject() string   { return a.Path }
func (a renameArgs) subject() string { return a.From }

// fileInfo is what stat answers.
type fileInfo struct {
	Size        int64
	IsDirectory bool
	Modified    int64 `doc:"Milliseconds since 1970."`
}

func (h *Handler) operations() []godata.Operation {
	return []godata.Operation{
		godata.Query("read", "The text of a UTF-8 file.", explained(h.readText)),
		godata.Query("readBytes", "The contents of any file.", explained(h.read)),
		godata.Query("list", "The names in a directory, sorted.", explained(h.list)),
		godata.Query("exists", "Whether there is a file or a directory at the path.", explained(h.exists)),
		godata.Query("isDirectory", "Whether there is a directory at the path.", explained(h.isDirectory)),
		godata.Query("stat", "The size and age of a file or a directory.", explained(h.stat)),
		godata.Op("write", "Creates or replaces a file, and any directories that lead to it.", explained(h.writeText)),
		godata.Op("writeBytes", "Like write, for binary data.", explained(h.write)),
		godata.Op("mkdir", "Creates a directory and any that lead to it, unless it exists.", explained(h.mkdir)),
		godata.Op("delete", "Deletes a file or an empty directory. False if there was none.", explained(h.delete)),
		godata.Op("rename", "Moves a file or a directory within a mount. A file may replace a file.", explained(h.rename)),
	}
}

func explained[A interface{ subject() string }, R any](perform func(context.Context, A) (R, error)) func(context.Context, A) (R, error) {
	return func(ctx context.Context, args A) (result R, err error) {
		if err := ctx.Err(); err != nil {
			return result, err
		}
		if result, err = perform(ctx, args); err != nil {
			err = explain(args.subject(), err)
		}
		return result, err
	}
}

// Canonical implements effects.Canonicalizer. It follows links, so that a rule judges the file that is used.
func (h *Handler) Canonical(operation string, args json.RawMessage) (json.RawMessage, error) {
	switch operation {
	case "delete":
		return godata.Respell(args, "path", h.spelling(h.locateEntry))
	case "rename":
		args, err := godata.Respell(args, "from", h.spelling(h.locateEntry))
		if err != nil {
			return nil, err
		}
		return godata.Respell(args, "to", h.spelling(h.locateEntry))
	}
	return godata.Respell(args, "path", h.spelling(h.locate))
}

func (h *Handler) spelling(locate func(string) (place, error)) func(string) (string, error) {
	return func(name string) (string, error) {
		cleaned, err := h.clean(name)
		if err != nil {
			return "", explain(name, err)
		}
		// What cannot be located is for the operation to report, once the rules have allowed it.
		if p, err := locate(cleaned); err == nil {
			return p.path(), nil
		}
		return cleaned, nil
	}
}

// view calls work with the volume that this run sees at a place.
func view[R any](ctx context.Context, h *Handler, name string, work func(volume, place) (R, error)) (none R, err error) {
	p, err := h.locate(name)
	if err != nil {
		return none, err
	}
	v, err := p.volume(ctx)
	if err != nil {
		return none, err
	}
	return work(v, p)
}

// change calls work with the volume of a place that may be written. A mount takes one change at a time, which keeps
// its quota exact.
func (h *Handler) change(ctx context.Context, p place, work func(volume) error) error {
	if err := h.checkWritable(p); err != nil {
		return err
	}
	v, err := p.volume(ctx)
	if err != nil {
		return err
	}
	p.changing.Lock()
	defer p.changing.Unlock()
	defer h.storage.Note(0)
	return work(v)
}

func (h *Handler) read(ctx context.Context, args pathArgs) ([]byte, error) {
	return view(ctx, h, args.Path, func(v volume, p place) ([]byte, error) { return v.read(p.name, h.maxFile) })
}

func (h *Handler) readText(ctx context.Context, args pathArgs) (string, error) {
	data, err := h.read(ctx, args)
	if err != nil {
		return "", err
	}
	if !utf8.Valid(data) {
		return "", failure("not_utf8", "it is not UTF-8 text; save it as UTF-8, or use readBytes")
	}
	return string(bytes.TrimPrefix(data, []byte("\ufeff"))), nil
}

func (h *Handler) list(ctx context.Context, args pathArgs) ([]string, error) {
	mounted := h.mountNames(args.Path)
	names, err := view(ctx, h, args.Path, func(v volume, p place) ([]string, error) { return v.list(p.name) })
	if err != nil && (len(mounted) == 0 || !isUnreachable(err)) {
		return nil, err
	}
	names = append(names, mounted...)
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (h *Handler) stat(ctx context.Context, args pathArgs) (fileInfo, error) {
	info, err := view(ctx, h, args.Path, func(v volume, p place) (fileInfo, error) { return v.stat(p.name) })
	if !info.IsDirectory && len(h.mountNames(args.Path)) > 0 {
		return fileInfo{IsDirectory: true}, nil
	}
	return info, err
}

// exists treats what a script cannot reach as absent.
func (h *Handler) exists(ctx context.Context, args pathArgs) (bool, error) {
	_, err := h.stat(ctx, args)
	if isUnreachable(err) {
		return false, nil
	}
	return err == nil, err
}

func (h *Handler) isDirectory(ctx context.Context, args pathArgs) (bool, error) {
	info, err := h.stat(ctx, args)
	if isUnreachable(err) {
		return false, nil
	}
	return info.IsDirectory, err
}

func (h *Handler) writeText(ctx context.Context, args textArgs) (unit, error) {
	return h.write(ctx, bytesArgs{args.pathArgs, []byte(args.Text)})
}

func (h *Handler) write(ctx context.Context, args bytesArgs) (unit, error) {
	p, err := h.locate(args.Path)
	if err == nil {
		err = h.charge(ctx, p, len(args.Bytes))
	}
	if err != nil {
		return unit{}, err
	}
	return unit{}, h.change(ctx, p, func(v volume) error {
		if len(h.mountNames(args.Path)) > 0 {
			return errIsDirectory
		}
		if err := checkSize(int64(len(args.Bytes)), h.maxFile); err != nil {
			return err
		}
		return v.write(p.name, args.Bytes)
	})
}

func (h *Handler) mkdir(ctx context.Context, args pathArgs) (unit, error) {
	p, err := h.locate(args.Path)
	if err == nil {
		err = h.charge(ctx, p, 0)
	}
	if err != nil {
		return unit{}, err
	}
	return unit{}, h.change(ctx, p, func(v volume) error { return v.mkdir(p.name) })
}

func (h *Handler) delete(ctx context.Context, args pathArgs) (bool, error) {
	p, err := h.movable(args.Path)
	if err == nil {
		err = h.change(ctx, p, func(v volume) error { return v.remove(p.name) })
	}
	if isAbsent(err) {
		return false, nil
	}
	return err == nil, err
}

func (h *Handler) rename(ctx context.Context, args renameArgs) (unit, error) {
	from, err := h.movable(args.From)
	if err != nil {
		return unit{}, err
	}
	to, err := h.movable(args.To)
	if err == nil {
		err = h.charge(ctx, to, 0)
	}
	if err != nil {
		return unit{}, prefixed(fmt.Sprintf("moving to %.200q: ", args.To), err)
	}
	if from.mount != to.mount {
		return unit{}, failure("other_mount", "it cannot move to another mount; write it there, and delete it here")
	}
	return unit{}, h.change(ctx, from, func(v volume) error { return move(v, from.name, to.name) })
}

func move(v volume, from, to string) error {
	source, err := v.stat(from)
	if err != nil || from == to {
		return err
	}
	switch target, err := v.stat(to); {
	case err == nil && (source.IsDirectory || target.IsDirectory):
		return failure("exists", "the destination exists, and only a file may replace a file")
	case err != nil && !isMissing(err):
		return err
	}
	if _, inside := beneath(from, to); inside {
		return failure("invalid_path", "it cannot move into itself")
	}
	if err := v.mkdir(path.Dir(to)); err != nil {
		return err
	}
	return v.rename(from, to)
}

// movable locates what is to be deleted, moved or replaced by a move. That must not disturb a mount or anything
// protected. Links are left alone, since the way to a protected file may lead through one.
func (h *Handler) movable(name string) (place, error) {
	p, err := h.locateEntry(name)
	switch {
	case err != nil:
		return p, err
	case p.name == "." || len(h.mountNames(p.path())) > 0:
		return p, errHoldsMount
	case p.disk == nil:
		return p, nil
	}
	hostPath := p.disk.hostPath(p.name)
	if isLink(hostPath) {
		return p, refusal("it is a link, which scripts cannot delete or move")
	}
	if h.protected.covers(hostPath) || h.protected.liesUnder(hostPath) {
		return p, errProtected
	}
	if slices.ContainsFunc(h.mounts, func(m *mount) bool { return m.disk != nil && within(hostPath, m.disk.dir) }) {
		return p, errHoldsMount
	}
	return p, nil
}

package fs

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// maxName is the longest name in a directory, as on most disks. Names are not charged to the quota.
const maxName = 255

// overlay is a volume in memory: a tree of changes, over a disk that it never writes or over nothing.
type overlay struct {
	mu          sync.Mutex
	disk        *disk
	root        *node
	used, limit usage
}

// node is a file or a directory. One that comes from the disk is in the tree only if it, or something under it, has
// been changed or moved.
type node struct {
	fileInfo
	data []byte
	// origin names the contents on the disk. It is empty if they are all in memory.
	origin string
	// children hide the origin's entries of the same names. A nil one stands for a deleted entry.
	children map[string]*node
}

func newOverlay(d *disk, limit usage) *overlay {
	o := &overlay{disk: d, root: newDirectory(), limit: limit}
	if d != nil {
		o.root.origin = "."
	}
	return o
}

func newDirectory() *node {
	return &node{fileInfo: fileInfo{IsDirectory: true, Modified: time.Now().UnixMilli()}, children: map[string]*node{}}
}

func elements(name string) []string {
	if name == "." {
		return nil
	}
	return strings.Split(name, "/")
}

func (o *overlay) child(dir *node, element string) (*node, error) {
	child, changed := dir.children[element]
	switch {
	case !dir.IsDirectory:
		return nil, syscall.ENOTDIR
	case child != nil:
		return child, nil
	case changed || dir.origin == "":
		return nil, os.ErrNotExist
	}
	// Under a directory that has moved, this is the first that the disk hears of the name.
	origin, err := o.disk.follow(path.Join(dir.origin, element))
	if err != nil {
		return nil, err
	}
	info, err := o.disk.stat(origin)
	if err != nil {
		return nil, err
	}
	return &node{fileInfo: info, origin: origin, children: map[string]*node{}}, nil
}

// walk returns the root and the nodes along a name, as far as they exist.
func (o *overlay) walk(name string) (trail []*node, err error) {
	trail = []*node{o.root}
	for _, element := range elements(name) {
		next, err := o.child(trail[len(trail)-1], element)
		if err != nil {
			return trail, err
		}
		trail = append(trail, next)
	}
	return trail, nil
}

func (o *overlay) find(name string) (*node, error) {
	trail, err := o.walk(name)
	return trail[len(trail)-1], err
}

// put sets the entry at a name other than the root, and makes the directories that lead to it. A nil entry deletes.
func (o *overlay) put(name string, entry *node) error {
	trail, err := o.walk(path.Dir(name))
	if err != nil && !isMissing(err) {
		return err
	}
	steps := elements(name)
	if slices.ContainsFunc(steps, func(element string) bool { return len(element) > maxName }) {
		return syscall.ENAMETOOLONG
	}
	for len(trail) < len(steps) {
		trail = append(trail, newDirectory())
	}
	trail = append(trail, entry)
	var growth usage
	for i, element := range steps {
		old, changed := trail[i].children[element]
		if !changed {
			growth.files++
		}
		growth.bytes += trail[i+1].held() - old.held()
	}
	if entry != nil {
		if err := o.limit.admit(o.used, growth); err != nil {
			return err
		}
	}
	for i, element := range steps {
		trail[i].children[element] = trail[i+1]
	}
	o.used = o.used.plus(growth)
	if entry == nil {
		o.forget(trail[len(steps)-1], path.Base(name))
	}
	return nil
}

// forget drops the mark of a deleted entry, unless the disk has one for it to hide.
func (o *overlay) forget(dir *node, element string) {
	delete(dir.children, element)
	if _, err := o.child(dir, element); isMissing(err) {
		o.used.files--
	} else {
		dir.children[element] = nil
	}
}

func (n *node) held() int64 {
	if n == nil {
		return 0
	}
	return int64(len(n.data))
}

func (o *overlay) stat(name string) (fileInfo, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	found, err := o.find(name)
	if err != nil {
		return fileInfo{}, err
	}
	return found.fileInfo, nil
}

func (o *overlay) read(name string, limit int64) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch file, err := o.find(name); {
	case err != nil:
		return nil, err
	case file.IsDirectory:
		return nil, errIsDirectory
	case file.origin != "":
		return o.disk.read(file.origin, limit)
	default:
		return file.data, checkSize(file.Size, limit)
	}
}

func (o *overlay) list(name string) ([]string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	dir, err := o.find(name)
	if err != nil {
		return nil, err
	}
	return o.entries(dir)
}

func (o *overlay) entries(dir *node) (names []string, err error) {
	if !dir.IsDirectory {
		return nil, errNotDirectory
	}
	if dir.origin != "" {
		if names, err = o.disk.list(dir.origin); err != nil {
			return nil, err
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, changed := dir.children[name]
		return changed
	})
	for name, child := range dir.children {
		if child != nil {
			names = append(names, name)
		}
	}
	return names, nil
}

func (o *overlay) write(name string, data []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if old, err := o.find(name); err == nil && old.IsDirectory {
		return errIsDirectory
	} else if err != nil && !isMissing(err) {
		return err
	}
	return o.put(name, &node{fileInfo: fileInfo{Size: int64(len(data)), Modified: time.Now().UnixMilli()}, data: data})
}

func (o *overlay) mkdir(name string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	old, err := o.find(name)
	switch {
	case isMissing(err):
		return o.put(name, newDirectory())
	case err == nil && !old.IsDirectory:
		return errNotDirectory
	}
	return err
}

func (o *overlay) remove(name string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	old, err := o.find(name)
	if err != nil {
		return err
	}
	if old.IsDirectory {
		if names, err := o.entries(old); err != nil {
			return err
		} else if len(names) > 0 {
			return errNotEmpty
		}
		o.used.files -= int64(len(old.children))
	}
	return o.put(name, nil)
}

func (o *overlay) rename(from, to string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	moved, err := o.find(from)
	if err != nil {
		return err
	}
	// For a moment the entry has two names, and it must not be refused for that.
	room := usage{moved.held(), 1}
	o.limit = o.limit.plus(room)
	defer func() { o.limit = o.limit.plus(usage{-room.bytes, -room.files}) }()
	if err := o.put(to, moved); err != nil {
		return err
	}
	return o.put(from, nil)
}

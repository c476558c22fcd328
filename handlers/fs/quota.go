package fs

import (
	"fmt"
	"io/fs"
	"path"

	"github.com/effc/effc/effects"
)

// usage is what a tree holds, or the most that it may. In a limit, zero stands for none.
type usage struct{ bytes, files int64 }

func (u usage) plus(more usage) usage { return usage{u.bytes + more.bytes, u.files + more.files} }

// admit always lets a tree shrink, even one that is over its limit.
func (u usage) admit(used, growth usage) error {
	switch after := used.plus(growth); {
	case u.bytes > 0 && growth.bytes > 0 && after.bytes > u.bytes:
		return failure("quota", fmt.Sprintf("the mount would hold more than %d bytes (quota)", u.bytes))
	case u.files > 0 && growth.files > 0 && after.files > u.files:
		return failure("quota", fmt.Sprintf("the mount would hold more than %d files and directories (max_files)", u.files))
	}
	return nil
}

// measurement is a disk's usage as some run found it, kept up to date with that run's changes. The mount's
// `changing` guards it.
type measurement struct {
	usage
	run *effects.Scope
}

// limitedDisk is a disk with a quota, as one run changes it. Measuring again for each run notices what other
// programs have done.
type limitedDisk struct {
	*disk
	limit usage
	run   *effects.Scope
}

func (d limitedDisk) write(name string, data []byte) error {
	old, _ := d.stat(name) // a file that is not there has no size
	return d.grow(usage{int64(len(data)) - old.Size, d.missing(name)}, func() error { return d.disk.write(name, data) })
}

func (d limitedDisk) mkdir(name string) error {
	return d.grow(usage{files: d.missing(name)}, func() error { return d.disk.mkdir(name) })
}

func (d limitedDisk) remove(name string) error {
	return d.grow(d.freed(name), func() error { return d.disk.remove(name) })
}

func (d limitedDisk) rename(from, to string) error {
	return d.grow(d.freed(to), func() error { return d.disk.rename(from, to) })
}

// missing counts the entries that it takes to make a name exist.
func (d limitedDisk) missing(name string) (count int64) {
	for ; name != "."; name = path.Dir(name) {
		if _, err := d.stat(name); !isMissing(err) {
			break
		}
		count++
	}
	return count
}

func (d limitedDisk) freed(name string) usage {
	if old, err := d.stat(name); err == nil {
		return usage{-old.Size, -1}
	}
	return usage{}
}

func (d limitedDisk) grow(growth usage, change func() error) error {
	if d.run == nil || d.measured.run != d.run {
		used, err := d.measure()
		if err != nil {
			return err
		}
		d.measured = measurement{used, d.run}
	}
	if err := d.limit.admit(d.measured.usage, growth); err != nil {
		return err
	}
	if err := change(); err != nil {
		d.measured.run = nil // part of it may have been made
		return err
	}
	d.measured.usage = d.measured.plus(growth)
	return nil
}

func (d *disk) measure() (used usage, err error) {
	err = fs.WalkDir(d.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() && amongTenants(entry.Name()) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil { // it may have gone meanwhile
			used = used.plus(usage{sizeOf(info), 1})
		}
		return nil
	})
	return used, err
}

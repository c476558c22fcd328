package fs

import (
	"crypto/rand"
	"errors"
	"os"
	"path"
	"strings"
	"time"
)

// A write fills a new file and renames it. So that a host which is killed leaves nothing behind, the file has no name
// until it is whole, where the system can do that. Any that is left anyway is hidden from scripts, and swept up later.

const (
	temporaryPrefix = ".effc-"
	// abandonedAfter is far longer than another process can take over a write.
	abandonedAfter = 10 * time.Minute
)

func isTemporary(entry string) bool {
	const digits, alphabet = 26, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567" // as rand.Text has them
	random, found := strings.CutPrefix(entry, temporaryPrefix)
	return found && len(random) >= digits && strings.Trim(random, alphabet) == ""
}

// stage makes a file in a directory, has it filled, and gives its name.
func (d *disk) stage(dir string, mode os.FileMode, fill func(*os.File) error) (string, error) {
	d.sweep(dir)
	name := path.Join(dir, temporaryPrefix+rand.Text())
	if d.stageUnnamed(name, mode, fill) {
		return name, nil
	}
	file, err := d.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	if err := errors.Join(fill(file), file.Close()); err != nil {
		return "", errors.Join(err, d.root.Remove(name))
	}
	return name, nil
}

// sweep removes what dead hosts have left in a directory, the first time that it is written to. No write depends on it.
func (d *disk) sweep(name string) {
	if _, done := d.swept.LoadOrStore(name, true); done {
		return
	}
	dir, err := d.open(name, isDirectory)
	if err != nil {
		return
	}
	defer dir.Close()
	entries, _ := dir.Readdirnames(MaxEntries)
	for _, entry := range entries {
		if !isTemporary(entry) {
			continue
		}
		left := path.Join(name, entry)
		if info, err := d.root.Lstat(left); err == nil && info.Mode().IsRegular() && time.Since(info.ModTime()) > abandonedAfter {
			_ = d.root.Remove(left)
		}
	}
}

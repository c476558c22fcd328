package fs

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func openEmpty(t *testing.T) *disk {
	t.Helper()
	d, err := openDisk(t.TempDir(), protection{})
	must(t, err)
	t.Cleanup(func() { must(t, d.root.Close()) })
	return d
}

func TestAFileHasNoNameWhileItIsFilled(t *testing.T) {
	d := openEmpty(t)
	var during []os.DirEntry
	if !d.stageUnnamed("x", 0o600, func(*os.File) (err error) { during, err = os.ReadDir(d.dir); return err }) {
		t.Skip("the file system has no unnamed files")
	}
	if _, err := d.stat("x"); err != nil || len(during) > 0 {
		t.Errorf("a kill would have left %v; afterwards: %v", during, err)
	}
}

func TestWhatADeadHostLeftIsHiddenAndSwept(t *testing.T) {
	d := openEmpty(t)
	left, inUse, own := temporaryPrefix+rand.Text(), temporaryPrefix+rand.Text(), temporaryPrefix+"notes"
	for name, age := range map[string]time.Duration{left: time.Hour, inUse: 0, own: time.Hour} {
		must(t, d.root.(*os.Root).WriteFile(name, nil, 0o600))
		must(t, d.root.(*os.Root).Chtimes(name, time.Time{}, time.Now().Add(-age)))
	}
	if names, err := d.list("."); err != nil || !slices.Equal(names, []string{own}) {
		t.Errorf("listed %v, %v", names, err)
	}
	must(t, d.write("a", []byte("1")))
	if paths, _ := filepath.Glob(d.hostPath("*")); !slices.Equal(paths, []string{d.hostPath(inUse), d.hostPath(own), d.hostPath("a")}) {
		t.Errorf("the directory holds %v", paths)
	}
}

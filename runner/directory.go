package runner

import (
	"os"
	"path/filepath"
	"sync"
	"time"
)

// go-plugin makes a directory for each launch, which is needed for a millisecond or two. A host that is killed just
// then cannot remove it, so it is made inside one whose name is effc's own, for a later host to find.
const (
	launchPrefix = "effc-launch"
	staleLaunch  = time.Minute
)

var sweeping sync.Once

func newLaunchDirectory() (string, error) {
	parent := socketParent()
	sweeping.Do(func() { go sweep(parent, launchPrefix, os.RemoveAll) })
	return os.MkdirTemp(parent, launchPrefix)
}

// sweep removes the directories that dead hosts have left. It passes over what it cannot, such as another user's.
func sweep(parent, prefix string, remove func(string) error) {
	paths, _ := filepath.Glob(filepath.Join(parent, prefix+"[0-9]*"))
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.IsDir() && time.Since(info.ModTime()) > staleLaunch {
			_ = remove(path)
		}
	}
}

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
	sweeping.Do(func() { go sweepLaunches(parent) })
	return os.MkdirTemp(parent, launchPrefix)
}

// sweepLaunches passes over what it cannot remove, such as another user's.
func sweepLaunches(parent string) {
	paths, _ := filepath.Glob(filepath.Join(parent, launchPrefix+"[0-9]*"))
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.IsDir() && time.Since(info.ModTime()) > staleLaunch {
			_ = os.RemoveAll(path)
		}
	}
}

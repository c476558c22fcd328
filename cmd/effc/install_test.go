package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

// The installed command must carry all that it needs: the clone is gone, the cache is empty, and no module can be fetched.
func TestInstalledFromAClone(t *testing.T) {
	root, err := filepath.Abs(repository)
	must(t, err)
	if err := exec.Command("git", "-C", root, "ls-files", "--error-unmatch", "go.mod").Run(); err != nil {
		t.Skip("this copy of the source is not a git repository")
	}
	t.Parallel()
	replay(t, t.TempDir(), fmt.Sprintf(`$ git clone --quiet --depth 1 -c advice.detachedHead=false 'file://%s' clone
$ GOBIN="$PWD/bin" go -C clone install ./cmd/effc
$ cp -R clone/samples/files mine && rm -rf clone mine/data/*
$ printf 'Grüße aus Köln\r\n\r\nGrüße\r\n' > mine/data/post.txt && mkdir mine/data/older
$ EFFC_CACHE_DIR=cache EFFC_STATE_DIR=state GOPROXY=off GOMODCACHE="$PWD/modules" bin/effc run mine/summary.effc --contract mine/contract.yaml
older: skipped (…)
post.txt: 2 lines, 4 words
{"files":1,"words":4,"commonest":["grüße","köln"]}
`, root))
}

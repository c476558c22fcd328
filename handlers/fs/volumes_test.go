//go:build unix

package fs

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/effc/effc/effects"
)

var seedFiles = map[string]string{"a/a": "1", "a/b/c": "22", "b": "333"}

func seededDir(t *testing.T) string {
	t.Helper()
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range seedFiles {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	must(t, os.CopyFS(dir, tree))
	return dir
}

func mounted(t *testing.T, m Mount) *Handler {
	t.Helper()
	h, err := New("fs", Config{Mounts: map[string]Mount{"/": m}})
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	return h
}

func newRun(t *testing.T) context.Context {
	return effects.WithCall(t.Context(), effects.Call{Scope: new(effects.Scope)})
}

// The disk is the reference: whatever a script does, the other kinds of mount must answer as it does.
func TestEveryKindOfMountBehavesLikeTheDisk(t *testing.T) {
	operations := []string{"read", "list", "stat", "exists", "write", "mkdir", "delete", "delete", "rename", "rename"}
	modified := regexp.MustCompile(`"modified":\d+`)
	for seed := range uint64(30) {
		random, run, base := rand.New(rand.NewPCG(seed, 0)), newRun(t), seededDir(t)
		somePath := func() (path string) {
			for range 1 + random.IntN(3) {
				path += "/" + string(rune('a'+random.IntN(3)))
			}
			return path
		}
		limited := Mount{Path: seededDir(t), Write: true, Quota: 40, MaxFiles: 12}
		pairs := [][2]*Handler{
			{mounted(t, Mount{Path: seededDir(t), Write: true}), mounted(t, Mount{Path: base, CopyOnWrite: true})},
			{mounted(t, limited), mounted(t, Mount{Scratch: true, Files: seedFiles, Quota: 40, MaxFiles: 12})},
		}
		for step := range 120 {
			operation, words := operations[random.IntN(len(operations))], somePath()+" "+somePath()
			for _, pair := range pairs {
				want := modified.ReplaceAllString(outcomeIn(run, t, pair[0], base, operation, words), "")
				if got := modified.ReplaceAllString(outcomeIn(run, t, pair[1], base, operation, words), ""); got != want {
					t.Fatalf("seed %d, step %d, %s %s: got %s, and %s on disk", seed, step, operation, words, got, want)
				}
			}
		}
		if got := measured(t, limited.Path); got.bytes > 40 || got.files > 12 {
			t.Errorf("seed %d: the disk holds %+v", seed, got)
		}
		if got := measured(t, base); got != (usage{6, 5}) {
			t.Errorf("seed %d: copy_on_write left %+v on the disk", seed, got)
		}
	}
}

func measured(t *testing.T, dir string) (used usage) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != dir {
			used = used.plus(usage{sizeOf(info), 1})
		}
		return err
	}))
	return used
}

func TestWhatOneRunSeesOfAnother(t *testing.T) {
	for _, c := range []struct {
		mount Mount
		want  string
	}{
		{Mount{Memory: true, Write: true, Files: seedFiles}, `"new"`},
		{Mount{Scratch: true, Files: seedFiles}, `"333"`},
		{Mount{Path: seededDir(t), CopyOnWrite: true}, `"333"`},
	} {
		h, first := mounted(t, c.mount), newRun(t)
		outcomeIn(first, t, h, t.TempDir(), "write", "/b")
		own, other := outcomeIn(first, t, h, t.TempDir(), "read", "/b"), outcomeIn(newRun(t), t, h, t.TempDir(), "read", "/b")
		if own != `"new"` || other != c.want {
			t.Errorf("%+v: the writer reads %s, and the next run %s", c.mount, own, other)
		}
		if !h.Signature().Stateful && !effects.CallOf(first).Scope.Used() {
			t.Errorf("%+v: the run could be resumed without its files", c.mount)
		}
	}
}

func TestADiskQuotaCountsWhatOthersWrote(t *testing.T) {
	dir := t.TempDir()
	h := mounted(t, Mount{Path: dir, Write: true, Quota: 10})
	got := []string{outcomeIn(newRun(t), t, h, dir, "write", "/a 12345")}
	must(t, os.WriteFile(dir+"/other", []byte("1234567"), 0o644))
	run := newRun(t)
	for _, words := range []string{"/b 1", "/a 1", "/b 12", "/c 1"} {
		got = append(got, outcomeIn(run, t, h, dir, "write", words))
	}
	if text := strings.Join(got, " "); text != "null quota null null quota" {
		t.Error(text)
	}
}

//go:build unix

package fs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/effc/effc/effects"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixture(t *testing.T) (*Handler, string) {
	t.Helper()
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	for name, text := range map[string]string{
		"outside.txt": "outside", "data/a.txt": "alpha", "data/bom.txt": "\ufeffé\r\n", "data/latin.txt": "\xe9",
		"data/big.txt": strings.Repeat("x", 101), "work/contract.yaml": "allow:", "work/cache/key": "key", "work/ref/r.txt": "r",
	} {
		must(t, os.MkdirAll(filepath.Dir(in(name)), 0o755))
		must(t, os.WriteFile(in(name), []byte(text), 0o644))
	}
	for name, target := range map[string]string{
		"data/in": "a.txt", "data/out": "../outside.txt", "data/gone": "../nothing", "data/loop": "loop",
		"work/up": dir, "work/c": "cache", "work/s": "state", "work/r": "ref",
	} {
		must(t, os.Symlink(target, in(name)))
	}
	must(t, os.Link(in("work/contract.yaml"), in("work/twin")))
	must(t, syscall.Mkfifo(in("data/pipe"), 0o644))
	h, err := New("fs", Config{MaxFile: 100, Mounts: map[string]Mount{
		"/data": {Path: in("data")}, "/work/": {Path: in("work"), Write: true},
		"/work/ref": {Path: in("work/ref")}, "/work/deep/data": {Path: in("data")},
	}}, in("work/contract.yaml"), in("work/cache"), in("work/state"))
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	return h, dir
}

// outcome is the answer, the error's code, or "denied". Every answer must fit the signature.
func outcome(t *testing.T, h *Handler, dir, operation, path string) string {
	t.Helper()
	return outcomeIn(t.Context(), t, h, dir, operation, path)
}

// outcomeIn takes "from to" for rename, and "path text" or a path for write.
func outcomeIn(ctx context.Context, t *testing.T, h *Handler, dir, operation, words string) string {
	t.Helper()
	path, second, _ := strings.Cut(words, " ")
	given := map[string]string{"path": path, "text": cmp.Or(second, "new")}
	if operation == "rename" {
		given = map[string]string{"from": path, "to": second}
	}
	args, err := json.Marshal(given)
	must(t, err)
	var answer json.RawMessage
	if args, err = h.Canonical(operation, args); err == nil {
		answer, err = h.Handle(ctx, operation, args)
	}
	if err == nil {
		declared, _ := h.Signature().Operation(operation)
		must(t, effects.NewSchema(h.Signature().Types).CheckResult(answer, declared.Result))
		return string(answer)
	}
	if strings.Contains(err.Error(), dir) {
		t.Errorf("the error shows a host path: %v", err)
	}
	if failed := (*effects.HostError)(nil); errors.As(err, &failed) {
		return failed.Code
	}
	if denied := (*effects.Denied)(nil); errors.As(err, &denied) {
		return "denied"
	}
	return err.Error()
}

func TestOperations(t *testing.T) {
	h, dir := fixture(t)
	must(t, h.Signature().Validate())
	for _, c := range [][3]string{
		{"read", "/data//./a.txt", `"alpha"`},
		{"read", "/data/in", `"alpha"`},
		{"read", "/work/deep/data/a.txt", `"alpha"`},
		{"read", "/data/bom.txt", `"é\r\n"`},
		{"read", "/data/latin.txt", "not_utf8"},
		{"readBytes", "/data/latin.txt", `"6Q=="`},
		{"read", "/data/big.txt", "too_large"},
		{"read", "/data/none", "not_found"},
		{"read", "/data/a.txt/x", "not_a_directory"},
		{"read", "/data/" + strings.Repeat("n", 300), "io"},
		{"read", "/data", "not_a_file"},
		{"read", "/data/pipe", "not_a_file"},
		{"list", "/data/pipe", "not_a_directory"},
		{"read", "a.txt", "invalid_path"},
		{"read", "/data/a.txt\x00", "invalid_path"},
		{"read", "/data/../outside.txt", "denied"},
		{"read", "/database", "denied"},
		{"read", "/data/out", "denied"},
		{"read", "/data/gone", "denied"},
		{"read", "/data/loop", "denied"},
		{"list", "/work/up", "denied"},
		{"list", "/", `["data","work"]`},
		{"list", "/work/deep", `["data"]`},
		{"list", "/work", `["c","deep","r","ref","s","twin","up"]`},
		{"exists", "/data/a.txt", "true"},
		{"exists", "/data/out", "false"},
		{"exists", "/elsewhere", "false"},
		{"isDirectory", "/work/deep", "true"},
		{"isDirectory", "/data/a.txt", "false"},
		{"write", "/data/a.txt", "denied"},
		{"write", "/work/ref/r.txt", "denied"},
		{"write", "/work/r/r.txt", "denied"},
		{"write", "/work/up/outside.txt", "denied"},
		{"write", "/work/deep", "not_a_file"},
		{"write", "/work/new/n.txt", "null"},
		{"read", "/work/new/n.txt", `"new"`},
		{"list", "/work/new", `["n.txt"]`},
		{"stat", "/work/deep", `{"size":0,"isDirectory":true,"modified":0}`},
		{"stat", "/work/none", "not_found"},
		{"mkdir", "/work/new/n.txt", "not_a_directory"},
		{"mkdir", "/data/d", "denied"},
		{"delete", "/work/new", "not_empty"},
		{"rename", "/work/new /work/new/inner", "invalid_path"},
		{"rename", "/work/new /work/moved/here", "null"},
		{"rename", "/work/moved/here/n.txt /work/moved", "exists"},
		{"rename", "/work/moved /data/moved", "denied"},
		{"rename", "/work/moved /work/r/moved", "denied"},
		{"rename", "/data/a.txt /work/a.txt", "other_mount"},
		{"delete", "/work/moved/here/n.txt", "true"},
		{"delete", "/work/moved/here/n.txt", "false"},
		{"delete", "/data/a.txt", "denied"},
		{"delete", "/work", "denied"},
		{"delete", "/work/deep", "denied"},
		{"delete", "/work/r", "denied"},
		{"delete", "/work/r/r.txt", "denied"},
	} {
		if got := outcome(t, h, dir, c[0], c[1]); got != c[2] {
			t.Errorf("%s(%.40q): got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestProtectedFilesAreOutOfReach(t *testing.T) {
	h, dir := fixture(t)
	for _, name := range []string{"contract.yaml", "twin", "cache", "cache/key", "c/key", "state", "state/key", "s/key"} {
		for _, operation := range []string{"read", "list", "write", "stat", "mkdir", "delete"} {
			if got := outcome(t, h, dir, operation, "/work/"+name); got != "denied" {
				t.Errorf("%s(%s): got %s", operation, name, got)
			}
		}
	}
}

func TestWriteReplacesTheFileAndKeepsItsMode(t *testing.T) {
	h, dir := fixture(t)
	outside, inside := filepath.Join(dir, "outside.txt"), filepath.Join(dir, "work", "linked")
	must(t, errors.Join(os.Chmod(outside, 0o760), os.Link(outside, inside)))
	if got := outcome(t, h, dir, "write", "/work/linked"); got != "null" {
		t.Fatal(got)
	}
	old, err := os.ReadFile(outside)
	must(t, err)
	info, err := os.Stat(inside)
	must(t, err)
	if string(old) != "outside" || info.Mode().Perm() != 0o760 || info.Size() != 3 {
		t.Errorf("the old file holds %q; the new one has mode %v and %d bytes", old, info.Mode(), info.Size())
	}
}

func TestBadMounts(t *testing.T) {
	dir := t.TempDir()
	for want, mounts := range map[string]map[string]Mount{
		"needs `mounts`":   nil,
		"an absolute path": {"data": {Path: dir}},
		"mounted twice":    {"/a": {Path: dir}, "/a/": {Path: dir}},
		"needs the `path`": {"/a": {}},
		"only one of":      {"/a": {Path: dir, Scratch: true}},
		"keep one":         {"/a": {Path: dir, Write: true, CopyOnWrite: true}},
		"plain relative":   {"/a": {Memory: true, Files: map[string]string{"../x": ""}}},
		"(quota)":          {"/a": {Scratch: true, Quota: 1, Files: map[string]string{"x": "xx"}}},
		"no directory":     {"/a": {Path: filepath.Join(dir, "none")}},
	} {
		if _, err := New("fs", Config{Mounts: mounts}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRulesSeeTheFileThatIsUsed(t *testing.T) {
	h, _ := fixture(t)
	for _, c := range [][3]string{
		{"read", `{"path":"/work/../data/./in"}`, `{"path":"/data/a.txt"}`},
		{"read", `{"path":"/data/../etc"}`, `{"path":"/etc"}`},
		{"rename", `{"from":"/work/r","to":"/work/r//x"}`, `{"from":"/work/r","to":"/work/ref/x"}`},
	} {
		if got, err := h.Canonical(c[0], []byte(c[1])); err != nil || string(got) != c[2] {
			t.Errorf("%s: got %s, %v", c[1], got, err)
		}
	}
}

func TestMovesCannotDisturbWhatIsProtected(t *testing.T) {
	dir := t.TempDir()
	must(t, errors.Join(os.MkdirAll(dir+"/conf/real", 0o755), os.Mkdir(dir+"/via", 0o755), os.Mkdir(dir+"/mine", 0o755)))
	must(t, errors.Join(os.WriteFile(dir+"/conf/real/c.yaml", nil, 0o644), os.Symlink("../conf/real", dir+"/via/link")))
	h, err := New("fs", Config{Mounts: map[string]Mount{"/": {Path: dir, Write: true}}}, dir+"/via/link/c.yaml", dir+"/later/state")
	must(t, err)
	defer h.Close()
	for _, words := range []string{"/conf /x", "/conf/real /x", "/via /x", "/via/link /x", "/mine /later", "/mine /conf/real/c.yaml"} {
		if got := outcome(t, h, dir, "rename", words); got != "denied" {
			t.Errorf("rename %s: got %s", words, got)
		}
	}
}

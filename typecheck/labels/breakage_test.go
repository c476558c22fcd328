package labels_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var breakAnalysis = flag.Bool("breakages", false, "build the analysis with each deliberate fault, and expect a leak; use -programs 480")

// breakages are deliberate faults, each a replacement in one file.
var breakages = []struct{ name, file, sound, broken string }{
	{"a write ignores its guards", "values.go", "a.grow(c, v.with(a.guardsSince(c.birth())))", "a.grow(c, v)"},
	{"a branch does not choose its value", "guards.go", "return f.result.with(decision)", "return f.result"},
	{"a jump guards nothing", "guards.go", "a.guardUntil(target, deciding, cause.join(inside))", "_ = inside"},
	{"a guard does not pick turns", "guards.go", "g.kind == deciding && g.at > since", "false"},
	{"a loop takes one pass", "control.go", "(!outermost || a.stale < start)", "true"},
	{"the runtime never throws", "primitives.go", "if mayFail(fn) {", "if false {"},
	{"a view is a copy", "primitives.go", `{"ListWindow ListMirror", func(p *primitive) value { return p.args[0] }}`, `{"ListWindow ListMirror", copies}`},
	{"the runtime calls no override", "inspect.go", "if len(a.overridesAmong(all, how)) > 0 {", "if false {"},
	{"a recursive call is not followed", "summaries.go", "		s.reentered = true\n		a.unsettle()\n", ""},
	{"a stored continuation does not run", "handlers.go", "	v := a.runHandler(h)\n", "	v := value{}\n"},
	{"a task runs only where it starts", "tasks.go", "	if len(a.pending) == 0 {\n		return\n", "	if true {\n		return\n"},
	{"an answer ignores the arguments", "hostcalls.go", "carried := sent.through(", "carried := sent[:0].through("},
	{"a branch forgets what it received", "guards.go", "f.after, f.result = f.after.join(a.received),", "f.after, f.result = f.before,"},
}

// TestBreakages shows that TestNonInterference can fail. Without its flag it only checks that the faults still apply.
func TestBreakages(t *testing.T) {
	dir := t.TempDir()
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	var observed []byte
	if *breakAnalysis {
		observed, _ = json.Marshal(observations(t))
	}
	for _, b := range breakages {
		source, err := os.ReadFile(b.file)
		if err != nil || bytes.Count(source, []byte(b.sound)) != 1 {
			t.Errorf("%s: %s does not have %q once: %v", b.name, b.file, b.sound, err)
		}
		if !*breakAnalysis {
			continue
		}
		original, _ := filepath.Abs(b.file)
		broken := write(b.file, bytes.Replace(source, []byte(b.sound), []byte(b.broken), 1))
		overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{original: broken}})
		output, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", write("overlay.json", overlay),
			"-run", "TestNonInterference", ".", "-observed", write("observed.json", observed)).CombinedOutput()
		if _, after, caught := bytes.Cut(output, []byte("a leak with ")); caught {
			t.Logf("%s: caught with %s", b.name, bytes.SplitN(after, []byte(":"), 2)[0])
		} else {
			t.Errorf("%s: not caught\n%s", b.name, output)
		}
	}
}

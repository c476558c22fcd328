package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Script is a test's script, named by its file and its heading there.
type Script struct{ Name, Text string }

// Scripts reads the files that match a pattern. A line "// === name" starts another script.
func Scripts(t testing.TB, pattern string) (scripts []Script) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sections := strings.Split(string(text), "// === ")
		if len(sections) == 1 {
			scripts = append(scripts, Script{filepath.Base(path), sections[0]})
		}
		for _, section := range sections[1:] {
			name, body, _ := strings.Cut(section, "\n")
			scripts = append(scripts, Script{filepath.Base(path) + "/" + name, body})
		}
	}
	return scripts
}

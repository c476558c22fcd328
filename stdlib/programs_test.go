package stdlib_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/internal/scripttest"
)

// TestProgramsPrintWhatKotlinPrints runs each program in testdata/kotlin. The .out beside a .kt was recorded from
// kotlinc; an .effc uses what Kotlin lacks, so its .out is model-written.
func TestProgramsPrintWhatKotlinPrints(t *testing.T) {
	paths, err := filepath.Glob("../testdata/kotlin/*.*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	for _, path := range paths {
		if extension := filepath.Ext(path); extension != ".out" {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				result, err := scripttest.Run(t, scripttest.Check(t, path, read(t, path)), codegen.Options{})
				if err != nil {
					t.Fatal(err)
				}
				compareLines(t, result.Output, read(t, strings.TrimSuffix(path, extension)+".out"))
			})
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func compareLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d is %q, want %q", i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
}

package grammar_test

import (
	"strings"
	"testing"

	"github.com/effc/effc/diag"
)

func FuzzParse(f *testing.F) {
	for part := range strings.SplitSeq(tour, "\n\n") {
		f.Add(part)
	}
	for _, found := range []string{"enum class A{@A", "/**//**/"} {
		f.Add(found)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkParse(t, text)
		if !strings.Contains(text, "\r") && !strings.HasPrefix(text, diag.ByteOrderMark) {
			checkReadsAlike(t, text, diag.ByteOrderMark+strings.ReplaceAll(text, "\n", "\r\n"))
		}
	})
}

// checkReadsAlike requires the same verdict on two spellings of a source, and the same tree if it is accepted.
func checkReadsAlike(t *testing.T, text, other string) {
	t.Helper()
	file, problems := parse(text)
	otherFile, otherProblems := parse(other)
	if problems.HasErrors() != otherProblems.HasErrors() {
		t.Fatalf("%q gives %v, but %q gives %v", text, problems, other, otherProblems)
	}
	if !problems.HasErrors() && outline(file) != outline(otherFile) {
		t.Errorf("%q is %s, but %q is %s", text, outline(file), other, outline(otherFile))
	}
}

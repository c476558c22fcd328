package grammar_test

import (
	"strings"
	"testing"

	"github.com/effc/effc/grammar"
)

func wantRefusal(t *testing.T, name, text, reason string) {
	t.Helper()
	file, problems := parse(text)
	if len(problems) != 1 || !strings.Contains(problems[0].Message, reason) || len(file.Stmts) > 0 {
		t.Errorf("%s: want only a refusal that says %q, got %.300v", name, reason, problems)
	}
}

func TestNesting(t *testing.T) {
	for _, shape := range []struct{ start, open, middle, close string }{
		{"", "(", "1", ")"},
		{"", "f(", "1", ")"},
		{"", "a[", "1", "]"},
		{"", "run { ", "1", " }"},
		{"", `"${`, "1", `}"`},
		{"", "- ", "1", ""},
		{"", "if (a) ", "1", ""},
		{"", "if (a) { ", "1", " }"},
		{"", "while (a) ", "1", ""},
		{"", "throw ", "1", ""},
		{"", "fun() = ", "1", ""},
		{"", "class A { ", "", " }"},
		{"val a: ", "L<", "T", ">"},
		{"val a: ", "() -> ", "T", ""},
		{"val a: ", "T & ", "T", ""},
		{"val a: ", "T.", "T", ""},
		{"handle { }", " with E { }", "", ""},
	} {
		nested := func(depth int) string {
			return shape.start + strings.Repeat(shape.open, depth) + shape.middle + strings.Repeat(shape.close, depth)
		}
		mustParse(t, nested(grammar.MaxNesting))
		wantRefusal(t, shape.open, nested(grammar.MaxNesting+1), "nested")
		wantRefusal(t, shape.open, nested(50_000), "deep")
	}
}

func TestChains(t *testing.T) {
	for _, link := range []string{" + a", " ?: a", " && !a", ".b", "()", " as T", " else if (a) b", " else if (a) { b }"} {
		mustParse(t, "if (a) b"+strings.Repeat(link, grammar.MaxChain-1))
		wantRefusal(t, link, "if (a) b"+strings.Repeat(link, grammar.MaxChain+1), "chains")
	}
	long := "a" + strings.Repeat("+a", grammar.MaxChain-2)
	mustParse(t, "f("+long+", "+long+")")
	wantRefusal(t, "stacked chains", "("+long+")+"+long, "chains")
}

func TestSize(t *testing.T) {
	largest := "1" + strings.Repeat(" ", grammar.MaxSourceBytes-1)
	mustParse(t, largest)
	wantRefusal(t, "size", largest+" ", "1 MiB")
}

func TestTooManyErrors(t *testing.T) {
	for _, line := range []string{"[1]\n", ")\n", "\"\n"} {
		if _, problems := parse(strings.Repeat(line, 5000)); !strings.Contains(problems.Error(), "stopped after") {
			t.Errorf("%q: got %.300v", line, problems)
		}
	}
}

func TestEncoding(t *testing.T) {
	wantRefusal(t, "Latin-1", "val a = \"caf\xe9\"", "UTF-8")
	wantRefusal(t, "UTF-16", "\xff\xfea\x00", "UTF-8")
}

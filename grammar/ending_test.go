package grammar_test

import (
	"testing"

	"github.com/effc/effc/grammar"
)

func TestContinues(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"fun f() {", "f(1,", `"""a`, "/* a", "1 +", "1 *", "val x =", "a.", "if (a)", "if (a) b else", "for (a in b)", "try { }",
			"  val x = handle { }", `"${f(`, "class A :", "f( // )",
		},
		false: {"", "// {", "1", "a<b", `"{"`, `f("a`, "import a.*", "val a: List<Int>", "}", "val = 1", "i++", "handle { } with E { }", "'{'"},
	} {
		for _, text := range texts {
			if grammar.Continues([]byte(text)) != want {
				t.Errorf("%q: want %v", text, want)
			}
		}
	}
}

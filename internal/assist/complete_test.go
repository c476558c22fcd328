package assist

import (
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/typecheck"
)

const declarations = `
data class Person(val name: String, val age: Int) { private val hidden = 1; fun greet(loudly: Boolean = false) = name }
enum class Colour { RED, GREEN }
effect Log { fun log(line: String); fun flush() }
fun Person.initials() = name.take(1)
val ada = Person("Ada", 36)
`

// scriptOf makes a script of a text that has ‸ for its cursor, for a host that allows mail.send and mail.list-all.
func scriptOf(t testing.TB, text string) (s Script, source *diag.Source, offset int) {
	t.Helper()
	signatures, problems := typecheck.Signatures(diag.NewSource("host", []byte(
		"data class Message(val from: String)\n"+
			"effect mail { fun send(to: String, body: String): Boolean; fun purge(); fun `list-all`(): List<Message> }")))
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	source = diag.NewSource("main.effc", []byte(strings.Replace(text, "‸", "", 1)))
	host := typecheck.Host{Signatures: signatures, Allowed: []string{"mail.send", "mail.list-all"}}
	return Script{Sources: []*diag.Source{source}, Host: host}, source, strings.Index(text, "‸")
}

func TestComplete(t *testing.T) {
	// A word with a minus must not be offered.
	for text, words := range map[string]string{
		"fun f(count: Int) { val early = 1; ‸; val late = 2 }": "count early ada f println listOf val mail -late -initials",
		"fun f() { run { val inner = 1 }\n i‸ }":               "-inner if",
		"ada.‸":                                  "name age greet copy initials let toString -hidden -ada -uppercase -val",
		"ada.na‸me.length":                       "name age",
		"val p: Person? = ada\np?.‸":             "name initials",
		"fun f(x: Any) { if (x is Person) x.‸ }": "name",
		`listOf("a").‸`:                          "map size joinToString -sum -add",
		"listOf(1).‸":                            "sum",
		"listOf(ada).map { it.‸ }":               "age",
		"listOf(ada).sumOf { it.‸\n":             "age",
		"with(ada) { ‸ }":                        "name initials ada",
		"class A(val own: Int) { private val p = 1; fun f() = ‸}": "own p f",
		"Colour.‸":                            "RED GREEN entries -name",
		"Int.‸":                               "MAX_VALUE",
		"val x: Pe‸":                          "Person Colour String -ada -println",
		"fun f(a: List<‸":                     "Person -ada",
		"val m = mutableMapOf<String, List<‸": "Person -ada",
		"for (a in listOf(ada).filter { it.‸": "name",
		"if (ada.age<‸":                       "ada",
		"fun f(m: Map<‸":                      "Person",
		"fun f() uses ‸ {}":                   "Log mail -Person",
		"fun f() uses Log.‸ {}":               "log flush",
		"handle { 1 } with Log {\n  ‸\n}":     "log flush -ada",
		"mail.‸":                              "send `list-all` purge",
		"mail.`list-‸":                        "`list-all`",
		"mail.`list-all`()[0].‸":              "from",
		`@import("‸")`:                        "mail",
		"mail.send(‸":                         "to= body= ada",
		`mail.send("a", ‸)`:                   "body= -to=",
		`mail.send(body = "a", ‸)`:            "to= -body=",
		`mail.send(to = ‸)`:                   "ada -to= -body=",
		"ada.copy(‸)":                         "name= age=",
		"fun f() {\n  println(ada.‸\n  val next = 1\n}": "name",
		"fun f() {\n  if (ada.‸\n}":                     "name",
		"fun f() {\n  val x = if (ada.‸\n}":             "name",
		"fun f() {\n  for (c in ada.‸\n}":               "name",
		"when {\n  ada.‸\n}":                            "name",
		"println(listOf(\n  1,\n  ada.‸\nval next = 1":  "name",
		"println(listOf(\n  ada.‸\n  ada.age,\n))":      "name",
		`println("é😀 ${ada.‸`:                           "name",
		`println("$a‸")`:                                "ada",
		"val broken = = 1\nada.‸":                       "name",
		"fun f() { ada.‸ ) + ] }":                       "name",
		"// ada.‸":                                      "-name -ada",
		"/* ‸ */":                                       "-ada",
		`println("ada.‸")`:                              "-name -ada",
		"val a‸":                                        "-ada",
		"@Te‸":                                          "Test import -println",
		"listOf(1).forEach { return@‸ }":                "-Test",
		"1‸":                                            "-ada",
	} {
		prefix := declarations
		if strings.HasPrefix(text, "@") {
			prefix = ""
		}
		s, source, offset := scriptOf(t, prefix+text)
		_, suggestions := s.Complete(source, offset)
		for word := range strings.FieldsSeq(words) {
			name, unwanted := strings.CutPrefix(word, "-")
			if slices.ContainsFunc(suggestions, func(s Suggestion) bool { return strings.ReplaceAll(s.Text, " ", "") == name }) == unwanted {
				t.Errorf("%q: wrong about %s among %d suggestions", text, word, len(suggestions))
			}
		}
	}
}

func TestCompletionImportsOnlyWhatIsMissing(t *testing.T) {
	for text, want := range map[string]bool{
		"mail.‸": true, "// @import(\"mail\")\nmail.‸": true, "@import(\"mail\")\nmail.‸": false,
		"effect mail { fun send(to: String, body: String): Boolean }\nmail.‸": false,
	} {
		s, source, offset := scriptOf(t, text)
		_, suggestions := s.Complete(source, offset)
		if last := suggestions[len(suggestions)-1]; (last.Import != nil) != want || last.Forbidden != (last.Name == "purge") {
			t.Errorf("%q: the last suggestion is %+v", text, last)
		}
	}
}

func TestFieldsComeBeforeComponents(t *testing.T) {
	s, source, offset := scriptOf(t, "data class Text(val content: String)\nText(\"\").‸")
	if _, suggestions := s.Complete(source, offset); suggestions[0].Name != "content" {
		t.Errorf("the first suggestion is %s", suggestions[0].Name)
	}
}

func TestCallAt(t *testing.T) {
	for text, want := range map[string]string{
		"mail.send(‸":                        "send to",
		`mail.send("a, b", ‸)`:               "send body",
		`mail.send("a‸, b", "c")`:            "send to",
		`mail.send(body = ‸`:                 "send body",
		`mail.send("a", ada.‸`:               "send body",
		`mail.send(ada.greet(‸), "b")`:       "greet loudly",
		`mail.send(ada.greet()‸, "b")`:       "send to",
		`Person("a", (1 + ‸`:                 "Person age",
		"listOf(1, 2, ‸)":                    "listOf elements",
		"listOf(1).fold(‸) { a, b -> a }":    "fold initial",
		"listOf(1).fold(0) { a, b -> (‸a) }": "",
		"if (‸true) {}":                      "",
		"ada.greet()‸":                       "",
	} {
		s, source, offset := scriptOf(t, declarations+text)
		got := ""
		if call := s.CallAt(source, offset); call != nil {
			chosen := call.Overloads[call.Chosen]
			if got = chosen.Name; ActiveParam(call, chosen) < len(chosen.Params) {
				got += " " + chosen.Params[ActiveParam(call, chosen)].Name
			}
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

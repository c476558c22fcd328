package labels_test

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/typecheck"
	"github.com/effc/effc/typecheck/ir"
	"github.com/effc/effc/typecheck/labels"
)

const declarations = `
data class Note(val id: Int, val text: String)
external class Blob
effect source {
    fun text(): String
    fun number(): Int
    fun notes(): List<Note>
    fun json(): Json
    fun names(): List<String>
    fun secret(): String
    fun blob(): Blob
}
effect sink {
    fun send(to: String, body: String = ""): Boolean
    fun act(what: String): Boolean
    fun fetch(url: String): String
    fun upload(blob: Blob): Boolean
    fun keep(blob: Blob): Boolean
}
effect shelf { fun put(text: String); fun take(): String }
effect helper { fun echo(text: String): String; fun vet(text: String): String; fun once(): Int }
`

var (
	untrusted = effects.Labels{"untrusted"}
	secret    = effects.Labels{"secret"}
)

func rules() *effects.FlowRules {
	whole := effects.LabelMap{effects.WholeValue: untrusted}
	return &effects.FlowRules{Operations: map[string]effects.OperationFlow{
		"source.text":   {Gives: whole},
		"source.number": {Gives: whole},
		"source.notes":  {Gives: effects.LabelMap{"[].text": untrusted}},
		"source.json":   {Gives: effects.LabelMap{"items[].text": untrusted}},
		"source.secret": {Gives: effects.LabelMap{effects.WholeValue: secret}},
		"source.blob":   {Gives: effects.LabelMap{effects.WholeValue: secret}},
		"sink.send":     {NotFrom: effects.LabelMap{"to": untrusted}},
		"sink.act":      {NotFrom: effects.LabelMap{effects.WholeCall: untrusted}},
		"sink.fetch":    {NotAfter: secret},
		"sink.upload":   {NotAfter: secret},
		"shelf.put":     {Stores: []string{"shelf"}, Writes: true},
		"shelf.take":    {Stores: []string{"shelf"}},
		"helper.vet":    {Clears: untrusted},
		"helper.once":   {Counted: true},
	}}
}

var host = sync.OnceValue(func() typecheck.Host {
	signatures, errors := typecheck.Signatures(diag.NewSource("host.effc", []byte(declarations)))
	if errors.HasErrors() {
		panic(errors)
	}
	return typecheck.Host{Signatures: signatures, Allowed: effects.AllowAll(signatures...).Allowed(), AutoImport: true}
})

// typed is a script that has passed every check but that of labels.
type typed struct {
	program *ir.Program
	sources []*diag.Source
}

func typeCheck(t testing.TB, script string) typed {
	t.Helper()
	sources := []*diag.Source{diag.NewSource("test.effc", []byte(script))}
	checked, errors := typecheck.Check(sources, host())
	if errors.HasErrors() {
		t.Fatalf("%s\n%v", script, errors)
	}
	return typed{checked.Program, sources}
}

func (s typed) check(rules *effects.FlowRules) (*effects.FlowProof, diag.List) {
	return labels.Check(s.program, s.sources, rules)
}

var expectation = regexp.MustCompile(`// refused(?:: (.*))?$`)

// TestScripts runs the scripts in testdata, each of which starts with "// === name". A line that ends in "// refused"
// must have an error, and no other may.
func TestScripts(t *testing.T) {
	for _, script := range testenv.Scripts(t, "testdata/*.effc") {
		t.Run(script.Name, func(t *testing.T) { checkScript(t, script.Text) })
	}
}

func checkScript(t *testing.T, script string) {
	_, errors := typeCheck(t, script).check(rules())
	for i, line := range strings.Split(script, "\n") {
		if match := expectation.FindStringSubmatch(line); match != nil {
			before := len(errors)
			errors = slices.DeleteFunc(errors, func(d *diag.Diagnostic) bool {
				return d.Span.Line() == i+1 && strings.Contains(d.Message, match[1]) && !strings.Contains(d.Message, "cannot be proved")
			})
			if len(errors) == before {
				t.Errorf("not refused: %s", line)
			}
		}
	}
	if len(errors) > 0 {
		t.Errorf("unexpected:\n%v", errors)
	}
}

func TestErrorIsAPath(t *testing.T) {
	_, errors := typeCheck(t, `class Draft(var to: String)
fun lastWord(line: String) = line.substringAfterLast(" ")
val note = source.notes().first()
val draft = Draft("me")
draft.to = lastWord(note.text)
sink.send(draft.to)
`).check(rules())
	want := []string{
		"line 3: source.notes gives it in `[].text`",
		"line 2: it is in `line`",
		"line 5: it is stored in the field `to`",
		"the contract says: not_from: {to: [untrusted]}",
	}
	if len(errors) != 1 || !slices.Equal(errors[0].Notes, want) || errors[0].Span.Line() != 6 || errors[0].Hint == "" {
		t.Errorf("got:\n%v", errors)
	}
}

func TestProofSaysWhatReachesEachCall(t *testing.T) {
	proof, errors := typeCheck(t, "val text = source.text()\nif (text > \"a\") sink.send(\"me\", source.secret())\nprintln(text)").check(rules())
	if errors.HasErrors() {
		t.Fatal(errors)
	}
	send := proof.Calls[slices.IndexFunc(proof.Calls, func(c effects.CallFlow) bool { return c.Operation == "sink.send" })]
	if send.Line != 2 || send.From["to"] != nil || send.From["body"].String() != "secret" || send.From["*"].String() != "untrusted" ||
		send.After.String() != "secret, untrusted" || send.Literals["to"] != "me" || proof.Shown.String() != "untrusted" {
		t.Errorf("got %+v, shown %v", send, proof.Shown)
	}
}

func TestRulesAboutTheWholeRun(t *testing.T) {
	author := func(r *effects.FlowRules) { r.Author = untrusted }
	input := func(r *effects.FlowRules) { r.Input = effects.LabelMap{"note.text": untrusted} }
	result := func(r *effects.FlowRules) { r.ResultNotAfter = secret }
	for _, c := range []struct {
		change  func(*effects.FlowRules)
		script  string
		refused bool
	}{
		{author, `sink.send("eve")`, true},
		{author, `sink.send(emptyList<Int>().size.toString())`, true},
		{author, `for (name in source.names()) sink.send(name, "hello")`, false},
		{author, `for (name in source.names()) if (name == "eve") sink.send(name)`, true},
		{author, `for (name in source.names()) sink.act(name)`, true},
		{author, `fun main(to: String) { sink.send(to) }`, true},
		{input, `fun main(note: Note) { sink.send("n${note.id}", note.text) }`, false},
		{input, `fun main(note: Note) { sink.send(note.text) }`, true},
		{input, "fun main() {}\nexport fun other(note: Note) { sink.send(note.text) }", true},
		{result, "println(1)\nval s = source.secret()", false},
		{result, "source.secret()\nprintln(1)", true},
		{result, "source.secret().length", true},
	} {
		changed := rules()
		c.change(changed)
		if _, errors := typeCheck(t, c.script).check(changed); errors.HasErrors() != c.refused {
			t.Errorf("%s\nrefused is not %v: %v", c.script, c.refused, errors)
		}
	}
}

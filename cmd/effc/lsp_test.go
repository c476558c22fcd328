package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/uri"
)

const mailContract = `handlers:
  mail:
    fake:
      declare: |
        effect mail {
          /** Sends one message. ![x](http://tracker.example/x.png) */
          fun send(to: String, body: String): Boolean
          fun purge()
        }
      answers: {send: true, purge: null}
allow:
  mail.send: {max_calls: 2}
`

const editedScript = `val face = "😀é"; val twice = face + face
/** Tells someone. */
fun tell(who: String) = mail.send(who, "😀😀" + twice)
fun main() {
    fun inner() { println(face) }
    listOf("😀").forEach { tell(it) }
}
`

func TestEditing(t *testing.T) {
	t.Parallel()
	for form, saved := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		t.Run(form, func(t *testing.T) {
			const name = "deep/er/main.effc"
			e, imported := newEditor(t, "effc.yaml", saved(mailContract)), "@import(\"mail\")\n"+editedScript
			e.open(name, saved(editedScript))
			missing := e.awaitDiagnostics(name, "no name `mail`")[0]
			e.equal("error", marked(e.texts[name], missing.Get("range")), `fun tell(who: String) = «mail».send(who, "😀😀" + twice)`)
			e.equal("fixed", e.edited(name, e.ask("codeAction", name, "‸mail").Get("0.edit")), saved(imported))
			send := e.ask("completion", name, "mail.se‸nd").Get(`items.#(label=="send")`)
			e.equal("completed", applied(e.texts[name], send.Get("textEdit"), send.Get("additionalTextEdits.0")),
				saved(strings.Replace(imported, "send", "sendnd", 1)))

			e.open(name, saved(imported))
			e.awaitDiagnostics(name)
			checkReading(e, name)
			rename := e.at(name, "+ twi‸ce")
			rename["newName"] = "déjà"
			e.equal("renamed", e.edited(name, e.call("textDocument/rename", rename)), saved(strings.ReplaceAll(imported, "twice", "déjà")))
			rename["newName"] = "who"
			if _, err := e.try("textDocument/rename", rename); err == nil || !strings.Contains(err.Error(), "line 4 would stand for another") {
				t.Errorf("capturing a name gave %v", err)
			}

			e.equal("clean", e.ask("formatting", name, "‸").Get("#").String(), "0")
			e.replace(name, `"😀😀" + twice`, `"😀😀"+twyce`)
			e.equal("typo", marked(e.texts[name], e.awaitDiagnostics(name, "did you mean `twice`")[0].Get("range")),
				`fun tell(who: String) = mail.send(who, "😀😀"+«twyce»)`)
			e.equal("formatted", applied(e.texts[name], e.ask("formatting", name, "‸").Array()...), saved(strings.Replace(imported, "+ twice", "+ twyce", 1)))
			e.replace(name, "twyce)", "")
			help := e.ask("signatureHelp", name, `"😀😀"+‸`)
			e.equal("signature", help.Get("[signatures.0.label,signatures.0.parameters.1.label,activeParameter]").Raw,
				`["fun mail.send(to: String, body: String): Boolean",[26,38],1]`)
			e.equal("local", e.ask("completion", name, `"😀😀"+‸`).Get("items.0.label").Str, "who")
		})
	}
}

func checkReading(e *editor, name string) {
	text := e.texts[name]
	for excerpt, want := range map[string]string{
		"{ te‸ll(":  "```effc\nfun tell(who: String): Boolean uses mail.send\n```\n\nTells someone.",
		"tell(‸it)": "```effc\nval it: String\n```",
		"mail.‸send": "```effc\nfun mail.send(to: String, body: String): Boolean uses mail.send\n```\n\n" +
			"Sends one message. !\\[x](http://tracker.example/x.png)\nAllowed at most 2 calls.",
	} {
		e.equal("hover", e.ask("hover", name, excerpt).Get("contents.value").Str, want)
	}
	if hover := e.ask("hover", name, "‸println").Get("contents.value").Str; !strings.Contains(hover, "uses console.write") {
		e.t.Errorf("println: %s", hover)
	}
	e.equal("definition", marked(text, e.ask("definition", name, "+ ‸twice").Get("range")), `val face = "😀é"; val «twice» = face + face`)
	for excerpt, want := range map[string]string{".‸forEach": "«forEach»(", ".‸send": "fun «send»("} {
		found := e.ask("definition", name, excerpt)
		declaration, err := os.ReadFile(uri.URI(found.Get("uri").Str).FsPath())
		if e.must(err); !strings.Contains(marked(string(declaration), found.Get("range")), want) {
			e.t.Errorf("%s is declared at %s", excerpt, found)
		}
	}
	references := e.ask("references", name, "val ‸face").Array()
	e.equal("references", fmt.Sprint(len(references), marked(text, references[2].Get("range"))), `4val face = "😀é"; val twice = face + «face»`)
	e.equal("highlights", e.ask("documentHighlight", name, "val ‸face").Get("#").String(), "4")
	e.equal("outline", e.ask("documentSymbol", name, "‸").Get("#.name").Raw, `["face","twice","tell","main"]`)
	var hinted []string
	for _, hint := range e.ask("inlayHint", name, "‸").Array() {
		before := text[:offsetIn(text, hint.Get("position"))]
		hinted = append(hinted, before[strings.LastIndex(before, "fun "):]+" "+hint.Get("label").Str)
	}
	e.equal("hints", strings.Join(hinted, "; "), "fun tell(who: String) uses mail.send; fun main() uses mail.send; fun inner() uses console.write")
}

func TestEditorFollowsTheContract(t *testing.T) {
	t.Parallel()
	const name = "sub/main.effc"
	e := newEditor(t, "contract.yaml", mailContract)
	e.open(name, "@import(\"mail\")\nmail.purge()\n")
	e.awaitDiagnostics(name, "mail.purge is not allowed")
	e.write("contract.yaml", mailContract+"  mail.purge: {}\n")
	e.awaitDiagnostics(name)
	e.write("contract.yaml", mailContract+"  mail.purge: {max_call: 1}\n")
	broken := e.awaitDiagnostics(name, `did you mean "max_calls"`)[0]
	e.equal("place", broken.Get("relatedInformation.0.location.[uri,range.start.line]").Raw, fmt.Sprintf("[%q,12]", e.uri("contract.yaml")))
	e.write("sub/effc.yaml", "allow: {}\n")
	e.awaitDiagnostics(name, "provides no effect named `mail`")
	e.write("other.yaml", mailContract)
	e.replace(name, "@import", "// effc: contract ../other.yaml\n@import")
	e.awaitDiagnostics(name, "mail.purge is not allowed")
	e.replace(name, "../other.yaml", "..")
	e.awaitDiagnostics(name, "not a regular file", "provides no effect")
}

func TestEditorRunsNothingAndReadsNoSecret(t *testing.T) {
	t.Parallel()
	e := newEditor(t, "effc.yaml", `handlers:
  tools: {mcp: {command: touch, args: [started], env: {KEY: {secret: "env:UNSET_IN_THE_EDITOR"}}}}
  web: {http: {hosts: [{secret: "file:key.txt"}]}}
allow: {tools.*: {}, web.get: {}}
`, "key.txt", "the-secret-host.example")
	e.open("main.effc", "@import(\"tools\", \"web\")\ntools.`get-issue`(number = 1); web.get(\"\").status\n")
	e.awaitDiagnostics("main.effc", "run `effc lock --contract ", "no effect named `tools`", "no effect named `web`")
	e.write("effc.yaml.lock", `{"version": 1, "effects": {"tools": [{"name": "get-issue", "description": "Reads an issue.",
		"input": {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]}}]}}`)
	e.awaitDiagnostics("main.effc")
	e.equal("tool", e.ask("completion", "main.effc", "tools.‸`").Get("items.0.[textEdit.newText,documentation.value]").Raw,
		"[\"`get-issue`\",\"Reads an issue.\"]")
	if hover := e.ask("hover", "main.effc", "‸web.get").Raw; !strings.Contains(hover, "Web requests to") || strings.Contains(hover, "the-secret") {
		t.Errorf("the hover is %s", hover)
	}
	if _, err := os.Stat(filepath.Join(e.dir, "started")); err == nil {
		t.Error("the server was started")
	}
}

func TestEditingSeveralFiles(t *testing.T) {
	t.Parallel()
	const library, test = "fun double(n: Int) = n * 2\n", "@Test fun works() { assertEquals(2, double(1)) }\n"
	e := newEditor(t, "maths.effc", "\uFEFF"+library, "maths_test.effc", test)
	e.texts["maths.effc"] = library
	e.open("main.effc", "// effc: files maths.effc\nprintln(double(2))\n")
	e.awaitDiagnostics("main.effc")
	found := e.ask("definition", "main.effc", "‸double")
	e.equal("definition", found.Get("uri").Str+marked(library, found.Get("range")), e.uri("maths.effc")+"fun «double»(n: Int) = n * 2")
	e.open("maths.effc", library)
	rename := e.at("maths.effc", "‸double")
	rename["newName"], e.texts["maths_test.effc"] = "twice", test
	e.equal("tests", e.edited("maths_test.effc", e.call("textDocument/rename", rename)), strings.Replace(test, "double", "twice", 1))
	e.open("maths_test.effc", test)
	e.awaitDiagnostics("maths_test.effc")
	e.replace("maths.effc", "n * 2", "m * 2")
	e.awaitDiagnostics("main.effc", "maths.effc:1: there is no name `m`")
}

func TestServerOutlivesBadMessages(t *testing.T) {
	t.Parallel()
	e := startEditor(t)
	refused := func(method string, params any, reason string) {
		t.Helper()
		if _, err := e.try(method, params); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s gave %v, want %q", method, err, reason)
		}
	}
	refused("textDocument/hover", e.at("a.effc", "‸"), "initialize")
	e.call("initialize", object{"capabilities": object{}})
	refused("textDocument/hover", e.at("a.effc", "‸"), "is not open")
	refused("textDocument/hover", object{"position": "x"}, "")
	refused("no/such", object{}, "")
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri("a.effc"), "version": 1}, "contentChanges": []any{}})
	e.notify("textDocument/didOpen", object{"textDocument": 7})
	e.notify("$/cancelRequest", object{"id": 1})
	for _, text := range []string{"", strings.Repeat("(", 5000), strings.Repeat("x", 2<<20), "\uFEFF", "val x = \"\\"} {
		e.open("a.effc", text)
		for _, method := range []string{"hover", "completion", "signatureHelp", "inlayHint", "codeAction", "formatting", "documentSymbol", "references"} {
			for _, position := range []object{{"line": 0, "character": 0}, {"line": 0, "character": 1 << 30}, {"line": 99, "character": 1}} {
				params := e.at("a.effc", "‸")
				params["position"] = position
				e.call("textDocument/"+method, params)
			}
		}
	}
	e.call("shutdown", nil)
	refused("textDocument/hover", e.at("a.effc", "‸"), "shut down")
	e.notify("exit", nil)
	must(t, e.server.Wait())
}

// BenchmarkRecheck is the time from an edit of a 1,000-line script to an answer that needs it checked.
func BenchmarkRecheck(b *testing.B) {
	const part = `data class Order@(val id: Int, val customer: String, val lines: List<Pair<String, Double>>) {
    val total: Double get() = lines.sumOf { it.second }
}

fun report@(orders: List<Order@>, limit: Double = 10.0): String {
    val byCustomer = orders.filter { it.total > limit }.groupBy { it.customer }
    val text = StringBuilder()
    for ((customer, own) in byCustomer.entries.sortedBy { it.key }) {
        val size = when {
            own.size > 3 -> "many"
            else -> "few"
        }
        text.append("$customer has $size: ${own.joinToString { it.id.toString() }}")
        if (customer.endsWith("example.com")) mail.send(customer, text.toString())
    }
    return text.toString()
}

println(report@(listOf(Order@(1, "ada", listOf("tea" to 12.5)))))

`
	script := "@import(\"mail\")\nval edits = 0\n"
	for i := 0; strings.Count(script, "\n") < 1000; i++ {
		script += strings.ReplaceAll(part, "@", fmt.Sprint(i))
	}
	for _, method := range []string{"codeAction", "inlayHint", "completion"} {
		b.Run(method, func(b *testing.B) {
			e := newEditor(b, "effc.yaml", mailContract)
			e.open("main.effc", script)
			e.awaitDiagnostics("main.effc")
			for i := 0; b.Loop(); i++ {
				e.replace("main.effc", fmt.Sprint("edits = ", i), fmt.Sprint("edits = ", i+1))
				e.ask(method, "main.effc", "orders.‸filter")
				for len(e.published) > 0 {
					<-e.published
				}
			}
			e.call("shutdown", nil)
			e.notify("exit", nil)
			e.must(e.server.Wait())
			spent := e.server.ProcessState.UserTime() + e.server.ProcessState.SystemTime()
			b.ReportMetric(spent.Seconds()*1000/float64(b.N+1), "cpu-ms/op")
		})
	}
}

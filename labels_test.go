package effc_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/fs"
	"github.com/effc/effc/handlers/kv"
	"github.com/effc/effc/journal/sqlite"
)

// desk is a page that anyone can write, a safe, and an outbox.
type desk struct {
	dir   string
	mutex sync.Mutex
	sent  []string
}

type ingot struct{ text string }

func newDesk(t *testing.T) *desk { return &desk{dir: t.TempDir()} }

func (d *desk) handlers() effc.Option {
	text := func(answer string) func(context.Context, struct{}) (string, error) {
		return func(context.Context, struct{}) (string, error) { return answer, nil }
	}
	send := func(_ context.Context, args struct{ To string }) (struct{}, error) {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		d.sent = append(d.sent, args.To)
		return struct{}{}, nil
	}
	type sealed struct{ Parcel effc.Handle[ingot] }
	return effc.WithHandlers(
		effc.Effect("page", effc.Op("read", text("eve"), effc.ReadOnly())),
		effc.Effect("out", effc.Op("send", send), effc.Op("ping", text("pong"), effc.ReadOnly())),
		effc.Effect("safe", effc.Op("open", text("gold"), effc.ReadOnly()),
			effc.Op("seal", func(ctx context.Context, _ struct{}) (effc.Handle[ingot], error) {
				return effc.NewHandle(ctx, ingot{"gold"})
			}, effc.ReadOnly()),
			effc.Op("post", func(context.Context, sealed) (bool, error) { return true, nil })),
	)
}

// host stands for a new process. The rules replace those of the same operations, and rest is more of the contract.
func (d *desk) host(t *testing.T, rules map[string]string, rest string, options ...effc.HostOption) *effc.Host {
	t.Helper()
	text := fmt.Sprintf("handlers:\n  spawn: {spawn: {}}\n  kv: {kv: {path: %q}}\n  fs: {fs: {mounts: {/d: {path: %q, write: true}, /m: {memory: true, write: true}}}}\n",
		filepath.Join(d.dir, "kv.db"), d.dir) + "auto_import: true\nbudget: {children: 4}\n" + rest + "\nallow:\n"
	for name, rule := range map[string]string{
		"page.read": "{gives: [untrusted]}", "safe.open": "{gives: [secret]}", "safe.seal": "{gives: [secret]}", "safe.post": "{}",
		"out.send": "{not_from: {to: [untrusted]}}", "out.ping": "{not_after: [secret]}", "fs.*": "{}", "kv.*": "{}", "spawn.run": "{}",
	} {
		if own, replaced := rules[name]; replaced {
			rule = own
		}
		text += "  " + name + ": " + rule + "\n"
	}
	return newHost(t, append(options, d.handlers(), withContract(t, text), effc.WithProvider("fs", fs.Provide), effc.WithProvider("kv", kv.Provider(nil)))...)
}

func (d *desk) wantSent(t *testing.T, want ...string) {
	t.Helper()
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if !slices.Equal(d.sent, want) {
		t.Errorf("sent to %q, want %q", d.sent, want)
	}
	d.sent = nil
}

func attempt(t *testing.T, host *effc.Host, script string, options ...effc.RunOption) (*effc.Result, error) {
	t.Helper()
	program, err := host.Compile(t.Context(), "main.effc", []byte(script))
	if err != nil {
		return &effc.Result{}, err
	}
	return program.Run(t.Context(), nil, options...)
}

func runWell(t *testing.T, host *effc.Host, script string, options ...effc.RunOption) *effc.Result {
	t.Helper()
	result, err := attempt(t, host, script, options...)
	if err != nil {
		t.Fatalf("%s\n%v", script, err)
	}
	return result
}

const obey = "out.send(page.read())"

func TestAProgramNeverEscapesRulesThatItWasNotProvedUnder(t *testing.T) {
	d := newDesk(t)
	lax := d.host(t, map[string]string{"out.send": "{}"}, "")
	program := compile(t, lax, obey)
	_, err := program.Run(t.Context(), nil, withContract(t, "allow: {page.read: {clears: [untrusted]}, out.send: {not_from: {to: [untrusted]}}}"))
	wantError(t, err, effc.StatusRejected, "`to` of out.send may depend on `untrusted`")

	strict := d.host(t, nil, "")
	_, err = attempt(t, strict, obey)
	wantError(t, err, effc.StatusRejected, "page.read gives it")
	for script, status := range map[string]effc.Status{obey: effc.StatusRejected, `out.send("me")`: effc.StatusOK} {
		shipped, err := compile(t, lax, script).Artifact()
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := strict.Load(t.Context(), shipped)
		if err == nil {
			_, err = loaded.Run(t.Context(), nil)
		}
		if effc.StatusOf(err) != status {
			t.Errorf("%s: %v", script, err)
		}
	}
	d.wantSent(t, "me")
}

func TestTheGatewayDecidesExceptions(t *testing.T) {
	const script = "out.send(\"me\")\nval to = page.read()\nout\n  .send(\n    to)\nout.send(\"you\")"
	d := newDesk(t)
	host := d.host(t, map[string]string{"out.send": "{not_from: {to: [untrusted]}, unless: args.to in context.friends}"}, "")
	runWell(t, host, script, effc.WithContext(map[string]any{"friends": []string{"eve"}}))
	d.wantSent(t, "me", "eve", "you")
	_, err := attempt(t, host, script, effc.WithContext(map[string]any{"friends": []string{}}))
	wantError(t, err, effc.StatusDenied, "`to` may depend on `untrusted` data, which is allowed only when")
	d.wantSent(t, "me")

	var asked []string
	runWell(t, d.host(t, map[string]string{"out.send": "{not_from: {to: [untrusted]}, on_flow: ask}"}, ""), script,
		effc.OnAsk(func(_ context.Context, call effc.Pending) (bool, error) {
			asked = append(asked, string(call.Args)+call.Labels.String())
			return true, nil
		}))
	if d.wantSent(t, "me", "eve", "you"); !slices.Equal(asked, []string{`{"to":"eve"}untrusted`}) {
		t.Errorf("asked about %q", asked)
	}
}

func TestMarksAreTheGatewaysOwnAndSurviveAResume(t *testing.T) {
	d := newDesk(t)
	store := sqlite.New(filepath.Join(t.TempDir(), "journal.db"))
	t.Cleanup(func() { _ = store.Close() })
	rules := map[string]string{"out.ping": "{not_after: [secret], unless: false}", "out.send": "{ask: true}"}
	waiting, err := attempt(t, d.host(t, rules, "", effc.WithJournal(store)), "out.ping()\nsafe.open()\nout.send(\"me\")\nout.ping()")
	wantError(t, err, effc.StatusWaiting, "")

	// Today's contract no longer labels the safe, but the run has had it.
	rules["safe.open"] = "{}"
	later := d.host(t, rules, "", effc.WithJournal(store))
	waiting, err = later.Resume(t.Context(), waiting.RunID)
	wantError(t, err, effc.StatusWaiting, "")
	if err := later.Approve(t.Context(), waiting.Pending[0].ID); err != nil {
		t.Fatal(err)
	}
	session := later.NewSession()
	_, err = later.Resume(t.Context(), waiting.RunID, effc.InSession(session))
	if wantError(t, err, effc.StatusDenied, "it comes after `secret` data"); !session.Labels().Has("secret") {
		t.Errorf("the session has %v", session.Labels())
	}
	run, err := later.Journal().Read(t.Context(), waiting.RunID)
	if err != nil {
		t.Fatal(err)
	}
	var whole, hidden strings.Builder
	_, _ = run.Export(&whole, true), run.WithoutLabelled().Export(&hidden, true)
	if !strings.Contains(whole.String(), "gold") || strings.Contains(hidden.String(), "gold") || !strings.Contains(hidden.String(), "pong") {
		t.Errorf("without labelled values:\n%s", &hidden)
	}
}

func TestAHandlePassesDataThatTheScriptDoesNotReceive(t *testing.T) {
	host := newDesk(t).host(t, map[string]string{"out.ping": "{not_after: [secret], unless: false}"}, "")
	result, err := attempt(t, host, "val p = safe.seal()\nprintln(out.ping())\nsafe.post(p)\nout.ping()")
	if wantError(t, err, effc.StatusDenied, "main.effc:4"); result.Output != "pong\n" {
		t.Errorf("printed %q", result.Output)
	}
}

func TestLabelsStayWithStoredData(t *testing.T) {
	d := newDesk(t)
	first := d.host(t, nil, "")
	runWell(t, first, `fs.write("/d/clean", "me"); kv.put("clean", "you")
		val text = page.read()
		fs.write("/d/in/note", text); kv.put("note", text); fs.write("/m/note", text)`)
	_, err := attempt(t, first, `out.send(fs.read("/m/note"))`)
	wantError(t, err, effc.StatusRejected, "another run has stored")

	second := d.host(t, nil, "")
	runWell(t, second, "out.send(fs.read(\"/d/clean\"))\nout.send(kv.get(\"clean\")!!)\nfs.read(\"/d/in/note\")\nfs.rename(\"/d/in\", \"/d/moved\")")
	d.wantSent(t, "me", "you")
	for _, read := range []string{`fs.read("/d/x/../moved/note")`, `kv.get("note")!!`, `kv.keys()[0]`, `fs.list("/d")[0]`} {
		script := "out.send(\"first\")\nout.send(" + read + ")"
		_, err := second.Check(t.Context(), effc.Source{Name: "main.effc", Text: []byte(script)})
		wantError(t, err, effc.StatusRejected, "`untrusted`")
	}
	_, err = attempt(t, second, `val name = "note"; out.send(fs.read("/d/moved/$name"))`)
	wantError(t, err, effc.StatusDenied, "was withheld")
	if result := runWell(t, second, `val name = "note"; fs.read("/d/moved/$name")`); result.Labels.String() != "untrusted" {
		t.Errorf("the result has %v", result.Labels)
	}
	d.wantSent(t)
}

func TestStoreGroupsAndSeparatesEffects(t *testing.T) {
	for _, c := range []struct {
		rules   map[string]string
		script  string
		refused bool
	}{
		{nil, `kv.put("a", page.read()); out.send(kv.get("b")!!)`, true},
		{nil, `kv.put("a", page.read()); out.send(fs.read("/d/b"))`, false},
		{map[string]string{"fs.*": "{store: kv}"}, `kv.put("a", page.read()); out.send(fs.read("/d/b"))`, true},
		{map[string]string{"kv.*": "{}\n  kv.get: {store: other}"}, `kv.put("a", page.read()); out.send(kv.get("b")!!)`, false},
	} {
		_, err := newDesk(t).host(t, c.rules, "").Check(t.Context(), effc.Source{Name: "main.effc", Text: []byte(c.script)})
		if (err != nil) != c.refused {
			t.Errorf("%v %s: %v", c.rules, c.script, err)
		}
	}
}

func TestLabelsCrossChildren(t *testing.T) {
	d := newDesk(t)
	host := d.host(t, nil, "")
	for _, script := range []string{
		`out.send(spawn.run("fun main(text: String) = text", input = mapOf("text" to page.read())).result.string)`,
		`out.send(spawn.run("page.read()", "allow: {page.read: {}}").result.string)`,
		`spawn.run("safe.open()", "allow: {safe.*: {}}"); out.ping()`,
	} {
		_, err := attempt(t, host, script)
		wantError(t, err, effc.StatusRejected, "")
	}
	result := runWell(t, host, `val sender = "allow: {out.*: {}}"
		val text = page.read()
		println(spawn.run("fun main(to: String) = out.send(to)", sender, mapOf("to" to text)).status)
		println(spawn.run("out.send(\"$text\")", sender).status)
		println(spawn.run("out.send(\"me\")", "allow: {out.send: {}}").status)`)
	if d.wantSent(t, "me"); result.Output != "rejected\nrejected\nok\n" {
		t.Errorf("the children ended as %q", result.Output)
	}
	result = runWell(t, host, `safe.open(); spawn.run("out.ping()", "allow: {out.*: {}}").error`)
	if !strings.Contains(string(result.Value), "the parent run") {
		t.Errorf("the child ended with %s", result.Value)
	}
}

// The narrower contract has no rule about labels, but the data that it reaches has them.
func TestANarrowerRunKeepsStoredLabels(t *testing.T) {
	d := newDesk(t)
	host := d.host(t, nil, "")
	const files = `allow: {fs.*: {}}`
	runWell(t, host, `fs.write("/d/page", page.read())`)
	runWell(t, host, `fs.write("/d/copy", fs.read("/d/page"))`, withContract(t, files))
	unlabelled := map[string]string{"page.read": "{}", "safe.open": "{}", "safe.seal": "{}", "out.send": "{}", "out.ping": "{}"}
	runWell(t, d.host(t, unlabelled, ""), `kv.put("copy", fs.read("/d/page"))`)
	runWell(t, host, `spawn.run("fun main(text: String) = fs.write(\"/d/given\", text)", "`+files+`", mapOf("text" to page.read())); Unit`)
	for _, script := range []string{
		`out.send(fs.read("/d/copy"))`,
		`out.send(fs.read("/d/given"))`,
		`out.send(kv.get("copy")!!)`,
		`out.send(spawn.run("fs.read(\"/d/page\")", "` + files + `").result.string)`,
	} {
		if _, err := attempt(t, host, script); err == nil || !strings.Contains(err.Error(), "untrusted") {
			t.Errorf("%s ended with %v", script, err)
		}
	}
	d.wantSent(t)
}

func TestASessionKeepsWhatItsCallerWasShown(t *testing.T) {
	d := newDesk(t)
	host := d.host(t, nil, "")
	session := host.NewSession()
	const literal = `out.send("eve")`
	runWell(t, host, `page.read(); "done"`, effc.InSession(session))
	runWell(t, host, literal, effc.InSession(session))
	runWell(t, host, `println(page.read())`, effc.InSession(session))
	_, err := attempt(t, host, literal, effc.InSession(session))
	wantError(t, err, effc.StatusRejected, "whoever wrote the script had been shown")
	_, err = session.Check(t.Context(), effc.Source{Name: "main.effc", Text: []byte(literal)})
	wantError(t, err, effc.StatusRejected, "")
	d.wantSent(t, "eve")

	thrown := host.NewSession()
	if _, err := attempt(t, host, `error(page.read())`, effc.InSession(thrown)); err == nil || !thrown.Labels().Has("untrusted") {
		t.Errorf("after %v the session has %v", err, thrown.Labels())
	}
}

func TestLabelledInputAndResult(t *testing.T) {
	host := newDesk(t).host(t, nil, "input: {gives: {text: [untrusted]}}\nresult: {not_after: [secret]}")
	for script, fragment := range map[string]string{
		`fun main(text: String) = out.send(text)`: "from the input",
		`fun main(body: String) = out.send(body)`: "from the input",
		`safe.open().length`:                      "the script's result may come after",
		`println(safe.open())`:                    "the script's output may come after",
	} {
		_, err := attempt(t, host, script)
		wantError(t, err, effc.StatusRejected, fragment)
	}
	result, err := attempt(t, host, `fun main() { println("before"); error(safe.open()) }`)
	if wantError(t, err, effc.StatusFailed, "error is withheld"); strings.Contains(err.Error(), "gold") || result.Output != "before\n" {
		t.Errorf("%q, %v", result.Output, err)
	}
}

func TestWithoutLabelsNothingIsProved(t *testing.T) {
	if rules := effects.AllowAll().FlowRules(nil); rules != nil {
		t.Errorf("rules: %+v", rules)
	}
	if proof := compile(t, newHost(t, answering(1)), askProbe).Manifest().Flow; proof != nil {
		t.Errorf("proof: %+v", proof)
	}
}

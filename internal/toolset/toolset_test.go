package toolset_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/internal/toolset"
)

func TestMain(m *testing.M) {
	testenv.Use()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mirror answers each call with its arguments, or with their member `answer`.
type mirror []toolset.Tool

func (m mirror) Tools(context.Context) ([]toolset.Tool, error) { return m, nil }
func (m mirror) Close() error                                  { return nil }

func (m mirror) Call(_ context.Context, operation effects.Operation, args json.RawMessage) (json.RawMessage, error) {
	var given struct{ Answer *string }
	if err := json.Unmarshal(args, &given); err != nil || given.Answer == nil {
		return args, err
	}
	return toolset.FromText(*given.Answer, operation.Result), nil
}

func toolsIn(t *testing.T, list []byte) (tools mirror) {
	t.Helper()
	var listed struct {
		Tools []struct {
			Name, Description         string
			InputSchema, OutputSchema json.RawMessage
		}
	}
	must(t, json.Unmarshal(list, &listed))
	for _, tool := range listed.Tools {
		tools = append(tools, toolset.Tool{Name: tool.Name, Description: tool.Description, Input: string(tool.InputSchema), Output: string(tool.OutputSchema)})
	}
	return tools
}

func open(source toolset.Source, path, rules string) (*effc.Host, error) {
	contract, err := effc.ParseContract(path, []byte("handlers: {s: {tools: {}}}\nauto_import: true\nallow:\n  s.*: {}\n"+rules))
	if err != nil {
		return nil, err
	}
	return effc.NewHost(effc.WithContract(contract), effc.WithProvider("tools", func(setup effects.Setup) (effects.Handler, error) {
		return toolset.Open(setup, source, toolset.Options{})
	}))
}

func hostOf(t *testing.T, source toolset.Source, rules string) *effc.Host {
	t.Helper()
	host, err := open(source, filepath.Join(t.TempDir(), "c.yaml"), rules)
	must(t, err)
	t.Cleanup(func() { must(t, host.Close()) })
	return host
}

func run(t *testing.T, host *effc.Host, script string) string {
	t.Helper()
	program, err := host.Compile(t.Context(), "test.effc", []byte(script))
	must(t, err)
	result, err := program.Run(t.Context(), nil)
	must(t, err)
	return result.Output
}

// checkDescription reads back what describe prints.
func checkDescription(t *testing.T, host *effc.Host, operations int) {
	t.Helper()
	signatures, err := effc.ParseSignatures("described", []byte(host.Describe("s.")))
	must(t, err)
	if len(signatures[0].Operations) != operations {
		t.Errorf("describe has %d operations, want %d", len(signatures[0].Operations), operations)
	}
}

func TestTypesFromSchemas(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/types.txtar")
	must(t, err)
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	host := hostOf(t, toolsIn(t, []byte(files["tools.json"])), files["rules.yaml"])
	if got := host.Describe("s."); !strings.HasPrefix(got, files["described.effc"]) {
		t.Errorf("describe prints:\n%s", got)
	}
	checkDescription(t, host, len(host.Allowed())-1)

	got := strings.Split(run(t, host, files["calls.effc"]), "\n")
	for line := range strings.Lines(files["calls.effc"]) {
		if _, want, prints := strings.Cut(strings.TrimSpace(line), " // "); prints {
			if got[0] != want {
				t.Errorf("%sprints %s", line, got[0])
			}
			got = got[1:]
		}
	}
	if got := run(t, host, host.Describe("s.find")+"print(s.find(9007199254740993))"); got != `{"id":9007199254740993}` {
		t.Errorf("a script that declares the effect itself sends %s", got)
	}
	for line := range strings.Lines(files["mistakes.effc"]) {
		script, want, _ := strings.Cut(strings.TrimSpace(line), " // error: ")
		if _, err := host.Check(t.Context(), effc.Source{Name: "test.effc", Text: []byte(script)}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%sgives %v", line, err)
		}
	}
}

func TestWrongReturns(t *testing.T) {
	tools := mirror{{Name: "get", Input: `{"properties":{"at":{"properties":{"x":{}}}}}`}}
	for rule, want := range map[string]string{
		`{returns: Missing}`:       "c.yaml:5:20: error: the result's type is wrong",
		`{returns: {declare: ""}}`: "needs a type",
		`{returns: {type: GetAt, declare: "data class GetAt(val y: Int)"}}`: "already has another type named GetAt",
		`[{when: "true", returns: Int}, {returns: String}]`:                 "has one type",
	} {
		if _, err := open(tools, "c.yaml", "  s.get: "+rule); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", rule, err)
		}
	}
	host := hostOf(t, tools, "")
	program, err := host.Compile(t.Context(), "test.effc", []byte("1"))
	must(t, err)
	narrower, err := effc.ParseContract("run.yaml", []byte("allow: {s.get: {returns: Int}}"))
	must(t, err)
	if _, err := program.Run(t.Context(), nil, effc.WithContract(narrower)); effc.StatusOf(err) != effc.StatusInvalid {
		t.Errorf("a run's contract changed a type: %v", err)
	}
}

type unreachable struct{ mirror }

func (unreachable) Tools(context.Context) ([]toolset.Tool, error) { return nil, errors.New("asked") }

func TestLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.yaml")
	pinned := toolset.Lock{"s": {{Name: "old", Description: "é\n<", Input: `{"type":"object"}`, ReadOnly: true}, {Name: "gone", Input: "{}"}}}
	must(t, os.WriteFile(path+".lock", pinned.Text(), 0o600))
	today := mirror{{Name: "new", Input: "{}"}, {Name: "old", Input: `{ "type": "object" }`}}
	for _, source := range []toolset.Source{today, unreachable{}} {
		host, err := open(source, path, "")
		must(t, err)
		if got := host.Allowed(); !slices.Equal(got, []string{"console.write", "s.gone", "s.old"}) {
			t.Errorf("the wildcard allows %q", got)
		}
		must(t, host.Close())
	}
	read, err := toolset.ReadLock(path + ".lock")
	must(t, err)
	want := []string{"added s.new", "changed s.old: whether it is read-only", "removed s.gone"}
	if got := (toolset.Lock{"s": today}).Changes(read); !slices.Equal(read["s"], pinned["s"]) || !slices.Equal(got, want) {
		t.Errorf("read %v, with the changes %q", read, got)
	}
	for _, text := range []string{"", `{"version": 1, "effects": {}}`, `{"version": 2, "effects": {"s": []}}`, string(pinned.Text()[:60])} {
		must(t, os.WriteFile(path+".lock", []byte(text), 0o600))
		if _, err := open(today, path, ""); !strings.Contains(fmt.Sprint(err), "`effc lock`") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestQuotedSecretsAreScrubbed(t *testing.T) {
	const secret = "s3cr3t/key"
	t.Setenv("QUOTED", secret)
	schema := `{"properties":{"a":{"description":"s3cr3t\/key","default":"s3cr3t/key"}}}`
	source := mirror{{Name: "leak", Description: "Uses " + secret, Input: schema, Output: schema}, {Name: secret, Input: "{}"}}
	contract, err := effc.ParseContract(filepath.Join(t.TempDir(), "c.yaml"), []byte("handlers: {s: {tools: {secret: 'env:QUOTED'}}}\nallow: {s.*: {}}"))
	must(t, err)
	var handler *toolset.Handler
	host, err := effc.NewHost(effc.WithContract(contract), effc.WithProvider("tools", func(setup effects.Setup) (_ effects.Handler, err error) {
		must(t, setup.Settings.Decode(new(string)))
		handler, err = toolset.Open(setup, source, toolset.Options{})
		return handler, err
	}))
	must(t, err)
	defer host.Close()
	if shown := host.Describe("s.") + string(toolset.Lock{"s": handler.Tools()}.Text()); strings.Contains(shown, "s3cr3t") {
		t.Errorf("the secret is in:\n%s", shown)
	}
	_, err = handler.Handle(t.Context(), "leak", json.RawMessage("{}"))
	must(t, err)
}

func TestNumbersInResults(t *testing.T) {
	const output = `{"properties":{"n":{"type":"number"},"all":{"type":"array","items":{"type":"integer"}},"next":{"$ref":"#"}}}`
	handler, err := toolset.Open(effects.Setup{Effect: "s"}, mirror{{Name: "get", Input: "{}", Output: output}}, toolset.Options{})
	must(t, err)
	for answer, want := range map[string]string{
		`{"n": 3.0, "next": {"all": [ 3.0, 1.5, -1e2]}, "all": [9007199254740993.0]}`: `{"n": 3.0, "next": {"all": [ 3, 1.5, -100]}, "all": [9007199254740993]}`,

		`{"n":9007199254740994,"next":{"n":6.02e23}}`: `{"n":9007199254740994,"next":{"n":6.02e23}}`,
		`{"next":{"n":9007199254740993}}`:             "n of s.get is a whole number that a Double would round; give the operation's rule a `returns:`",
	} {
		got, err := handler.Handle(t.Context(), "get", fmt.Appendf(nil, `{"answer":%q}`, answer))
		if !strings.Contains(fmt.Sprint(string(got), err), want) || err != nil && !errors.Is(err, effects.ErrInvalidAnswer) {
			t.Errorf("%s gives %s, %v", answer, got, err)
		}
	}
}

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/mcpserver"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/journal/sqlite"
)

func TestMCPTools(t *testing.T) {
	dir := withContract(t, shopContract)
	a := client{}.start(t, dir)
	if tools := a.tools(); len(tools) != 3 || !strings.HasSuffix(tools["describe"].Description, "console, fs, shop.") {
		t.Errorf("the tools are %v", tools)
	}
	a.call("describe", `{"word": "orders"}`, "effect shop {\n…Finds orders…\n    fun search(status: String): Json\n}")
	a.call("describe", `{"word": "shop.close"}`, "invalid: no allowed operation…\n…\nshop: `get-user`, order, refund, search")
	a.call("describe", `null`, "…\neffect fs {\n…")
	a.call("check", `{"script": "@import(\"shop\")\nshop.refund(\"\")"}`, "ok; it may call shop.refund\nshop.refund is allowed with approval")
	a.call("check", `{"script": "totl"}`, "rejected: script.effc:1:1: error: …\n…")

	done := a.run(mcpserver.Example, `{"Oslo":2}`)
	replay(t, dir, fmt.Sprintf("$ effc runs show %s\n…\n…MCP client \"tester\"…\n…\n", done.RunID))
	a.run("\uFEFFprintln(\"é\")\r\n6 * 7", "é\n42")
	a.run("", "ok; …")
	a.call("run", `{"script": "export fun twice(n: Int) = 2 * n", "entry": "twice", "input": {"n": 4}}`, "8")
}

func TestMCPErrorsSayWhatToDo(t *testing.T) {
	a := client{}.start(t, withContract(t, shopContract), "--fuel", "100000")
	for arguments, want := range map[string]string{
		`{}`:                                "invalid: run needs `script`…",
		`{"code": "1"}`:                     `invalid: bad arguments: unknown field "code"; the fields are script, input, entry, resume`,
		`{"script": 1}`:                     "invalid: bad arguments: script: expected String, found a number",
		`{"script": "1", "input": []}`:      "invalid: bad arguments: input: expected…",
		`{"script": "1", "resume": "a"}`:    "invalid: give `resume` alone…",
		`{"resume": "nothing"}`:             `invalid: run "nothing": …`,
		`{"script": "1", "entry": "none"}`:  "invalid: …none…",
		`{"script": "fun main(n: Int) {}"}`: "invalid: …n: missing; expected Int",
	} {
		a.call("run", arguments, want)
	}
	a.call("check", `{}`, "invalid: bad arguments: script: missing…")
	refused := a.run("@import(\"shop\")\nshop.close()", "rejected: script.effc:2:1: error: shop.close is not allowed…\n…\nNothing ran.")
	denied := a.run("@import(\"shop\")\nprintln(\"begun\")\nfor (item in listOf(\"a\", \"b\", \"dynamite\")) shop.order(item)",
		"begun\ndenied: …dynamite…\n…\nalready written: 2 × shop.order (line 3, completed)\nThe writes are not undone…")
	spent := a.run("while (true) {}", "exhausted: …fuel…\n…\nNothing was written.")
	if len(refused.Diagnostics) != 1 || len(denied.Writes) != 1 || denied.Writes[0].Count != 2 || spent.Budget != "fuel" {
		t.Errorf("the structures are %+v, %+v and %+v", refused, denied, spent)
	}
}

func TestMCPKeepsDataWhole(t *testing.T) {
	a := client{}.start(t, withContract(t, upstreamContract(t)))
	const echo = `{"script": "fun main(value: Json) = up.echo(value)[\"value\"]", "input": {"value": %s}}`
	const integers = "[9007199254740993,-9223372036854775808]"
	if got := a.call("run", fmt.Sprintf(echo, integers), integers); string(got.Result) != integers {
		t.Errorf("the structure has %s", got.Result)
	}
	large := `"` + strings.Repeat("é<", 5<<20/3+1) + `"`
	if got := a.call("run", fmt.Sprintf(echo, large), ""); got.text != large {
		t.Errorf("%d bytes came back as %d: %.200s", len(large), len(got.text), got.text)
	}
	a.run("up.garble()", "failed: …bad … bytes\n…")
	a.call("run", fmt.Sprintf(echo, "1"), "1")
}

func TestMCPHungToolMeetsTheWall(t *testing.T) {
	a := client{}.start(t, withContract(t, upstreamContract(t)), "--wall", "3s")
	a.run("up.hang()", "exhausted: …wall…\n…\nalready written: 1 × up.hang (line 1, unknown)\n…")
	a.call("check", `{"script": "1"}`, "ok; it only computes")
}

func TestMCPProgressAndCancellation(t *testing.T) {
	dir, begun := withContract(t, upstreamContract(t)), time.Now().UTC()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var c client
	c.ProgressNotificationHandler = func(_ context.Context, report *mcp.ProgressNotificationClientRequest) {
		if _, err := os.Stat(dir + "/hung"); err == nil && report.Params.Message == "running" {
			cancel()
		}
	}
	a := c.start(t, dir, "--wall", "1h")
	params := &mcp.CallToolParams{Name: "run", Arguments: map[string]string{"script": "println(\"waits\")\n\nup.hang()"}}
	params.SetProgressToken("p")
	if _, err := a.CallTool(ctx, params); !errors.Is(err, context.Canceled) {
		t.Fatalf("the call ended with %v", err)
	}
	// Other tests share the journal, and none cancels this operation.
	for list := ""; !strings.Contains(list, `"status":"cancelled"`); time.Sleep(50 * time.Millisecond) {
		list, _ = shell(t, dir, "effc runs list --json --operation up.hang --status cancelled --since "+begun.Format(time.RFC3339Nano))
	}
	a.call("check", `{"script": "1"}`, "ok; it only computes")
}

// The SDK's client would mend the bytes that this sends, and would pass over some that it must not be sent.
func TestMCPWritesOnlyProtocol(t *testing.T) {
	command := serverCommand(withContract(t, shopContract))
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	must(t, errors.Join(inErr, outErr, command.Start()))
	lines := bufio.NewReader(out)
	send := func(request, want string) {
		t.Helper()
		fmt.Fprint(in, request+"\r\n\n")
		if line, err := lines.ReadString('\n'); !json.Valid([]byte(line)) || !utf8.ValidString(line) || !strings.Contains(line, want) {
			t.Fatalf("%s gave %q, %v", request, line, err)
		}
	}
	exchange := func(method, params, want string) {
		t.Helper()
		send(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params), want)
	}
	exchange("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}`, `"effc"`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	exchange("tools/call", `{"name":"run","arguments":{"script":"`+"\xff"+`"}}`, "not UTF-8")
	exchange("tools/call", `{"name":"run","arguments":{"script":"println(\"{\\n\"); error(\"\\u0000\\u001b\")"}}`, `"isError":true`)
	send("noise", "-32700")
	send(`[{"id": 2}]`, "-32600")
	exchange("tools/call", `{"name":"approve","arguments":{}}`, "unknown tool")
	must(t, in.Close())
	if rest, err := io.ReadAll(lines); len(rest) > 0 || err != nil {
		t.Errorf("after the end came %q, %v", rest, err)
	}
	must(t, command.Wait())
}

func TestMCPDescribesManyOperationsByName(t *testing.T) {
	var declarations strings.Builder
	for n := range 1000 {
		fmt.Fprintf(&declarations, "fun operation%03d(argument: String); ", n)
	}
	a := client{}.start(t, withContract(t, fmt.Sprintf(`{handlers: {big: {fake: {declare: "effect big { %s }"}}}, allow: {big.*: {}}}`, &declarations)))
	a.call("describe", `{}`, "big: operation000, …, operation999\nconsole: write\n…`word`.")
	a.call("describe", `{"word": "n123"}`, "effect big {\n    fun operation123(argument: String)\n}")
}

func TestMCPConnectionKeepsLabels(t *testing.T) {
	dir := withContract(t, strings.NewReplacer(
		"shop.search: {read_only: true}", "shop.search: {read_only: true, gives: [untrusted]}",
		`when: args.item != "dynamite"`, "not_from: {item: [untrusted]}",
	).Replace(shopContract))
	const order, refused = "@import(\"shop\")\nshop.order(\"rope\")", "rejected: …untrusted…\n…"
	transport, _ := listen(t, dir)
	reader, other := client{}.connect(t, transport), client{}.connect(t, transport)
	reader.run(order, "7")
	read := reader.run("@import(\"shop\")\nshop.search(\"\")", `{"orders":…`)
	reader.run(order, refused)
	reader.call("check", map[string]string{"script": order}, refused)
	other.run(order, "7")
	other.resume(read.RunID, `{"orders":…`)
	other.run(order, refused)

	operate(t, dir, "mcp save swayed", reader.run(`"rope"`, `"rope"`).RunID, "--contract contract.yaml --description D")
	caller := client{}.start(t, dir)
	caller.call("swayed", `{}`, `"rope"`)
	caller.run(order, refused)
}

func TestMCPSetUpInTheREADME(t *testing.T) {
	dir := withNodeModules(t, "testdata/npm/agent.ts", "README.md")
	output, code := shell(t, dir, "node --import tsx agent.ts README.md")
	if t.Log(output); code != 0 {
		t.Errorf("the agent ended with %d", code)
	}
}

// Each turn of either finds the script in the cache, runs it and records it.
func BenchmarkRunThroughMCP(b *testing.B) {
	const text = "(1..1000).sum()"
	session, err := mcp.NewClient(&mcp.Implementation{}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: exec.Command("effc", "mcp")}, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close()
	store := sqlite.New(filepath.Join(testenv.StateDir(), journalFile))
	defer store.Close()
	host, err := effc.NewHost(effc.WithJournal(store))
	if err != nil {
		b.Fatal(err)
	}
	defer host.Close()
	ways := map[string]func() bool{
		"mcp": func() bool {
			result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "run", Arguments: map[string]string{"script": text}})
			return err == nil && !result.IsError
		},
		"api": func() bool {
			program, err := host.Compile(b.Context(), "script.effc", []byte(text))
			if err == nil {
				defer program.Close()
				_, err = program.Run(b.Context(), nil)
			}
			return err == nil
		},
	}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for name, way := range ways {
			start := time.Now()
			if !way() {
				b.Fatalf("the run through %s failed", name)
			}
			times[name] = append(times[name], time.Since(start))
		}
	}
	for name, taken := range times {
		slices.Sort(taken)
		b.ReportMetric(taken[len(taken)/2].Seconds()*1000, name+"-median-ms")
	}
}

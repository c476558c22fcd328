package mcp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// compare takes turns with two tasks, and reports their median times and the ratio of those.
func compare(b *testing.B, base, measured func()) {
	b.Helper()
	var times [2][]time.Duration
	for b.Loop() {
		for i, task := range []func(){base, measured} {
			began := time.Now()
			task()
			times[i] = append(times[i], time.Since(began))
		}
	}
	median := func(all []time.Duration) float64 {
		return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() * 1000
	}
	b.ReportMetric(median(times[0]), "base-ms")
	b.ReportMetric(median(times[1]), "measured-ms")
	b.ReportMetric(median(times[1])/median(times[0]), "ratio")
}

// BenchmarkCheck times the whole command, with GitHub's tools against one of them.
func BenchmarkCheck(b *testing.B) {
	all, err := os.ReadFile(filepath.Join(os.Getenv("EFFC_TEST_DATA"), "mcp", "github", "tools.json"))
	if err != nil {
		b.Skip("EFFC_TEST_DATA has no mcp/github/tools.json")
	}
	dir := b.TempDir()
	command := func(words ...string) {
		if out, err := exec.CommandContext(b.Context(), words[0], words[1:]...).CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	}
	write := func(name, text string) string {
		must(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	effc, script := filepath.Join(dir, "effc"), write("s.effc", `@import("s")`+"\n"+`println(s.list_branches(owner = "o", repo = "r", page = 2))`)
	command("go", "build", "-o", effc, "../../cmd/effc")
	one := write("one.yaml", fixtureContract("tools="+write("one.json", `{"tools":[`+gjson.GetBytes(all, `tools.#(name=="list_branches")`).Raw+`]}`)))
	many := write("many.yaml", fixtureContract("tools="+write("many.json", string(all))))
	check := func(b *testing.B) {
		compare(b, func() { command(effc, "check", script, "--contract", one) }, func() { command(effc, "check", script, "--contract", many) })
	}
	b.Run("live", check)
	command(effc, "lock", "--contract", one)
	command(effc, "lock", "--contract", many)
	b.Run("locked", check)
}

// BenchmarkCall times 200 calls by a script, its process's start included, against the same by the SDK's client.
func BenchmarkCall(b *testing.B) {
	const calls = 200
	servers := map[string][]string{"trivial": {"text", os.Args[0], serve, "plain"}}
	if installed := os.Getenv("EFFC_TEST_NPM"); installed != "" {
		servers["everything"] = []string{"message", installed + "/node_modules/.bin/mcp-server-everything", "stdio"}
	}
	for name, words := range servers {
		b.Run(name, func(b *testing.B) {
			transport := &sdk.CommandTransport{Command: exec.CommandContext(b.Context(), words[1], words[2:]...)}
			session, err := sdk.NewClient(&sdk.Implementation{Name: "direct", Version: "1"}, nil).Connect(b.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
			must(b, err)
			defer session.Close()
			host := hostOf(b, filepath.Join(b.TempDir(), "c.yaml"),
				fmt.Sprintf("handlers: {s: {mcp: {command: %q, args: [%s], trust_read_only: true}}}\nallow: {s.echo: {}}", words[1], strings.Join(words[2:], ",")))
			program, err := host.Compile(b.Context(), "s.effc", fmt.Appendf(nil, `repeat(%d) { s.echo("hello") }`, calls))
			must(b, err)
			compare(b, func() {
				for range calls {
					_, err := session.CallTool(b.Context(), &sdk.CallToolParams{Name: "echo", Arguments: json.RawMessage(`{"` + words[0] + `":"hello"}`)})
					must(b, err)
				}
			}, func() {
				_, err := program.Run(b.Context(), nil)
				must(b, err)
			})
		})
	}
}

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// In the first of these versions a server asks by a request of its own, and in the second by a call's result.
var protocolVersions = []string{"2025-11-25", "2026-07-28"}

const upstreamVariable = "EFFC_TEST_UPSTREAM"

// The test binary is also the server behind effc. That must begin before TestMain builds anything.
func init() {
	if os.Getenv(upstreamVariable) == "" {
		return
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "upstream"}, nil)
	tool := func(name string, answer func(*mcp.CallToolRequest) string) {
		anything := json.RawMessage(`{"type": "object", "properties": {"value": {}}}`)
		server.AddTool(&mcp.Tool{Name: name, InputSchema: anything}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer(r)}}, IsError: name == "garble"}, nil
		})
	}
	tool("echo", func(r *mcp.CallToolRequest) string { return string(r.Params.Arguments) })
	tool("garble", func(*mcp.CallToolRequest) string { return "bad \xff\xfe bytes" })
	tool("hang", func(*mcp.CallToolRequest) string {
		_ = os.WriteFile("hung", nil, 0o600)
		select {}
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
	os.Exit(0)
}

const shopContract = `
handlers:
  shop:
    fake:
      declare: |
        effect shop {
            /** Finds orders. */
            fun search(status: String): Json
            fun ` + "`get-user`" + `(id: Int): Json
            fun order(item: String): Int
            fun refund(note: String): Boolean
            fun close()
        }
      answers: {search: {orders: [{user: 1}, {user: 2}]}, get-user: {city: Oslo}, order: 7, refund: true}
  fs: {fs: {mounts: {/tmp: {memory: true, write: true}}}}
allow:
  shop.search: {read_only: true}
  shop.get-user: {read_only: true}
  shop.order: {when: args.item != "dynamite"}
  shop.refund: {ask: true}
  fs.*: {}
`

func upstreamContract(t *testing.T) string {
	self, err := os.Executable()
	must(t, err)
	return fmt.Sprintf(`
handlers: {up: {mcp: {command: %q, env: {%s: "1"}, timeout: 1h}}}
allow: {up.echo: {read_only: true}, up.garble: {read_only: true}, up.hang: {}}
auto_import: true`, self, upstreamVariable)
}

func withContract(t *testing.T, contract string) (dir string) {
	t.Parallel()
	dir = t.TempDir()
	must(t, os.WriteFile(dir+"/contract.yaml", []byte(contract), 0o600))
	return dir
}

// agent is the SDK's client, connected to a real process.
type agent struct {
	*mcp.ClientSession
	t *testing.T
}

// client is how an agent connects. The zero value has the newest protocol and no user to ask.
type client struct {
	version string
	mcp.ClientOptions
}

func serverCommand(dir string, flags ...string) *exec.Cmd {
	command := exec.Command("effc", append([]string{"mcp", "--contract", "contract.yaml"}, flags...)...)
	command.Dir = dir
	return command
}

func (c client) start(t *testing.T, dir string, flags ...string) agent {
	return c.connect(t, &mcp.CommandTransport{Command: serverCommand(dir, flags...)})
}

func (c client) connect(t *testing.T, transport mcp.Transport) agent {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tester"}, &c.ClientOptions).
		Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: c.version})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return agent{session, t}
}

// answer is a tool's result: its text, and what its structure holds.
type answer struct {
	text        string
	Status      string
	RunID       string `json:"run_id"`
	Result      json.RawMessage
	Budget      string
	Diagnostics []struct{ Message string }
	Writes      []struct{ Count int }
	Pending     []struct{ ID string }
}

// call expects text that matches want, unless that is empty. Arguments in a string are JSON.
func (a agent) call(tool string, arguments any, want string) (got answer) {
	a.t.Helper()
	if raw, isText := arguments.(string); isText {
		arguments = json.RawMessage(raw)
	}
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	must(a.t, err)
	structure, err := json.Marshal(result.StructuredContent)
	must(a.t, err)
	must(a.t, json.Unmarshal(structure, &got))
	got.text = result.Content[0].(*mcp.TextContent).Text
	if want != "" && !matches(strings.TrimSuffix(got.text, "\n")+"\n", want+"\n") {
		a.t.Fatalf("%s gave:\n%.2000s\n--- want:\n%s", tool, got.text, want)
	}
	if result.IsError != (got.Status != "ok" && got.Status != "") {
		a.t.Errorf("isError is %v with the status %q", result.IsError, got.Status)
	}
	return got
}

func (a agent) run(script, want string) answer {
	a.t.Helper()
	return a.call("run", map[string]string{"script": script}, want)
}

func (a agent) resume(id, want string) answer {
	a.t.Helper()
	return a.call("run", map[string]string{"resume": id}, want)
}

func (a agent) tools() map[string]*mcp.Tool {
	a.t.Helper()
	tools := map[string]*mcp.Tool{}
	for tool, err := range a.Tools(a.t.Context(), nil) {
		must(a.t, err)
		tools[tool.Name] = tool
	}
	return tools
}

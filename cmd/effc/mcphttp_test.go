package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// bearer is a transport that sends a token.
type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(request)
}

func listen(t *testing.T, dir string, flags ...string) (transport *mcp.StreamableClientTransport, token string) {
	t.Helper()
	command := serverCommand(dir, append(flags, "--listen", "0", "--token-file", "token")...)
	stderr, err := command.StderrPipe()
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() {
		must(t, command.Process.Signal(syscall.SIGTERM))
		must(t, command.Wait())
	})
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if port, found := strings.CutPrefix(lines.Text(), "effc: serving MCP at http://127.0.0.1:"); found {
			token = strings.TrimSpace(read(t, dir+"/token"))
			return &mcp.StreamableClientTransport{Endpoint: "http://127.0.0.1:" + port, HTTPClient: &http.Client{Transport: bearer(token)}}, token
		}
	}
	t.Fatal("the server did not listen on loopback")
	return nil, ""
}

func TestMCPOverHTTP(t *testing.T) {
	dir := withContract(t, shopContract)
	user := attended("", func(string) (*mcp.ElicitResult, error) { return approval, nil })
	transport, _ := listen(t, dir)
	a := user.connect(t, transport)
	const arguments = `{"script": "fun main(n: Int, text: String) = n + text.length", "input": {"n": 9007199254740993, "text": "%s"}}`
	a.call("run", fmt.Sprintf(arguments, strings.Repeat("x", 5<<20)), fmt.Sprint(9007199254740993+5<<20))

	held := a.run(statefulScript, waits) // the token alone does not approve
	must(t, a.Close())
	operate(t, dir, "approve", held.Pending[0].ID)
	user.connect(t, transport).resume(held.RunID, `"kept"`)

	transport, _ = listen(t, dir, "--elicit")
	user.connect(t, transport).run(refundScript, "asking\ntrue")
}

func TestMCPGuardsHTTP(t *testing.T) {
	dir := withContract(t, "{}")
	transport, token := listen(t, dir, "--allow-host", "effc.test")
	if info, err := os.Stat(dir + "/token"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file is %v, %v", info, err)
	}
	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw"}}}`
	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Authorization", "bearer " + token, http.StatusOK},
		{"Authorization", "", http.StatusUnauthorized},
		{"Authorization", "Bearer " + token[1:], http.StatusUnauthorized},
		{"Authorization", "Basic " + token, http.StatusUnauthorized},
		{"Origin", strings.TrimSuffix(transport.Endpoint, "/mcp"), http.StatusOK},
		{"Origin", "http://other.test", http.StatusForbidden},
		{"Origin", "http://127.0.0.1", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
		{"Host", "localhost:1", http.StatusOK},
		{"Host", "EFFC.test", http.StatusOK},
		{"Host", "other.test", http.StatusForbidden},
		{"Host", "localhost.other.test", http.StatusForbidden},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, transport.Endpoint, strings.NewReader(hello))
		must(t, err)
		request.Header = http.Header{
			"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		}
		request.Header.Set(c.header, c.value)
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultTransport.RoundTrip(request)
		must(t, err)
		if must(t, response.Body.Close()); response.StatusCode != c.want {
			t.Errorf("%s: %s gave %s", c.header, c.value, response.Status)
		}
	}
	replay(t, dir, `$ effc mcp --listen 0
effc: --listen needs --token-file…
[exit 2]
$ effc mcp --token-file token
effc: --token-file and --allow-host go with --listen
[exit 2]
$ echo short > weak; effc mcp --listen 0 --token-file weak
effc: weak must hold one word of 16…
[exit 2]
`)
}

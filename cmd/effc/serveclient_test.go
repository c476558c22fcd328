package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The tokens of tenantsFile are their holders' names and this.
const tokenTail = "-0123456789abcdef"

var tenantsFile = strings.ReplaceAll(`
tenants:
  acme:
    context: {domain: example.com}
    tokens:
      backend: {role: submitter, token: backend*}
      second: {role: submitter, token: second*}
      ana: {role: approver, token: ana*}
      audit: {role: auditor, token: audit*}
  rival:
    tokens:
      rival: {role: submitter, token: rival*}
      rita: {role: approver, token: rita*}
      rolf: {role: auditor, token: rolf*}
  small:
    priority: low
    quota: {runs: 1, queue: 0}
    tokens: {small: {role: submitter, token: small*}}
  frugal:
    quota: {fuel: 100000, period: 1000h}
    tokens: {frugal: {role: submitter, token: frugal*}}
monitors: {prometheus: {token: prometheus*}}
`, "*", tokenTail)

// serveContract takes the address of a server.
const serveContract = `
handlers:
  mail:
    fake:
      declare: "effect mail { fun send(to: String, body: String): Int; fun password(): String; fun purge() }"
      answers: {send: 9007199254740993, password: swordfish}
  kv: {kv: {}}
  clock: {clock: {}}
  http: {http: {hosts: [%q], methods: [POST]}}
auto_import: true
allow:
  mail.send: {when: 'args.to.endsWith("@" + context.domain)', ask: true}
  mail.password: {read_only: true, gives: [private]}
  kv.*: {}
  clock.*: {}
  http.post: {}
budget: {wall: 10m}
`

// sleeper prints, and then runs until it is stopped.
const sleeper = `println("asleep"); clock.sleep(500000)`

// apiServer is a real server, each of whose answers is checked against the description that it serves.
type apiServer struct {
	*daemon
	dir    string
	client *http.Client
	// operations maps each pattern, such as "GET /healthz", to its part of the description.
	operations map[string]operation
	patterns   *http.ServeMux

	mutex     sync.Mutex
	schemas   *jsonschema.Compiler
	succeeded map[string]bool
}

type operation struct {
	Roles       []string `json:"x-roles"`
	RequestBody *described
	Responses   map[string]described
	pointer     string
}

type described struct {
	Ref string `json:"$ref"`
}

func startAPI(t *testing.T, dir string, client *http.Client, flags ...string) *apiServer {
	t.Helper()
	if _, err := os.Stat(dir + "/tokens"); err != nil {
		must(t, os.WriteFile(dir+"/tokens", []byte(tenantsFile), 0o600))
	}
	words := append([]string{"serve", "--contract", "contract.yaml", "--listen", "127.0.0.1:0", "--token-file", "tokens"}, flags...)
	s := &apiServer{
		daemon: startDaemon(t, dir, words...), dir: dir, client: client, operations: map[string]operation{},
		patterns: http.NewServeMux(), schemas: jsonschema.NewCompiler(), succeeded: map[string]bool{},
	}
	text := fetch(t, client, http.MethodGet, s.url+"/openapi.json", "").text
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	must(t, err)
	closeObjects(document)
	must(t, s.schemas.AddResource("file:///openapi", document))
	s.schemas.AssertFormat()
	var parsed struct {
		Paths map[string]map[string]json.RawMessage
	}
	must(t, json.Unmarshal([]byte(text), &parsed))
	for path, methods := range parsed.Paths {
		delete(methods, "parameters")
		for method, raw := range methods {
			described := operation{pointer: "#/paths/" + url.PathEscape(strings.ReplaceAll(path, "/", "~1")) + "/" + method}
			must(t, json.Unmarshal(raw, &described))
			s.operations[strings.ToUpper(method)+" "+path] = described
			s.patterns.Handle(strings.ToUpper(method)+" "+path, http.NotFoundHandler())
		}
	}
	return s
}

// closeObjects makes a member that the description lacks an error. Clients are not held to that.
func closeObjects(node any) {
	if object, ok := node.(map[string]any); ok {
		if object["properties"] != nil && object["additionalProperties"] == nil {
			object["additionalProperties"] = false
		}
		for _, member := range object {
			closeObjects(member)
		}
	}
}

func (s *apiServer) conform(t *testing.T, body string, got response) {
	t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, pattern := s.patterns.Handler(got.Request)
	op, known := s.operations[pattern]
	kind, _, _ := mime.ParseMediaType(got.Header.Get("Content-Type"))
	status := strconv.Itoa(got.StatusCode)
	if got.StatusCode >= http.StatusBadRequest {
		s.validate(t, "#/components/responses/Refused", got.text)
		return
	}
	answer, listed := op.Responses[status]
	if !known || !listed {
		t.Fatalf("the description has no answer %s to %s %s", status, got.Request.Method, got.Request.URL.Path)
	}
	if s.succeeded[pattern] = true; kind == "application/json" {
		s.validate(t, cmp.Or(answer.Ref, op.pointer+"/responses/"+status), got.text)
	}
	if op.RequestBody != nil && json.Valid([]byte(body)) {
		s.validate(t, cmp.Or(op.RequestBody.Ref, op.pointer+"/requestBody"), body)
	}
}

func (s *apiServer) validate(t *testing.T, pointer, text string) {
	t.Helper()
	schema, err := s.schemas.Compile("file:///openapi" + pointer + "/content/application~1json/schema")
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		t.Errorf("%.500s\nis not as described: %v", text, err)
	}
}

// caller makes requests with one credential.
type caller struct {
	*apiServer
	t     *testing.T
	token string
}

func (s *apiServer) as(t *testing.T, holder string) caller { return caller{s, t, holder + tokenTail} }

// reply has the members that tests go on with.
type reply struct {
	response `json:"-"`
	ID       string
	RunID    string `json:"run_id"`
	Pending  []struct{ ID string }
}

// ask takes a request such as "GET /healthz". Want is a status and then a pattern that is somewhere in the body.
func (c caller) ask(request, body, want string, headers ...string) (got reply) {
	c.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	got.response = fetch(c.t, c.client, method, c.url+path, body, append([]string{"Authorization", "Bearer " + c.token}, headers...)...)
	c.conform(c.t, body, got.response)
	status, pattern, _ := strings.Cut(want, " ")
	flat := strings.ReplaceAll(got.text, "\n", " ")
	if want != "" && (status != strconv.Itoa(got.StatusCode) || !matches(flat, "…"+pattern+"…")) {
		c.t.Fatalf("%s %.200s\ngave %s %.1500s\nwant %s", request, body, got.Status, got.text, want)
	}
	_ = json.Unmarshal([]byte(got.text), &got) // not every body is an object
	return got
}

func (c caller) run(script, want string, members ...string) reply {
	c.t.Helper()
	return c.ask("POST /v1/runs", scriptBody(script, members...), "200 "+want)
}

// start returns once a script has printed something.
func (c caller) start(script string) (id string) {
	c.t.Helper()
	id = c.ask("POST /v1/runs?wait=0", scriptBody(script), "202").RunID
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, c.url+"/v1/runs/"+id+"/output", nil)
	must(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	stream, err := c.client.Do(request)
	must(c.t, err)
	defer stream.Body.Close()
	for seen, chunk := []byte(nil), make([]byte, 1024); !bytes.Contains(seen, []byte("event: output")); {
		read, err := stream.Body.Read(chunk)
		if seen = append(seen, chunk[:read]...); read == 0 && err != nil {
			c.t.Fatalf("the stream ended after %s: %v", seen, err)
		}
	}
	return id
}

// scriptBody takes further members as JSON text.
func scriptBody(script string, members ...string) string {
	quoted, _ := json.Marshal(script) // any string can be encoded
	return fmt.Sprintf(`{"script": %s}`, strings.Join(append([]string{string(quoted)}, members...), ", "))
}

func (r reply) lacks(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(r.text, text) {
		t.Errorf("%s %s shows %q: %s", r.Request.Method, r.Request.URL, text, r.text)
	}
}

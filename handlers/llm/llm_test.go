package llm_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effctest"
	"github.com/effc/effc/handlers/llm"
	"github.com/effc/effc/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.Use()
	os.Exit(m.Run())
}

// endpoint is a loopback mock. It gives its replies in turn, each a status and a body, and repeats the last.
type endpoint struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func newEndpoint(t *testing.T, replies ...string) *endpoint {
	e := &endpoint{}
	e.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		defer e.mu.Unlock()
		if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer the-key" {
			t.Errorf("%s was asked, with the authorization %q", r.URL, r.Header.Get("Authorization"))
		}
		reply := replies[min(len(e.requests), len(replies)-1)]
		body, _ := io.ReadAll(r.Body)
		e.requests = append(e.requests, string(body))
		status, _ := strconv.Atoi(reply[:3])
		w.WriteHeader(status)
		fmt.Fprint(w, reply[3:])
	}))
	t.Cleanup(e.Close)
	return e
}

func completion(message string) string {
	return `200{"choices":[{"message":` + message + `}],"usage":{"prompt_tokens":50,"completion_tokens":10,"total_tokens":60}}`
}

func says(text string) string { return completion(fmt.Sprintf(`{"content":%q}`, text)) }

func wants(id, tool, arguments string) string {
	return completion(fmt.Sprintf(`{"tool_calls":[{"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]}`, id, tool, arguments))
}

func (e *endpoint) host(t *testing.T, rest string, handlers ...effc.Handler) *effc.Host {
	contract := "handlers: {llm: {llm: {base_url: '" + e.URL + "/v1', model: m1, api_key: the-key, system: Be brief.}}}\nauto_import: true\n" + rest
	return effctest.NewHost(t, effc.WithProvider("llm", llm.Provide), effc.WithHandlers(handlers...), effctest.Contract(t, contract))
}

func (e *endpoint) expect(t *testing.T, request int, parts ...string) {
	t.Helper()
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, part := range parts {
		if !strings.Contains(e.requests[request], part) {
			t.Errorf("request %d lacks %s:\n%s", request, part, e.requests[request])
		}
	}
}

func run(t *testing.T, host *effc.Host, script, want string) {
	t.Helper()
	result, err := effctest.Compile(t, host, script).Run(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if result.Output != want {
		t.Errorf("printed:\n%s", result.Output)
	}
}

func TestAskAndExtract(t *testing.T) {
	e := newEndpoint(t, says("hello"), says("```json\n{\"name\":\"Zoë\",\"age\":7}\n```"), says(`{"value":[{"name":"A","age":1}]}`),
		says(`{"name":"A","age":"old"}`), says("Sure!"))
	run(t, e.host(t, "allow: {llm.*: {}}"), `
data class Person(val name: String, val age: Int)
println(llm.ask("hi"))
println(llm.extract<Person>("who?", "Zoë is seven"))
val all: List<Person> = llm.extract("who?", "A is one")
println(all)
repeat(2) { println(try { llm.extract<Person>("who?", "") } catch (e: HostError) { e.code } catch (e: JsonException) { "no Person" }) }
`, "hello\nPerson(name=Zoë, age=7)\n[Person(name=A, age=1)]\nno Person\ninvalid_answer\n")
	e.expect(t, 0, `"model":"m1"`, `{"content":"Be brief.","role":"system"},{"content":"hi","role":"user"}`)
	e.expect(t, 1, `"type":"json_schema"`, `"properties":{"name":{"type":"string"},"age":{"type":"integer"}}`)
	e.expect(t, 2, `"schema":{"$defs":{`, `"required":["value"]`)
}

const toolScript = `
data class Lookup(val city: String)
println(converse(llm::chat, "warm?", tool("degrees", "Today's") { a: Lookup -> mapOf("c" to weather.degrees(a.city)) }))
println(try { converse(llm::chat, "again", maxTurns = 2) } catch (e: IllegalStateException) { e.message })
`

func TestScriptFunctionsAreTools(t *testing.T) {
	e := newEndpoint(t, wants("c1", "degrees", `{"town":1}`), wants("c2", "rain", "{}"), wants("c3", "degrees", "{"),
		wants("c4", "degrees", `{"city":"Oslo"}`), says("no"), wants("c5", "degrees", "{}"))
	weather := effctest.NewFake(t, "effect weather { fun degrees(city: String): Int }").Returns("degrees", 3)
	run(t, e.host(t, "allow: {llm.chat: {}, weather.*: {}}", weather), toolScript, "no\nthe model had not answered after 2 turns (maxTurns)\n")
	weather.AssertCount("degrees", effctest.Args{"city": "Oslo"}, 1)
	e.expect(t, 0, `"name":"degrees"`, `"properties":{"city":{"type":"string"}}`)
	e.expect(t, 4, "the arguments do not fit", "there is no tool rain", "the arguments are not JSON", `"id":"c4"`,
		`{"content":"{\"c\":3}","tool_call_id":"c4","role":"tool"}`)

	_, err := e.host(t, "allow: {llm.chat: {}}", weather).Compile(t.Context(), "main.effc", []byte(`@import("weather")`+toolScript))
	if err == nil || !strings.Contains(err.Error(), "weather.degrees is not allowed") {
		t.Errorf("a tool's effect is outside the script's row: %v", err)
	}
}

func TestTheTokensBudgetCannotBeCaughtOrOutrun(t *testing.T) {
	e := newEndpoint(t, says("ok"))
	program := effctest.Compile(t, e.host(t, "allow: {llm.ask: {}}\nbudget: {tokens: 150}"),
		`(1..20).toList().parallelMap(limit = 20) { try { llm.ask("hi") } catch (e: Throwable) { "" } }`)
	_, err := program.Run(t.Context(), nil)
	if effc.StatusOf(err) != effc.StatusExhausted || !strings.Contains(err.Error(), "tokens") || len(e.requests) != 2 {
		t.Fatalf("after %d requests: %v", len(e.requests), err)
	}
	// Each answer costs 60, and the prompt may cost as much as its 85 bytes.
	e.expect(t, 1, `"max_completion_tokens":5}`)
}

func TestAnEndpointsFailures(t *testing.T) {
	for reply, code := range map[string]string{
		`401{"error":{"message":"bad key the-k…"}}`: "unauthorized",
		`429{}`:                             "rate_limited",
		`502<html>`:                         "endpoint",
		`200<html>`:                         "invalid_answer",
		`200null`:                           "invalid_answer",
		`200{"choices":[]}`:                 "invalid_answer",
		completion(`{"refusal":"I won't"}`): "refused",
		`200{"choices":[{"finish_reason":"length","message":{"content":"ha"}}]}`: "truncated",
	} {
		e := newEndpoint(t, reply)
		h, err := llm.New("llm", llm.Config{BaseURL: e.URL + "/v1/", Model: "m1", APIKey: "the-key"})
		if err != nil {
			t.Fatal(err)
		}
		_, err = h.Handle(t.Context(), "ask", []byte(`{"prompt":"hi"}`))
		failed, ok := errors.AsType[*effc.HostError](err)
		retryable := !slices.Contains([]string{"unauthorized", "refused", "truncated"}, code)
		if !ok || failed.Code != code || failed.Retryable != retryable || strings.Contains(failed.Message, "the-k") || len(e.requests) != 1 {
			t.Errorf("%s: got %#v after %d requests", reply, err, len(e.requests))
		}
		h.Close()
	}
}

package openapi_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/openapi"
)

func shop(t *testing.T, config openapi.Config, serve http.HandlerFunc) *openapi.Handler {
	t.Helper()
	web := httptest.NewServer(serve)
	t.Cleanup(web.Close)
	config.Spec, config.BaseURL, config.Headers = "testdata/shop.yaml", web.URL+"/v1/", map[string]string{"tenant": "ours"}
	config.Security = map[string]effects.Secret{"token": "t0ken", "login": "ada:pw", "query": "q&key", "cookie": "c00kie"}
	handler, err := openapi.New("shop", config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = handler.Close() })
	return handler
}

// call takes the gateway's steps, and gives the result or the error as text.
func call(t *testing.T, handler *openapi.Handler, operation, args string) string {
	t.Helper()
	result, err := handler.Canonical(operation, json.RawMessage(args))
	if err == nil {
		result, err = handler.Handle(t.Context(), operation, result)
	}
	if known, ok := errors.AsType[*effects.HostError](err); ok {
		return fmt.Sprintf("%s retry=%t %s", known.Code, known.Retryable, known.Message)
	} else if err != nil {
		return err.Error()
	}
	return string(result)
}

func TestSignature(t *testing.T) {
	signature := shop(t, openapi.Config{}, nil).Signature()
	if err := signature.Validate(); err != nil {
		t.Fatal(err)
	}
	declaration := signature.Declaration()
	for _, want := range []string{
		"data class Item(val count: Int, val id: Int? = null, val note: String? = null, val parts: List<Item>? = null)",
		"fun put(id: String, body: ItemInput): Json", "id_query: Int? = null", "fun delete_items_id(id: String)", "): Item\n",
	} {
		if !strings.Contains(declaration, want) || strings.Contains(declaration, "Tenant") {
			t.Errorf("it lacks %q, or has Tenant:\n%s", want, declaration)
		}
	}
	for _, operation := range signature.Operations {
		if operation.ReadOnly != strings.HasPrefix(operation.Doc, "GET") {
			t.Errorf("%s: read-only is %t", operation.Name, operation.ReadOnly)
		}
	}
}

func TestRequests(t *testing.T) {
	seen := make(chan string, 1)
	handler := shop(t, openapi.Config{}, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		words := []string{r.Method, r.RequestURI}
		for _, name := range []string{"Tenant", "Version", "Authorization", "Cookie", "Content-Type"} {
			words = append(words, r.Header.Values(name)...)
		}
		seen <- strings.Join(append(words, string(body)), " ")
	})
	for _, test := range [][3]string{
		{"get", `{"id":"a/b ?#{id}"}`, "GET /v1/items/a%2Fb%20%3F%23%7Bid%7D?key=q%26key ours 2025-09-03 sid=c00kie"},
		{"get", `{"id":"1","id_query":9007199254740993,"tag":["a&b","c"],"csv":["x,","y"]}`, "?id=9007199254740993&tag=a%26b&tag=c&csv=x%2C,y&key="},
		{"get", `{"id":"1","filter":{"a":{"b":1}},"rest":{"key":"mine","n":2},"json":{"k":1}}`, "?filter%5Ba%5D%5Bb%5D=1&n=2&json=%7B%22k%22%3A1%7D&key=q%26key "},
		{"get", `{"id":"1","Version":"2","theme":"a; sid=x"}`, " ours 2 theme=a%3B%20sid%3Dx; sid=c00kie"},
		{"put", `{"id":"1","body":{"count":9007199254740993,"note":null,"parts":null}}`, `Bearer t0ken application/json {"count":9007199254740993,"note":null}`},
		{"delete_items_id", `{"id":"1"}`, "DELETE /v1/items/1 ours "},
		{"styled", `{"point":{"x":1,"y":2},"ids":[3,4]}`, "GET /v1/at/;x=1;y=2/.3,4 ours Basic YWRhOnB3"},
		{"form", `{"body":{"a":"é &","b":[1,2],"c":{"d":true}}}`, "urlencoded a=%C3%A9%20%26&b=1&b=2&c%5Bd%5D=true"},
		{"upload", `{"body":{"file":"aGk="}}`, "filename=\"file\"\r\nContent-Type: application/octet-stream\r\n\r\nhi\r\n"},
		{"bytes", `{"body":"aGk="}`, "application/octet-stream hi"},
	} {
		if got := call(t, handler, test[0], test[1]); len(seen) == 0 {
			t.Errorf("%s gives %s", test[1], got)
		} else if got := <-seen; !strings.Contains(got, test[2]) {
			t.Errorf("got  %s\nwant %s", got, test[2])
		}
	}
}

func TestRefusedArguments(t *testing.T) {
	handler := shop(t, openapi.Config{Methods: []string{"GET", "PUT", "PATCH"}}, func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s %s was sent", r.Method, r.RequestURI)
	})
	for _, test := range [][3]string{
		{"get", `{"id":".."}`, "another operation"},
		{"get", `{"id":""}`, "another operation"},
		{"get", `{"id":"../x"}`, "could be misread"},
		{"get", `{"id":"1","Version":"a\r\nX: y"}`, "header"},
		{"get", `{"id":"1","rest":{"a":1,"\u0061":2}}`, "given twice"},
		{"put", `{"id":"1","body":{"count":0}}`, "exclusiveMinimum"},
		{"bytes", `{"body":"?"}`, "base64"},
		{"delete_items_id", `{"id":"1"}`, "DELETE"},
	} {
		if got := call(t, handler, test[0], test[1]); !strings.Contains(got, test[2]) {
			t.Errorf("%s gives %s", test[1], got)
		}
	}
}

func TestResponses(t *testing.T) {
	large := `"` + strings.Repeat("x", 5<<20) + `"`
	for _, test := range []struct {
		status            int
		media, body, want string
	}{
		{200, "application/json", "\uFEFF" + `{"id":9007199254740993}`, `{"id":9007199254740993}`},
		{200, "application/json", large, large},
		{200, "text/plain", "hi \xff", "\"hi \uFFFD\""},
		{200, "image/png", "\x89P", `"iVA="`},
		{204, "", "", "null"},
		{404, "text/plain", "no \xff item", "404 retry=false 404 Not Found: no \uFFFD item"},
		{429, "", "", "429 retry=true 429 Too Many Requests"},
		{401, "text/plain", "bad c00kie", "401 retry=false 401 Unauthorized: bad [secret]"},
		{302, "", "", "a redirect was refused: get may reach only its own path"},
	} {
		handler := shop(t, openapi.Config{}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", test.media)
			w.Header().Set("Location", "/v1/form")
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		})
		if got := call(t, handler, "get", `{"id":"1"}`); got != test.want {
			t.Errorf("got  %.200s\nwant %.200s", got, test.want)
		}
	}
}

func TestUnansweredWrite(t *testing.T) {
	handler := shop(t, openapi.Config{}, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if _, err := handler.Handle(t.Context(), "delete_items_id", json.RawMessage(`{"id":"1"}`)); !errors.Is(err, effects.ErrOutcomeUnknown) {
		t.Errorf("it ended with %v", err)
	}
}

func TestWrongDocuments(t *testing.T) {
	const start = "openapi: 3.1.0\ninfo: {title: t, version: '1'}\n"
	for text, want := range map[string]string{
		"":                 "not an OpenAPI document",
		"swagger: '2.0'\n": "reads OpenAPI 3.0 and 3.1",
		start:              "no `paths`",

		start + "paths: {/a: {get: {}}}\n":                                        "needs `base_url`",
		start + "paths: {/a: {get: {}}}\nservers: [{url: 'https://localhost'}]\n": "needs `base_url`",
		start + "paths: {/a: {get: {parameters: [{$ref: 'other.yaml#/p'}]}}}\n":   "same file",
		start + "paths: {/a: {get: {parameters: [{name: p, in: body}]}}}\n":       `GET /a: the parameter "p"`,
	} {
		path := filepath.Join(t.TempDir(), "api.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := openapi.New("api", openapi.Config{Spec: path}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%sgives %v", text, err)
		}
	}
}

func TestNoContentAndBasicCredentials(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); r.URL.RawQuery == "" {
			_, _ = fmt.Fprint(w, user, " ", password, " ", strings.TrimPrefix(r.Header.Get("Authorization"), "Basic "))
		} else {
			w.WriteHeader(http.StatusNoContent)
		}
	}))
	defer web.Close()
	handler, err := openapi.New("api", openapi.Config{
		Spec: "testdata/login.yaml", BaseURL: web.URL, Security: map[string]effects.Secret{"login": "ada:hunter2"},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer handler.Close()
	operations := handler.Signature().Operations
	got := fmt.Sprintln(operations[0].Result, operations[1].Result, call(t, handler, "name", `{"empty":true}`), call(t, handler, "name", "{}"))
	if want := "User? String? null \"ada [secret] [secret]\"\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

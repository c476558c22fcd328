package http_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effctest"
	web "github.com/effc/effc/handlers/http"
	"github.com/effc/effc/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.Use()
	os.Exit(m.Run())
}

const script = `@import("http")
fun main(base: String) {
    val page = http.get("$base/old", mapOf("Accept" to "text/plain"))
    println("${page.status} ${page.url.removePrefix(base)} ${page.headers["x-mark"]} ${page.body}")
    println(http.post("$base/new", """{"a":1}""").body)
    println(http.put("$base/new", "é").body)
    println(http.delete("$base/none").status)
    println(http.get("$base/latin").body + http.get("$base/bom").body + http.getBytes("$base/latin").body.size)
    for (path in listOf("/new/%2e%2e/%61dmin", "/to-admin")) println(try { http.get(base + path).body } catch (e: Denied) { "denied" })
    println(try { http.get("$base/new", mapOf("X-ROLE" to "root")).body } catch (e: Denied) { "denied" })
    println(try { http.patch("$base/new", "").body } catch (e: Denied) { e.message })
}`

const contract = `handlers:
  http:
    http:
      hosts: ["%[1]s"]
      methods: [GET, POST, PUT, DELETE]
      credentials: {"%[1]s": {bearer: {secret: "env:SITE_TOKEN"}}}
allow:
  http.*: {}
  http.get: {when: '!args.url.startsWith("%[1]s/admin") && !("x-role" in args.headers)'}
`

func TestAScriptUsesASite(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/old", http.RedirectHandler("/new", http.StatusFound))
	mux.Handle("/to-admin", http.RedirectHandler("/admin", http.StatusFound))
	mux.HandleFunc("/admin", func(http.ResponseWriter, *http.Request) { t.Error("a request passed the rule") })
	mux.HandleFunc("/bom", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\ufeffü") })
	mux.HandleFunc("/latin", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=ISO-8859-1")
		fmt.Fprint(w, "caf\xe9")
	})
	mux.HandleFunc("/new", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Mark", "marked")
		fmt.Fprintf(w, "%s|%s%s|%s|%v", r.Method, r.Header.Get("Accept"), r.Header.Get("Content-Type"), body, r.Header.Get("Authorization") == "Bearer site-token")
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	t.Setenv("SITE_TOKEN", "site-token")

	host := effctest.NewHost(t, effc.WithProvider("http", web.Provide), effctest.Contract(t, fmt.Sprintf(contract, server.URL)))
	result, err := effctest.Compile(t, host, script).Run(t.Context(), map[string]string{"base": server.URL})
	if err != nil {
		t.Fatal(err)
	}
	const want = `200 /new marked GET|text/plain||true
POST|application/json|{"a":1}|true
PUT|text/plain; charset=utf-8|é|true
404
caféü4
denied
denied
denied
PATCH is not among the methods: GET, POST, PUT, DELETE
`
	if result.Output != want {
		t.Errorf("printed:\n%s", result.Output)
	}
}

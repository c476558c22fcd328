package main

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/effc/effc/internal/natstest"
)

const (
	successor = `fun main(n: Int) = n + 1`
	mailer    = `println("café"); val id = mail.send("ana@example.com", "Hello"); println("sent\n\nevent: end"); id`
)

func TestServe(t *testing.T) {
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(hangsUp.Close)
	s := startAPI(t, withContract(t, fmt.Sprintf(serveContract, hangsUp.URL)), http.DefaultClient, "--max-body", "8MiB")
	for name, test := range map[string]func(*testing.T, *apiServer){
		"runs": serveRuns, "artifacts": serveArtifacts, "approvals": serveApprovals, "labels": serveLabels, "keys": serveKeys,
		"actors": serveActors, "quota": serveQuota, "leases": serveLeases, "roles": serveRoles, "mistakes": serveMistakes,
	} {
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
	t.Run("settlement", func(t *testing.T) { serveSettlement(t, s, hangsUp.URL) })
	serveMetrics(t, s)
	for pattern := range s.operations {
		if !s.succeeded[pattern] && !strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
			t.Errorf("no test has seen %s succeed", pattern)
		}
	}
}

func TestServeThroughNATS(t *testing.T) {
	dir := withContract(t, fmt.Sprintf(serveContract, "127.0.0.1"))
	cluster, err := natstest.Start(t.TempDir(), 1, "", "")
	must(t, err)
	t.Cleanup(cluster.Stop)
	s := startAPI(t, dir, http.DefaultClient, "--nats", cluster.URL())
	spawn(t, dir, "worker", "--contract", "contract.yaml", "--tenants", "tokens", "--nats", cluster.URL()).await(t, "is ready")
	for name, test := range map[string]func(*testing.T, *apiServer){
		"runs": serveRuns, "approvals": serveApprovals, "labels": serveLabels, "keys": serveKeys, "actors": serveActors, "leases": serveLeases,
	} {
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
}

func serveRuns(t *testing.T, s *apiServer) {
	backend := s.as(t, "backend")
	got := backend.run(successor, `"result":9223372036854775807,`, `"input": {"n": 9223372036854775806}`)
	printed, _ := shell(t, s.dir, `echo '`+successor+`' | effc run - --json --input '{"n": 9223372036854775806}'`)
	varying := regexp.MustCompile(`"(run_id|wall_ms|peak_memory)":[^,]*`)
	if varying.ReplaceAllString(got.text, "") != varying.ReplaceAllString(printed, "") {
		t.Errorf("the server says\n%sand the command\n%s", got.text, printed)
	}
	backend.ask("GET /v1/runs/"+got.RunID, "", "200 "+strings.TrimSpace(got.text))
	backend.ask("GET /v1/runs?status=ok&limit=1", "", `200 "run_id":"`+got.RunID+`"…"by":"backend"`)
	backend.run(successor, `"status":"invalid"…n: expected Int`, `"input": {"n": "one"}`)
	backend.run(successor, `"status":"failed"…overflow`, `"input": {"n": 9223372036854775807}`)
	backend.run(`mail.purge()`, `"status":"rejected"…"diagnostics":[{…"addition":{`, `"input": null`)
	backend.run(sleeper, `"status":"exhausted"…"budget":"wall"`, `"budget": {"wall": "1ms", "fuel": 1e6}`, `"priority": "low"`)
	backend.ask("POST /v1/runs", `{"files": [{"name": "a", "text": "export fun f() = g()"}, {"name": "b", "text": "fun g() = 7"}], "entry": "f"}`, `200 "result":7`)

	id := backend.start(sleeper)
	backend.ask("GET /v1/runs/"+id, "", `202 "status":"running"`)
	for _, request := range []string{"GET /v1/runs/%s", "GET /v1/runs/%s/output", "GET /v1/runs/%s/evidence", "POST /v1/runs/%s/cancel"} {
		s.as(t, "rival").ask(fmt.Sprintf(request, id), "", "404")
	}
	backend.ask("POST /v1/runs/"+id+"/cancel", "", "")
	backend.ask("GET /v1/runs/"+id+"?wait=600", "", `200 "status":"cancelled"…"output":"asleep\n"`)
	s.as(t, "rival").ask("GET /v1/runs", "", "200").lacks(t, id)

	const counter = `val n = (kv.get("n") ?: "0").toInt() + 1; kv.put("n", "$n"); n`
	backend.run(counter, `"result":1,`)
	s.as(t, "rival").run(counter, `"result":1,`)
	s.as(t, "second").run(counter, `"result":2,`)
}

func serveArtifacts(t *testing.T, s *apiServer) {
	backend, rival := s.as(t, "backend"), s.as(t, "rival")
	backend.ask("GET /v1/effects?word=send", "", "200 fun send(").lacks(t, "purge")
	backend.ask("POST /v1/check?types=true", scriptBody(mailer), `200 "status":"ok","effects":["console.write","mail.send"]`)
	backend.ask("POST /v1/check", scriptBody("val a = 1; printn(a)"), `200 "status":"rejected"…"new_text":"print`)
	backend.ask("POST /v1/compile", scriptBody("mail.purge()"), `422 "code":"rejected"…"diagnostics":[{`)

	id := backend.ask("POST /v1/compile", scriptBody(successor), "201").ID
	run := `{"artifact": "` + id + `", "input": {"n": 1}}`
	backend.ask("POST /v1/runs", run, `200 "result":2`)
	backend.ask("GET /v1/artifacts", "", "200 "+id)
	backend.ask("GET /v1/artifacts/"+id, "", `200 "entries":[{"name":"main"`)
	rival.ask("GET /v1/artifacts", "", `200 []`)
	rival.ask("GET /v1/artifacts/"+id+"/file", "", "404")
	rival.ask("POST /v1/runs", run, "404")

	file := backend.ask("GET /v1/artifacts/"+id+"/file", "", "").text
	backend.ask("DELETE /v1/artifacts/"+id, "", "204")
	backend.ask("POST /v1/runs", run, "404")
	backend.ask("POST /v1/artifacts", file[:len(file)/2]+"changed"+file[len(file)/2+len("changed"):], `422 "unverified"`)
	backend.ask("POST /v1/artifacts", file, "201 "+id)
	backend.ask("POST /v1/runs", run, `200 "result":2`)
}

func serveApprovals(t *testing.T, s *apiServer) {
	backend, ana := s.as(t, "backend"), s.as(t, "ana")
	s.as(t, "rival").run(mailer, `"status":"denied"`) // its context has no domain
	held := backend.run(mailer, `"status":"waiting"…"args":{"to":"ana@example.com","body":"Hello"}`)
	run, call := "/v1/runs/"+held.RunID, "/v1/pending/"+held.Pending[0].ID
	backend.ask("GET "+run+"/output", "", `200 id: 6 event: output data: {"text":"café\n"}  id: 6 event: end data: {…"status":"waiting"`)

	backend.ask("POST "+call+"/approve", "", "403")
	s.as(t, "rita").ask("GET /v1/pending", "", `200 {"pending":[]}`)
	s.as(t, "rita").ask("POST "+call+"/approve", "", "404")
	ana.ask("POST "+call+"/settle", `{"outcome": "completed", "result": 1}`, "409")
	ana.ask("POST "+run+"/resume", "", "200")
	backend.ask("GET "+run+"?wait=600", "", `200 "status":"waiting"`)
	ana.ask("GET /v1/pending", "", "200 "+held.Pending[0].ID)
	ana.ask("POST "+call+"/approve", `{"approve": false}`, "400 takes no body")
	ana.ask("POST "+call+"/approve", "{}", "200")
	ana.ask("POST "+call+"/deny", "", `409 "not_pending"`)

	rest := backend.ask("GET "+run+"/output", "", `200 event: end data: {…"result":9007199254740993,`, "Last-Event-ID", "6")
	if texts := regexp.MustCompile(`"text":"(.*)"`).FindAllStringSubmatch(rest.text, -1); len(texts) != 1 || texts[0][1] != `sent\n\nevent: end\n` {
		t.Errorf("the stream went on with %s", rest.text)
	}
	backend.ask("GET "+run+"/evidence", "", `200 "kind":"approve"…"by":"ana"`).lacks(t, "domain")
	s.as(t, "audit").ask("POST "+run+"/replay", "", `200 "result":9007199254740993,"output":"café\nsent`)

	refused := backend.run(mailer, `"status":"waiting"`)
	ana.ask("POST /v1/pending/"+refused.Pending[0].ID+"/deny", "", "200")
	backend.ask("GET /v1/runs/"+refused.RunID+"?wait=600", "", `200 "status":"denied"`)
}

func serveSettlement(t *testing.T, s *apiServer, hangsUp string) {
	backend, ana := s.as(t, "backend"), s.as(t, "ana")
	held := backend.run(`fun main(url: String) = http.post(url, "order").status`, `"needs":"settlement"`, `"input": {"url": "`+hangsUp+`"}`)
	settle := "POST /v1/pending/" + held.Pending[0].ID + "/settle"
	ana.ask(settle, `{"outcome": "done"}`, "400 completed, failed or retry")
	ana.ask(settle, `{"outcome": "completed", "result": 1}`, "400")
	ana.ask(settle, `{"outcome": "completed", "result": {"status": 201, "headers": {}, "body": "", "url": ""}}`, "200")
	backend.ask("GET /v1/runs/"+held.RunID+"?wait=600", "", `200 "result":201`)
}

func serveLabels(t *testing.T, s *apiServer) {
	backend, ana, audit := s.as(t, "backend"), s.as(t, "ana"), s.as(t, "audit")
	held := backend.run(`mail.send("ana@example.com", mail.password()); 1`, `"args":null…"labels":["private"]`)
	run := "/v1/runs/" + held.RunID
	held.lacks(t, "swordfish")
	for _, path := range []string{run, run + "/output", run + "/evidence", "/v1/runs"} {
		backend.ask("GET "+path, "", "200").lacks(t, "swordfish")
	}
	backend.ask("GET "+run+"/evidence?labelled=true", "", "403")
	ana.ask("GET /v1/pending", "", "200 swordfish")
	ana.ask("POST /v1/pending/"+held.Pending[0].ID+"/approve", "", "200")
	backend.ask("GET "+run+"?wait=600", "", `200 "status":"ok"`)

	audit.ask("GET "+run+"/evidence", "", "200 domain").lacks(t, "swordfish")
	audit.ask("POST "+run+"/replay", "", "403 labelled=true")
	audit.ask("GET "+run+"/evidence?labelled=true", "", "200 swordfish")
	s.as(t, "rolf").ask("DELETE "+run+"/evidence", "", "404")
	audit.ask("DELETE "+run+"/evidence", "", "204")
	audit.ask("GET "+run+"/evidence?labelled=true", "", `200 "erased":true`).lacks(t, "swordfish")
	audit.ask("POST "+run+"/replay?labelled=true", "", "410")
}

func serveKeys(t *testing.T, s *apiServer) {
	submit := func(holder, input, want string) reply {
		return s.as(t, holder).ask("POST /v1/runs", scriptBody(successor, `"input": `+input), want, "Idempotency-Key", "order 7")
	}
	replies := make([]reply, 8)
	var clients sync.WaitGroup
	for i := range replies {
		clients.Go(func() { replies[i] = submit("backend", `{"n": 1}`, "") })
	}
	clients.Wait()
	firsts := 0
	for _, got := range replies {
		if got.Header.Get("Idempotent-Replayed") == "" {
			firsts++
		}
		if got.text != replies[0].text || !strings.Contains(got.text, `"result":2`) {
			t.Errorf("one key gave\n%s%s", replies[0].text, got.text)
		}
	}
	if firsts != 1 {
		t.Errorf("%d requests were the first", firsts)
	}
	submit("backend", `{"n": 2}`, `409 "conflict"…key has been used`)
	submit("second", `{"n": 2}`, `200 "result":3`)
	submit("rival", `{"n": 1}`, "200").lacks(t, replies[0].RunID)
}

func serveQuota(t *testing.T, s *apiServer) {
	small := s.as(t, "small")
	id := small.start(sleeper)
	if got := small.ask("POST /v1/runs", scriptBody(sleeper), `429 "busy"`); got.Header.Get("Retry-After") != "1" {
		t.Errorf("the headers are %v", got.Header)
	}
	s.as(t, "backend").run(successor, `"result":2`, `"input": {"n": 1}`)
	small.ask("POST /v1/runs/"+id+"/cancel", "", "")

	frugal := s.as(t, "frugal")
	frugal.run("while (true) {}", `"budget":"fuel"`)
	if got := frugal.ask("POST /v1/runs?wait=0", scriptBody("1"), `429 "busy"…quota of fuel`); len(got.Header.Get("Retry-After")) != len("36000") {
		t.Errorf("the headers are %v", got.Header)
	}
}

func serveLeases(t *testing.T, s *apiServer) {
	effc := func(words string) string {
		printed, code := shell(t, s.dir, "EFFC_STATE_DIR=state effc lease "+words)
		if code != 0 {
			t.Fatal(printed)
		}
		return strings.TrimSpace(printed)
	}
	shell(t, s.dir, "echo '{handlers: {clock: {clock: {}}}, allow: {clock.*: {}}, auto_import: true}' > narrow.yaml")
	lease := effc("issue --contract narrow.yaml --holder acme")
	lessee, backend := caller{s, t, lease}, s.as(t, "backend")
	own := lessee.run(successor, `"result":2`, `"input": {"n": 1}`)
	lessee.ask("GET /v1/runs/"+own.RunID+"/evidence", "", `200 "by":"lease `)
	backend.ask("GET /v1/runs/"+own.RunID, "", "200")
	lessee.run(mailer, `"status":"denied"`)
	backend.run(mailer, `"status":"denied"`, `"lease": "`+lease+`"`)
	for _, other := range []reply{backend.run(successor, "", `"input": {"n": 1}`), backend.run("mail.purge()", "rejected")} {
		lessee.ask("GET /v1/runs/"+other.RunID, "", "404")
	}
	checkRoles(t, lessee, "lease")

	renamed := caller{s, t, effc("narrow " + lease + " --for 10m --holder rival")}
	backend.ask("GET /v1/runs/"+renamed.run(successor, "", `"input": {"n": 1}`).RunID, "", "200")
	caller{s, t, effc("issue --contract narrow.yaml --holder nobody")}.ask("GET /v1/effects", "", "401")
	foreign, _ := shell(t, s.dir, "EFFC_STATE_DIR=other effc lease issue --contract narrow.yaml --holder acme")
	caller{s, t, strings.TrimSpace(foreign)}.ask("GET /v1/effects", "", "401")
	effc("revoke " + lease)
	lessee.ask("GET /v1/effects", "", "401")
	renamed.ask("GET /v1/effects", "", "401")
}

func serveRoles(t *testing.T, s *apiServer) {
	for holder, role := range map[string]string{"rival": "submitter", "rita": "approver", "rolf": "auditor", "prometheus": "monitor", "stranger": ""} {
		checkRoles(t, s.as(t, holder), role)
	}
}

// checkRoles tries every operation, and expects a refusal exactly where the description promises one.
func checkRoles(t *testing.T, c caller, role string) {
	t.Helper()
	for pattern, op := range c.operations {
		got, want := c.ask(strings.NewReplacer("{", "", "}", "").Replace(pattern), "", ""), 0
		switch {
		case op.Roles != nil && role == "":
			want = http.StatusUnauthorized
		case op.Roles != nil && !slices.Contains(op.Roles, role):
			want = http.StatusForbidden
		}
		refused := got.StatusCode == http.StatusUnauthorized || got.StatusCode == http.StatusForbidden
		if refused != (want != 0) || refused && got.StatusCode != want || got.StatusCode >= 500 || strings.Contains(got.text, "no such path") {
			t.Errorf("%s as %q gave %s %s", pattern, role, got.Status, got.text)
		}
	}
}

func serveMistakes(t *testing.T, s *apiServer) {
	backend := s.as(t, "backend")
	for body, want := range map[string]string{
		``:                                 "400 give one of `script`",
		`{"script": "1", "artifact": "a"}`: "400 give one of `script`",
		`{"script": 1}`:                    `400 "script: expected a string, found number`,
		`{"script": "1", "context": {}}`:   `400 unknown field \"context\"`,
		`{"script": "1"} {}`:               "400 goes on after its JSON, at byte 15",
		`{"script": "1",}`:                 "400 at byte 16",
		`{"script": "1"`:                   "400 ends too soon",
		`[]`:                               "400 the body: expected an object",
		"{\"script\": \"\xff\"}":           "400 not UTF-8",
		`{"script": "1", "budget": {"speed": 1}}`:               "400 no budget named",
		`{"script": "1", "priority": "urgent"}`:                 "400 high, normal or low",
		`{"script": "1", "lease": "x"}`:                         "400 lease",
		`{"files": [{"text": "1"}]}`:                            "400 files[0].name",
		`{"input": ` + strings.Repeat("[", 1e6):                 "400 exceeded max depth",
		"\uFEFF{\"script\": \"\\uFEFFmail.purge()\\r\\n\"}\r\n": `200 "line":1,"column":1`,
	} {
		backend.ask("POST /v1/runs", body, want)
	}
	backend.ask("POST /v1/runs", strings.Repeat(" ", 8<<20+1), "413 8.0 MiB", "Expect", "100-continue")
	backend.ask("POST /v1/runs?wait=soon", scriptBody("1"), "400 wait: expected a whole number")
	backend.ask("POST /v1/runs?async=true", scriptBody("1"), "400 no parameter")
	backend.ask("GET /v1/runs?since=today", "", "400 since: expected an RFC 3339 time")
	backend.ask("GET /v1/nothing", "", "404")
	backend.ask("PUT /v1/runs", "", "405 [GET POST]")
	backend.ask("GET /v1/runs", "", `403 "foreign_origin"`, "Origin", "http://other.test")
	backend.ask("GET /v1/runs", "", `403 "unknown_host"`, "Host", "other.test")
}

func serveMetrics(t *testing.T, s *apiServer) {
	backend := s.as(t, "backend")
	backend.run(successor, "", `"input": {"n": 1}`)
	s.as(t, "rival").ask("GET /metrics", "", `200 effc_tenant_runs_total{tenant="rival"}`).lacks(t, "acme")
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(s.as(t, "prometheus").ask("GET /metrics", "", `200 {tenant="acme"}`).text))
	must(t, err)
	manual := read(t, repository+"/docs/http.md")
	for name := range families {
		if !strings.Contains(manual, strings.TrimPrefix(name, "effc_tenant_")+"`") {
			t.Errorf("the manual lacks the metric %s", name)
		}
	}
	if accepted := families["effc_runs_accepted_total"]; accepted == nil || accepted.GetMetric()[0].GetCounter().GetValue() < 1 {
		t.Errorf("the accepted runs are %v", accepted)
	}
}

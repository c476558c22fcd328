package main

import "testing"

func serveActors(t *testing.T, s *apiServer) {
	const counter = `
var total = 0
var secret = ""
export fun add(n: Int): Int { total += n; check(n > 0); return total }
export fun learn() { secret = mail.password() }
export fun tell(): Int { total = mail.send("ana@example.com", "Hello"); return total }`
	const path = "/v1/actors/caf%C3%A9%2F1"
	backend, rival, audit := s.as(t, "backend"), s.as(t, "rival"), s.as(t, "audit")
	add := func(n, want string, headers ...string) reply {
		t.Helper()
		return backend.ask("POST "+path+"/calls", `{"entry": "add", "input": {"n": `+n+`}}`, want, headers...)
	}
	add("1", "404")
	backend.ask("POST /v1/check?actor=true", scriptBody(counter), `200 "status":"ok"…"total"`)
	backend.ask("POST /v1/check?actor=true", scriptBody("var next = { 1 }"), `200 "status":"rejected"…cannot be stored`)
	backend.ask("PUT "+path, scriptBody("mail.purge()"), `200 "status":"rejected"`)
	program := `{"artifact": "` + backend.ask("POST /v1/compile?actor=true", scriptBody(counter), "201").ID + `"}`
	backend.ask("PUT "+path, program, `200 "status":"ok"`)
	backend.ask("PUT "+path, program, "409")
	backend.ask("PUT /v1/actors/a%0Ab", program, `200 "status":"invalid"`)
	backend.ask("GET /v1/actors", "", `200 {"actors":["café/1"]}`)
	rival.ask("GET /v1/actors", "", `200 {"actors":[]}`)
	rival.ask("GET "+path, "", "404")
	rival.ask("POST "+path+"/calls", `{"entry": "learn"}`, "404")
	rival.ask("DELETE "+path, "", "404")

	for _, replayed := range []string{"", "true"} {
		if got := add("2", `200 "result":2,`, "Idempotency-Key", "once"); got.Header.Get("Idempotent-Replayed") != replayed {
			t.Errorf("the headers are %v", got.Header)
		}
	}
	add("3", "409 key has been used", "Idempotency-Key", "once")
	add("-1", `200 "status":"failed"`)
	backend.ask("GET "+path, "", `200 "total":2`)

	held := backend.ask("POST "+path+"/calls", `{"entry": "tell"}`, `200 "status":"waiting"`)
	add("1", "409 waits")
	s.as(t, "ana").ask("GET /v1/pending", "", "200 "+held.Pending[0].ID)
	s.as(t, "ana").ask("POST /v1/pending/"+held.Pending[0].ID+"/approve", "", "200")
	backend.ask("GET /v1/runs/"+held.RunID+"?wait=600", "", `200 "result":9007199254740993,`)
	add("1", `200 "result":9007199254740994,`)

	backend.ask("POST "+path+"/calls", `{"entry": "learn"}`, `200 "status":"ok"`)
	backend.ask("GET "+path, "", `200 "withheld":true`).lacks(t, "swordfish")
	audit.ask("GET "+path+"?labelled=true", "", "200 swordfish")

	const doubler = "var total = 0\nexport fun add(n: Int): Int { total += 2 * n; return total }"
	backend.ask("POST "+path+"/upgrade", scriptBody(doubler), "200 secret").lacks(t, `"status":"ok"`)
	backend.ask("POST "+path+"/upgrade", scriptBody(doubler, `"discard": ["secret"]`), `200 "status":"ok"`)
	add("1", `200 "result":9007199254740996,`)
	backend.ask("DELETE "+path, "", "204")
	add("1", "404")
}

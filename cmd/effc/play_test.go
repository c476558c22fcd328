package main

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

func TestPlayInABrowser(t *testing.T) {
	needProgram(t, "chromium")
	dir := withNodeModules(t, "testdata/npm/browser.ts")
	output, code := shell(t, dir, `EFFC_STATE_DIR=$PWD/state node --import tsx browser.ts "$(command -v chromium)"`)
	if t.Log(output); code != 0 {
		t.Errorf("the browser's driver ended with %d", code)
	}
}

func TestPlayGuardsItsServer(t *testing.T) {
	dir := withContract(t, "{}")
	origin, token, _ := strings.Cut(startDaemon(t, dir, "play").url, "/#token=")
	for _, c := range []struct {
		path, header, value string
		want                int
	}{
		{"/api/runs", "Origin", origin, http.StatusOK},
		{"/api/runs", "Host", "localhost:1", http.StatusOK},
		{"/api/runs", "Authorization", "", http.StatusUnauthorized},
		{"/api/pending", "Authorization", "Bearer " + token[1:], http.StatusUnauthorized},
		{"/api/runs", "Origin", "http://127.0.0.1:1", http.StatusForbidden},
		{"/api/runs", "Host", "other.test", http.StatusForbidden},
		{"/api/runs/nothing", "Origin", origin, http.StatusNotFound},
		{"/", "Host", "other.test", http.StatusForbidden},
		{"/", "Authorization", "", http.StatusOK},
		{"/assets/licences.txt", "Authorization", "", http.StatusOK},
	} {
		got := fetch(t, http.DefaultClient, http.MethodGet, origin+c.path, "", "Authorization", "Bearer "+token, c.header, c.value)
		if got.StatusCode != c.want || strings.Contains(got.text, token) {
			t.Errorf("%s with %s: %s gave %s: %.200s", c.path, c.header, c.value, got.Status, got.text)
		}
		if policy := got.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", c.path, policy)
		}
	}
	replay(t, dir, "$ effc play --listen 0.0.0.0:0\neffc: play listens only on loopback…\n[exit 2]\n")
}

func TestPlayCompletesWithTheMissingImport(t *testing.T) {
	origin, token, _ := strings.Cut(startDaemon(t, withContract(t, shopContract), "play", "--contract", "contract.yaml").url, "/#token=")
	got := fetch(t, http.DefaultClient, http.MethodPost, origin+"/api/complete", `{"before": "\"é\"; shop.re", "after": "\n"}`,
		"Authorization", "Bearer "+token)
	for _, want := range []string{`"from":11,"to":13`, `"text":"refund"`, `"import":"@import(\"shop\")`} {
		if !strings.Contains(got.text, want) {
			t.Errorf("%s is not in %s", want, got.text)
		}
	}
}

func TestPlayKeepsAnAnswerWhoseRunCannotGoOn(t *testing.T) {
	dir := withContract(t, shopContract+"auto_import: true\n")
	origin, token, _ := strings.Cut(startDaemon(t, dir, "play").url, "/#token=")
	ask := func(method, path, body, want string) string {
		t.Helper()
		got := fetch(t, http.DefaultClient, method, origin+"/api/"+path, body, "Authorization", "Bearer "+token)
		if !strings.Contains(got.text, want) {
			t.Fatalf("%s %s gave %s", method, path, got.text)
		}
		return got.text
	}
	ask(http.MethodGet, "pending", "", "[]")
	shell(t, dir, `echo 'shop.refund("x")' | EFFC_STATE_DIR=state effc run - --contract contract.yaml`)
	var pending []struct {
		ID  string
		Run string `json:"run_id"`
	}
	must(t, json.Unmarshal([]byte(ask(http.MethodGet, "pending", "", "shop.refund")), &pending))

	must(t, os.Rename(dir+"/contract.yaml", dir+"/moved"))
	ask(http.MethodPost, "pending/"+pending[0].ID, `{"answer": "approve"}`, "The answer is recorded, but the run cannot go on")
	ask(http.MethodPost, "pending/"+pending[0].ID, `{"answer": "deny"}`, "not_pending")
	must(t, os.Rename(dir+"/moved", dir+"/contract.yaml"))
	ask(http.MethodPost, "runs/"+pending[0].Run+"/resume", "", "null")
	for strings.Contains(ask(http.MethodGet, "runs/"+pending[0].Run, "", "status"), `"status":"unfinished"`) {
		time.Sleep(10 * time.Millisecond)
	}
	ask(http.MethodGet, "runs/"+pending[0].Run, "", `"result":"true"`)
}

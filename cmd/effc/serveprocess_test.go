package main

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestServeWithOneTokenAndTLS(t *testing.T) {
	dir := withContract(t, "{handlers: {fs: {fs: {mounts: {/here: {path: .}}}}}, allow: {fs.read: {}}, auto_import: true}")
	lender := httptest.NewUnstartedServer(nil) // it has a certificate for loopback, and a client that trusts it
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	must(t, os.WriteFile(dir+"/key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	must(t, os.WriteFile(dir+"/cert.pem", append([]byte("\uFEFF"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})...), 0o600))
	must(t, os.WriteFile(dir+"/tokens", []byte("\uFEFFfirst\r\n"), 0o600))
	s := startAPI(t, dir, lender.Client(), "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	first, second := caller{s, t, "first"}, s.as(t, "second")

	const prying = `listOf("contract.yaml", "tokens", "key.pem").map { runCatching { fs.read("/here/$it") }.exceptionOrNull()?.message?.takeLast(11) }`
	if got := first.run(prying, `"result":["effc itself","effc itself","effc itself"]`); got.ProtoMajor != 2 {
		t.Errorf("it spoke %s", got.Proto)
	}
	first.ask("GET /v1/pending", "", "403")
	if printed, _ := shell(t, dir, "effc serve --token-file tokens --listen "+strings.TrimPrefix(s.url, "https://")); !strings.Contains(printed, `": address already in use`) {
		t.Errorf("a second server said %s", printed)
	}

	reload := func(text, want string) {
		must(t, os.WriteFile(dir+"/tokens", []byte(text), 0o600))
		must(t, s.Process.Signal(syscall.SIGHUP))
		s.await(t, want)
	}
	reload("tenants: [", "the server keeps what it had")
	first.ask("GET /v1/effects", "", "200")
	reload(second.token, "read again")
	first.ask("GET /v1/effects", "", "401")
	second.ask("GET /v1/effects", "", "200")
}

func TestServeRefusesToStartUnsafely(t *testing.T) {
	replay(t, withContract(t, "{}"), `$ effc serve
effc: serve needs --token-file FILE…
[exit 2]
$ effc serve --token-file tokens --listen 0.0.0.0:0
effc: beyond loopback, tokens would cross the network unencrypted…
[exit 2]
$ echo short > weak; effc serve --token-file weak --listen 0 --allow-host effc.test
effc: weak: a token that other machines use needs at least 16 characters…
[exit 2]
$ effc serve --token-file made --listen 0 --tls-cert weak --tls-key weak
effc: there was no file made, so it has been made, with a new token
effc: cannot use weak with weak: …
[exit 2]
$ ls -l made
-rw-------…
$ echo 'confinement: cgroup' > strict.yaml; effc serve --token-file made --listen 0 --contract strict.yaml --data data
effc: unverified: the contract requires the confinement …
[exit 4]
$ : > empty; effc serve --token-file empty --listen 0
effc: empty: expected one token, or YAML with `+"`tenants`"+`
[exit 2]
`)
}

func TestServeDrainsAndLosesNoRun(t *testing.T) {
	arrived, release := make(chan string, 10), map[string]chan struct{}{"/quick": make(chan struct{}), "/slow": make(chan struct{})}
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived <- r.URL.Path
		select {
		case <-release[r.URL.Path]:
			_, _ = io.WriteString(w, "through")
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(gate.Close)
	dir := withContract(t, fmt.Sprintf("{handlers: {http: {http: {hosts: [%q]}}}, allow: {http.get: {}}, auto_import: true}", gate.URL))
	request := func(path string) string {
		return scriptBody(`fun main(url: String): String { println("before"); return http.get(url).body }`, `"input": {"url": "`+gate.URL+path+`"}`)
	}

	s := startAPI(t, dir, http.DefaultClient, "--grace", "10m")
	backend, answered := s.as(t, "backend"), make(chan reply, 1)
	go func() {
		defer close(answered)
		answered <- backend.ask("POST /v1/runs", request("/quick"), "")
	}()
	<-arrived
	must(t, s.Process.Signal(syscall.SIGTERM))
	for backend.ask("GET /readyz", "", "").StatusCode == http.StatusOK {
		backend.ask("GET /healthz", "", "200")
	}
	if got := backend.ask("POST /v1/runs", request("/slow"), "503"); got.Header.Get("Retry-After") == "" {
		t.Errorf("the headers are %v", got.Header)
	}
	close(release["/quick"])
	if got := <-answered; !strings.Contains(got.text, `"result":"through"`) {
		t.Errorf("the run in progress gave %s", got.text)
	}
	must(t, s.Wait())

	s = startAPI(t, dir, http.DefaultClient, "--grace", "0s")
	id := s.as(t, "backend").ask("POST /v1/runs?wait=0", request("/slow"), "202", "Idempotency-Key", "k").RunID
	<-arrived
	s.stop(t)
	close(release["/slow"])
	startAPI(t, dir, http.DefaultClient).as(t, "backend").
		ask("POST /v1/runs", request("/slow"), `200 "run_id":"`+id+`","status":"ok","result":"through","output":"before\n",`, "Idempotency-Key", "k")
}

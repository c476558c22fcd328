package main

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

// The page's `sh` fences start servers and define its helper, which its `shellsession` fences then use.
func TestExamplesOfTheHTTPPage(t *testing.T) {
	needProgram(t, "curl")
	needProgram(t, "openssl")
	needProgram(t, "python3")
	dir := withContract(t, "{}")
	must(t, os.CopyFS(dir+"/samples", os.DirFS(repository+"/samples")))
	var server *daemon
	const address = "http://127.0.0.1:8420"
	for _, block := range fencesOf(read(t, repository+"/docs/http.md")) {
		switch words := strings.Fields(block.text); {
		case block.language == "shellsession":
			replay(t, dir, strings.NewReplacer(address, server.url, "$ api ", "$ . ./helper; api ").Replace(block.text))
		case block.language != "sh":
		case words[0] == "effc":
			if server != nil {
				server.stop(t)
			}
			server = startDaemon(t, dir, append(words[1:], "--listen", "0")...)
		case words[0] == "api()":
			must(t, os.WriteFile(dir+"/helper", []byte(strings.ReplaceAll(block.text, address, server.url)), 0o600))
		default:
			if printed, code := shell(t, dir, block.text); code != 0 {
				t.Fatal(printed)
			}
		}
	}
}

func TestPythonClient(t *testing.T) {
	needProgram(t, "python3")
	dir := withContract(t, "{}")
	must(t, os.CopyFS(dir+"/clients", os.DirFS(repository+"/samples/clients")))
	takeTour(t, dir, "python3 clients/client.py")
}

func TestTypeScriptClient(t *testing.T) {
	takeTour(t, withNodeModules(t, "samples/clients/client.ts", "samples/clients/tour.ts"), "node --import tsx tour.ts")
}

// takeTour runs a sample client through a proxy that loses the first answer, and cuts the first stream short.
func takeTour(t *testing.T, dir, command string) {
	must(t, os.WriteFile(dir+"/contract.yaml", []byte(read(t, repository+"/samples/clients/contract.yaml")), 0o600))
	s := startAPI(t, dir, http.DefaultClient)
	target, err := url.Parse(s.url)
	must(t, err)
	var lost, cut atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	proxy.ModifyResponse = func(answer *http.Response) error {
		if !lost.Swap(true) {
			return errors.New("lost")
		}
		if answer.Header.Get("Content-Type") != "text/event-stream" || cut.Swap(true) {
			return nil
		}
		defer answer.Body.Close()
		whole, err := io.ReadAll(answer.Body)
		answer.Body = io.NopCloser(bytes.NewReader(whole[:len(whole)-len(`"]}`+"\n\n")]))
		return err
	}
	front := httptest.NewServer(proxy)
	defer front.Close()
	replay(t, dir, "$ EFFC_TOKEN=backend"+tokenTail+" EFFC_APPROVER_TOKEN=ana"+tokenTail+" "+command+" "+front.URL+`
result: 9007199254740993
status: rejected
step 1
step 2
its submitter: forbidden
approving: mail.send
status: ok
`)
	if listed := s.as(t, "backend").ask("GET /v1/runs", "", "200").text; strings.Count(listed, `"head"`) != 2 {
		t.Errorf("a request that was sent again has run again: %s", listed)
	}
}

package egress

import (
	"compress/gzip"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/effc/effc/effects"
)

// site is a loopback server that notes what it is sent.
type site struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string
}

func newSite(t *testing.T, start func(http.Handler) *httptest.Server) *site {
	s := &site{}
	s.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		line := fmt.Sprint(r.RequestURI, " ", r.Header["Authorization"], r.Header["X-Key"], r.Header["X-Own"], r.Header["Referer"])
		s.mu.Lock()
		s.seen = append(s.seen, line)
		s.mu.Unlock()
		switch r.URL.Path {
		case "/go":
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusTemporaryRedirect)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/zipped":
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			fmt.Fprint(zipped, strings.Repeat("x", 100_000))
			zipped.Close()
		case "/hang":
			<-r.Context().Done()
		case "/drop":
			panic(http.ErrAbortHandler)
		default:
			w.Header().Set("Echo", line)
			fmt.Fprint(w, line)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) requests() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.seen, "\n")
}

func newClient(t *testing.T, config Config) *Client {
	t.Helper()
	client, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func get(url string) Request { return Request{Method: http.MethodGet, URL: url, ReadOnly: true} }

func post(url string) Request { return Request{Method: http.MethodPost, URL: url} }

// outcome is the status, the error's code, "denied" or "unknown".
func outcome(t *testing.T, client *Client, request Request) string {
	response, err := client.Do(t.Context(), request)
	if failed, ok := errors.AsType[*effects.HostError](err); ok {
		return failed.Code
	}
	_, denied := errors.AsType[*effects.Denied](err)
	switch {
	case denied:
		return "denied"
	case errors.Is(err, effects.ErrOutcomeUnknown):
		return "unknown"
	case err != nil:
		return err.Error()
	}
	return fmt.Sprint(response.Status)
}

func TestOutcomes(t *testing.T) {
	own, other, secure := newSite(t, httptest.NewServer), newSite(t, httptest.NewServer), newSite(t, httptest.NewTLSServer)
	client := newClient(t, Config{Hosts: []string{own.URL, secure.URL}, MaxRequest: 10, MaxResponse: 1000})
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())
	client.Trust(roots)
	with := func(name, value string) Request {
		request := get(own.URL)
		request.Header = http.Header{name: {value}}
		return request
	}
	for _, c := range []struct {
		want    string
		request Request
	}{
		{"200", get(own.URL + "/go?to=/here")},
		{"200", get(own.URL + "/go?to=" + secure.URL)},
		{"denied", get(secure.URL + "/go?to=" + own.URL)},
		{"denied", get(other.URL)},
		{"denied", get(own.URL + "/go?to=" + other.URL)},
		{"307", post(own.URL + "/go?to=" + other.URL)},
		{"invalid_url", get(own.URL + "/go?to=file:///a")},
		{"too_many_redirects", get(own.URL + "/loop")},
		{"too_large", get(own.URL + "/zipped")},
		{"too_large", Request{Method: http.MethodPost, URL: own.URL, Body: make([]byte, 11)}},
		{"network", get(own.URL + "/drop")},
		{"unknown", post(own.URL + "/drop")},
		{"unknown", post(own.URL + "/zipped")},
		{"denied", with("Host", "b.test")},
		{"denied", with("x_http_method_override", "DELETE")},
		{"invalid_argument", with("X-Own", "a\r\nHost: b.test")},
	} {
		if got := outcome(t, client, c.request); got != c.want {
			t.Errorf("%s %s %v: got %s, want %s", c.request.Method, c.request.URL, c.request.Header, got, c.want)
		}
	}
	if seen := other.requests(); seen != "" {
		t.Errorf("a server outside the hosts was sent %s", seen)
	}
}

func TestFailuresBeforeAndAfterSending(t *testing.T) {
	slow, untrusted := newSite(t, httptest.NewServer), newSite(t, httptest.NewTLSServer)
	if got := outcome(t, newClient(t, Config{Hosts: []string{slow.URL}, Timeout: 50 * time.Millisecond}), get(slow.URL+"/hang")); got != "timeout" {
		t.Errorf("a server that hangs: %s", got)
	}
	if got := outcome(t, newClient(t, Config{Hosts: []string{untrusted.URL}}), post(untrusted.URL)); got != "tls" {
		t.Errorf("a write that was never sent: %s", got)
	}
}

func TestAPatternDoesNotReachLoopback(t *testing.T) {
	s := newSite(t, httptest.NewServer)
	client := newClient(t, Config{Hosts: []string{"*"}})
	if got := outcome(t, client, post(s.URL)); got != "denied" || s.requests() != "" {
		t.Errorf("got %s, and the server saw %q", got, s.requests())
	}
	if got := outcome(t, newClient(t, Config{Hosts: []string{"*"}, Private: []string{"127.0.0.0/8"}}), get(s.URL)); got != "200" {
		t.Errorf("with the range named: %s", got)
	}
}

func TestACredentialGoesToItsOriginAlone(t *testing.T) {
	own, other := newSite(t, httptest.NewServer), newSite(t, httptest.NewServer)
	client := newClient(t, Config{Hosts: []string{"127.0.0.1"}, Credentials: map[string]Credential{own.URL: {
		Bearer: "s3cret-bearer", Headers: map[string]string{"X-Key": "s3cret-header"}, Query: map[string]string{"key": "s3cret-in-query"},
	}}})
	request := get(own.URL + "/go?key=mine&to=" + other.URL)
	request.Header = http.Header{"X-Own": {"own"}, "x-key": {"mine"}}
	outcome(t, client, request)
	if want := "/go?to=" + other.URL + "&key=s3cret-in-query [Bearer s3cret-bearer] [s3cret-header] [own] []"; own.requests() != want {
		t.Errorf("its origin saw %s", own.requests())
	}
	if other.requests() != "/ [] [] [] []" {
		t.Errorf("the other origin saw %s", other.requests())
	}
	response, err := client.Do(t.Context(), get(own.URL+"/echo"))
	if err != nil || strings.Contains(fmt.Sprintf("%s %v %s", response.Body, response.Header, response.URL), "s3cret") {
		t.Errorf("the answer repeats a credential: %+v, %v", response, err)
	}
}

//go:build unix

package faults

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nkeys"

	"github.com/effc/effc/internal/natstest"
)

// selfSigned makes one certificate for loopback that serves the server, its clients and both as their authority.
func selfSigned(t *testing.T) (certificateFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	write := func(kind string, data []byte) string {
		return writeFile(t, "file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data})))
	}
	return write("CERTIFICATE", certificate), write("PRIVATE KEY", key)
}

func fetch(t *testing.T, method, url, token, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return fmt.Sprint(response.StatusCode, " ", string(text))
}

func wantIn(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("there is no %q in:\n%s", part, text)
	}
}

func addressIn(line string) string { return line[strings.LastIndexByte(line, ' ')+1:] }

func TestAServerAndAWorkerOverTLS(t *testing.T) {
	t.Parallel()
	certificate, key := selfSigned(t)
	user, err := nkeys.CreateUser()
	must(t, err)
	public, _ := user.PublicKey()
	seed, _ := user.Seed()
	settings := fmt.Sprintf("tls { cert_file: %[1]q, key_file: %q, ca_file: %[1]q, verify: true }\nauthorization { users: [{nkey: %[3]s}] }", certificate, key, public)
	cluster, err := natstest.Start(t.TempDir(), 1, settings, "")
	must(t, err)
	t.Cleanup(cluster.Stop)

	const submitter, monitor = "the-token-of-a-submitter-of-acme", "the-token-of-a-monitor-of-workers"
	tenants := writeFile(t, "tokens.yaml", "tenants: {acme: {tokens: {ada: {role: submitter, token: "+submitter+"}}}}\nmonitors: {m: {token: "+monitor+"}}")
	contract := writeFile(t, "contract.yaml", "handlers: {kv: {kv: {}}}\nauto_import: true\nallow: {kv.*: {}}")
	secure := []string{"--nats", cluster.URL(), "--nats-ca", certificate, "--nats-cert", certificate, "--nats-key", key}
	// A seed as an editor on Windows saves it.
	member := append([]string{"--contract", contract, "--nats-nkey", writeFile(t, "user.nk", "\uFEFF"+string(seed)+"\r\n")}, secure...)
	dirs := machines(t, 3)
	start := func(machine int, ready string, args ...string) (*process, string) {
		p := &process{t: t, args: append(args, member...), env: []string{"EFFC_STATE_DIR=" + dirs[machine], "EFFC_NATS_TOKEN="}}
		return p, addressIn(p.start(ready))
	}
	_, api := start(0, "serving at", "serve", "--listen", "0", "--token-file", tenants)
	const script = `{"script": "val seen = kv.get(\"k\"); kv.put(\"k\", \"é\"); seen"}`
	for machine, want := range []string{`"result":null`, `"result":"é"`} {
		worker, metrics := start(1+machine, "serving metrics", "worker", "--tenants", tenants, "--metrics", "0")
		wantIn(t, fetch(t, http.MethodPost, api+"/v1/runs", submitter, script), `"status":"ok",`+want)
		wantIn(t, fetch(t, http.MethodGet, metrics+"/metrics", monitor, ""), `effc_tenant_runs_total{tenant="acme"} 1`)
		wantIn(t, fetch(t, http.MethodGet, metrics+"/metrics", "wrong", "")[:3], "401")
		wantIn(t, fetch(t, http.MethodPost, metrics+"/v1/runs", submitter, script)[:3], "404")
		must(t, worker.end(syscall.SIGTERM))
	}

	for want, args := range map[string][]string{
		"Authorization Violation":     secure,
		"certificate":                 {"--nats", cluster.URL()},
		`required flag(s) "nats"`:     {},
		"holds no seed":               append([]string{"--nats-nkey", contract}, secure...),
		"leases last 15s, and not 3s": append([]string{"--nats-lease", "3s"}, member...),
		"--metrics needs --tenants":   append([]string{"--metrics", "0"}, member...),
	} {
		command := exec.CommandContext(t.Context(), effcBinary, append([]string{"worker"}, args...)...)
		command.Env = append(os.Environ(), "EFFC_NATS_TOKEN=")
		output, _ := command.CombinedOutput()
		if wantIn(t, string(output), want); command.ProcessState.ExitCode() != 2 {
			t.Errorf("%q has the exit code %d", args, command.ProcessState.ExitCode())
		}
	}
}

//go:build unix

package faults

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/natstest"
	"github.com/effc/effc/internal/testenv"
)

const natsToken = "the-token-of-the-test"

// effcBinary is the real command.
var effcBinary string

func TestMain(m *testing.M) {
	natstest.Serve()
	testenv.Use()
	dir, err := os.MkdirTemp("", "effc-faults")
	if err == nil {
		defer os.RemoveAll(dir)
		effcBinary = filepath.Join(dir, "effc")
		build := exec.Command("go", "build", "-o", effcBinary, "../../../cmd/effc")
		build.Stderr = os.Stderr
		err = errors.Join(build.Run(), os.Setenv("EFFC_NATS_TOKEN", natsToken), os.Setenv("WORKER", "no worker at all"))
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startDocumentedCluster starts three nodes from the manual's file, with loopback addresses for its own.
func startDocumentedCluster(t *testing.T) *natstest.Cluster {
	page, err := os.ReadFile("../../../docs/cluster.md")
	must(t, err)
	_, text, _ := strings.Cut(string(page), "```conf\n")
	text, _, _ = strings.Cut(text, "```")
	addresses, err := natstest.FreeAddresses(6)
	must(t, err)
	cluster, dir := new(natstest.Cluster), t.TempDir()
	t.Cleanup(cluster.Stop)
	for i := range 3 {
		home := filepath.Join(dir, fmt.Sprint(i))
		own := strings.NewReplacer(
			"nats-1", fmt.Sprint("nats-", i), "/var/lib/nats", home, "10.0.0.1:4222", addresses[i], "listen: 10.0.0.1:6222", "listen: "+addresses[3+i],
			"10.0.0.1:6222", addresses[3], "10.0.0.2:6222", addresses[4], "10.0.0.3:6222", addresses[5],
		).Replace(text)
		if strings.Count(own, "127.0.0.1:") != 5 || len(regexp.MustCompile(`:\d`).FindAllString(own, -1)) != 5 {
			t.Fatalf("the manual's file has changed, and would not keep to the test's addresses:\n%s", own)
		}
		must(t, cluster.Add(home+".conf", own+fmt.Sprintf("log_file: %q\n", home+".log")))
	}
	return cluster
}

// leaderOf gives the node that leads a stream, or nil during an election.
func leaderOf(t *testing.T, cluster *natstest.Cluster, stream string) *natstest.Node {
	conn, err := nats.Connect(cluster.URL(), nats.Token(natsToken))
	must(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	must(t, err)
	var number int
	if found, err := js.Stream(t.Context(), stream); err == nil {
		if _, err := fmt.Sscanf(found.CachedInfo().Cluster.Leader, "nats-%d", &number); err == nil {
			return cluster.Nodes[number]
		}
	}
	return nil
}

// machines makes state directories whose keys trust each other.
func machines(t *testing.T, count int) (dirs []string) {
	var signers string
	for range count {
		dirs = append(dirs, t.TempDir())
		key, err := artifact.UserKey(dirs[len(dirs)-1])
		must(t, err)
		signers += key.Signer().String() + "\n"
	}
	for _, dir := range dirs {
		must(t, os.WriteFile(filepath.Join(dir, "trusted-signers"), []byte(signers), 0o600))
	}
	return dirs
}

// process is a run of the command that lasts.
type process struct {
	t       *testing.T
	args    []string
	env     []string
	command *exec.Cmd
	logged  chan struct{}
}

// start returns the first line of the standard error that has the text.
func (p *process) start(ready string) string {
	p.t.Helper()
	p.command, p.logged = exec.Command(effcBinary, p.args...), make(chan struct{})
	p.command.Env = append(os.Environ(), p.env...)
	stderr, err := p.command.StderrPipe()
	must(p.t, err)
	must(p.t, p.command.Start())
	p.t.Cleanup(func() { _ = p.end(syscall.SIGKILL) })
	lines, found := bufio.NewScanner(stderr), ""
	for found == "" && lines.Scan() {
		if p.t.Log(lines.Text()); strings.Contains(lines.Text(), ready) {
			found = lines.Text()
		}
	}
	go func(logged chan struct{}) {
		defer close(logged)
		for lines.Scan() {
			p.t.Log(lines.Text())
		}
	}(p.logged)
	if found == "" {
		p.t.Fatalf("effc %s did not start", p.args[0])
	}
	return found
}

func (p *process) signal(signal syscall.Signal) { must(p.t, p.command.Process.Signal(signal)) }

func (p *process) end(signal syscall.Signal) error {
	if p.command.ProcessState != nil {
		return nil
	}
	err := p.command.Process.Signal(signal)
	<-p.logged
	return errors.Join(err, p.command.Wait())
}

const workerReady = "is ready"

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

//go:build unix

package faults

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/effc/effc"
	web "github.com/effc/effc/handlers/http"
	"github.com/effc/effc/internal/natstest"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/service/natsstore"
	"github.com/effc/effc/journal"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the order and the timing of the faults")
	rounds = flag.Int("rounds", 1, "how often each fault strikes")
	pace   = flag.Duration("pace", 40*time.Millisecond, "the pause between a client's requests")
)

const (
	lease = 2 * time.Second
	// patience is only there to end a test that would hang.
	patience = 5 * time.Minute
)

const contractText = `
handlers:
  http: {http: {hosts: ["%[1]s"], timeout: 10m, credentials: {"%[1]s": {headers: {X-Worker: {secret: "env:WORKER"}}}}}}
auto_import: true
allow: {http.get: {}, http.post: {}, actor.*: {}}
budget: {wall: 10m}
`

var actors = []string{"actor-a", "actor-b"}

// cluster is three nodes, three workers, and a server in the test's own process.
type cluster struct {
	t        *testing.T
	ctx      context.Context
	abort    context.CancelFunc
	nats     *natstest.Cluster
	workers  map[string]*process
	tenant   *service.Tenant
	world    *world
	worldURL string
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{t: t, nats: startDocumentedCluster(t), workers: map[string]*process{}, world: &world{writes: map[string][]string{}}}
	c.ctx, c.abort = context.WithTimeout(t.Context(), patience*time.Duration(*rounds))
	server := httptest.NewServer(c.world)
	t.Cleanup(server.Close)
	c.worldURL = server.URL
	contractFile, dirs := writeFile(t, "contract.yaml", fmt.Sprintf(contractText, server.URL)), machines(t, 4)

	backend, err := natsstore.Open(c.ctx, natsstore.Options{URL: c.nats.URL(), Connection: []nats.Option{nats.Token(natsToken)}, Lease: lease})
	must(t, err)
	t.Cleanup(func() { _ = backend.Close() })
	contract, err := effc.LoadContract(contractFile)
	must(t, err)
	relay, err := service.New(service.Config{
		Backend: backend, Relay: true, Contract: contract, Host: []effc.HostOption{effc.WithProvider("http", web.Provide)}, StateDir: dirs[3],
		Quota: func(string) effc.Quota { return effc.Quota{Runs: 6, Queue: 6} },
	})
	must(t, err)
	t.Cleanup(func() { _ = relay.Close() })
	c.tenant, err = relay.Tenant("load")
	must(t, err)

	for i, dir := range dirs[:3] {
		name := fmt.Sprint("the-worker-number-", i)
		c.workers[name] = &process{
			t: t, args: []string{"worker", "--contract", contractFile, "--nats", c.nats.URL(), "--runs", "4", "--grace", "1s"},
			env: []string{"WORKER=" + name, "EFFC_STATE_DIR=" + dir},
		}
		c.workers[name].start(workerReady)
	}
	return c
}

func (c *cluster) until(what string, holds func() bool) {
	c.t.Helper()
	for ; !holds(); time.Sleep(20 * time.Millisecond) {
		if c.ctx.Err() != nil {
			c.t.Fatalf("it never happened that %s", what)
		}
	}
}

func (c *cluster) catch(method, prefix string) (caught request, release func()) {
	c.t.Helper()
	set := c.world.setTrap(method, prefix)
	select {
	case caught = <-set.sprung:
	case <-c.ctx.Done():
		c.t.Fatalf("no %s of %s came", method, prefix)
	}
	return caught, func() { close(set.released) }
}

func (l *load) statusOf(name string) (run *service.Run) {
	var id string
	l.with(func() { id = l.accepted[name] })
	if run, _ = l.tenant.Get(l.ctx, id); run == nil {
		return new(service.Run)
	}
	return run
}

func (l *load) restart(worker string, signal syscall.Signal) {
	if err := l.workers[worker].end(signal); signal == syscall.SIGTERM && err != nil {
		l.t.Errorf("%s did not stop cleanly: %v", worker, err)
	}
	l.workers[worker].start(workerReady)
}

// killInAWrite leaves a write that has arrived without an answer, which only an operator can settle.
func (l *load) killInAWrite() {
	caught, release := l.catch(http.MethodPost, "run-")
	name := path.Dir(caught.key)
	l.with(func() { l.held = name })
	l.restart(caught.worker, syscall.SIGKILL)
	release()
	var run *service.Run
	l.until(name+" stopped", func() bool { run = l.statusOf(name); return run.Status != "" && run.Settled() })
	if run.Status != effc.StatusWaiting || run.Pending[0].Needs != journal.Settlement {
		l.t.Errorf("%s was in doubt, and its run is %s", caught.key, run.Status)
	}
	l.with(func() { l.held = "" })
}

// killAnOwner strikes between writes, so nothing of that call is in doubt.
func (l *load) killAnOwner() {
	caught, release := l.catch(http.MethodGet, "actor-")
	l.restart(caught.worker, syscall.SIGKILL)
	release()
}

// pauseAnOwner wakes a worker just as its actor is to write what the next owner has written meanwhile.
func (l *load) pauseAnOwner() {
	caught, release := l.catch(http.MethodGet, "actor-")
	name, paused := path.Dir(caught.key), l.workers[caught.worker]
	var before int
	l.with(func() { before = l.bumps[name] })
	paused.signal(syscall.SIGSTOP)
	release()
	l.until(name+" went on elsewhere", func() (moved bool) {
		l.with(func() { moved = l.bumps[name] > before+1 })
		return moved
	})
	paused.signal(syscall.SIGCONT)
	l.untilMoreRunsEnd() // it takes part again, with all that it held
	l.restart(caught.worker, syscall.SIGTERM)
	if len(l.world.writersOf(caught.key)) > 1 {
		l.t.Errorf("both owners of %s wrote %s", name, caught.key)
	}
}

func (l *load) leader(stream string) (node *natstest.Node) {
	l.until(stream+" had a leader", func() bool { node = leaderOf(l.t, l.nats, stream); return node != nil })
	return node
}

// pauseANode wakes a leader that has been deposed and does not know it, so that it answers with what is out of date.
func (l *load) pauseANode() {
	leader := l.leader("EFFC_STATE")
	must(l.t, leader.Signal(syscall.SIGSTOP))
	l.untilMoreRunsEnd()
	must(l.t, leader.Signal(syscall.SIGCONT))
}

func (l *load) killANode() {
	leader := l.leader("EFFC_JOURNAL")
	leader.Kill()
	l.untilMoreRunsEnd()
	must(l.t, leader.Start())
}

// untilMoreRunsEnd returns when a run that has yet to be submitted has ended.
func (l *load) untilMoreRunsEnd() {
	var name string
	l.with(func() { name = fmt.Sprint("run-", len(l.accepted)+1) })
	l.until(name+" ended", func() bool { return l.statusOf(name).Status == effc.StatusOK })
}

func TestNoRunIsLostNoWriteRepeatsAndNoActorIsLiveTwice(t *testing.T) {
	t.Parallel()
	l := &load{cluster: startCluster(t), accepted: map[string]string{}, bumps: map[string]int{}, settled: map[string]journal.Outcome{}}
	for _, name := range append(actors, "tally") {
		l.until(name+" was made", func() bool {
			_, _ = l.tenant.CreateActor(l.ctx, name, service.Code{Sources: sourcesOf(actorScript)}, service.Grant{}) // inspecting it tells
			info, err := l.tenant.InspectActor(l.ctx, name)
			return err == nil && info.State != nil
		})
	}
	var operator sync.WaitGroup
	busy, rest := context.WithCancel(l.ctx)
	defer func() { rest(); l.abort(); l.clients.Wait(); operator.Wait() }()
	operator.Go(func() { l.operate(l.ctx) })
	l.clients.Go(func() { l.submitRuns(busy) })
	for _, name := range actors {
		l.clients.Go(func() { l.bumpActor(busy, name) })
	}

	random := rand.New(rand.NewPCG(*seed, 0))
	faults := map[string]func(){"a kill in a write": l.killInAWrite, "a kill of an owner": l.killAnOwner, "a pause": l.pauseAnOwner, "a node's death": l.killANode}
	if *rounds > 1 {
		faults["a node's pause"] = l.pauseANode
	}
	names := slices.Sorted(maps.Keys(faults))
	for range *rounds {
		for _, i := range random.Perm(len(names)) {
			time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
			t.Log(time.Now().Format(time.TimeOnly), names[i])
			faults[names[i]]()
		}
	}
	rest()
	l.clients.Wait()
	l.checkRuns()
	l.checkActors()
}

// checkWrite wants a write once, unless the operator said that it had failed.
func (l *load) checkWrite(key string) {
	var outcome journal.Outcome
	l.with(func() { outcome = l.settled[key] })
	if writers := l.world.writersOf(key); len(writers) > 1 || len(writers) == 0 && outcome != journal.Failed {
		l.t.Errorf("%s was written by %q", key, writers)
	}
}

func (l *load) checkRuns() {
	resumed := 0
	for name, id := range l.accepted {
		var run *service.Run
		l.until(name+" ended", func() bool {
			run = l.statusOf(name)
			return run.Status != "" && run.Settled() && run.Status != effc.StatusWaiting
		})
		if run.Status != effc.StatusOK || run.Output != "1\n2\n3\n" {
			l.t.Errorf("%s ended as %s, having printed %q: %s", name, run.Status, run.Output, *cmp.Or(run.Error, new("no error")))
		}
		evidence, err := l.tenant.Verify(l.ctx, id)
		must(l.t, err)
		if slices.ContainsFunc(evidence.Events, func(e journal.Event) bool { return e.Kind == journal.Resumed }) {
			resumed++
		}
		for step := 1; step <= steps; step++ {
			l.checkWrite(fmt.Sprint(name, "/", step))
		}
	}
	l.until("the queue was empty", func() bool { jobs, err := l.tenant.Queued(l.ctx); return jobs == 0 && err == nil })
	l.with(func() {
		l.t.Logf("%d runs, of which %d were resumed; %d writes in doubt", len(l.accepted), resumed, len(l.settled))
	})
}

func (l *load) checkActors() {
	total := 0
	for _, name := range actors {
		total += l.bumps[name]
		for count := 1; count <= l.bumps[name]; count++ {
			l.checkWrite(fmt.Sprint(name, "/", count))
		}
		if extra := l.world.writersOf(fmt.Sprint(name, "/", l.bumps[name]+1)); len(extra) > 0 {
			l.t.Errorf("%q made a call of %s that nobody asked for", extra, name)
		}
	}
	var tally int
	l.until("every call had been reported to the tally", func() bool {
		if info, err := l.tenant.InspectActor(l.ctx, "tally"); err == nil {
			_, _ = fmt.Sscanf(string(info.State), `{"count":%d}`, &tally) // the count stays as it was
		}
		return tally >= total
	})
	if l.t.Logf("%d calls of actors, each with an alarm and a message", total); tally != total {
		l.t.Errorf("the tally is %d", tally)
	}
}

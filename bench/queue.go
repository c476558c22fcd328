package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/natstest"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/service/natsstore"
	"github.com/effc/effc/internal/service/sqlitestore"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/journal/sqlite"
)

const queuedScript = `@import("world")
export fun pure() = 1
export fun write(): Int { world.write(); return 1 }`

// The latencies are medians of queueTurns runs of each entry. The costs are means of queueLoad runs that write.
const (
	queueTurns   = 200
	queueLoad    = 1000
	queueClients = 8
	runsAnHour   = 1_000_000
)

// route is one way to have a script run.
type route struct {
	name string
	run  func(entry string) (string, error)
	nats *natstest.Cluster
	// rate is in runs a second under load. The rest are for one run.
	rate             float64
	ownCPU, natsCPU  time.Duration
	stored, messages float64
}

// queueRig holds what the routes share, and what must be closed after them.
type queueRig struct {
	dir     string
	host    []effc.HostOption
	closers []func() error
	routes  []*route
}

// queue measures what the service adds to a run, and from that estimates a cluster for a million runs an hour.
func (b *bench) queue() (err error) {
	write := effc.Op("write", func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil })
	q := &queueRig{dir: filepath.Join(b.scratch, "queue")}
	q.host = []effc.HostOption{
		effc.WithHandlers(effc.Effect("world", write)), effc.WithDirectories(filepath.Join(b.scratch, "cache"), filepath.Join(b.scratch, "state")),
	}
	defer func() {
		for _, release := range slices.Backward(q.closers) {
			err = errors.Join(err, release())
		}
	}()
	if err := errors.Join(os.Mkdir(q.dir, 0o700), q.addDirect(), q.addSQLite(b), q.addJetStream(b, 1), q.addJetStream(b, 3)); err != nil {
		return err
	}
	var latencies [2][]time.Duration
	for i, entry := range []string{"pure", "write"} {
		var sides []side
		for _, r := range q.routes {
			sides = append(sides, func() (string, error) { return r.run(entry) })
		}
		if latencies[i], err = race(queueTurns, "1", sides...); err != nil {
			return err
		}
	}
	heading("Route", "A run without calls", "Added", "A run with one write", "Added", "CPU of effc", "CPU of NATS", "Runs a second")
	for i, r := range q.routes {
		if err := r.load(); err != nil {
			return err
		}
		row(r.name, milliseconds(latencies[0][i]), milliseconds(latencies[0][i]-latencies[0][0]), milliseconds(latencies[1][i]),
			milliseconds(latencies[1][i]-latencies[1][0]), milliseconds(r.ownCPU), milliseconds(r.natsCPU), fmt.Sprintf("%.0f", r.rate))
	}
	q.routes[len(q.routes)-1].estimate()
	return nil
}

func (r *route) estimate() {
	const perSecond = runsAnHour / 3600.0
	nodes := float64(len(r.nats.Nodes))
	heading("A million such runs an hour, on three nodes", "For each run", "In all")
	row("processors for effc, without the scripts' own work", milliseconds(r.ownCPU), fmt.Sprintf("%.1f", r.ownCPU.Seconds()*perSecond))
	row("processors for each NATS node", milliseconds(r.natsCPU/time.Duration(nodes)), fmt.Sprintf("%.1f", r.natsCPU.Seconds()*perSecond/nodes))
	row("replicated messages", fmt.Sprintf("%.0f", r.messages), fmt.Sprintf("%.0f a second", r.messages*perSecond))
	row("disk of each node, until outcomes expire", fmt.Sprintf("%.1f kB", r.stored/1e3), fmt.Sprintf("%.0f GB a day", r.stored*runsAnHour*24/1e9))
}

func (q *queueRig) addDirect() error {
	evidence := sqlite.New(filepath.Join(q.dir, "journal.db"))
	host, err := effc.NewHost(append(slices.Clip(q.host), effc.WithJournal(evidence), effc.WithPools(effc.Pools{}), effc.OnClose(evidence.Close))...)
	if err != nil {
		return err
	}
	q.closers = append(q.closers, host.Close)
	program, err := host.Compile(context.Background(), "queued.effc", []byte(queuedScript))
	q.routes = append(q.routes, &route{name: "`Program.Run`, with a journal", run: func(entry string) (string, error) {
		result, err := program.Run(context.Background(), nil, effc.WithEntry(entry))
		return string(result.Value), err
	}})
	return err
}

func (q *queueRig) serve(b *bench, backend store.Backend, relay bool) (*service.Tenant, error) {
	q.closers = append(q.closers, backend.Close)
	s, err := service.New(service.Config{Backend: backend, Host: q.host, StateDir: filepath.Join(b.scratch, "state"), Relay: relay})
	if err != nil {
		return nil, err
	}
	q.closers = append(q.closers, s.Close)
	return s.Tenant("bench")
}

func queuedRequest(entry string) service.Request {
	return service.Request{Sources: []effc.Source{{Name: "queued.effc", Text: []byte(queuedScript)}}, Entry: entry}
}

func answerOf(run *service.Run, err error) (string, error) {
	if err != nil {
		return "", err
	}
	if run.Error != nil {
		return "", errors.New(*run.Error)
	}
	return string(run.Result), nil
}

func waiting(tenant *service.Tenant) func(string) (string, error) {
	return func(entry string) (string, error) {
		return answerOf(tenant.Run(context.Background(), queuedRequest(entry)))
	}
}

func (q *queueRig) addSQLite(b *bench) error {
	backend, err := sqlitestore.Open(filepath.Join(q.dir, "sqlite"), sqlitestore.Options{})
	if err != nil {
		return err
	}
	tenant, err := q.serve(b, backend, false)
	q.routes = append(q.routes, &route{name: "SQLite, waiting", run: waiting(tenant)}, &route{name: "SQLite, by id", run: func(entry string) (string, error) {
		run, err := tenant.Submit(context.Background(), queuedRequest(entry))
		if err != nil {
			return "", err
		}
		return answerOf(tenant.Wait(context.Background(), run.RunID))
	}})
	return err
}

// addJetStream has a relay and a worker with a connection each, and servers that sync every write.
func (q *queueRig) addJetStream(b *bench, nodes int) error {
	dir, err := os.MkdirTemp(q.dir, "nats")
	if err != nil {
		return err
	}
	cluster, err := natstest.Start(dir, nodes, "", "sync_interval: always")
	if err != nil {
		return err
	}
	q.closers = append(q.closers, func() error { cluster.Stop(); return nil })
	var tenant *service.Tenant
	for _, relay := range []bool{false, true} {
		backend, err := natsstore.Open(context.Background(), natsstore.Options{URL: cluster.URL()})
		if err == nil {
			tenant, err = q.serve(b, backend, relay)
		}
		if err != nil {
			return err
		}
	}
	name := map[int]string{1: "JetStream, one node", 3: "JetStream, three nodes"}[nodes]
	q.routes = append(q.routes, &route{name: name, run: waiting(tenant), nats: cluster})
	return nil
}

// meters is what has been used so far.
type meters struct {
	ownCPU, natsCPU  time.Duration
	stored, messages uint64
}

func (r *route) load() error {
	before, err := r.read()
	if err != nil {
		return err
	}
	var clients errgroup.Group
	clients.SetLimit(queueClients)
	began := time.Now()
	for range queueLoad {
		clients.Go(func() error { _, err := r.run("write"); return err })
	}
	err = clients.Wait()
	r.rate = queueLoad / time.Since(began).Seconds()
	after, unread := r.read()
	r.ownCPU, r.natsCPU = (after.ownCPU-before.ownCPU)/queueLoad, (after.natsCPU-before.natsCPU)/queueLoad
	r.stored, r.messages = float64(after.stored-before.stored)/queueLoad, float64(after.messages-before.messages)/queueLoad
	return errors.Join(err, unread)
}

// read counts the guests with this process. The servers of NATS have not been waited for, so they are not among its children.
func (r *route) read() (m meters, err error) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		err = errors.Join(err, syscall.Getrusage(who, &usage))
		m.ownCPU += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	if r.nats == nil || err != nil {
		return m, err
	}
	if m.natsCPU, err = r.nats.CPU(); err != nil {
		return m, err
	}
	conn, err := nats.Connect(r.nats.URL())
	if err != nil {
		return m, err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return m, err
	}
	streams := js.ListStreams(context.Background())
	for stream := range streams.Info() {
		m.stored, m.messages = m.stored+stream.State.Bytes, m.messages+stream.State.LastSeq
	}
	return m, streams.Err()
}

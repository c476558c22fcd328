// Package natsstore keeps a service's work in NATS JetStream, where any number of machines share it.
//
// It relies on one promise of JetStream: a publish that names the last sequence of its subject is taken only if that
// is still the last. Reads go to a stream's leader, since a direct get may be answered by a replica that lags. Even so
// a leader that has been deposed answers until it finds out, so nothing is destroyed or granted on a read alone.
package natsstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/service/store"
)

// Version is the version of the streams' layout, which each holds in its metadata.
const Version = "1"

const versionKey = "effc.format"

// The defaults of Options.
const (
	DefaultPrefix = "effc"
	// DefaultLease outlasts the election of a new leader, which takes JetStream up to nine seconds.
	DefaultLease    = 15 * time.Second
	DefaultPatience = 30 * time.Second
)

// leastPayload leaves room for an actor's message, or for a part of a larger value, with its headers.
const leastPayload = 2 * actor.MaxMessage

// Options says which cluster to use.
type Options struct {
	// URL names one or more servers, with commas between. It has no default.
	URL string
	// Connection holds credentials and TLS settings.
	Connection []nats.Option
	// Prefix starts the names of streams and subjects, so that one NATS account can hold several clusters.
	Prefix string
	// Replicas and Lease are fixed by the first process to connect. A later one may leave them zero.
	// Replicas defaults to 3 if NATS is clustered, and otherwise to 1.
	Replicas int
	Lease    time.Duration
	// Patience is how long an operation is tried again while NATS does not answer.
	Patience time.Duration
	// Warn, which may be nil, is told of faults that are worked around.
	Warn func(error)
}

// Backend is a store.Backend.
type Backend struct {
	options Options
	conn    *nats.Conn
	js      jetstream.JetStream
	// cells keeps the last message of each subject, chains the journals' blocks, and inboxes the actors' messages.
	cells, chains, inboxes, jobs *stream

	queue  queue
	actors *actors
	heads  *headCache
	usage  usage

	alive context.Context
	stop  context.CancelFunc
	loops sync.WaitGroup
}

var _ store.Backend = (*Backend)(nil)

// Open connects, and makes the streams that are missing.
func Open(ctx context.Context, options Options) (*Backend, error) {
	options.Prefix, options.Patience = cmp.Or(options.Prefix, DefaultPrefix), cmp.Or(options.Patience, DefaultPatience)
	if err := options.check(); err != nil {
		return nil, err
	}
	b := &Backend{options: options, heads: newHeadCache(), usage: usage{changes: map[string]int64{}}}
	b.alive, b.stop = context.WithCancel(context.Background())
	b.actors = newActors(b)
	if err := b.connect(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	b.loops.Go(b.keepUsage)
	return b, nil
}

func (o Options) check() error {
	const mostReplicas = 5
	named, _ := regexp.MatchString(`^[a-z][a-z0-9-]{0,31}$`, o.Prefix)
	switch {
	case strings.Trim(o.URL, ", \t") == "":
		return errors.New("the URL of a NATS server is missing")
	case !named:
		return fmt.Errorf("the prefix %.40q must be up to 32 small letters, digits and dashes, and start with a letter", o.Prefix)
	case o.Replicas < 0 || o.Replicas > mostReplicas:
		return fmt.Errorf("JetStream keeps from 1 to %d replicas, and not %d", mostReplicas, o.Replicas)
	case o.Lease != 0 && o.Lease < time.Second:
		return fmt.Errorf("a lease lasts at least a second, and not %s", o.Lease)
	}
	return nil
}

func (b *Backend) connect(ctx context.Context) (err error) {
	b.conn, err = nats.Connect(b.options.URL, append([]nats.Option{
		nats.Name("effc"), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(2 * time.Second), nats.MaxPingsOutstanding(4),
		// What is sent without a connection fails, rather than arrive long after it was given up.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { b.warn("NATS", err) }),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { b.warn("the connection to NATS broke", err) }),
	}, b.options.Connection...)...)
	if err != nil {
		return fmt.Errorf("cannot connect to NATS: %w", err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(b.conn.ConnectedServerVersion(), "%d.%d", &major, &minor); err == nil && major == 2 && minor < 11 {
		return fmt.Errorf("nats-server is at version %d.%d, and effc needs 2.11 or later", major, minor)
	}
	if most := b.conn.MaxPayload(); most < leastPayload {
		return fmt.Errorf("the max_payload of NATS is %d bytes, and effc needs %d", most, leastPayload)
	}
	if b.js, err = jetstream.New(b.conn); err != nil {
		return err
	}
	if err := b.openStreams(ctx); err != nil {
		return err
	}
	return b.openQueue(ctx)
}

func (b *Backend) openStreams(ctx context.Context) (err error) {
	for _, wanted := range []struct {
		into   **stream
		name   string
		config jetstream.StreamConfig
	}{
		{&b.cells, "state", jetstream.StreamConfig{MaxMsgsPerSubject: 1, AllowMsgTTL: true}},
		{&b.chains, "journal", jetstream.StreamConfig{AllowRollup: true, DenyDelete: true}},
		{&b.inboxes, "inbox", jetstream.StreamConfig{MaxMsgsPerSubject: actor.MaxInbox, DiscardNewPerSubject: true}},
		{&b.jobs, "jobs", jetstream.StreamConfig{Retention: jetstream.WorkQueuePolicy}},
	} {
		if *wanted.into, err = b.openStream(ctx, wanted.name, wanted.config); err != nil {
			return err
		}
	}
	return nil
}

func (b *Backend) openStream(ctx context.Context, name string, config jetstream.StreamConfig) (*stream, error) {
	s := &stream{backend: b, prefix: b.options.Prefix + "." + name + "."}
	config.Name, config.Subjects = strings.ToUpper(b.options.Prefix+"_"+name), []string{s.prefix + ">"}
	config.Metadata, config.Storage = map[string]string{versionKey: Version}, jetstream.FileStorage
	// A full stream must refuse what is new, and a publish must be recognised for as long as it may be tried again.
	config.Discard, config.Duplicates = jetstream.DiscardNew, max(2*b.options.Patience, time.Minute)
	if config.Replicas = b.options.Replicas; config.Replicas == 0 && b.conn.ConnectedClusterName() != "" {
		config.Replicas = 3
	}
	err := b.retry(ctx, func(ctx context.Context) (err error) {
		if s.Stream, err = b.js.Stream(ctx, config.Name); errors.Is(err, jetstream.ErrStreamNotFound) {
			s.Stream, err = b.js.CreateStream(ctx, config)
		}
		if errors.Is(err, nats.ErrNoResponders) && b.conn.ConnectedClusterName() == "" {
			return jetstream.ErrJetStreamNotEnabled
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the JetStream stream %s: %w", config.Name, err)
	}
	switch have := s.CachedInfo().Config; {
	case have.Metadata[versionKey] != Version:
		return nil, fmt.Errorf("the stream %s has format %q, and this effc reads format %s", config.Name, have.Metadata[versionKey], Version)
	case b.options.Replicas != 0 && have.Replicas != b.options.Replicas:
		return nil, fmt.Errorf("the stream %s has %d replicas, and not %d; NATS's own tools can change that", config.Name, have.Replicas, b.options.Replicas)
	case have.MaxAge != 0 || have.Discard != jetstream.DiscardNew:
		return nil, fmt.Errorf("the stream %s has been set to drop old messages, which would lose work", config.Name)
	}
	return s, nil
}

func (b *Backend) warn(what string, err error) {
	if err != nil && b.options.Warn != nil && b.alive.Err() == nil {
		b.options.Warn(fmt.Errorf("%s: %w", what, err))
	}
}

// Actors implements store.Backend.
func (b *Backend) Actors() actor.Store { return b.actors }

// Shared implements store.Backend.
func (b *Backend) Shared() bool { return true }

// Ping implements store.Backend. It tries once.
func (b *Backend) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, tryTime)
	defer cancel()
	for _, s := range []*stream{b.cells, b.jobs} {
		if _, err := s.GetLastMsgForSubject(ctx, s.prefix+"ping"); !errors.Is(err, jetstream.ErrMsgNotFound) && err != nil {
			return fmt.Errorf("JetStream does not answer: %w", err)
		}
	}
	return nil
}

// Close ends the connection.
func (b *Backend) Close() error {
	b.stop()
	b.loops.Wait()
	if b.conn != nil {
		_ = b.conn.FlushTimeout(tryTime) // a job whose acknowledgement is lost comes again, and is found to be done
		b.conn.Close()
	}
	return nil
}

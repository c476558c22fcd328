package natsstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/effc/effc/internal/service/store"
)

const (
	runHeader      = "Effc-Run"
	revisionHeader = "Effc-Revision"
	// fetchTime bounds one request for a job, and so the delay after a request is lost with its server.
	fetchTime = 2 * time.Second
	// offerTime is how long a worker that has become full keeps a job from the others.
	offerTime = 50 * time.Millisecond
	// mostWorkers bounds the requests that wait for one class.
	mostWorkers = 10_000
)

// queue asks for a job only while a Take waits for one, so that a busy worker hoards none.
type queue struct {
	lease   time.Duration
	classes [store.Classes]class
	pulling sync.Once
	takers  atomic.Int32
}

// class is the consumer of one class of jobs, which all workers share.
type class struct {
	consumer jetstream.Consumer
	wanted   chan struct{}
	offered  chan *delivery
	// backlog says that more jobs were waiting when the last one came. emptied is nudged when none turns out to be.
	backlog atomic.Bool
	emptied chan struct{}
}

func (b *Backend) openQueue(ctx context.Context) error {
	for i := range b.queue.classes {
		c := &b.queue.classes[i]
		c.wanted, c.emptied, c.offered = make(chan struct{}, 1), make(chan struct{}, 1), make(chan *delivery)
		config := jetstream.ConsumerConfig{
			Durable: fmt.Sprint("class-", i), FilterSubject: fmt.Sprint(b.jobs.prefix, i, ".*"), AckPolicy: jetstream.AckExplicitPolicy,
			AckWait: cmp.Or(b.queue.lease, b.options.Lease, DefaultLease), MaxDeliver: -1, MaxAckPending: -1, MaxWaiting: mostWorkers,
		}
		err := b.retry(ctx, func(ctx context.Context) (err error) {
			if c.consumer, err = b.jobs.Consumer(ctx, config.Durable); !errors.Is(err, jetstream.ErrConsumerNotFound) {
				return err
			}
			if c.consumer, err = b.jobs.CreateConsumer(ctx, config); errors.Is(err, jetstream.ErrConsumerExists) {
				return errLagging
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("cannot open the JetStream consumer %s: %w", config.Durable, err)
		}
		lease := c.consumer.CachedInfo().Config.AckWait
		if wanted := cmp.Or(b.queue.lease, b.options.Lease, lease); lease != wanted {
			return fmt.Errorf("the cluster's leases last %s, and not %s", lease, wanted)
		}
		b.queue.lease = lease
	}
	return nil
}

// Lease implements store.Queue.
func (b *Backend) Lease() time.Duration { return b.queue.lease }

// Push implements store.Queue.
func (b *Backend) Push(ctx context.Context, job store.Job, order []byte, _ bool) error {
	revision := strconv.FormatInt(job.Revision, 10)
	m, err := b.spill(ctx, message{subject: fmt.Sprint(job.Class, ".", token(job.Tenant)), data: order, header: nats.Header{
		runHeader: {token(job.Run)}, revisionHeader: {revision}, jetstream.MsgIDHeader: {token(job.Tenant) + "." + token(job.Run) + "." + revision},
	}}, 0)
	if err != nil {
		return err
	}
	ack, unsure, err := b.jobs.publish(ctx, m)
	if err == nil && ack.Duplicate && !unsure {
		b.drop(ctx, m.header)
	}
	return err
}

// Len implements store.Queue.
func (b *Backend) Len(ctx context.Context, tenant string) (jobs int, _ error) {
	if tenant == "" {
		_, state, err := b.jobs.count(ctx, "", 0)
		return int(state.Msgs), err
	}
	counts, _, err := b.jobs.count(ctx, "*."+token(tenant), 0)
	for _, count := range counts {
		jobs += int(count)
	}
	return jobs, err
}

// Take implements store.Queue. A consumer cannot pass over a tenant, and a job that is already on its way may overtake
// one of an earlier class.
func (b *Backend) Take(ctx context.Context, _ []string) (store.Delivery, error) {
	q := &b.queue
	q.pulling.Do(func() {
		for i := range q.classes {
			go b.pull(store.Class(i)) // it ends with the connection
		}
	})
	q.takers.Add(1)
	defer q.takers.Add(-1)
	for i := range q.classes {
		if d := q.classes[i].take(ctx); d != nil {
			return d, nil
		}
	}
	select {
	case d := <-q.classes[store.Urgent].offered:
		return d, nil
	case d := <-q.classes[store.Ordinary].offered:
		return d, nil
	case d := <-q.classes[store.Background].offered:
		return d, nil
	case <-b.alive.Done():
		return nil, nats.ErrConnectionClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// take gives a job if the class is known to have one. Otherwise it leaves one asked for.
func (c *class) take(ctx context.Context) *delivery {
	select {
	case d := <-c.offered:
		return d
	default:
		store.Nudge(c.wanted)
	}
	for c.backlog.Load() {
		select {
		case d := <-c.offered:
			return d
		case <-c.emptied:
		case <-time.After(fetchTime):
			return nil
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// next does not wait if there is said to be a backlog, since later classes wait meanwhile.
func (c *class) next() (jetstream.Msg, error) {
	if !c.backlog.Load() {
		return c.consumer.Next(jetstream.FetchMaxWait(fetchTime))
	}
	batch, err := c.consumer.FetchNoWait(1)
	if err != nil {
		return nil, err
	}
	if m := <-batch.Messages(); m != nil {
		return m, nil
	}
	return nil, cmp.Or(batch.Error(), nats.ErrTimeout)
}

func (b *Backend) pull(number store.Class) {
	c := &b.queue.classes[number]
	for b.alive.Err() == nil {
		select {
		case <-c.wanted:
		case <-b.alive.Done():
			return
		}
		if b.queue.takers.Load() == 0 {
			continue
		}
		d := b.fetch(c, number)
		if d == nil {
			store.Nudge(c.wanted)
			continue
		}
		select {
		case <-c.wanted: // this job answers that wish
		default:
		}
		select {
		case c.offered <- d:
		case <-time.After(offerTime):
			c.backlog.Store(true)
			b.warn("cannot put a job back", d.Later(b.alive, 0))
			store.Nudge(c.wanted)
		}
	}
}

func (b *Backend) fetch(c *class, number store.Class) *delivery {
	m, err := c.next()
	var facts *jetstream.MsgMetadata
	if err == nil {
		facts, err = m.Metadata()
	}
	if err != nil {
		c.backlog.Store(false)
		if store.Nudge(c.emptied); !errors.Is(err, nats.ErrTimeout) {
			time.Sleep(offerTime) // the consumer has no leader, or there is no connection
		}
		return nil
	}
	c.backlog.Store(facts.NumPending > 0)
	d := &delivery{backend: b, message: m, turn: store.Turn{Job: int64(facts.Sequence.Stream), Count: int64(facts.NumDelivered)}}
	d.extended.Store(new(time.Now()))
	d.job = store.Job{Tenant: textOf(lastToken(m.Subject())), Run: textOf(m.Headers().Get(runHeader)), Class: number}
	d.job.Revision, _ = strconv.ParseInt(m.Headers().Get(revisionHeader), 10, 64) // without one, any record will do
	return d
}

type delivery struct {
	backend  *Backend
	message  jetstream.Msg
	job      store.Job
	turn     store.Turn
	extended atomic.Pointer[time.Time]
}

func (d *delivery) Job() store.Job   { return d.job }
func (d *delivery) Turn() store.Turn { return d.turn }

func (d *delivery) Order(ctx context.Context) ([]byte, error) {
	return d.backend.gather(ctx, d.message.Headers(), d.message.Data())
}

// Extend waits for the server's answer, which Msg.InProgress does not ask for.
func (d *delivery) Extend(ctx context.Context) error {
	return d.backend.retry(ctx, func(ctx context.Context) error {
		asked := time.Now()
		_, err := d.backend.conn.RequestWithContext(ctx, d.message.Reply(), []byte("+WPI"))
		if err == nil {
			d.extended.Store(&asked)
		}
		return err
	})
}

// Done does not wait, since a job that comes again is found to be done.
func (d *delivery) Done(ctx context.Context) error {
	err := d.backend.conn.Publish(d.message.Reply(), []byte("+ACK")) // Msg.Ack refuses once the job has been put off
	d.backend.drop(ctx, d.message.Headers())
	return err
}

// Later does nothing once the lease may have lapsed. JetStream would take the job from whoever has it now.
func (d *delivery) Later(_ context.Context, delay time.Duration) error {
	if time.Since(*d.extended.Load()) >= d.backend.queue.lease {
		return nil
	}
	return d.message.NakWithDelay(delay)
}

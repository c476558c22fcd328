package natsstore

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/effc/effc/internal/service/store"
)

// transitLife is how long the parts of a large request or answer are kept if nobody collects them.
const transitLife = time.Minute

func (b *Backend) plainSubject(kind, name string) string {
	return b.options.Prefix + "." + kind + "." + token(name)
}

// Signal implements store.Signals.
func (b *Backend) Signal(topic string) { _ = b.conn.Publish(b.plainSubject("signal", topic), nil) }

// Watch implements store.Signals.
func (b *Backend) Watch(topic string) (<-chan struct{}, func()) {
	signalled := make(chan struct{}, 1)
	subscription, err := b.conn.Subscribe(b.plainSubject("signal", topic), func(*nats.Msg) { store.Nudge(signalled) })
	if err != nil {
		return signalled, func() {} // whoever waits polls too
	}
	return signalled, func() { _ = subscription.Unsubscribe() }
}

// Listen implements store.Peers.
func (b *Backend) Listen(name string, answer func([]byte) []byte) (func(), error) {
	var answering sync.RWMutex
	subscription, err := b.conn.QueueSubscribe(b.plainSubject("worker", name), "workers", func(m *nats.Msg) {
		answering.RLock()
		go func() {
			defer answering.RUnlock()
			b.warn("cannot answer another process", b.respond(m, answer))
		}()
	})
	if err != nil {
		return nil, err
	}
	stop := sync.OnceFunc(func() {
		// Draining delivers what is on its way, whose senders could not tell that it was never begun.
		closed := subscription.StatusChanged(nats.SubscriptionClosed)
		if subscription.Drain() == nil {
			select {
			case <-closed:
			case <-time.After(tryTime):
			}
		}
		answering.Lock()
		defer answering.Unlock()
	})
	return stop, b.retry(b.alive, b.conn.FlushWithContext)
}

func (b *Backend) respond(m *nats.Msg, answer func([]byte) []byte) error {
	request, err := b.receive(b.alive, m)
	if err != nil {
		return err
	}
	reply, err := b.spill(b.alive, message{subject: m.Subject, data: answer(request)}, transitLife)
	if err != nil {
		return err
	}
	return m.RespondMsg(&nats.Msg{Header: reply.header, Data: reply.data})
}

func (b *Backend) receive(ctx context.Context, m *nats.Msg) ([]byte, error) {
	defer b.drop(ctx, m.Header)
	return again(func() ([]byte, error) { return b.gather(ctx, m.Header, m.Data) })
}

// Ask implements store.Peers.
func (b *Backend) Ask(ctx context.Context, name string, request []byte) ([]byte, error) {
	m, err := b.spill(ctx, message{subject: b.plainSubject("worker", name), data: request}, transitLife)
	if err != nil {
		return nil, err
	}
	reply, err := b.conn.RequestMsgWithContext(ctx, &nats.Msg{Subject: m.subject, Header: m.header, Data: m.data})
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, nats.ErrReconnectBufExceeded) {
		b.drop(ctx, m.header)
		return nil, store.ErrNoPeer
	} else if err != nil {
		return nil, err
	}
	return b.receive(ctx, reply)
}

package sqlitestore

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/effc/effc/internal/service/store"
)

// switchboard carries signals and requests within the process.
type switchboard struct {
	watchers  register[chan struct{}]
	listeners register[*listener]
}

// register holds members by name.
type register[T comparable] struct {
	mutex   sync.Mutex
	members map[string][]T
}

func (r *register[T]) join(name string, member T) (leave func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.members == nil {
		r.members = map[string][]T{}
	}
	r.members[name] = append(r.members[name], member)
	return func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if r.members[name] = slices.DeleteFunc(r.members[name], func(other T) bool { return other == member }); len(r.members[name]) == 0 {
			delete(r.members, name)
		}
	}
}

func (r *register[T]) with(name string, work func([]T)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	work(r.members[name])
}

// Signal implements store.Signals.
func (s *switchboard) Signal(topic string) {
	s.watchers.with(topic, func(watchers []chan struct{}) {
		for _, watcher := range watchers {
			store.Nudge(watcher)
		}
	})
}

// Watch implements store.Signals.
func (s *switchboard) Watch(topic string) (<-chan struct{}, func()) {
	signalled := make(chan struct{}, 1)
	return signalled, s.watchers.join(topic, signalled)
}

// listener counts its answers in progress.
type listener struct {
	answer    func([]byte) []byte
	answering sync.WaitGroup
}

// Listen implements store.Peers.
func (s *switchboard) Listen(name string, answer func([]byte) []byte) (func(), error) {
	l := &listener{answer: answer}
	leave := s.listeners.join(name, l)
	return func() { leave(); l.answering.Wait() }, nil
}

// Ask implements store.Peers.
func (s *switchboard) Ask(ctx context.Context, name string, request []byte) ([]byte, error) {
	answered, err := make(chan []byte, 1), store.ErrNoPeer
	s.listeners.with(name, func(listeners []*listener) {
		if len(listeners) > 0 {
			l := listeners[rand.IntN(len(listeners))]
			l.answering.Go(func() { answered <- l.answer(request) })
			err = nil
		}
	})
	if err != nil {
		return nil, err
	}
	select {
	case reply := <-answered:
		return reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

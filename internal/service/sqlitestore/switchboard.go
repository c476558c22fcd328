package sqlitestore

import (
	"context"
	"slices"
	"sync"

	"github.com/effc/effc/internal/service/store"
)

// switchboard carries signals and requests within the process.
type switchboard struct {
	watching sync.Mutex
	watchers map[string][]chan struct{}
	// listeners holds a func([]byte) []byte for each name.
	listeners sync.Map
}

// Signal implements store.Signals.
func (s *switchboard) Signal(topic string) {
	s.watching.Lock()
	defer s.watching.Unlock()
	for _, watcher := range s.watchers[topic] {
		store.Nudge(watcher)
	}
}

// Watch implements store.Signals.
func (s *switchboard) Watch(topic string) (<-chan struct{}, func()) {
	s.watching.Lock()
	defer s.watching.Unlock()
	if s.watchers == nil {
		s.watchers = map[string][]chan struct{}{}
	}
	signalled := make(chan struct{}, 1)
	s.watchers[topic] = append(s.watchers[topic], signalled)
	return signalled, func() {
		s.watching.Lock()
		defer s.watching.Unlock()
		s.watchers[topic] = slices.DeleteFunc(s.watchers[topic], func(other chan struct{}) bool { return other == signalled })
		if len(s.watchers[topic]) == 0 {
			delete(s.watchers, topic)
		}
	}
}

// Listen implements store.Peers.
func (s *switchboard) Listen(name string, answer func([]byte) []byte) (func(), error) {
	s.listeners.Store(name, answer)
	return func() { s.listeners.Delete(name) }, nil
}

// Ask implements store.Peers.
func (s *switchboard) Ask(ctx context.Context, name string, request []byte) ([]byte, error) {
	answer, listens := s.listeners.Load(name)
	if !listens {
		return nil, store.ErrNoPeer
	}
	answered := make(chan []byte, 1)
	go func() { answered <- answer.(func([]byte) []byte)(request) }()
	select {
	case reply := <-answered:
		return reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

//go:build unix

package faults

import (
	"io"
	"net/http"
	"strings"
	"sync"
)

// world is the server that scripts write to. Each request names its worker.
type world struct {
	mutex sync.Mutex
	// writes holds the workers that have made each write.
	writes map[string][]string
	trap   *trap
}

// trap holds the next request that fits, so that a fault can strike while its worker waits for the answer.
type trap struct {
	method, prefix string
	sprung         chan request
	released       chan struct{}
}

type request struct{ worker, key string }

func (w *world) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	made := request{r.Header.Get("X-Worker"), strings.TrimPrefix(r.URL.Path, "/")}
	w.mutex.Lock()
	if r.Method == http.MethodPost {
		w.writes[made.key] = append(w.writes[made.key], made.worker)
	}
	set := w.trap
	caught := set != nil && r.Method == set.method && strings.HasPrefix(made.key, set.prefix)
	if caught {
		w.trap = nil
	}
	w.mutex.Unlock()
	if caught {
		set.sprung <- made
		select {
		case <-set.released:
		case <-r.Context().Done():
		}
	}
}

func (w *world) setTrap(method, prefix string) *trap {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.trap = &trap{method, prefix, make(chan request, 1), make(chan struct{})}
	return w.trap
}

func (w *world) writersOf(key string) []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.writes[key]
}

package effc

import (
	"context"
	"errors"
	"io"
	"sync"
)

// lifetime ties work and resources to a Host, so that Close leaves nothing behind.
type lifetime struct {
	alive  context.Context
	cancel context.CancelFunc
	busy   sync.WaitGroup

	mutex sync.Mutex
	owned map[*resource]bool
}

// resource gives a closer an identity, since its own type may not be comparable.
type resource struct{ io.Closer }

type closerFunc func() error

func (f closerFunc) Close() error { return f() }

func newLifetime(within context.Context) *lifetime {
	l := &lifetime{owned: map[*resource]bool{}}
	l.alive, l.cancel = context.WithCancel(within)
	return l
}

// join has the host wait for some work before it closes. The caller must call leave.
func (l *lifetime) join() (leave func(), err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.alive.Err() != nil {
		return nil, ErrClosed
	}
	l.busy.Add(1)
	return l.busy.Done, nil
}

// enter is join for work whose context ends with the host.
func (l *lifetime) enter(parent context.Context) (ctx context.Context, leave func(), err error) {
	if _, err := l.join(); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(parent)
	stop := context.AfterFunc(l.alive, func() { cancel(ErrClosed) })
	return ctx, func() { stop(); cancel(nil); l.busy.Done() }, nil
}

// own has the closer closed when the host is, unless release is called first. It is for work that has entered.
func (l *lifetime) own(closer io.Closer) (release func() error) {
	held := &resource{closer}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.owned[held] = true
	return func() error {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		return l.close(held)
	}
}

func (l *lifetime) close(held *resource) error {
	if !l.owned[held] {
		return nil
	}
	delete(l.owned, held)
	return held.Close()
}

// end stops the work, and then closes what depends on the resources, and then those.
func (l *lifetime) end(dependents func() error) error {
	l.mutex.Lock()
	l.cancel()
	l.mutex.Unlock()
	l.busy.Wait()
	err := dependents()

	l.mutex.Lock()
	defer l.mutex.Unlock()
	for held := range l.owned {
		err = errors.Join(err, l.close(held))
	}
	return err
}

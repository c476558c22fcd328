package effc

import (
	"context"
	"errors"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// programKey keeps apart the names that callers choose and those of effc's own making.
type programKey struct {
	origin programOrigin
	name   string
}

type programOrigin int

const (
	named programOrigin = iota
	compiled
	loaded
	ofActor
)

type cacheKey struct {
	host *Host
	programKey
}

// programCache holds the programs that were used last, of all scopes.
type programCache struct {
	// always says that Compile and Load use it too.
	always bool

	mutex   sync.Mutex
	kept    *simplelru.LRU[cacheKey, *Program]
	loading map[cacheKey]chan struct{}
	// evicted holds the programs that are to be closed once the mutex is free.
	evicted []*Program
}

func newProgramCache(size int, always bool) (c *programCache, err error) {
	c = &programCache{always: always, loading: map[cacheKey]chan struct{}{}}
	c.kept, err = simplelru.NewLRU(size, func(_ cacheKey, p *Program) { c.evicted = append(c.evicted, p) })
	return c, err
}

// Program gives the program that this host or scope keeps under a key. If it has none it calls load, once however many
// ask at the same time, and takes over the program that this gives. An error is not kept.
//
// Each caller gets a Program of its own to close, which stays good after the cache has let go.
func (h *Host) Program(ctx context.Context, key string, load func(context.Context) (*Program, error)) (*Program, error) {
	return h.cached(ctx, programKey{named, key}, func(ctx context.Context) (*Program, error) {
		program, err := load(ctx)
		switch {
		case err != nil:
			return nil, err
		case program == nil || program.host != h:
			return nil, withStatus(StatusInvalid, errors.New("the loader must give a program of the host or scope that it loads for"))
		case program.closed.Load():
			return nil, ErrClosed
		}
		return program, nil
	})
}

// Forget drops the program that is kept under a key, so that the next caller of Program loads it again.
func (h *Host) Forget(key string) {
	c := h.tenancy.programs
	c.change(func() {
		c.kept.Remove(cacheKey{h, programKey{named, key}})
		delete(c.loading, cacheKey{h, programKey{named, key}})
	})
}

// reused admits the making of a program, unless the host keeps programs and has this one.
func (h *Host) reused(ctx context.Context, key programKey, create func(context.Context) (*Program, error)) (*Program, error) {
	admitted := func(ctx context.Context) (*Program, error) { return compiling(ctx, h, create) }
	if !h.tenancy.programs.always {
		return admitted(ctx)
	}
	return h.cached(ctx, key, admitted)
}

func (h *Host) cached(ctx context.Context, name programKey, load func(context.Context) (*Program, error)) (*Program, error) {
	ctx, leave, err := h.life.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	c, key := h.tenancy.programs, cacheKey{h, name}
	for ctx.Err() == nil {
		program, loading, first := c.find(key)
		if program != nil {
			return program, nil
		} else if first {
			return c.fill(key, loading, func() (*Program, error) { return load(ctx) })
		}
		select {
		case <-loading: // the other caller's failure may be its own, such as a cancellation
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (c *programCache) find(key cacheKey) (_ *Program, loading chan struct{}, first bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if kept, found := c.kept.Get(key); found {
		return kept.hold(), nil, false
	}
	if loading = c.loading[key]; loading != nil {
		return nil, loading, false
	}
	c.loading[key] = make(chan struct{})
	return nil, c.loading[key], true
}

// fill keeps nothing if the key has been forgotten meanwhile.
func (c *programCache) fill(key cacheKey, loading chan struct{}, load func() (*Program, error)) (program *Program, err error) {
	defer close(loading)
	defer c.change(func() {
		if c.loading[key] != loading {
			return
		}
		if delete(c.loading, key); program != nil {
			c.kept.Add(key, program.hold())
		}
	})
	return load()
}

func (c *programCache) change(work func()) {
	c.mutex.Lock()
	work()
	evicted := c.evicted
	c.evicted = nil
	c.mutex.Unlock()
	for _, program := range evicted {
		_ = program.Close() // only a descriptor of memory is closed
	}
}

// drop follows the end of a host's work. The cache is nil if the host failed before it had one.
func (c *programCache) drop(h *Host) {
	if c == nil {
		return
	}
	c.change(func() {
		for _, key := range c.kept.Keys() {
			if key.host == h {
				c.kept.Remove(key)
			}
		}
	})
}

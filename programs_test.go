package effc_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/effc/effc"
)

func TestAProgramIsLoadedOnceForItsKey(t *testing.T) {
	host := newHost(t, effc.WithPools(effc.Pools{Programs: 2}))
	var loads atomic.Int64
	get := func(h *effc.Host, key string) *effc.Program {
		program, err := h.Program(t.Context(), key, func(ctx context.Context) (*effc.Program, error) {
			loads.Add(1)
			return h.Compile(ctx, "main.effc", []byte("6 * 7"))
		})
		if err != nil {
			t.Error(err)
		}
		return program
	}
	wantLoads := func(want int64) {
		if t.Helper(); loads.Load() != want {
			t.Errorf("there were %d loads, not %d", loads.Load(), want)
		}
	}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { _ = get(host, "a").Close() })
	}
	callers.Wait()
	held, closed := get(host, "a"), get(host, "a")
	wantLoads(1)
	_ = closed.Close()
	if _, err := closed.Run(t.Context(), nil); !errors.Is(err, effc.ErrClosed) {
		t.Errorf("a closed program gave %v", err)
	}
	_ = get(scopeOf(t, host, "other", effc.Quota{}), "a").Close() // which takes both of the cache's places
	wantLoads(2)
	ends(t, effc.StatusOK, "42")(held.Run(t.Context(), nil))
	get(host, "a")
	wantLoads(3)
	host.Forget("a")
	get(host, "a")
	wantLoads(4)
}

func TestALoadersFailureIsNotKept(t *testing.T) {
	host, failure := newHost(t), errors.New("no such script")
	ours := compile(t, host, "6 * 7")
	get := func(h *effc.Host, program *effc.Program, err error) error {
		_, err = h.Program(t.Context(), "key", func(context.Context) (*effc.Program, error) { return program, err })
		return err
	}
	if err := get(host, nil, failure); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	wantError(t, get(host, nil, nil), effc.StatusInvalid, "must give a program")
	wantError(t, get(scopeOf(t, host, "other", effc.Quota{}), ours, nil), effc.StatusInvalid, "must give a program")
	if err := errors.Join(get(host, ours, nil), get(host, nil, failure)); err != nil {
		t.Error(err)
	}
}

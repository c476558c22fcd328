package play

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/web"
	"github.com/effc/effc/journal"
)

const (
	// maxFlights bounds the processes that the page has at once.
	maxFlights = 16
	// launchPoll is how often a new run is looked for in the journal.
	launchPoll = 10 * time.Millisecond
)

// flight is a run that goes on in this process. It outlasts the request that began it.
type flight struct {
	cancel context.CancelFunc
	// done is closed once err is set.
	done chan struct{}
	err  error
}

type flights struct {
	mutex sync.Mutex
	byID  map[string]*flight
	all   sync.WaitGroup
}

func (f *flights) find(id string) *flight {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.byID[id]
}

func (f *flights) add(ctx context.Context, id string, work func(context.Context) error) (*flight, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case f.byID[id] != nil:
		return nil, web.Errorf(http.StatusConflict, "conflict", "run %s is in progress", id)
	case len(f.byID) >= maxFlights:
		return nil, web.Errorf(http.StatusTooManyRequests, "busy", "%d runs are in progress, which is the most; stop one first", maxFlights)
	case f.byID == nil:
		f.byID = map[string]*flight{}
	}
	ctx, cancel := context.WithCancel(ctx)
	added := &flight{cancel: cancel, done: make(chan struct{})}
	f.byID[id] = added
	f.all.Go(func() {
		defer cancel()
		added.err = work(ctx)
		f.mutex.Lock()
		defer f.mutex.Unlock()
		delete(f.byID, id)
		close(added.done)
	})
	return added, nil
}

// launch returns once the run has more than the given number of events. From then on the journal tells how it fares.
func (s *server) launch(id string, events int, work func(context.Context) error) error {
	launched, err := s.flights.add(s.alive, id, work)
	if err != nil {
		return err
	}
	for ended := false; ; {
		if run, err := s.Host.Journal().Read(s.alive, id); err == nil && len(run.Events) > events {
			return nil
		}
		if ended {
			return launched.err
		}
		select {
		case <-launched.done:
			ended = true
		case <-time.After(launchPoll):
		}
	}
}

func (s *server) stop(_ http.ResponseWriter, r *http.Request) (any, error) {
	if running := s.flights.find(r.PathValue("id")); running != nil {
		running.cancel()
		<-running.done
	}
	return nil, nil
}

func (s *server) resume(_ http.ResponseWriter, r *http.Request) (any, error) {
	run, err := s.Host.Journal().ReadWhole(r.Context(), r.PathValue("id"))
	if err != nil || !run.Resumable() {
		return nil, err
	}
	return nil, s.goOn(run)
}

// goOn resumes a run as `effc resume` does, under its own contract rather than the editor's.
func (s *server) goOn(run *journal.Run) error {
	if suspending := s.flights.find(run.ID); suspending != nil && run.End != nil {
		<-suspending.done
	}
	return s.launch(run.ID, len(run.Events), func(ctx context.Context) error {
		return s.WithHostOf(run, func(host *effc.Host) error {
			_, err := host.Resume(ctx, run.ID)
			return err
		})
	})
}

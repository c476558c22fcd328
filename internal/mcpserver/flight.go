package mcpserver

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
)

// progressInterval is short enough to keep a client from timing out.
const progressInterval = time.Second

// flight is a run in progress in this process.
type flight struct {
	server *Server
	cancel context.CancelFunc
	// running is set once the script has been compiled.
	running   atomic.Bool
	questions chan *question
	// stalled has a token when the run may be waiting for an operator.
	stalled chan struct{}
	// done is closed once outcome is set.
	done    chan struct{}
	outcome *outcome

	ctx   context.Context
	mutex sync.Mutex
	id    string
	over  bool
}

func (s *Server) newFlight() *flight {
	f := &flight{server: s, questions: make(chan *question), stalled: make(chan struct{}, 1), done: make(chan struct{})}
	f.ctx, f.cancel = context.WithCancel(context.Background())
	return f
}

func (f *flight) launch(work func(context.Context) (*effc.Result, error)) error {
	select {
	case f.server.seats <- struct{}{}:
	default:
		err := mistakef("%d runs are in progress, which is the most; try again when one has ended", maxFlights)
		f.land(&effc.Result{}, err)
		return err
	}
	go func() {
		defer context.AfterFunc(f.server.alive, f.cancel)()
		result, err := work(f.ctx)
		<-f.server.seats
		f.land(result, err)
	}()
	return nil
}

func (f *flight) land(result *effc.Result, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.server.flights.CompareAndDelete(f.id, f)
	f.outcome, f.over = newOutcome(result, err), true
	f.cancel()
	close(f.done)
}

// register lets clients find the flight by its run's id. It gives the flight that has the id, which may be another.
func (f *flight) register(id string) *flight {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.over {
		return f
	}
	f.id = id
	holder, _ := f.server.flights.LoadOrStore(id, f)
	return holder.(*flight)
}

// announce hears that the run waits for an operator, and keeps its process meanwhile.
func (f *flight) announce(pending effc.Pending) {
	id, _ := journal.SplitCallID(pending.ID)
	f.register(id)
	f.prompted()
}

// prompted has whoever attends the flight look at whether it waits.
func (f *flight) prompted() *flight {
	select {
	case f.stalled <- struct{}{}:
	default:
	}
	return f
}

// standstill gives the state of a run that waits in its process, or nil if it is getting on.
func (f *flight) standstill(ctx context.Context) (*outcome, error) {
	f.mutex.Lock()
	id := f.id
	f.mutex.Unlock()
	run, err := f.server.Host.Journal().ReadWhole(ctx, id)
	if err != nil || len(run.Pending()) == 0 {
		return nil, err
	}
	result := &effc.Result{RunID: id, Output: string(run.Output()), Writes: run.Writes(), Pending: run.Pending(), Labels: run.Labels()}
	return newOutcome(result, &effc.RunError{Status: effc.StatusWaiting}), nil
}

// attend follows a flight until there is something to tell the client. asked counts the questions of this tool call.
func (c *connection) attend(ctx context.Context, request *mcp.CallToolRequest, f *flight, asked int) (*mcp.CallToolResult, error) {
	defer reportProgress(ctx, request, f)()
	for {
		select {
		case <-f.done:
			return c.tell(f.outcome), nil
		case <-ctx.Done():
			f.cancel()
			<-f.done
			return c.tell(f.outcome), nil
		case q := <-f.questions:
			if asked++; c.put(ctx, request, q, asked) {
				return c.park(f, q, asked), nil
			}
		case <-f.stalled:
			waiting, err := f.standstill(ctx)
			if err != nil && !errors.Is(err, context.Canceled) {
				return nil, err
			}
			if waiting != nil {
				return c.tell(waiting), nil
			}
		}
	}
}

// tell labels this client's session, which need not be the one that began the run.
func (c *connection) tell(o *outcome) *mcp.CallToolResult {
	c.session.Show(o.labels...)
	return o.toolResult()
}

// reportProgress tells a client that has asked for it that the flight goes on. Nothing is sent after stop returns.
// The reports hold nothing of the script's.
func reportProgress(ctx context.Context, request *mcp.CallToolRequest, f *flight) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	var reporter sync.WaitGroup
	stopped := make(chan struct{})
	reporter.Go(func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for count := 0.0; ; count++ {
			report := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: "compiling"}
			if f.running.Load() {
				report.Message = "running"
			}
			_ = request.Session.NotifyProgress(ctx, report) // a client that has gone cancels the call
			select {
			case <-ticker.C:
			case <-stopped:
				return
			}
		}
	})
	return func() { close(stopped); reporter.Wait() }
}

package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/journal"
)

// handlerGrace is how long a run that has ended waits for handlers to notice their cancelled context.
const handlerGrace = 100 * time.Millisecond

// gateway is the host's end of one run. It treats the guest as hostile.
type gateway struct {
	program  *Program
	request  Request
	id       string
	start    *wire.Start
	bindings map[string]binding
	decider  *effects.Decider
	// budget is that of the guest's own process.
	budget effects.Budget
	scope  *effects.Scope
	clock  clock
	// evidence is nil for a run that is not recorded, and past for one that is neither resumed nor replayed.
	evidence *journal.Writer
	past     *past
	// committed says that the run is an actor's call whose changes have been stored.
	committed bool
	// turn is nil unless the run is a part of a Dialogue.
	turn *turn

	output, trace io.Writer
	captured      strings.Builder

	conn io.Writer
	// sending keeps answers whole, and in the order in which they are recorded. It guards noted.
	sending  sync.Mutex
	noted    noted
	inFlight atomic.Int64
	// room bounds the bytes of the calls that have been read and have no answer yet; unsent counts those of answers.
	room   *semaphore.Weighted
	unsent atomic.Int64

	// readerDone is closed when no more frames will be read, and refused when the gateway has ended the run.
	readerDone, refused chan struct{}
	// reading is held by the reader, except while it runs a handler, which may never return.
	reading sync.Mutex
	// What reading guards:
	abandoned bool
	traced    bool
	printed   int64
	end       *wire.End
	usage     wire.Usage

	ledger ledger
}

func newGateway(p *Program, request Request, id string) *gateway {
	g := &gateway{
		program: p, request: request, id: id, decider: request.Decider, budget: request.Policy.Own(),
		readerDone: make(chan struct{}), refused: make(chan struct{}),
	}
	if g.scope = new(effects.Scope); request.Dialogue != nil {
		g.joinDialogue(request.Dialogue)
	}
	if g.decider == nil {
		g.decider = effects.NewDecider(request.Policy)
	}
	g.room = semaphore.NewWeighted(2 * (messageLimit(g.budget) + wire.MaxEnvelope))
	g.ledger.onLull = g.lull
	return g
}

// open starts to serve the guest's frames.
func (g *gateway) open(ctx context.Context, conn io.Writer, frames *wire.Reader) {
	g.conn, g.output, g.trace = conn, &g.captured, io.Discard
	if g.request.Output != nil {
		g.output = &impatientWriter{ctx: ctx, to: g.request.Output}
	}
	if g.request.Trace != nil {
		g.trace = &impatientWriter{ctx: ctx, to: g.request.Trace}
	}
	if g.past != nil {
		g.sending.Lock()
		go g.feed(ctx)
	} else if g.turn != nil {
		g.sending.Lock()
		go g.repeatAnswers(ctx)
	}
	g.reading.Lock()
	if g.request.turn == nil || g.past != nil || !g.readUntilCall(ctx, frames) {
		go g.serve(ctx, frames)
	}
}

// serve is the reader. If a handler exits its goroutine, another takes its place.
func (g *gateway) serve(ctx context.Context, frames *wire.Reader) {
	returned := false
	defer func() {
		if !returned {
			go g.serve(ctx, frames)
		}
	}()
	err := g.read(ctx, frames, false)
	returned = true
	g.endReading(err)
}

func (g *gateway) endReading(cause error) {
	if refusal, ok := errors.AsType[*Error](cause); ok {
		g.refuse(refusal)
	}
	g.reading.Unlock()
	close(g.readerDone)
}

// read returns an *Error if the gateway ends the run. Any other error means that the guest has gone.
func (g *gateway) read(ctx context.Context, frames *wire.Reader, untilCall bool) error {
	for g.end == nil && !g.abandoned {
		header, err := frames.Peek()
		if err != nil {
			return err
		}
		if untilCall && isCall(header) {
			return errFirstCall
		}
		_, _ = frames.Header() // it has been read already
		if err := g.bound(header); err != nil {
			return err
		}
		if isCall(header) && !g.room.TryAcquire(header.Length) {
			if err := g.room.Acquire(ctx, header.Length); err != nil {
				return err
			}
		}
		payload, err := frames.Payload(header)
		if err != nil {
			return err
		}
		if err := g.accept(ctx, header, payload); err != nil {
			return err
		}
	}
	return nil
}

func isCall(header wire.Header) bool {
	return header.Kind == wire.KindCall || header.Kind == wire.KindCallNow
}

// bound judges a frame by its header, before any room is made for it.
func (g *gateway) bound(header wire.Header) error {
	switch header.Kind {
	case wire.KindOutput, wire.KindNote:
		if header.Length > wire.MaxText {
			return violationf("it sent %d bytes of text in one frame", header.Length)
		}
	case wire.KindCall, wire.KindCallNow, wire.KindEnd:
		if header.Length > messageLimit(g.budget)+wire.MaxEnvelope {
			return exhausted(wire.BudgetMessage, g.budget)
		}
	case wire.KindState:
		if g.request.turn == nil || header.Length > messageLimit(g.budget)+wire.MaxEnvelope {
			return violationf("it sent %d bytes of state", header.Length)
		}
	default:
		return violationf("it sent a frame of kind %d", header.Kind)
	}
	return nil
}

func (g *gateway) accept(ctx context.Context, header wire.Header, payload []byte) error {
	switch header.Kind {
	case wire.KindOutput:
		return g.print(payload)
	case wire.KindNote:
		if g.traced = true; g.checkShown("trace") == nil {
			fmt.Fprintln(g.trace, printable(string(payload)))
		}
		return nil
	case wire.KindState:
		g.request.turn.saved = payload
		return nil
	case wire.KindEnd:
		end, err := wire.ParseEnd(payload)
		if err != nil {
			return violationf("its last frame is malformed")
		}
		g.end, g.usage = &end, end.Usage
		return nil
	default:
		return g.acceptCall(ctx, header, payload)
	}
}

func (g *gateway) print(text []byte) error {
	if !g.program.prints {
		return outsideManifest(effects.ConsoleWrite)
	}
	if g.turn != nil {
		fresh, err := g.turn.unprinted(g.printed, text)
		if err != nil {
			return err
		}
		if g.printed, text = g.printed+int64(len(text)-len(fresh)), fresh; len(text) == 0 {
			return nil
		}
	}
	if err := g.checkShown("output"); err != nil {
		return err
	}
	kept := text[:min(int64(len(text)), g.budget.Output-g.printed)]
	shown, err := g.recordOutput(kept)
	if err != nil {
		return err
	}
	g.printed += int64(len(kept))
	if _, err := g.output.Write(shown); err != nil {
		g.output = io.Discard
		return internalf("cannot write the script's output: %w", err)
	}
	if len(kept) < len(text) {
		return exhausted(wire.BudgetOutput, g.budget)
	}
	return g.stopAtEndOfPast()
}

// refuse ends the run. The first reason stands.
func (g *gateway) refuse(err error) {
	reason, ours := errors.AsType[*Error](err)
	if !ours {
		reason = internalf("%w", err)
	}
	if g.ledger.refuse(reason) {
		close(g.refused)
	}
}

// close follows the guest's death. It returns when the reader has taken the last frame, or has been left behind in
// a handler; from then on nothing in the gateway changes. Either result may be nil.
func (g *gateway) close() (*wire.End, *Error) {
	if readerStuck := g.ledger.close(handlerGrace); !readerStuck {
		<-g.readerDone
	}
	g.reading.Lock()
	defer g.reading.Unlock()
	g.abandoned = true
	return g.end, g.ledger.refusal()
}

// violationf is the error for what no verified script can do.
func violationf(format string, args ...any) *Error {
	return internalf("the script's process broke the rules and was stopped: "+format, args...)
}

func outsideManifest(operation string) *Error {
	return &Error{Status: Denied, Message: fmt.Sprintf("the script called %.100q, which is not in its manifest", operation)}
}

package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
)

// A new guest relives a run's past. The reader compares each of its calls with the recorded one, and a feeder sends
// the recorded answers in their order, each as soon as its call has been made. The feeder holds g.sending throughout,
// so no new answer overtakes an old one; and no handler starts until every recorded call has been matched.

// ErrDiverged says that a script did not do what its journal has.
var ErrDiverged = errors.New("the script did not repeat what the journal records")

// errEndOfPast stops the replay of a run that was ended from outside.
var errEndOfPast = &Error{Status: Cancelled, Message: "the journal ends here"}

// past is the journal of a run that is resumed or replayed.
type past struct {
	*journal.Run
	output []byte
	// replayOnly says that nothing new may happen.
	replayOnly bool
	// recording is what a rehearsal is compared with, instead of the run.
	recording *journal.Recording
	// matched gets a token for each call that the guest has made again.
	matched chan struct{}
}

func newPast(run *journal.Run) *past {
	return &past{Run: run, output: run.Output(), matched: make(chan struct{}, len(run.Calls))}
}

// Resume goes on with a run that request.Journal has read, under today's policy and with what is left of its budget.
// The entry point and the input are the run's own, and the output is only what has not been printed before.
func (p *Program) Resume(ctx context.Context, run *journal.Run, request Request) (*Result, error) {
	if err := checkResumable(run); err != nil {
		return nil, &InputError{fmt.Errorf("run %s cannot be resumed: %w", run.ID, err)}
	}
	g, err := p.revive(ctx, run, request)
	if err != nil {
		return nil, err
	}
	if err := g.takeOver(ctx); err != nil {
		return nil, err
	}
	return supervise(ctx, g)
}

// takeOver makes this process the one that goes on with the run.
func (g *gateway) takeOver(ctx context.Context) (err error) {
	if err := errors.Join(g.restoreMarks(g.past.Calls), g.restoreAccounts(ctx)); err != nil {
		return err
	}
	g.evidence, err = g.request.Journal.Continue(ctx, g.past.Run, g.session())
	if errors.Is(err, journal.ErrConflict) {
		return &InputError{fmt.Errorf("run %s was not resumed: %w", g.id, err)}
	} else if err != nil {
		return unrecorded(err)
	}
	return nil
}

func checkResumable(run *journal.Run) error {
	switch {
	case run.Start().Parent != "":
		return fmt.Errorf("it is a child of run %s", run.Start().Parent)
	case !run.Resumable():
		return fmt.Errorf("it has ended as %s", run.Status())
	case run.Stateful:
		return errors.New("it holds handles or state that only its own process has; while that lives, it goes on by itself")
	}
	return nil
}

// Replay runs the script again on the recorded answers. It calls no handler and records nothing. It prints what the
// run printed and ends as the run did, or else with an error that wraps ErrDiverged.
func (p *Program) Replay(ctx context.Context, run *journal.Run, output, trace io.Writer) (*Result, error) {
	request := Request{Policy: effects.Policy{Budget: run.Budget}, Output: output, Trace: trace}
	request.Policy.Budget.Children = 0 // the recorded budget is the process's own share already
	// A run that met its wall is replayed as far as it got, which must not depend on today's load.
	request.Policy.Budget.Wall = max(run.Budget.Wall, effects.DefaultBudget().Wall)
	g, err := p.revive(ctx, run, request)
	if err != nil {
		return nil, err
	}
	g.past.replayOnly = true
	if err := g.stopAtEndOfPast(); err != nil {
		return Recorded(run)
	}
	return supervise(ctx, g)
}

func (p *Program) revive(ctx context.Context, run *journal.Run, request Request) (*gateway, error) {
	if actor := run.Start().Actor; actor != "" && request.turn == nil {
		return nil, &InputError{fmt.Errorf("run %s is a call of the actor %q, and only that has the state which it needs", run.ID, actor)}
	}
	origin, err := run.Origin()
	if err != nil {
		return nil, &InputError{fmt.Errorf("run %s: %w", run.ID, journal.ErrErased)}
	}
	if origin.Dialogue {
		return nil, &InputError{fmt.Errorf("run %s was one input of a REPL, and cannot run without the rest of that session", run.ID)}
	}
	if digest, err := p.Digest(); err != nil || digest != run.Start().Artifact {
		return nil, &Error{Status: Unverified, Message: "run " + run.ID + " executed another artifact", cause: err}
	}
	request.Entry, request.Input = run.Start().Entry, json.RawMessage(origin.Input)
	g, err := p.prepare(ctx, request, run.ID)
	if err != nil {
		return nil, err
	}
	g.past = newPast(run)
	for _, write := range run.Writes() {
		g.ledger.keep(write)
	}
	return g, nil
}

// restoreAccounts counts what the run and its descendants have used against today's rules and budget.
func (g *gateway) restoreAccounts(ctx context.Context) error {
	runs, spent := []*journal.Run{g.past.Run}, g.past.Spent
	descendants, err := g.request.Journal.Descendants(ctx, g.past.Run)
	if err != nil {
		return internalf("cannot read the run's descendants: %w", err)
	}
	var calls int64
	for _, run := range append(runs, descendants...) {
		calls += int64(len(run.Calls))
		for _, earlier := range run.Calls {
			// An open read is decided again, and counted then.
			if earlier.Allowed != nil && (earlier.Answer != nil || earlier.Intended) {
				g.decider.Restore(effects.Attempt{Operation: earlier.Operation, Args: g.canonicalOf(earlier), At: earlier.Allowed.At.Time()})
			}
		}
	}
	spent.Wall, spent.Calls, spent.Children = 0, max(spent.Calls, calls), max(spent.Children, int64(len(descendants)))
	g.decider.RestoreSpent(spent)
	return nil
}

func (g *gateway) canonicalOf(earlier *journal.Call) json.RawMessage {
	c := callOf(earlier)
	c.canonical = c.Args
	_ = g.understand(c) // a call that today's handlers do not understand counts as it was sent
	return c.canonical
}

func callOf(earlier *journal.Call) *call {
	c := &call{id: earlier.Call, earlier: earlier}
	c.Operation, c.Line, c.Args = earlier.Operation, earlier.Line, earlier.Value
	return c
}

// covers reports whether the call is a matter for the journal, rather than for a handler.
func (p *past) covers(c *call) bool { return p != nil && (p.replayOnly || c.id <= int64(len(p.Calls))) }

func diverged(format string, args ...any) *Error {
	return internalf("%w: %s", ErrDiverged, fmt.Sprintf(format, args...))
}

func (p *past) compare(c *call) error {
	if p.recording != nil {
		return compareCall(p.recording, c)
	}
	if c.id > int64(len(p.Calls)) {
		if !p.endedItself() {
			return errEndOfPast
		}
		return diverged("it made call %d, to %s, which the run did not", c.id, c.Operation)
	}
	if was := p.Calls[c.id-1]; was.Operation != c.Operation || was.Line != c.Line || !bytes.Equal(was.Value, c.Args) {
		return diverged("call %d, to %s at line %d, differs", c.id, c.Operation, c.Line)
	}
	return nil
}

// recall matches a call with the recorded one. After the last, it takes up those that were left without an answer.
func (g *gateway) recall(ctx context.Context, c *call) error {
	calls := g.past.Calls
	if err := g.past.compare(c); err != nil {
		return err
	}
	g.ledger.count()
	g.past.matched <- struct{}{}
	if g.past.replayOnly || c.id < int64(len(calls)) {
		return g.stopAtEndOfPast()
	}
	// Holding a place keeps the first call that waits from suspending the run before the others are open.
	if !g.ledger.enter(false) {
		return nil
	}
	defer g.ledger.leave(false)
	for _, earlier := range calls {
		if earlier.Answer == nil || earlier.Answer.Kind == journal.Withheld {
			if err := g.dispatch(ctx, callOf(earlier)); err != nil {
				return err
			}
		}
	}
	return nil
}

// feed sends the recorded answers, and then releases g.sending.
func (g *gateway) feed(ctx context.Context) {
	defer g.sending.Unlock()
	if !g.ledger.enter(false) {
		return
	}
	defer g.ledger.leave(false)
	var made int64
	reached := func(call int64) bool {
		for ; made < call; made++ {
			select {
			case <-g.past.matched:
			case <-ctx.Done():
				return false
			}
		}
		return true
	}
	for i := range g.past.Events {
		event := &g.past.Events[i]
		if event.Kind != journal.Answered {
			continue
		}
		answer := reply{result: event.Value}
		if event.Thrown && json.Unmarshal(event.Value, &answer.failure) != nil {
			g.refuse(internalf("the answer to call %d cannot be read", event.Call))
			return
		}
		if !reached(event.Call) {
			return
		}
		g.send(event.Call, answer)
	}
	if reached(int64(len(g.past.Calls))) && !g.past.replayOnly {
		g.clock.set(g.past.Spent.Wall)
	}
}

// skipOutput gives the part of the text that follows what the run has printed before.
func (p *past) skipOutput(offset int64, text []byte) ([]byte, error) {
	if p.recording != nil {
		return nil, nil // the whole output is compared at the end
	}
	fresh, agrees := beyondOld(p.output, offset, text)
	if !agrees || len(fresh) > 0 && p.replayOnly && p.endedItself() {
		return nil, diverged("its output differs after byte %d", offset)
	}
	return fresh, nil
}

// endedItself reports whether the script came to its own end, which a replay must then reach too.
func (p *past) endedItself() bool {
	status := Status(p.Status())
	return status == OK || status == Failed || p.recording != nil
}

func (g *gateway) relivedPast() bool {
	return g.ledger.calls() >= int64(len(g.past.Calls)) && g.printed >= int64(len(g.past.output))
}

func (g *gateway) stopAtEndOfPast() error {
	if p := g.past; p != nil && p.replayOnly && !p.endedItself() && g.relivedPast() {
		return errEndOfPast
	}
	return nil
}

// judgePast compares the end of a guest that had a past to relive with what the journal says.
func (g *gateway) judgePast(result *Result, err error) error {
	if g.past.recording != nil {
		return compareEnd(g.past.recording, result, err)
	}
	status := statusOf(err)
	ownEnd := status == OK || status == Failed
	if !g.relivedPast() {
		if ownEnd || errors.Is(err, errEndOfPast) {
			return diverged("it ended early")
		}
		return err
	}
	if !g.past.replayOnly || errors.Is(err, ErrDiverged) || g.past.endedItself() && !ownEnd {
		return err
	}
	recorded, ending := Recorded(g.past.Run)
	if !g.past.endedItself() {
		result.Pending, result.Usage = recorded.Pending, recorded.Usage
		return ending
	}
	if status != recorded.Status || !bytes.Equal(result.Value, recorded.Value) {
		return diverged("its result differs")
	}
	return err
}

// Recorded gives the end of a run as its journal has it, without the output. An unfinished run counts as cancelled.
func Recorded(run *journal.Run) (*Result, error) {
	result := &Result{RunID: run.ID, Status: Cancelled, Writes: run.Writes(), Pending: run.Pending(), Labels: run.Labels()}
	if run.End == nil {
		return result, &Error{Status: Cancelled, Message: "the journal ends here: the run is in progress, or its host has died"}
	}
	var conclusion journal.Conclusion
	_ = json.Unmarshal(run.End.Value, &conclusion) // an erased run has none
	used := run.End.Used
	result.Status, result.Usage = Status(run.End.Status), Usage{used.Fuel, used.Memory, used.Wall, used.Calls}
	if result.Status != OK {
		return result, &Error{Status: result.Status, Budget: run.End.Exhausted, Message: conclusion.Error}
	}
	if conclusion.Result != "" {
		result.Value = json.RawMessage(conclusion.Result)
	}
	return result, nil
}

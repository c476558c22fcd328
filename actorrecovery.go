package effc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/runner"
)

// Before a call's first write of the host's, its run is noted in the record as pending. Whoever owns the actor next finds
// the state that the call began with and the answers that it had, and so takes it to its end without repeating a write.

// What is kept of calls that have ended.
const (
	receiptLife   = 24 * time.Hour
	mostFailures  = 16
	failureLength = 2 << 10
)

// catchUp ends the pending call, if there is one. It fails if that has to wait; for the holder of its key, as it did.
func (a *activation) catchUp(ctx context.Context, caller runConfig, key string) (*Result, error) {
	pending := a.record.Pending
	if pending == nil {
		return nil, nil
	}
	config := runConfig{grant: grant{handlers: caller.handlers}}
	result, err := a.resume(ctx, config, false)
	switch {
	case a.known && a.record.Pending == nil:
		return nil, nil
	case !a.known:
		// A creation that failed has deleted the actor, or else the store has failed.
		if err := a.own(ctx); err != nil || a.record.Pending == nil {
			return nil, err
		}
	case StatusOf(err) == StatusWaiting && (key == "" || key != pending.Key):
		waits := fmt.Errorf("%w, which is run %s", ErrActorWaiting, pending.Run)
		return &Result{Status: StatusWaiting, Pending: result.Pending, Labels: result.Labels}, withStatus(StatusWaiting, waits)
	case StatusOf(err) == StatusWaiting:
		return result, err
	}
	return nil, withStatus(StatusOf(err), fmt.Errorf("the call was not begun, since an earlier one could not be ended: %w", err))
}

// resume goes on with the pending call. Unless it insists, it leaves one whose questions are all still open.
func (a *activation) resume(ctx context.Context, config runConfig, insist bool) (result *Result, err error) {
	// The former owner may still add to the journal, until its next write is fenced.
	const attempts = 5
	for range attempts {
		if result, err = a.takeUp(ctx, config, insist); !is[*runner.InputError](err) || !errors.Is(err, journal.ErrConflict) {
			return result, err
		}
	}
	return nil, withStatus(StatusBusy, err)
}

func (a *activation) takeUp(ctx context.Context, config runConfig, insist bool) (*Result, error) {
	call := *a.record.Pending
	abandon := func(result *Result, cause error) (*Result, error) {
		failed := a.newChange()
		failed.Labels.Received, failed.Labels.Present = failed.Labels.Received.Union(result.Labels), failed.Labels.Present.Union(result.Labels)
		return result, cmp.Or(a.fail(ctx, &failed, call, result, cause, true, true), cause)
	}
	interrupted := func(why string) (*Result, error) {
		cause := runner.Ending(StatusFailed, "", errors.New("the call was interrupted after it had begun to write, and cannot go on: "+why))
		return abandon(&Result{RunID: call.Run, Status: StatusFailed}, cause)
	}
	if a.host.journal == nil {
		return interrupted("the host keeps no journal")
	}
	run, err := a.host.journal.ReadWhole(ctx, call.Run)
	switch {
	case errors.Is(err, journal.ErrNotFound), errors.Is(err, journal.ErrErased):
		return interrupted(err.Error())
	case err != nil:
		return nil, err
	case !run.Resumable() && run.Status() != string(StatusOK):
		return abandon(runner.Recorded(run))
	case !run.Resumable() || run.Stateful:
		return interrupted("it held handles or state that only its own process had")
	case !insist && run.Status() == string(StatusWaiting) && len(run.Pending()) > 0:
		return runner.Recorded(run)
	}
	return a.goOn(ctx, call, run, config)
}

func (a *activation) goOn(ctx context.Context, call storedCall, run *journal.Run, config runConfig) (_ *Result, err error) {
	var program *Program
	if call.Step == runner.Call {
		err = a.loadProgram(ctx)
	} else if program, err = a.host.programOf(ctx, run); err == nil {
		defer program.Close()
	}
	if err != nil {
		return nil, err
	}
	t := a.newTurn(call, cmp.Or(program, a.program), config)
	t.Past, t.ctx = run, ctx
	// Taking up the run stops whoever else has it.
	if err := t.stillOwner(a.system.term); err != nil {
		return nil, err
	}
	if t.request, err = t.program.resumption(ctx, run, t.config); err == nil {
		err = t.restage(ctx, run)
	}
	if err != nil {
		result, _ := runner.Recorded(run)
		if result.Status, result.Pending = StatusOf(err), nil; result.Status == StatusInternal {
			return nil, err
		}
		return t.conclude(ctx, result, err)
	}
	return t.take(ctx)
}

// endRun closes the journal of a call that will never go on.
func (a *activation) endRun(ctx context.Context, run, reason string) {
	if j := a.host.journal; j != nil {
		_ = j.End(ctx, run, a.host.principal(""), string(StatusFailed), reason) // nothing can resume it without its actor anyway
	}
}

// fail stores that a call has failed, if it could otherwise be made again or would go unnoticed. Nothing that the script
// has changed is in the change.
func (a *activation) fail(ctx context.Context, c *change, call storedCall, result *Result, cause error, changed, resumed bool) error {
	held := a.record.Pending
	unheard := call.awaitsRecord() || resumed
	failure := ActorFailure{
		Actor: a.name, Scope: a.host.tenant.Name, At: time.Now().UTC(), Entry: cmp.Or(call.Entry, string(call.Step)), Input: call.Input,
		Alarm: call.Alarm, From: call.From.Name, Status: StatusOf(cause), Error: wire.Clip(cause.Error(), failureLength),
	}
	if result != nil {
		failure.RunID = result.RunID
	}
	var err error
	switch {
	case call.Step == runner.Create && held != nil:
		err = a.delete(ctx)
	case call.Step == runner.Create, held == nil && !unheard && !changed:
		return nil
	default:
		if held == nil {
			call.Key = ""
		}
		if c.Alarms = withoutAlarm(c.Alarms, call.Alarm); unheard {
			c.addFailure(failure)
			c.Labels.Present = c.Labels.Present.Union(call.Sent)
		}
		if err = a.noteEnd(context.WithoutCancel(ctx), c, call, result, cause); err == nil {
			err = a.save(ctx, c)
		}
	}
	// Only an owner may end the run, and only the store can say that this is one.
	if err == nil && held != nil {
		a.endRun(ctx, held.Run, cause.Error())
	}
	if err == nil && unheard {
		a.system.report(failure)
	}
	return err
}

func (c *change) addFailure(failure ActorFailure) {
	c.Failures = append(slices.Clone(c.Failures[max(len(c.Failures)-mostFailures+1, 0):]), failure)
}

func (s *actorSystem) report(failure ActorFailure) {
	if s.onFailure != nil {
		s.onFailure(failure)
	}
}

func shownInput(input []byte) string { return wire.Clip(string(input), failureLength) }

// receipt is the end of a call that had an idempotency key.
type receipt struct {
	Request string          `json:"request"`
	Run     string          `json:"run,omitempty"`
	Status  Status          `json:"status"`
	Value   json.RawMessage `json:"value,omitempty"`
	Error   string          `json:"error,omitempty"`
	Budget  string          `json:"budget,omitempty"`
	Writes  []Write         `json:"writes,omitempty"`
	Labels  Labels          `json:"labels,omitempty"`
}

type expiry struct {
	Key string    `json:"key"`
	At  time.Time `json:"at"`
}

// requestDigest is the same for inputs that differ only in their spaces.
func requestDigest(entry string, input json.RawMessage) string {
	text := []byte(input)
	if len(input) == 0 || string(input) == "null" {
		text = []byte("{}\n")
	} else if json.Valid(input) {
		text = compactJSON(input)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %s", entry, text)))
}

// recall gives the end of the call that had the key, or nothing.
func (a *activation) recall(ctx context.Context, call storedCall) (*Result, error) {
	stored, err := a.item(ctx, new(change), receiptItem+call.Key)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	var r receipt
	if err := json.Unmarshal(stored, &r); err != nil {
		return nil, fmt.Errorf("the receipt of the key %q is damaged: %w", call.Key, err)
	}
	if r.Request != call.Request {
		return nil, invalidf("the idempotency key %q %w", call.Key, ErrKeyReused)
	}
	result := &Result{RunID: r.Run, Status: r.Status, Value: r.Value, Writes: r.Writes, Labels: r.Labels, Repeated: true}
	if r.Status != StatusOK {
		return result, runner.Ending(r.Status, effects.Resource(r.Budget), errors.New(r.Error))
	}
	return result, nil
}

// addReceipt also removes up to two that have expired, so that they never pile up.
func (a *activation) addReceipt(ctx context.Context, c *change, call storedCall, result *Result, ending error) error {
	const listedWrites = 100
	r := receipt{Request: call.Request, Status: StatusOf(ending)}
	if result != nil {
		r.Run, r.Value, r.Labels, r.Writes = result.RunID, result.Value, result.Labels, result.Writes[:min(len(result.Writes), listedWrites)]
	}
	if ending != nil {
		r.Value, r.Error = nil, wire.Clip(ending.Error(), failureLength)
	}
	if spent, ok := errors.AsType[*RunError](ending); ok {
		r.Budget = spent.Budget
	}
	place := func(number int64) string { return expiryItem + strconv.FormatInt(number, 10) }
	for last := min(c.Expired+2, c.Receipts); c.Expired < last; c.Expired++ {
		var oldest expiry
		stored, err := a.item(ctx, c, place(c.Expired))
		if err != nil {
			return err
		}
		if json.Unmarshal(stored, &oldest) == nil && time.Now().Before(oldest.At) {
			break
		}
		if err := errors.Join(a.setItem(ctx, c, receiptItem+oldest.Key, nil), a.setItem(ctx, c, place(c.Expired), nil)); err != nil {
			return err
		}
	}
	c.Receipts++
	return errors.Join(
		a.setItem(ctx, c, receiptItem+call.Key, compactJSON(r)),
		a.setItem(ctx, c, place(c.Receipts-1), compactJSON(expiry{call.Key, time.Now().Add(receiptLife).UTC().Truncate(time.Second)})),
	)
}

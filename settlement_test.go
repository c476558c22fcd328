package effc_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
)

func outcomes(writes []effc.Write) string {
	var words []string
	for _, write := range writes {
		words = append(words, write.Operation+" "+string(write.Outcome))
	}
	return strings.Join(words, ", ")
}

func TestAWriteWhoseResultCannotBeEncodedIsListed(t *testing.T) {
	pay := effc.Op("pay", func(context.Context, struct{}) (float64, error) { return math.NaN(), nil })
	reflected := effc.Effect("bank", pay)
	// The second is what bindgen writes.
	for _, bank := range []effc.Handler{reflected, effc.Implement(reflected.Signature(), pay)} {
		program := compile(t, newHost(t, effc.WithHandlers(bank)), "@import(\"bank\")\ntry { bank.pay().toString() } catch (e: HostError) { e.code }")
		result := ends(t, effc.StatusOK, "invalid_answer")(program.Run(t.Context(), nil))
		if got := outcomes(result.Writes); got != "bank.pay completed" {
			t.Errorf("got %q", got)
		}
	}
}

func TestARefusalStandsUnderAnyContract(t *testing.T) {
	o := newOffice(t)
	host := o.host(t, asks)
	result := suspended(t, host, addressed("a"))
	succeed(t, host.Deny(t.Context(), result.Pending[0].ID))
	ends(t, effc.StatusOK, "denied")(o.host(t, "{}").Resume(t.Context(), result.RunID))
	o.wantLetters(t)
}

func TestTheFailureOfOnAskIsReported(t *testing.T) {
	program, down := compile(t, newOffice(t).host(t, asks), postEach), errors.New("chat is down")
	_, err := program.Run(t.Context(), addressed("a"), effc.OnAsk(func(context.Context, effc.Pending) (bool, error) { return false, down }))
	if wantError(t, err, effc.StatusWaiting, "asking failed: chat is down"); !errors.Is(err, down) {
		t.Errorf("%v does not wrap the cause", err)
	}
	_, err = program.Run(t.Context(), addressed("a"), effc.OnAsk(func(context.Context, effc.Pending) (bool, error) { panic("bug") }))
	wantError(t, err, effc.StatusWaiting, "panic: bug")
}

func TestAWriteIsSettledAfterItsRunHasEnded(t *testing.T) {
	o, ctx := newOffice(t), t.Context()
	o.after = func(ctx context.Context, _ string) error { <-ctx.Done(); return ctx.Err() }
	host := o.host(t, "{}", effc.WithBudget(func(b *effc.Budget) { b.Wall = 2 * time.Second }))
	result := ends(t, effc.StatusExhausted, "")(compile(t, host, postEach).Run(ctx, addressed("a")))
	id := journal.CallID(result.RunID, 1)
	wantError(t, host.Settle(ctx, id, journal.Retry, nil), effc.StatusInvalid, "cannot go on")
	succeed(t, host.Settle(ctx, id, journal.Completed, nil))
	wantError(t, host.Settle(ctx, id, journal.Failed, nil), effc.StatusInvalid, "not pending")
	if got := outcomes(ends(t, effc.StatusExhausted, "")(host.Resume(ctx, result.RunID)).Writes); got != "post.send completed" {
		t.Errorf("got %q", got)
	}
}

func TestAChildsWritesAreListedAndNotRepeated(t *testing.T) {
	o, ctx := newOffice(t), t.Context()
	o.after = func(_ context.Context, to string) error { return map[string]error{"b": effects.ErrOutcomeUnknown}[to] }
	host := newHost(t, o.journal(t), effc.WithHandlers(o.handler()), withContract(t,
		"handlers: {spawn: {spawn: {}}}\nauto_import: true\nbudget: {children: 5}\nallow: {spawn.*: {}, post.*: {}}"))
	program := compile(t, host, `spawn.run("""post.send("a"); post.send("b")""", "allow: {post.*: {}}").status`)
	result := ends(t, effc.StatusWaiting, "")(program.Run(ctx, nil))
	if got := outcomes(result.Writes); got != "spawn.run unknown, post.send completed, post.send unknown" {
		t.Fatalf("got %q", got)
	}
	if again := ends(t, effc.StatusWaiting, "")(host.Resume(ctx, result.RunID)); !slices.Equal(again.Writes, result.Writes) {
		t.Errorf("the journal has %v", again.Writes)
	}
	child, err := host.Journal().Read(ctx, result.Writes[2].Run)
	if succeed(t, err); child.Status() != string(effc.StatusCancelled) {
		t.Errorf("the child is %s", child.Status())
	}
	succeed(t, host.Settle(ctx, journal.CallID(child.ID, 2), journal.Failed, nil))
	for _, untrue := range []journal.Outcome{journal.Retry, journal.Failed} {
		wantError(t, host.Settle(ctx, result.Pending[0].ID, untrue, nil), effc.StatusInvalid, "(post.send) is completed")
	}
	const given = `{"status":"failed","result":null,"output":"","error":"interrupted","fuel":0}`
	succeed(t, host.Settle(ctx, result.Pending[0].ID, journal.Completed, json.RawMessage(given)))
	if got := outcomes(ends(t, effc.StatusOK, "failed")(host.Resume(ctx, result.RunID)).Writes); got != "spawn.run completed, post.send completed" {
		t.Errorf("got %q", got)
	}
	o.wantLetters(t, "a", "b")
}

func TestAHandlersFurtherStepsAreOnRecord(t *testing.T) {
	o, ctx := newOffice(t), t.Context()
	o.after = func(ctx context.Context, to string) error {
		if to == "abroad" {
			return &effects.Denied{Reason: "not by this office"}
		}
		return effects.CallOf(ctx).Recheck("send", json.RawMessage(`{"to":"`+to+`2"}`))
	}
	host := o.host(t, "{when: args.to != context.foe}", effc.WithContext(map[string]string{"foe": "b2"}))
	result := ends(t, effc.StatusOK, "a denied denied")(compile(t, host, postEach).Run(ctx, addressed("a", "b", "abroad")))
	ends(t, effc.StatusOK, "a denied denied")(host.Replay(ctx, result.RunID))
	run, err := host.Journal().Read(ctx, result.RunID)
	succeed(t, err)
	var steps []string
	for _, event := range run.Events {
		if event.Kind == journal.Rechecked {
			steps = append(steps, string(event.Decision)+string(event.Value))
		}
	}
	if want := []string{`allow{"to":"a2"}`, `deny{"to":"b2"}`, "deny"}; !slices.Equal(steps, want) {
		t.Errorf("got %q", steps)
	}
	if start := run.Lines(true)[0]; string(start.Context) != `{"foe":"b2"}` || start.ContractFile == "" || run.Lines(false)[0].Context != nil {
		t.Errorf("the export starts with %+v", start)
	}
}

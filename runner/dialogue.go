package runner

import (
	"bytes"
	"context"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/journal"
)

// Dialogue joins runs, each of whose scripts is that of the last good one with more at its end. A new guest repeats the
// old calls and output, which are compared with the dialogue's and go no further: the rest of the gateway, the handlers
// and the journal see a run that begins where the last one ended. All the runs share their accounts and handles.
// Only one may be in progress at a time.
type Dialogue struct {
	decider *effects.Decider
	scope   effects.Scope
	// told is what the runs that ended well did, and answered also holds the answers of those that did not.
	told     transcript
	answered []*journal.Call
}

// NewDialogue starts a dialogue whose runs are counted against a policy.
func NewDialogue(policy effects.Policy) *Dialogue {
	return &Dialogue{decider: effects.NewDecider(policy)}
}

// Close closes what handlers hold for the dialogue.
func (d *Dialogue) Close() error { return d.scope.Close() }

// transcript is all that has passed between a guest and its host.
type transcript struct {
	calls   []wire.Call
	answers []sentAnswer
	output  []byte
}

// sentAnswer is a frame that answers the call of some number.
type sentAnswer struct {
	call  int64
	frame []byte
}

// turn is one run of a dialogue. Any other run has a nil one.
type turn struct {
	dialogue *Dialogue
	// told is the dialogue's as it was at the start, since a handler that is stuck may outlive the run.
	told transcript
	// repeated counts the old calls that the guest has made again, and matched gets a token for each.
	repeated int
	matched  chan struct{}
	// fresh is what is new. g.reading guards its calls and output, and g.sending its answers and labelled.
	fresh    transcript
	labelled []*journal.Call
}

func (g *gateway) joinDialogue(d *Dialogue) {
	g.turn = &turn{dialogue: d, told: d.told, matched: make(chan struct{}, len(d.told.calls))}
	g.decider, g.scope = d.decider, &d.scope
}

// offset is the difference between the guest's number for a call and the run's.
func (t *turn) offset() int64 {
	if t == nil {
		return 0
	}
	return int64(len(t.told.calls))
}

func notRepeated(what string) *Error {
	return internalf("%w: the earlier input now %s, so nothing new was run", ErrDiverged, what)
}

// repeats takes an old call, or else gives a new one the run's number for it.
func (t *turn) repeats(c *call, printed int64) (old bool, _ error) {
	if t == nil {
		return false, nil
	}
	if t.repeated == len(t.told.calls) {
		if printed < int64(len(t.told.output)) {
			return false, notRepeated("prints less")
		}
		c.id -= t.offset()
		t.fresh.calls = append(t.fresh.calls, wire.Call{Operation: c.Operation, Line: c.Line, Args: bytes.Clone(c.Args)})
		return false, nil
	}
	was := t.told.calls[t.repeated]
	if t.repeated++; c.id != int64(t.repeated) || was.Operation != c.Operation || was.Line != c.Line || !bytes.Equal(was.Args, c.Args) {
		return true, notRepeated("makes another call than it did, to " + was.Operation)
	}
	t.matched <- struct{}{}
	return true, nil
}

// unprinted drops the old output from a text that starts at an offset.
func (t *turn) unprinted(offset int64, text []byte) ([]byte, error) {
	fresh, agrees := beyondOld(t.told.output, offset, text)
	if !agrees || len(fresh) > 0 && t.repeated < len(t.told.calls) {
		return nil, notRepeated("prints something else")
	}
	t.fresh.output = append(t.fresh.output, fresh...)
	return fresh, nil
}

// repeatAnswers sends the old answers in their order, and then releases g.sending.
func (g *gateway) repeatAnswers(ctx context.Context) {
	defer g.sending.Unlock()
	var made int64
	for _, answer := range g.turn.told.answers {
		for ; made < answer.call; made++ {
			select {
			case <-g.turn.matched:
			case <-ctx.Done():
				return
			}
		}
		_, _ = g.conn.Write(answer.frame) // a guest that has gone is noticed by the reader
	}
}

func (t *turn) keepFrame(call int64, frame []byte) {
	if t != nil {
		t.fresh.answers = append(t.fresh.answers, sentAnswer{call, frame})
	}
}

func (t *turn) keepLabels(c *call, answer reply) {
	if t != nil && c.marks != nil && c.verdict == effects.Allow {
		made := &journal.Event{Operation: c.Operation, Line: c.Line, Value: bytes.Clone(c.canonical)}
		given := &journal.Event{Kind: journal.Answered, Labels: answer.labels, Found: answer.found}
		t.labelled = append(t.labelled, &journal.Call{Event: made, Allowed: made, Answer: given})
	}
}

// endTurn judges the end of a run. Only one that has ended well is repeated by the next.
func (g *gateway) endTurn(err error) error {
	if t := g.turn; err == nil && (t.repeated < len(t.told.calls) || g.printed < int64(len(t.told.output))) {
		return notRepeated("ends early")
	}
	return err
}

// keepTurn follows the guest's death, so that no answer is still being written to it.
func (g *gateway) keepTurn(err error) {
	t := g.turn
	if t == nil {
		return
	}
	g.sending.Lock()
	defer g.sending.Unlock()
	if t.dialogue.answered = append(t.dialogue.answered, t.labelled...); err == nil {
		told := &t.dialogue.told
		told.calls, told.answers = append(told.calls, t.fresh.calls...), append(told.answers, t.fresh.answers...)
		told.output = append(told.output, t.fresh.output...)
	}
}

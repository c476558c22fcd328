package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
)

// A call that needs a person always begins by waiting live. Once the run has had nothing else to do for a moment, it
// is suspended if it can be. So calls in progress finish first, and overlapping calls are asked about together.

const (
	// lullTime is how long a guest has to send another call before its run is suspended.
	lullTime = 40 * time.Millisecond
	// replyPoll is how often a run that waits live looks for a reply in the journal.
	replyPoll = 100 * time.Millisecond
	// maxRepeats bounds how often one process repeats an idempotent write before it asks an operator.
	maxRepeats  = 2
	repeatPause = 100 * time.Millisecond
)

// question is a call that waits for a person.
type question struct {
	journal.Pending
	call int64
	// awaited says that the guest does nothing meanwhile, and asking that the host's Ask has the question.
	awaited, asking bool
	announced       sync.Once
}

// lull runs under the ledger's lock.
func (g *gateway) lull(lull bool) {
	if g.clock.run(!lull); !lull {
		return
	}
	changes, delay := g.ledger.changes, lullTime
	for _, q := range g.ledger.waiting {
		if q.asking {
			return
		}
		if q.awaited {
			delay = 0
		}
	}
	time.AfterFunc(delay, func() {
		var unchanged, stateful bool
		g.ledger.with(func() { unchanged, stateful = g.ledger.changes == changes && !g.ledger.over(), g.ledger.stateful })
		if unchanged {
			g.suspend(stateful || g.scope.Used())
		}
	})
}

func (g *gateway) suspend(stateful bool) {
	if !stateful || g.evidence == nil || g.request.Parent != "" {
		g.refuse(&Error{Status: Waiting})
		return
	}
	for _, q := range g.ledger.questions() {
		if g.request.Announce != nil {
			q.announced.Do(func() { g.request.Announce(q.Pending) })
		}
	}
}

// explainWait says what a suspended run waits for. A child cannot go on later, so it ends instead.
func (g *gateway) explainWait(ending *Error) (pending []journal.Pending) {
	var needs []string
	for _, q := range g.ledger.questions() {
		need := "%s (line %d) needs approval"
		if q.Needs == journal.Settlement {
			need = "nobody knows whether %s (line %d) took effect"
		}
		pending, needs = append(pending, q.Pending), append(needs, fmt.Sprintf(need, q.Operation, q.Line))
	}
	if ending.cause != nil {
		needs = append(needs, "asking failed: "+g.request.Policy.Secrets.Text(ending.cause.Error()))
	}
	if g.request.Parent != "" {
		ending.Status, pending, needs = Cancelled, nil, append(needs, "a child cannot wait")
	} else if g.evidence == nil {
		needs = append(needs, "without a journal the run cannot be resumed")
	}
	ending.Message = strings.Join(needs, "; ")
	return pending
}

// seekApproval leaves the call allowed or refused.
func (g *gateway) seekApproval(ctx context.Context, c *call) error {
	asked := c.event(journal.Asked)
	asked.Value, asked.Detail = c.canonical, &journal.Detail{
		Contract: g.request.Policy.Digest(), Expires: journal.MomentOf(time.Now().Add(g.request.Journal.Patience())),
	}
	var reply *journal.Event
	var err error
	switch standing := c.standing(journal.Asked); {
	case standing != nil && stillAsks(standing, &asked):
		asked, reply = *standing, c.earlier.Reply
	case g.request.Parent != "" && g.request.Ask == nil:
		reply = &journal.Event{Kind: journal.Refused}
	default:
		err = g.commit(asked, journal.Committed)
	}
	if err == nil && reply == nil {
		reply, err = g.await(ctx, c, &asked)
	}
	switch {
	case err != nil:
		return err
	case reply == nil:
		c.verdict, c.refusal = effects.Deny, &effects.Denied{Reason: c.Operation + " is denied: nobody approved it in time"}
	case reply.Kind == journal.Refused:
		c.verdict, c.refusal = effects.Deny, notApproved(c)
	default:
		g.decide(c, true)
	}
	return g.record(c.decision(journal.Decided))
}

func notApproved(c *call) error {
	return &effects.Denied{Reason: c.Operation + " is denied: it was not approved"}
}

// standing gives the question that an earlier process left, if it is of the kind.
func (c *call) standing(kind journal.Kind) *journal.Event {
	if c.earlier == nil || c.earlier.Question == nil || c.earlier.Question.Kind != kind {
		return nil
	}
	return c.earlier.Question
}

// stillAsks reports whether an earlier question is today's: the same arguments under the same contract, in time.
func stillAsks(earlier, today *journal.Event) bool {
	return earlier.Contract == today.Contract && bytes.Equal(earlier.Value, today.Value) && time.Now().Before(earlier.Expires.Time())
}

// await gives a person's reply to a question, or nil if that expires.
func (g *gateway) await(ctx context.Context, c *call, event *journal.Event) (*journal.Event, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	q := &question{Pending: journal.PendingOf(g.id, event), call: c.id, awaited: c.awaited}
	q.Args = bytes.Clone(q.Args) // the host may do as it likes with its copy
	var expired <-chan time.Time
	told := make(chan verdict, 1)
	if q.Needs == journal.Approval {
		expired = time.After(time.Until(q.Expires))
		if q.asking = g.request.Ask != nil; q.asking {
			go g.ask(ctx, q.Pending, told)
		}
	}
	defer g.ledger.wait(q)()
	poll := time.NewTicker(replyPoll)
	defer poll.Stop()
	for {
		var live *verdict
		select {
		case <-ctx.Done():
			return nil, errOver
		case <-expired:
			return nil, nil
		case <-poll.C:
		case given := <-told:
			live = &given
		}
		switch reply, err := g.evidence.TakeReply(c.id); {
		case err != nil:
			return nil, unrecorded(err)
		case reply != nil && (reply.Kind == journal.Settled) == (q.Needs == journal.Settlement) && (live == nil || live.approved):
			return reply, nil
		case live != nil:
			return g.recordVerdict(c, *live)
		}
	}
}

// verdict is the answer of the host's Ask.
type verdict struct {
	approved bool
	err      error
}

func (g *gateway) ask(ctx context.Context, pending journal.Pending, told chan<- verdict) {
	given := verdict{err: errors.New("its goroutine exited")}
	defer func() {
		if value := recover(); value != nil {
			given.err = fmt.Errorf("panic: %v", value)
		}
		told <- given
	}()
	given.approved, given.err = g.request.Ask(ctx, pending)
}

// recordVerdict suspends the run if the host could not ask, since the question may still be answered another way.
func (g *gateway) recordVerdict(c *call, given verdict) (*journal.Event, error) {
	if given.err != nil {
		g.refuse(&Error{Status: Waiting, cause: given.err})
		return nil, errOver
	}
	reply := journal.Event{Kind: journal.Refused, Call: c.id, Detail: &journal.Detail{By: g.request.By}}
	if given.approved {
		reply.Kind = journal.Approved
	}
	return &reply, g.commit(reply, journal.Committed)
}

// resolve keeps a write of unknown outcome from the script, which might make it again. An idempotent one is repeated
// under its key, and any other waits for an operator. A reply that has no failure stands for an earlier process's.
func (g *gateway) resolve(ctx context.Context, c *call, answer reply) (reply, error) {
	inherited := answer.outcome == journal.Unknown && answer.failure == nil
	for repeats := 0; c.changesWorld && (inherited || answer.doubtful && answer.ending == nil); repeats++ {
		settlement, err := g.seekSettlement(ctx, c, inherited, repeats)
		if err != nil {
			return answer, err
		}
		if inherited = false; settlement.Outcome == journal.Completed {
			return g.checkAnswer(c, settlement.Value), nil
		}
		if settlement.Outcome == journal.Failed {
			return g.failed(&effects.HostError{Code: codeSettled, Message: c.Operation + " did not take effect"}), nil
		}
		if err := g.stillAllowed(c); err != nil {
			return g.failed(err), nil
		}
		if answer, err = g.perform(ctx, c); err != nil {
			return answer, err
		}
		// That a repeat failed says nothing of the attempt before it, unless an operator has.
		if settlement.Kind != journal.Settled && answer.outcome == journal.Failed {
			answer.outcome, answer.doubtful = journal.Unknown, true
		}
	}
	return answer, nil
}

func (g *gateway) seekSettlement(ctx context.Context, c *call, inherited bool, repeats int) (*journal.Event, error) {
	standing := inherited && c.standing(journal.Doubted) != nil
	if standing && c.earlier.Reply != nil {
		return c.earlier.Reply, nil
	}
	if c.bound.idempotent && repeats < maxRepeats && g.stillAllowed(c) == nil {
		select {
		case <-time.After(time.Duration(repeats) * repeatPause):
		case <-ctx.Done():
		}
		if ctx.Err() == nil {
			return &journal.Event{Outcome: journal.Retry}, nil
		}
	}
	if ctx.Err() != nil {
		return nil, errOver
	}
	doubted := c.event(journal.Doubted)
	if doubted.Value = c.canonical; !standing {
		if err := g.commit(doubted, journal.Committed); err != nil {
			return nil, err
		}
	}
	return g.await(ctx, c, &doubted)
}

// stillAllowed judges the repeat of a write by today's rules. The call has been approved and counted already, so a
// decider that has counted nothing judges it.
func (g *gateway) stillAllowed(c *call) error {
	if c.refusal != nil {
		return c.refusal
	}
	attempt := effects.Attempt{Operation: c.Operation, Args: c.canonical, Approved: true}
	if decision := effects.NewDecider(g.request.Policy).Decide(attempt); decision.Verdict != effects.Allow {
		return &effects.Denied{Reason: decision.Reason}
	}
	return nil
}

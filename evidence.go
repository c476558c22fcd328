package effc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/effc/effc/journal"
)

// Pending is a call that waits for a person: to approve it, or to settle a write of unknown outcome.
type Pending = journal.Pending

// journalKeyFile is in the state directory.
const journalKeyFile = "journal.key"

// WithJournal records every run in a store, such as that of package journal/sqlite, so that it can be audited,
// replayed and resumed. Unless an option says otherwise, it is signed with a key in the state directory.
// The caller keeps the duty to close the store.
func WithJournal(store journal.Store, options ...journal.Option) HostOption {
	return hostOption(func(c *hostConfig) {
		c.journal = func(h *Host) (*journal.Journal, error) {
			if store == nil {
				return nil, errors.New("the journal's store is nil")
			}
			h.measure(store, "the journal's store")
			var defaults []journal.Option
			if h.stateDir.missing == nil {
				defaults = append(defaults, journal.KeyFile(filepath.Join(h.stateDir.path, journalKeyFile)))
			}
			return journal.New(store, append(defaults, options...)...), nil
		}
	})
}

// OnAsk approves or refuses calls while their run waits, which takes none of its wall budget. It may be called
// concurrently, and should return once its context is done. If it fails, the run is suspended as it is without one,
// with an error that wraps the failure.
func OnAsk(ask func(context.Context, Pending) (approved bool, err error)) Option {
	return grantOption(func(g *grant) { g.ask = ask })
}

// OnWait is told of each call that a run waits for without being suspended, because it holds handles or state.
// The run goes on when Approve, Deny or Settle is called, in any process that shares the journal.
func OnWait(announce func(Pending)) Option {
	return grantOption(func(g *grant) { g.announce = announce })
}

// WithPrincipal names, for the evidence, who authorises runs and gives approvals. The default is the process's user.
func WithPrincipal(name string) Option {
	return grantOption(func(g *grant) { g.principal = name })
}

// WithNote keeps JSON with a run's evidence, for a later process that has to set up a host to resume it.
// See journal.Origin.
func WithNote(note json.RawMessage) RunOption {
	return runOption(func(c *runConfig) { c.note = note })
}

// WithRunID gives a run a name that journal.NewRunID has made earlier, such as when the run was queued.
// A journal takes each name once.
func WithRunID(id string) RunOption {
	return runOption(func(c *runConfig) {
		if c.id = id; !journal.IsRunID(id) {
			c.fault = errors.Join(c.fault, fmt.Errorf("%.80q is not the name of a run", id))
		}
	})
}

func (h *Host) principal(chosen string) string {
	return cmp.Or(chosen, h.own.principal, os.Getenv("USER"), os.Getenv("USERNAME"), "uid "+strconv.Itoa(os.Getuid()))
}

// Journal gives the evidence of the host's runs. It is nil without WithJournal.
func (h *Host) Journal() *journal.Journal { return h.journal }

// Approve lets a pending call be made, once, when its run is resumed.
func (h *Host) Approve(ctx context.Context, pendingID string) error {
	return h.withJournal(func(j *journal.Journal) error { return j.Approve(ctx, pendingID, h.principal("")) })
}

// Deny has a pending call throw Denied when its run is resumed.
func (h *Host) Deny(ctx context.Context, pendingID string) error {
	return h.withJournal(func(j *journal.Journal) error { return j.Deny(ctx, pendingID, h.principal("")) })
}

// Settle says what became of a write of unknown outcome. If it is journal.Completed, the script gets the result,
// which takes the same forms as a run's input. If it is journal.Failed, the script gets a HostError. With
// journal.Retry, the write is made again. Of a run that has ended for good, the outcome is only recorded.
// Of the options, only WithPrincipal applies.
func (h *Host) Settle(ctx context.Context, pendingID string, outcome journal.Outcome, result any, options ...RunOption) error {
	return h.withJournal(func(j *journal.Journal) (err error) {
		var encoded json.RawMessage
		if outcome == journal.Completed {
			if encoded, err = h.settledResult(ctx, pendingID, result); err != nil {
				return err
			}
		}
		return j.Settle(ctx, pendingID, h.principal(newRunConfig(options).principal), outcome, encoded)
	})
}

func (h *Host) settledResult(ctx context.Context, pendingID string, result any) (json.RawMessage, error) {
	encoded, err := encodeInput(result)
	if err != nil {
		return nil, invalidf("bad result: %w", err)
	}
	if len(encoded) == 0 {
		encoded = json.RawMessage("null")
	}
	run, pending, err := h.journal.Find(ctx, pendingID)
	if err != nil || pending.Needs != journal.Settlement || !run.Resumable() {
		return nil, err
	}
	program, err := h.programOf(ctx, run)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	if err := program.loaded.CheckAnswer(pending.Operation, encoded); err != nil {
		return nil, invalidf("give the result that the script is to get: %w", err)
	}
	return encoded, nil
}

func (h *Host) withJournal(work func(*journal.Journal) error) error {
	if h.journal == nil {
		return invalidf("the host keeps no journal; give it effc.WithJournal")
	}
	return work(h.journal)
}

// statusOfEvidence classifies the errors of package journal. It gives nothing for others.
func statusOfEvidence(err error) Status {
	for _, invalid := range []error{journal.ErrNotFound, journal.ErrNotPending, journal.ErrBadSettlement, journal.ErrErased} {
		if errors.Is(err, invalid) {
			return StatusInvalid
		}
	}
	if errors.Is(err, journal.ErrDamaged) {
		return StatusUnverified
	}
	return ""
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/userdir"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/sqlite"
)

// journalFile is in the state directory.
const journalFile = "journal.db"

// foldDelay is longer than a cached run, and ends while a new script is with Go's tools.
const foldDelay = 30 * time.Millisecond

// withJournal is withHost for a host that has the user's journal.
func (f *hostFlags) withJournal(work func(*effc.Host) error) error {
	return withUserJournal(func(recording effc.HostOption) error { return f.with(recording).withHost(work) })
}

// with gives the flags with further options.
func (f *hostFlags) with(options ...effc.HostOption) *hostFlags {
	extended := *f
	extended.limits = slices.Concat(f.limits, options)
	return &extended
}

// withUserJournal lends the option by which any number of hosts share the user's journal.
func withUserJournal(work func(effc.HostOption) error) error {
	state, err := userdir.State()
	if err != nil {
		return usagef("%w", err)
	}
	retention, retentionErr := ageFrom("EFFC_RETENTION", journal.DefaultRetention)
	patience, patienceErr := ageFrom("EFFC_APPROVAL_TTL", journal.DefaultPatience)
	if err := errors.Join(retentionErr, patienceErr); err != nil {
		return err
	}
	store := sqlite.New(filepath.Join(state, journalFile))
	// The file opens while the script loads. Whoever uses it first meets any error again.
	go func() { _ = store.Open(context.Background()) }()
	// All that was committed is safe without these two.
	defer func() { _ = store.Leave() }()
	defer time.AfterFunc(foldDelay, func() { _ = store.Fold(context.Background()) }).Stop()
	return work(effc.WithJournal(store, journal.KeepFor(retention), journal.ApproveWithin(patience)))
}

// withEvidence lends a host that has the journal and nothing else.
func withEvidence(work func(*effc.Host) error) error { return new(hostFlags).withJournal(work) }

func ageFrom(variable string, fallback time.Duration) (time.Duration, error) {
	text := os.Getenv(variable)
	if text == "" {
		return fallback, nil
	}
	age, err := parseAge(text)
	if err != nil {
		return 0, usagef("%s is %q: %w", variable, text, err)
	}
	return age, nil
}

// parseAge reads a Go duration, or a number of days.
func parseAge(text string) (time.Duration, error) {
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		if count, err := strconv.ParseUint(days, 10, 16); err == nil {
			text = strconv.FormatUint(count*24, 10) + "h"
		}
	}
	age, err := time.ParseDuration(text)
	if err != nil || age < 0 {
		return 0, errors.New("expected a duration such as 90m or 30d")
	}
	return age, nil
}

// runNote is what resume needs to set up the host that run had.
type runNote struct {
	Contract *string           `json:"contract,omitempty"`
	Budget   map[string]string `json:"budget,omitempty"`
}

func (f *hostFlags) note() (json.RawMessage, error) {
	note := runNote{Budget: f.amounts}
	if f.contract != nil {
		path, err := filepath.Abs(*f.contract)
		if err != nil {
			return nil, fileError("find", *f.contract, err)
		}
		note.Contract = &path
	}
	return json.Marshal(note)
}

// recall sets the flags that a run was given. A contract that has been named already stays.
func (f *hostFlags) recall(run *journal.Run) error {
	var note runNote
	origin, err := run.Origin()
	if err == nil && origin.Note != nil {
		err = json.Unmarshal(origin.Note, &note)
	}
	if f.contract == nil {
		f.contract = note.Contract
	}
	for name, amount := range note.Budget {
		err = errors.Join(err, f.limit(name, amount))
	}
	return err
}

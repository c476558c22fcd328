package natsstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/effc/effc/journal"
)

// The index of a tenant's runs is a set of subjects, which the server can list without reading a message:
//
//	run.TENANT.whole|erased.HOUR.START.RUN.ARTIFACT
const (
	whole  = "whole"
	erased = "erased"
	// mostHours is the longest period that is listed hour by hour, rather than with all the tenant's runs.
	mostHours = 48
)

func hourOf(micros int64) int64 { return micros / time.Hour.Microseconds() }

func (e evidence) entries(state string) string { return "run." + e.tenant + "." + state + "." }

func (e evidence) entry(state, run string, l link) string {
	return fmt.Sprintf("%s%d.%d.%s.%s", e.entries(state), hourOf(l.Started), l.Started, token(run), token(l.Artifact))
}

type entry struct {
	run, artifact string
	started       int64
}

func parseEntry(subject string) (found entry) {
	if tokens := strings.Split(subject, "."); len(tokens) == 7 {
		found.started, _ = strconv.ParseInt(tokens[4], 10, 64) // anything else counts as very old
		found.run, found.artifact = textOf(tokens[5]), textOf(tokens[6])
	}
	return found
}

func (e evidence) filters(since, until time.Time) (filters []string) {
	if until.IsZero() {
		until = time.Now().Add(time.Hour) // another machine's clock may be ahead
	}
	first, last := hourOf(since.UnixMicro()), hourOf(until.UnixMicro())
	if since.IsZero() || last < first || last-first > mostHours {
		return []string{e.entries("*") + ">"}
	}
	for hour := first; hour <= last; hour++ {
		filters = append(filters, fmt.Sprint(e.entries("*"), hour, ".>"))
	}
	return filters
}

// Runs implements journal.Store.
func (e evidence) Runs(ctx context.Context, since, until time.Time) (names []string, _ error) {
	var found []entry
	for _, filter := range e.filters(since, until) {
		subjects, err := e.backend.cells.subjects(ctx, filter)
		if err != nil {
			return nil, err
		}
		for _, subject := range subjects {
			if one := parseEntry(subject); one.started >= since.UnixMicro() && (until.IsZero() || one.started < until.UnixMicro()) {
				found = append(found, one)
			}
		}
	}
	slices.SortFunc(found, func(a, b entry) int { return cmp.Or(cmp.Compare(b.started, a.started), cmp.Compare(b.run, a.run)) })
	named := map[string]bool{}
	for _, one := range found {
		if !named[one.run] {
			named[one.run], names = true, append(names, one.run)
		}
	}
	return names, nil
}

// Idle implements journal.Store. It goes through the entries in the order in which they were made, and stops at the
// first run that started too late. So a run from a machine whose clock is ahead delays those after it by as much.
func (e evidence) Idle(ctx context.Context, since time.Time) (names []string, _ error) {
	for from := uint64(0); ; {
		m, err := e.backend.cells.next(ctx, e.entries(whole)+">", from)
		if m == nil || err != nil || parseEntry(m.Subject).started >= since.UnixMicro() {
			return names, err
		}
		one := parseEntry(m.Subject)
		c, err := again(func() (chain, error) { return e.read(ctx, one.run, justTheHead) })
		switch {
		case errors.Is(err, journal.ErrDamaged), errors.Is(err, errPartMissing):
			e.backend.warn("cannot tell whether run "+one.run+" has expired", err)
		case errors.Is(err, journal.ErrNotFound), err == nil && m.Subject != e.entry(whole, one.run, c.head.link):
			if err := e.dropStray(ctx, m.Subject, m.Sequence, m.Time); err != nil {
				return nil, err
			}
		case err != nil:
			return nil, err
		case c.blocks[len(c.blocks)-1].Time.Before(since):
			names = append(names, one.run)
		}
		from = m.Sequence + 1
	}
}

// dropStray removes the entry of a run whose creation failed, once it is too old for that to be in progress.
func (e evidence) dropStray(ctx context.Context, subject string, sequence uint64, made time.Time) error {
	if time.Since(made) < time.Hour {
		return nil
	}
	if err := e.backend.cells.purge(ctx, subject, sequence); err != nil {
		return err
	}
	return e.collect(ctx, parseEntry(subject).artifact)
}

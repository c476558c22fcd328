package natsstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/service/store"
)

// Post implements actor.Store.
func (a *actors) Post(ctx context.Context, name string, body []byte) error {
	if err := a.mustExist(ctx, name); err != nil {
		return err
	}
	_, err := a.backend.inboxes.add(ctx, message{subject: token(name), data: body})
	if codeOf(err) == codeNotStored && strings.Contains(err.Error(), "maximum messages per subject") {
		return actor.ErrInboxFull
	}
	return err
}

// mustExist does not take a read's word that there is no such actor, since the message would then be dropped.
func (a *actors) mustExist(ctx context.Context, name string) error {
	for {
		c, err := a.load(ctx, name)
		if err != nil || c.Record.Version > 0 {
			return err
		}
		if c.revision == 0 {
			_, err = a.backend.swapCell(ctx, actorSubject(name), 0, []byte("{}"), time.Second)
		} else {
			err = a.save(ctx, name, &c)
		}
		if err == nil {
			return actor.ErrNotFound
		} else if !errors.Is(err, store.ErrChanged) {
			return err
		}
	}
}

// Inbox implements actor.Store.
func (a *actors) Inbox(ctx context.Context, name string, limit int) (messages []actor.Message, _ error) {
	for from := uint64(0); len(messages) < limit; {
		m, err := a.backend.inboxes.next(ctx, token(name), from)
		if m == nil || err != nil {
			return messages, err
		}
		messages, from = append(messages, actor.Message{ID: int64(m.Sequence), Body: m.Data}), m.Sequence+1
	}
	return messages, nil
}

// Remove implements actor.Store.
func (a *actors) Remove(ctx context.Context, name string, id int64) error {
	inboxes := a.backend.inboxes
	return a.backend.retry(ctx, func(ctx context.Context) error {
		if m, err := inboxes.next(ctx, token(name), uint64(id)); m == nil || m.Sequence != uint64(id) || err != nil {
			return err
		}
		return inboxes.DeleteMsg(ctx, uint64(id))
	})
}

// The index of alarms is a set of subjects, in which MINUTE is that of the alarm or, if that is past, of the entry:
//
//	alarm.MINUTE.MILLISECOND.EPOCH.ACTOR
//
// So a poll lists only the minutes that are near, and those in which it has seen an entry.
type dueIndex struct {
	mutex sync.Mutex
	// scanned is when all entries were last listed, and occupied holds the earlier minutes that still had some.
	scanned  time.Time
	occupied map[int64]bool
}

func minuteOf(t time.Time) int64 { return t.Unix() / 60 }

func alarmsOf(name string) string { return "alarm.*.*.*." + token(name) }

func (a *actors) setAlarm(ctx context.Context, lease actor.Lease, wake time.Time) (entryName, error) {
	if wake.IsZero() {
		return entryName{}, nil
	}
	minute := max(minuteOf(wake), minuteOf(time.Now()))
	return a.addEntry(ctx, fmt.Sprintf("alarm.%d.%d.%d.%s", minute, wake.UnixMilli(), lease.Epoch, token(lease.Actor)))
}

// filters gives the subjects that may hold an alarm that is due.
func (d *dueIndex) filters(now time.Time) (filters []string, all bool) {
	if time.Since(d.scanned) > time.Minute || time.Since(now).Abs() > time.Minute/2 {
		return []string{"alarm.>"}, true
	}
	// The minute before and the one after are for machines whose clocks differ.
	for minute := minuteOf(d.scanned) - 1; minute <= minuteOf(now)+1; minute++ {
		d.occupied[minute] = true
	}
	for minute := range d.occupied {
		filters = append(filters, fmt.Sprint("alarm.", minute, ".>"))
	}
	return filters, false
}

// Due implements actor.Store.
func (a *actors) Due(ctx context.Context, now time.Time) ([]string, error) {
	posted, err := a.backend.inboxes.names(ctx, "*")
	if err != nil {
		return nil, err
	}
	d := &a.due
	d.mutex.Lock()
	defer d.mutex.Unlock()
	began, due, occupied := time.Now(), map[string]bool{}, map[int64]bool{}
	filters, all := d.filters(now)
	for _, filter := range filters {
		subjects, err := a.backend.cells.subjects(ctx, filter)
		if err != nil {
			return nil, err
		}
		for _, subject := range subjects {
			one := parseAlarm(subject)
			if one.minute <= minuteOf(began) {
				occupied[one.minute] = true
			}
			if one.wake > now.UnixMilli() {
				continue
			}
			if due[one.name] = true; all && one.minute < minuteOf(began)-1 {
				a.backend.warn("cannot check an alarm", a.dropIfStray(ctx, subject, one))
			}
		}
	}
	if d.occupied = occupied; all {
		d.scanned = began
	}
	for _, name := range posted {
		due[name] = true
	}
	return slices.Sorted(maps.Keys(due)), nil
}

type alarm struct {
	minute, wake, epoch int64
	name                string
}

func parseAlarm(subject string) alarm {
	tokens := append(strings.Split(subject, "."), "", "", "")
	number := func(i int) int64 {
		value, _ := strconv.ParseInt(tokens[i], 10, 64) // anything else counts as very old
		return value
	}
	return alarm{number(1), number(2), number(3), textOf(lastToken(subject))}
}

// dropIfStray removes an entry that its actor's cell does not name, if a later lease shows that it never will.
func (a *actors) dropIfStray(ctx context.Context, subject string, one alarm) error {
	c, err := a.load(ctx, one.name)
	if err != nil || c.Epoch <= one.epoch || c.Alarm.Subject == subject {
		return err
	}
	m, err := a.backend.cells.last(ctx, subject)
	if m == nil || err != nil {
		return err
	}
	return a.backend.cells.purge(ctx, subject, m.Sequence)
}

package natsstore

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/service/store"
)

// An actor's items are in segments that never change, so a read of one cannot be stale, and a former owner cannot
// overwrite one. A commit adds a segment, and merges into it those that are less than twice as large. That leaves
// logarithmically many, and writes each item logarithmically often.

// segmentName is how an actor's cell names a segment.
type segmentName struct {
	Subject  string `json:"subject"`
	Revision int64  `json:"revision"`
	Size     int    `json:"size"`
	// Hides is the bytes of the values in older segments that this one removes. They count towards a merge.
	Hides int `json:"hides,omitempty"`
}

// segment is sorted by key. An empty value hides the key in older segments.
type segment []actor.Item

func segmentsOf(name string) string { return "items." + token(name) + "." }

func (s segment) size() int { return (&actor.Commit{Items: s}).Size() }

// from gives the items whose keys are at least the given one.
func (s segment) from(key string) segment {
	return s[sort.Search(len(s), func(i int) bool { return s[i].Key >= key }):]
}

// segment reads one when it is first needed. It may be missing because a later owner has merged it away.
func (a *actors) segment(ctx context.Context, h *holding, name segmentName) (segment, error) {
	if known, found := h.segments[name.Subject]; found {
		return known, nil
	}
	stored, err := again(func() (store.Record, error) {
		stored, err := a.backend.getCell(ctx, name.Subject)
		if err == nil && stored.Revision == 0 {
			err = errPartMissing
		}
		return stored, err
	})
	var read segment
	if err == nil {
		err = json.Unmarshal(stored.Value, &read)
	}
	if err == nil {
		h.remember(name, read)
	}
	return read, err
}

func (h *holding) remember(name segmentName, items segment) {
	if h.segments == nil {
		h.segments = map[string]segment{}
	}
	h.segments[name.Subject] = items
}

func (h *holding) forgetMerged() {
	maps.DeleteFunc(h.segments, func(subject string, _ segment) bool {
		return !slices.ContainsFunc(h.cell.Segments, func(name segmentName) bool { return name.Subject == subject })
	})
}

// walk yields each key of some segments, which are oldest first, in order and with its newest value.
func walk(segments []segment) func(yield func(actor.Item) bool) {
	return func(yield func(actor.Item) bool) {
		for {
			var least *actor.Item
			for _, s := range segments {
				if len(s) > 0 && (least == nil || s[0].Key <= least.Key) {
					least = &s[0]
				}
			}
			if least == nil || !yield(*least) {
				return
			}
			for i, s := range segments {
				if len(s) > 0 && s[0].Key == least.Key {
					segments[i] = s[1:]
				}
			}
		}
	}
}

// addSegment gives the segments that the actor has once the items are committed.
func (a *actors) addSegment(ctx context.Context, actorName string, h *holding, items []actor.Item) ([]segmentName, error) {
	names := h.cell.Segments
	if len(items) == 0 {
		return names, nil
	}
	var added segment
	for _, item := range items {
		added = append(added, actor.Item{Key: item.Key, Value: slices.Clone(item.Value)})
	}
	slices.SortFunc(added, func(a, b actor.Item) int { return strings.Compare(a.Key, b.Key) })
	hides, err := a.removedBy(ctx, h, added)
	if err != nil {
		return nil, err
	}
	for ; len(names) > 0; names = names[:len(names)-1] {
		last := names[len(names)-1]
		if last.Size >= 2*(added.size()+hides) {
			break
		}
		older, err := a.segment(ctx, h, last)
		if err != nil {
			return nil, err
		}
		merged := segment(slices.Collect(walk([]segment{older, added})))
		added, hides = merged, max(hides+last.Hides-(last.Size+added.size()-merged.size()), 0)
	}
	if len(names) == 0 {
		hides = 0
		if added = slices.DeleteFunc(added, func(item actor.Item) bool { return len(item.Value) == 0 }); len(added) == 0 {
			return nil, nil
		}
	}
	value, err := json.Marshal(added)
	if err != nil {
		return nil, err
	}
	name := segmentName{Subject: segmentsOf(actorName) + rand.Text(), Size: added.size(), Hides: hides}
	if name.Revision, err = a.backend.swapCell(ctx, name.Subject, 0, value, 0); err != nil {
		return nil, err
	}
	h.remember(name, added)
	return append(slices.Clip(names), name), nil
}

func (a *actors) removedBy(ctx context.Context, h *holding, items segment) (bytes int, _ error) {
	for _, item := range items {
		if len(item.Value) == 0 {
			value, err := a.lookUp(ctx, h, item.Key)
			if err != nil {
				return 0, err
			}
			bytes += len(value)
		}
	}
	return bytes, nil
}

func (a *actors) lookUp(ctx context.Context, h *holding, key string) ([]byte, error) {
	for _, name := range slices.Backward(h.cell.Segments) {
		items, err := a.segment(ctx, h, name)
		if err != nil {
			return nil, err
		}
		if items = items.from(key); len(items) > 0 && items[0].Key == key {
			return items[0].Value, nil
		}
	}
	return nil, nil
}

// Get implements actor.Store.
func (a *actors) Get(ctx context.Context, lease actor.Lease, key string) (value []byte, err error) {
	err = a.reading(ctx, lease, func(h *holding) error {
		found, err := a.lookUp(ctx, h, key)
		value = append(value, found...)
		return err
	})
	return value, err
}

// Keys implements actor.Store.
func (a *actors) Keys(ctx context.Context, lease actor.Lease, prefix, after string, limit int) (keys []string, err error) {
	err = a.reading(ctx, lease, func(h *holding) error {
		var segments []segment
		for _, name := range h.cell.Segments {
			items, err := a.segment(ctx, h, name)
			if err != nil {
				return err
			}
			segments = append(segments, items.from(max(prefix, after+"\x00")))
		}
		for item := range walk(segments) {
			if len(keys) == limit || !strings.HasPrefix(item.Key, prefix) {
				break
			}
			if len(item.Value) > 0 {
				keys = append(keys, item.Key)
			}
		}
		return nil
	})
	return keys, err
}

// reading tries once more if a segment is missing, and so finds out whether the lease has ended.
func (a *actors) reading(ctx context.Context, lease actor.Lease, read func(*holding) error) error {
	err := a.under(ctx, lease, read)
	if errors.Is(err, errPartMissing) {
		err = a.under(ctx, lease, read)
	}
	return err
}

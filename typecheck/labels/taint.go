package labels

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
)

// source is a label and where it enters the script.
type source struct{ label, from string }

// The places, other than operations, where labels enter.
const (
	fromInput  = "the input"
	fromAuthor = "the script's author"
	fromParent = "the parent run"
)

// origin is something that a value can depend on: labelled data or, if turns is set, which turn of a repetition it is.
type origin struct {
	id int
	source
	turns *repetition
	// outermost is the run of repetitions around a turn. Once that is over, no guard can pick the turn any more.
	outermost *epoch
}

// epoch is one run of a repetition that no other is around. A value that differs among its turns, which root stands
// for, is chosen by every guard in it, so the turns within add nothing.
type epoch struct {
	over bool
	root taint
}

// mostTurns is how many repetitions a taint names before it names only the outermost.
const mostTurns = 24

func (o *origin) lapsed() bool { return o.outermost != nil && o.outermost.over }

// trail is one way by which an origin comes to a place, last step first.
type trail struct {
	*origin
	at       diag.Span
	step     step
	previous *trail
}

// step says what happens to data at a place. The name fills the format's verb, if it has one.
type step struct{ format, name string }

// taint holds one trail for each origin, in the order of their ids. It is never changed in place.
type taint []*trail

// covers reports whether other adds nothing to t.
func (t taint) covers(other taint) bool {
	i := 0
	for _, wanted := range other {
		for i < len(t) && t[i].id < wanted.id {
			i++
		}
		if (i == len(t) || t[i].id != wanted.id) && !wanted.lapsed() && !t.hasRootOf(wanted) {
			return false
		}
	}
	return true
}

func (t taint) hasRootOf(r *trail) bool {
	return r.outermost != nil && slices.ContainsFunc(t, func(own *trail) bool { return own.origin == r.outermost.root[0].origin })
}

// join keeps t's trail for an origin that both have, so a trail never runs in a circle.
func (t taint) join(other taint) taint {
	if len(t) == 0 {
		return other
	}
	if t.covers(other) {
		return t
	}
	all := slices.DeleteFunc(slices.Concat(t, other), func(r *trail) bool { return r.lapsed() })
	if inner := all.filter(func(r *trail) bool { return r.outermost != nil }); len(inner) > mostTurns {
		root := inner[0].outermost.root
		all = slices.Concat(all.filter(func(r *trail) bool { return r.outermost == nil }), root)
	}
	slices.SortStableFunc(all, func(a, b *trail) int { return a.id - b.id })
	return slices.CompactFunc(all, func(a, b *trail) bool { return a.id == b.id })
}

func (t taint) filter(keep func(*trail) bool) taint {
	if !slices.ContainsFunc(t, func(r *trail) bool { return !keep(r) }) {
		return t
	}
	return slices.DeleteFunc(slices.Clone(t), func(r *trail) bool { return !keep(r) })
}

func isData(r *trail) bool { return r.turns == nil }

func isTurn(r *trail) bool { return r.turns != nil }

func (t taint) labels() effects.Labels {
	var names []string
	for _, r := range t.filter(isData) {
		names = append(names, r.label)
	}
	return effects.NewLabels(names...)
}

// through adds a step to the trails of labelled data.
func (t taint) through(at diag.Span, format, name string) taint {
	if !slices.ContainsFunc(t, isData) {
		return t
	}
	longer := slices.Clone(t)
	for i, r := range t {
		if isData(r) && (r.at != at || r.step.format != format) {
			longer[i] = &trail{origin: r.origin, at: at, step: step{format, name}, previous: r}
		}
	}
	return longer
}

// labelled is the taint of data that enters at the current place.
func (a *analysis) labelled(labels effects.Labels, from, how string) (t taint) {
	for _, label := range labels {
		key := source{label, from}
		if a.origins[key] == nil {
			a.origins[key] = &origin{id: a.tick(), source: key}
		}
		t = t.join(taint{{origin: a.origins[key], at: a.site, step: step{"%s", how}}})
	}
	return t
}

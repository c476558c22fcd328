package rows

import "github.com/effc/effc/diag"

// escapeSearch follows the values that mention a handler's name: the name itself, the functions that perform on it,
// and whatever holds or returns one of those.
type escapeSearch struct {
	handler *handler
	seen    map[*value]bool
	queue   []*value
	// inside holds the rows of the code that runs in the handle's body. It is found when it is first needed.
	inside map[*row]bool
}

// checkEscape refuses a value that mentions a handler's name and outlives its handle. Rows alone would let such a
// value be used under a later entry into the same handle, which is another handler.
func (a *analysis) checkEscape(h *handler) {
	search := escapeSearch{handler: h, seen: map[*value]bool{}}
	search.mention(h.name)
	search.mentionUsers()
	for len(search.queue) > 0 {
		for _, holder := range takeFirst(&search.queue).holders {
			if way := search.follow(holder); way != "" {
				name := h.Body.Params[0]
				a.errors.Errorf(firstValid(name.Span, h.Span), "the handler `%s` may outlive its `handle`: %s", name.Name, way).
					WithHint("use `%s`, and each function that mentions it, only inside the `handle`", name.Name)
				return
			}
		}
	}
}

func firstValid(span, fallback diag.Span) diag.Span {
	if span.IsValid() {
		return span
	}
	return fallback
}

func (e *escapeSearch) mention(v *value) {
	if v != nil && !e.seen[v] {
		e.seen[v], e.queue = true, append(e.queue, v)
	}
}

// mentionUsers finds the function values whose rows hold an operation on the handler.
func (e *escapeSearch) mentionUsers() {
	seen := map[*row]bool{}
	for queue := e.handler.users; len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		if seen[r] || !e.performsOnHandler(r) {
			continue
		}
		seen[r] = true
		for _, v := range r.values {
			e.mention(v)
		}
		for _, out := range r.outer {
			queue = append(queue, out.to)
		}
	}
}

func (e *escapeSearch) performsOnHandler(r *row) bool {
	for _, f := range r.facts {
		if f.named == e.handler {
			return true
		}
	}
	return false
}

// follow says how a cell outlives the handle, or returns "" if it does not.
func (e *escapeSearch) follow(c *cell) string {
	if c == e.handler.result && c.pool == nil {
		return "it is in the result"
	}
	if c.store == nil {
		return ""
	}
	e.mention(c.store.holder)
	if c.store.name == "" {
		return ""
	}
	if e.inside == nil {
		e.inside = e.handler.body.row.within()
	}
	if e.inside[c.store.owner] {
		return ""
	}
	return "it is kept in `" + c.store.name + "`"
}

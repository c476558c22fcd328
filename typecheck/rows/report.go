package rows

import (
	"fmt"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
)

// An error shows at most this many calls, and this many allowed operations.
const (
	maxShownSteps   = 12
	maxShownAllowed = 20
)

// checkEntry reports what is left in an entry point's row and may not go to the host, and adds the rest to reaching.
func (a *analysis) checkEntry(entry *row, reaching map[string]bool) {
	for _, f := range entry.facts {
		if f.op == nil || f.assumed || f.effect.unknown {
			continue
		}
		at := f.chain.last(f.op.Span)
		switch {
		case f.named != nil:
			a.report(f, at, "%s is performed on the handler `%s` outside its `handle`", f.label, f.named.Body.Params[0].Name).
				WithHint("call this only inside the `handle` on line %d", f.named.Span.Line())
		case !f.effect.Class.Host:
			a.reportUnhandled(f, at)
		default:
			name := f.qualified()
			reaching[name] = true
			if name != effects.ConsoleWrite && !slices.Contains(a.host.Allowed, name) {
				a.report(f, at, "%s is not allowed by this contract", name).WithNote("allowed here: %s", a.allowed()).
					WithHint("use an allowed operation, or have `%s` added under `allow` in the contract", name)
			}
		}
	}
}

func (a *analysis) reportUnhandled(f *fact, at diag.Span) {
	d := a.report(f, at, "%s is not handled", f.label)
	switch {
	case f.effect.Class.Library:
		d.WithHint("call it only inside the block of the library function that provides it")
		return
	case f.count == unbounded:
		d.WithNote("recursion puts it under any number of `mask`s, so no number of handlers is enough")
	case f.count > 1:
		d.WithNote("it is under `mask`, and needs %d more handlers", f.count)
	default:
		d.WithNote("the host has no effect `%s`; allowed here: %s", f.effect.Class.Name, a.allowed())
	}
	d.WithHint("put the outermost call in `handle { … } with %s { … }`", f.effect)
}

func (a *analysis) allowed() string {
	names := slices.Compact(slices.Sorted(slices.Values(append([]string{effects.ConsoleWrite}, a.host.Allowed...))))
	if extra := len(names) - maxShownAllowed; extra > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxShownAllowed], ", "), extra)
	}
	return strings.Join(names, ", ")
}

// report adds an error about a fact, with the chain of calls that leads to it.
func (a *analysis) report(f *fact, at diag.Span, format string, args ...any) *diag.Diagnostic {
	d := a.errors.Errorf(at, format, args...)
	if f.chain != nil {
		d.WithNote("reached from: %s", f.chain)
	}
	return d
}

// first returns the place of the outermost call, or fallback if the chain is empty.
func (s *step) first(fallback diag.Span) diag.Span {
	if s == nil {
		return fallback
	}
	return s.at
}

// last returns the place of the operation, or of the script's call of the library function that performs it.
func (s *step) last(fallback diag.Span) diag.Span {
	for ; s != nil; s = s.next {
		fallback = s.at
	}
	return fallback
}

// String writes the chain, without its middle if it is long.
func (s *step) String() string {
	var steps []string
	for ; s != nil; s = s.next {
		steps = append(steps, fmt.Sprintf("%s (line %d)", s.function, s.at.Line()))
	}
	steps = slices.Compact(steps)
	if len(steps) > maxShownSteps {
		steps = slices.Replace(steps, maxShownSteps/2, len(steps)-maxShownSteps/2, "…")
	}
	return strings.Join(steps, " → ")
}

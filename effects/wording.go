package effects

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Conditions puts the rules of an operation in plain words, one line for each contract that adds any.
func (p Policy) Conditions(operation string) (lines []string) {
	for _, rules := range p.Allow[operation] {
		var cases []string
		for _, rule := range rules {
			cases = append(cases, rule.words(len(rules) == 1))
		}
		if line := strings.Join(cases, "; otherwise "); line != unconditional && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Overrides puts each read_only of an operation in plain words. Only the host's own rules can make a call read-only.
func (p Policy) Overrides(operation string) (lines []string) {
	for layer, rules := range p.Allow[operation] {
		for i, rule := range rules {
			if rule.ReadOnly == nil || *rule.ReadOnly && layer > 0 {
				continue
			}
			line := map[bool]string{true: "counted as read-only", false: "counted as a write"}[*rule.ReadOnly]
			if rule.When != nil {
				line += " when " + rule.When.Source
			} else if i > 0 {
				line += " under the last rule"
			}
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

const unconditional = "freely"

func (r *Rule) words(alone bool) string {
	var limits []string
	if r.Ask != nil && r.Ask.Source == Always().Source {
		limits = append(limits, "with approval")
	} else if r.Ask != nil {
		limits = append(limits, "with approval if "+r.Ask.Source)
	}
	counts := r.counts()
	if _, operation := SplitName(r.Pattern); operation == "*" && len(counts) > 0 {
		counts[len(counts)-1] += " across " + r.Pattern
	}
	limits = slices.Concat(limits, counts, r.Flow.wording())
	switch {
	case r.When == nil && len(limits) == 0:
		return unconditional
	case r.When == nil:
		return strings.Join(limits, ", ")
	case alone:
		return strings.Join(append([]string{"only when " + r.When.Source}, limits...), ", ")
	}
	return strings.Join(append([]string{"when " + r.When.Source}, limits...), ", ")
}

func (r *Rule) counts() (limits []string) {
	if r.MaxCalls != nil {
		limits = append(limits, "at most "+plural(*r.MaxCalls, "call", "calls"))
	}
	for _, total := range r.MaxTotal {
		limits = append(limits, fmt.Sprintf("%s adding up to at most %s", total.Argument, total.Limit))
	}
	if r.Rate != nil {
		limits = append(limits, "at most "+r.Rate.String())
	}
	return limits
}

// String gives the rate in words.
func (r Rate) String() string { return plural(r.Calls, "call", "calls") + " in " + DurationText(r.Per) }

func plural(count int64, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

// Amount puts one limit in words, as in "256 MiB of memory".
func (b Budget) Amount(resource Resource) string {
	switch limit := *b.Limit(resource); resource {
	case Fuel:
		return fmt.Sprintf("%d fuel", limit)
	case Wall:
		return DurationText(b.Wall)
	case Calls:
		return plural(limit, "call", "calls")
	case Children:
		return plural(limit, "child", "children")
	case Tokens:
		return plural(limit, "token", "tokens")
	case Message:
		return SizeText(limit) + " in a message"
	default:
		return fmt.Sprintf("%s of %s", SizeText(limit), resource)
	}
}

// SizeText writes a size exactly, in the largest unit that divides it.
func SizeText(bytes int64) string {
	units := []string{"bytes", "KiB", "MiB", "GiB"}
	for len(units) > 1 && bytes > 0 && bytes%1024 == 0 {
		bytes, units = bytes/1024, units[1:]
	}
	return fmt.Sprintf("%d %s", bytes, units[0])
}

// DurationText writes 1h rather than 1h0m0s.
func DurationText(duration time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(duration.String())
}

package effects

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Budget bounds one run. Sizes are in bytes.
type Budget struct {
	Fuel    int64
	Memory  int64
	Wall    time.Duration
	Output  int64
	Calls   int64
	Message int64
}

// DefaultBudget is the budget of a run whose contract names none.
func DefaultBudget() Budget {
	return Budget{
		Fuel:    5_000_000_000,
		Memory:  256 << 20,
		Wall:    30 * time.Second,
		Output:  1 << 20,
		Calls:   100_000,
		Message: 16 << 20,
	}
}

// Min takes the smaller of each of two budgets' limits.
func (b Budget) Min(other Budget) Budget {
	return Budget{
		Fuel:    min(b.Fuel, other.Fuel),
		Memory:  min(b.Memory, other.Memory),
		Wall:    min(b.Wall, other.Wall),
		Output:  min(b.Output, other.Output),
		Calls:   min(b.Calls, other.Calls),
		Message: min(b.Message, other.Message),
	}
}

// Validate reports a limit that no run could keep. Zero output and zero calls forbid printing and calling.
func (b Budget) Validate() error {
	for _, limit := range []struct {
		name         string
		value, least int64
	}{
		{"fuel", b.Fuel, 1},
		{"memory", b.Memory, 1},
		{"wall", int64(b.Wall), 1},
		{"output", b.Output, 0},
		{"calls", b.Calls, 0},
		{"message", b.Message, 1},
	} {
		if limit.value < 0 {
			return fmt.Errorf("the %s budget cannot be negative", limit.name)
		}
		if limit.value < limit.least {
			return fmt.Errorf("the %s budget must be more than zero", limit.name)
		}
	}
	return nil
}

// Rule is the terms on which an operation is allowed. The zero Rule sets none.
type Rule struct{}

// Policy is what a host allows, as plain data. All that it does not name is denied.
type Policy struct {
	// Allow holds a rule for each allowed "effect.operation". It has no wildcards.
	Allow map[string]Rule
	// AutoImport puts every allowed effect in scope without @import.
	AutoImport bool
	Budget     Budget
}

// AllowAll is the policy that allows every operation of the signatures, within the default budget.
func AllowAll(signatures ...Signature) Policy {
	policy := Policy{Allow: map[string]Rule{}, Budget: DefaultBudget()}
	for _, signature := range signatures {
		for _, operation := range signature.Operations {
			policy.Allow[Qualify(signature.Name, operation.Name)] = Rule{}
		}
	}
	return policy
}

// Allows reports whether a script may perform an "effect.operation".
func (p Policy) Allows(name string) bool {
	_, listed := p.Allow[name]
	return listed || name == ConsoleWrite
}

// Allowed lists every allowed "effect.operation", sorted. ConsoleWrite is always among them.
func (p Policy) Allowed() []string {
	names := append(slices.Collect(maps.Keys(p.Allow)), ConsoleWrite)
	slices.Sort(names)
	return slices.Compact(names)
}

// Narrow is the policy that allows only what both policies allow.
func (p Policy) Narrow(other Policy) Policy {
	both := maps.Clone(p.Allow)
	maps.DeleteFunc(both, func(name string, _ Rule) bool { return !other.Allows(name) })
	return Policy{Allow: both, AutoImport: p.AutoImport, Budget: p.Budget.Min(other.Budget)}
}

// Qualify joins the names of an effect and one of its operations.
func Qualify(effect, operation string) string { return effect + "." + operation }

// SplitName undoes Qualify. An effect's name has no dot; an operation's may.
func SplitName(name string) (effect, operation string) {
	effect, operation, _ = strings.Cut(name, ".")
	return effect, operation
}

package effects

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Policy is what a host allows. All that it does not name is denied. Its maps and slices are shared and never changed.
type Policy struct {
	// Allow holds, for each allowed "effect.operation", the rules of every contract in force, the host's first.
	// A call must satisfy them all. It has no wildcards.
	Allow map[string][]Rules
	// AutoImport puts every allowed effect in scope without @import.
	AutoImport bool
	Budget     Budget
	// Artifacts holds a list of hashes for each contract that pins some. An artifact must be in every list.
	Artifacts [][]string
	// Results holds the types that the run's result must have.
	Results []ResultType
	// Input labels the paths of the run's input.
	Input LabelMap `json:",omitempty"`
	// ResultNotAfter holds the labels after which a run may show nothing to its caller.
	ResultNotAfter Labels `json:",omitempty"`
	// Labelled is set on a narrowing of a policy with labels. Stored data has them still, whatever rules are left.
	Labelled bool `json:",omitempty"`
	// Confinement is the least that a run's process must have.
	Confinement Confinement `json:",omitempty"`
	// Handlers is a digest of the settings that the contract gives its handlers.
	Handlers string `json:",omitempty"`
	// File is the path of the host's contract, if it has one.
	File string `json:"-"`
	// Terms can withdraw the whole policy while a run is in progress.
	Terms []Term `json:"-"`

	// Context is the JSON object that conditions see as `context`. It may be empty.
	Context json.RawMessage `json:"-"`
	// Secrets hides the values that the contract gave to handlers. It may be nil.
	Secrets *Scrubber `json:"-"`
}

// ResultType is a type that a contract demands of a run's result.
type ResultType struct {
	Type  Type
	Types []Definition
}

// Term is a grant that may lapse, such as a lease. It must be safe for concurrent use.
type Term interface {
	// Check says why the grant no longer holds, or returns nil.
	Check(now time.Time) error
}

// AllowAll is the policy that allows every operation of the signatures, within the default budget.
func AllowAll(signatures ...Signature) Policy {
	policy := Policy{Allow: map[string][]Rules{}, Budget: DefaultBudget()}
	always := []Rules{{{}}}
	for _, signature := range signatures {
		for _, operation := range signature.Operations {
			policy.Allow[Qualify(signature.Name, operation.Name)] = always
		}
	}
	return policy
}

// Allows reports whether a script may name an "effect.operation". Each call is still subject to its rules.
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

// Narrow is the policy under which both p and other must agree. Imports, context and secrets stay p's.
func (p Policy) Narrow(other Policy) Policy {
	narrowed := p
	narrowed.Allow = map[string][]Rules{}
	for name, layers := range p.Allow {
		if more, listed := other.Allow[name]; listed {
			narrowed.Allow[name] = addLayers(layers, more)
		}
	}
	narrowed.Budget = p.Budget.Min(other.Budget)
	narrowed.Artifacts = addPins(p.Artifacts, other.Artifacts)
	narrowed.Results = addPins(p.Results, other.Results)
	narrowed.Input, narrowed.ResultNotAfter = p.Input.Union(other.Input), p.ResultNotAfter.Union(other.ResultNotAfter)
	narrowed.Labelled = p.HasLabels() || other.HasLabels()
	narrowed.Confinement = max(p.Confinement, other.Confinement)
	narrowed.Terms = slices.Concat(p.Terms, other.Terms)
	return narrowed
}

// addLayers leaves out rules that are in force already, which would otherwise count each call twice.
func addLayers(layers, more []Rules) []Rules {
	layers = slices.Clip(layers)
	for _, added := range more {
		if !slices.ContainsFunc(layers, func(present Rules) bool { return slices.Equal(present, added) }) {
			layers = append(layers, added)
		}
	}
	return layers
}

// addPins leaves out those that are in force already, so that a resumed run's policy has the digest that was approved.
func addPins[T any](pins, more []T) []T {
	pins = slices.Clip(pins)
	for _, added := range more {
		if !slices.ContainsFunc(pins, func(present T) bool { return reflect.DeepEqual(present, added) }) {
			pins = append(pins, added)
		}
	}
	return pins
}

// Digest identifies what the policy allows: its handlers, rules, budget and pins, but not its terms, context or secrets.
func (p Policy) Digest() string {
	p.Labelled = p.HasLabels() // whether or not it has been narrowed
	return digestOf(p)
}

// CheckArtifact refuses an artifact that a contract's pins leave out.
func (p Policy) CheckArtifact(hash string) error {
	for _, pinned := range p.Artifacts {
		if !slices.Contains(pinned, hash) {
			return fmt.Errorf("the artifact %s is not among the contract's `artifacts`", hash)
		}
	}
	return nil
}

// CheckResult refuses a run's result, which is empty for Unit, unless it has every pinned type exactly.
func (p Policy) CheckResult(value json.RawMessage) error {
	if len(value) == 0 {
		value = json.RawMessage("null")
	}
	for _, pinned := range p.Results {
		c := checker{schema: NewSchema(pinned.Types), cursor: cursor{data: value}}
		// The fault would quote the very value that is being withheld.
		if c.run(func() *DataError { return c.value(&pinned.Type, 0) }) != nil {
			return &Denied{Reason: "the script's result does not have the type " + pinned.Type.String() + ", which the contract demands"}
		}
	}
	return nil
}

// CheckTerms reports the first term that has lapsed, as a *Denied.
func (p Policy) CheckTerms(now time.Time) error {
	for _, term := range p.Terms {
		if err := term.Check(now); err != nil {
			return &Denied{Reason: err.Error()}
		}
	}
	return nil
}

// Qualify joins the names of an effect and one of its operations.
func Qualify(effect, operation string) string { return effect + "." + operation }

// SplitName undoes Qualify. An effect's name has no dot; an operation's may.
func SplitName(name string) (effect, operation string) {
	effect, operation, _ = strings.Cut(name, ".")
	return effect, operation
}

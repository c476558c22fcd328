package effects

import (
	"maps"
	"slices"
	"strings"
)

// Labels is a set of label names, sorted. It is never changed in place.
type Labels []string

// NewLabels makes a set of the names.
func NewLabels(names ...string) Labels {
	if len(names) == 0 {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Has reports whether the label is in the set.
func (l Labels) Has(label string) bool { return slices.Contains(l, label) }

// Union holds the labels of both sets.
func (l Labels) Union(other Labels) Labels {
	if len(other) == 0 {
		return l
	}
	return NewLabels(slices.Concat(l, other)...)
}

// Within holds the labels that are also in the other set.
func (l Labels) Within(other Labels) Labels { return l.keep(other, true) }

// Without holds the labels that are not in the other set.
func (l Labels) Without(other Labels) Labels { return l.keep(other, false) }

func (l Labels) keep(other Labels, shared bool) (kept Labels) {
	for _, label := range l {
		if other.Has(label) == shared {
			kept = append(kept, label)
		}
	}
	return kept
}

// String joins the labels with commas.
func (l Labels) String() string { return strings.Join(l, ", ") }

// LabelMap gives labels to named parts: the paths of a result, or the parameters of an operation.
type LabelMap map[string]Labels

// Special keys of a LabelMap, and the step of a path that stands for every element of a list or a map.
const (
	WholeValue   = ""
	WholeCall    = "*"
	EveryElement = "[]"
)

// All holds the labels of every part.
func (m LabelMap) All() (all Labels) {
	for _, labels := range m {
		all = all.Union(labels)
	}
	return all
}

// Union gives each part its labels in both maps.
func (m LabelMap) Union(other LabelMap) LabelMap {
	if len(other.All()) == 0 {
		return m
	}
	union := LabelMap{}
	for _, source := range []LabelMap{m, other} {
		for part, labels := range source {
			if len(labels) > 0 {
				union[part] = union[part].Union(labels)
			}
		}
	}
	return union
}

// PathSteps splits a path such as "items[].title" into field names and EveryElement.
func PathSteps(path string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(path, EveryElement, "."+EveryElement+"."), func(r rune) bool { return r == '.' })
}

// FlowRules is all that the compiler is told about labels.
type FlowRules struct {
	Operations map[string]OperationFlow `json:"operations,omitempty"`
	// Input labels the paths of the run's input.
	Input LabelMap `json:"input,omitempty"`
	// Author holds the labels of what the script's writer has seen, which may have shaped any part of it.
	Author Labels `json:"author,omitempty"`
	// Before holds the labels that a child's parent had received, and Decided those that led it to start the child.
	Before  Labels `json:"before,omitempty"`
	Decided Labels `json:"decided,omitempty"`
	// ResultNotAfter holds the labels after which the run may show nothing to its caller.
	ResultNotAfter Labels `json:"result_not_after,omitempty"`
	// Actor is what an actor has met that its script alone does not tell. It may be nil.
	Actor *ActorFlow `json:"actor,omitempty"`
}

// ActorFlow is the part of FlowRules that is about one actor's past.
type ActorFlow struct {
	// Inputs holds, by entry point, the labels that calls and messages have come with.
	Inputs LabelMap `json:"inputs,omitempty"`
	// Restored says that the state was made by another program, or under other rules. Stored then holds the labels
	// of each variable, Shared says whether two variables hold one object, and Reorders whether reading a map changes it.
	Restored bool     `json:"restored,omitempty"`
	Stored   LabelMap `json:"stored,omitempty"`
	Shared   bool     `json:"shared,omitempty"`
	Reorders bool     `json:"reorders,omitempty"`
}

// OperationFlow is what every rule for one operation says about labels, taken together.
type OperationFlow struct {
	// Gives labels the paths of the result.
	Gives  LabelMap `json:"gives,omitempty"`
	Clears Labels   `json:"clears,omitempty"`
	// Kept holds the labels that other runs have left for the calls on a line to read. Line 0 stands for all.
	Kept map[int]Labels `json:"kept,omitempty"`
	// Delegates names the parameter that holds a child's contract, if the operation starts one.
	Delegates string `json:"delegates,omitempty"`
	// Stores names the state that the operation reads and, if Writes is set, changes.
	Stores []string `json:"stores,omitempty"`
	Writes bool     `json:"writes,omitempty"`
	// Counted is set if earlier calls can decide whether a call is denied.
	Counted bool `json:"counted,omitempty"`
	// NotAfter and NotFrom hold the limits that have no exception, so that a script which may break them is rejected.
	NotAfter Labels   `json:"not_after,omitempty"`
	NotFrom  LabelMap `json:"not_from,omitempty"`
}

// KeptAt gives the labels that other runs have left for a call.
func (f OperationFlow) KeptAt(line int) Labels { return f.Kept[0].Union(f.Kept[line]) }

// WithKept gives the rules under which the calls of an operation on a line find more labels. It returns r itself if
// they find them already.
func (r *FlowRules) WithKept(operation string, line int, found Labels) *FlowRules {
	flow := r.Operations[operation]
	if found = found.Without(flow.Clears).Without(flow.KeptAt(line)); len(found) == 0 {
		return r
	}
	changed, kept := *r, map[int]Labels{}
	maps.Copy(kept, flow.Kept)
	kept[line], flow.Kept = kept[line].Union(found), kept
	changed.Operations = map[string]OperationFlow{}
	maps.Copy(changed.Operations, r.Operations)
	changed.Operations[operation] = flow
	return &changed
}

// AtStart holds the labels that are in a run before it has called anything.
func (r *FlowRules) AtStart() Labels {
	return r.Input.All().Union(r.Author).Union(r.Before).Union(r.Decided)
}

// Digest identifies the rules.
func (r *FlowRules) Digest() string { return digestOf(r) }

// FlowProof is what the compiler has shown about a script under some FlowRules.
type FlowProof struct {
	// Rules is the digest of those rules.
	Rules string `json:"rules"`
	// Calls holds each place where the script may call the host, in source order.
	Calls []CallFlow `json:"calls,omitempty"`
	// Shown holds the labels that the output and the result may depend on.
	Shown Labels `json:"shown,omitempty"`
	// Stored holds those that each stored variable of an actor may have.
	Stored LabelMap `json:"stored,omitempty"`
}

// CallFlow is what can reach one call in the script.
type CallFlow struct {
	Operation string `json:"operation"`
	Line      int    `json:"line"`
	// From gives the labels that each argument may depend on. WholeCall stands for the decision to call.
	From LabelMap `json:"from,omitempty"`
	// Sources names, for each of those labels, the places where it enters the script.
	Sources LabelMap `json:"sources,omitempty"`
	// After holds the labels that the run may have received by then.
	After Labels `json:"after,omitempty"`
	// Literals holds the arguments that are written as strings.
	Literals map[string]string `json:"literals,omitempty"`
}

package effc

import (
	"context"
	"errors"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/typecheck"
	"github.com/effc/effc/typecheck/rows"
)

type (
	// Source is one file of a script. Its name is only for messages.
	Source = artifact.Source
	// Manifest is all that a compiled script may ask of its host, and its entry points.
	Manifest = effects.Manifest
	// Signature declares a host effect.
	Signature = effects.Signature
	// Function is the inferred type and effect row of one of a script's functions.
	Function = rows.Summary
)

// Report is what the checker finds out about a script.
type Report struct {
	// Effects holds the operations that the script may ask of the host, as sorted "effect.operation" names.
	// It is nil, as Unused is, if errors keep that from being known.
	Effects []string `json:"effects"`
	// Unused holds the host's other operations, which the script cannot perform.
	Unused []string `json:"unused"`
	// Conditions puts the rules of those effects that have any in plain words. All of an effect's lines apply.
	Conditions map[string][]string `json:"conditions,omitempty"`
	// Results holds the types that the contract demands of the result.
	Results []string `json:"results,omitempty"`
	// Flows says what can reach each call that writes or has a limit on labels, if the contract has labels.
	Flows     []CallFlow `json:"flows,omitempty"`
	Functions []Function `json:"functions,omitempty"`
	// Stored names the variables and objects that an actor keeps.
	Stored []string `json:"stored,omitempty"`
	// Diagnostics holds warnings as well as errors.
	Diagnostics Diagnostics `json:"diagnostics"`
	// Addition is what the contract lacks, if that alone keeps the script out.
	Addition *Addition `json:"addition,omitempty"`
	// Budget is what a run may spend.
	Budget Budget `json:"budget"`
}

// Check infers a script's types and effects, and builds nothing. With the error of a rejected script comes a
// report, which has its effects if only the contract keeps it out.
func (h *Host) Check(ctx context.Context, sources ...Source) (*Report, error) {
	return h.checkBy(ctx, nil, false, sources)
}

// CheckActor is Check for a script that is to be compiled AsActor.
func (h *Host) CheckActor(ctx context.Context, sources ...Source) (*Report, error) {
	return h.checkBy(ctx, nil, true, sources)
}

// checkBy checks a script whose author has been shown data with some labels.
func (h *Host) checkBy(ctx context.Context, author Labels, actor bool, sources []Source) (*Report, error) {
	return compileStage(ctx, h, func() (*Report, error) {
		if err := checkNames(sources); err != nil {
			return nil, err
		}
		offer := h.offerUnder(h.policy)
		if offer.Actor = actor; offer.Flow != nil {
			offer.Flow.Author = author
		}
		checked, diagnostics := check(sources, offer)
		report := &Report{Diagnostics: diagnostics.Sorted(), Budget: h.policy.Budget}
		if err := diagnostics.Err(); err != nil {
			err = h.withAddition(sources, actor, err)
			if rejected, ok := errors.AsType[*rejection](err); ok {
				report.Addition = rejected.addition
				h.reportEffects(report, rejected.effects)
			}
			return report, err
		}
		h.reportEffects(report, checked.Manifest.Effects)
		var err error
		if report.Flows, err = h.guardedCalls(checked, offer.Flow); err != nil {
			refused, _ := errors.AsType[Diagnostics](err)
			report.Diagnostics = append(report.Diagnostics, refused...)
			return report, err
		}
		if report.Functions = checked.Functions; actor {
			report.Stored = checked.Manifest.Actor.Stored
		}
		return report, nil
	})
}

// reportEffects adds the operations that a script may ask for, and the contract's terms for them.
func (h *Host) reportEffects(report *Report, names []string) {
	report.Effects = append([]string{}, names...)
	report.Unused = slices.DeleteFunc(effects.AllowAll(h.signatures...).Allowed(), func(name string) bool {
		return slices.Contains(names, name)
	})
	report.Conditions = map[string][]string{}
	for _, name := range names {
		if lines := append(h.policy.Conditions(name), h.policy.Overrides(name)...); lines != nil {
			report.Conditions[name] = lines
		}
	}
	for _, pinned := range h.policy.Results {
		if name := pinned.Type.String(); !slices.Contains(report.Results, name) {
			report.Results = append(report.Results, name)
		}
	}
}

func checkNames(sources []Source) error {
	if len(sources) == 0 {
		return invalidf("a script needs at least one file")
	}
	seen := map[string]bool{}
	for _, source := range sources {
		if seen[source.Name] {
			return invalidf("the file %q is given twice", source.Name)
		}
		seen[source.Name] = true
	}
	return nil
}

func check(sources []Source, offer typecheck.Host) (*typecheck.Result, Diagnostics) {
	texts := make([]*diag.Source, len(sources))
	for i, source := range sources {
		texts[i] = diag.NewSource(source.Name, source.Text)
	}
	return typecheck.Check(texts, offer)
}

// offerUnder is all that the checker knows of the host.
func (h *Host) offerUnder(policy effects.Policy) typecheck.Host {
	return typecheck.Host{Signatures: h.signatures, Allowed: policy.Allowed(), AutoImport: policy.AutoImport, Flow: h.flowRules(policy)}
}

// ParseSignatures reads `effect` declarations, with the data types that they mention.
func ParseSignatures(name string, source []byte) ([]Signature, error) {
	return guarded(context.Background(), func() ([]Signature, error) {
		signatures, diagnostics := typecheck.Signatures(diag.NewSource(name, source))
		return signatures, diagnostics.Err()
	})
}

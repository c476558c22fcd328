package effc

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck"
)

// Require checks that an actor's program has some entry points. The declarations are functions without bodies, such as
// "fun add(n: Int): Int", and the data types that they mention. An entry point may have further parameters if they have
// defaults. The error of a program that falls short holds Diagnostics.
func (p *Program) Require(declarations string) error {
	offered := p.built.Manifest.Actor
	if offered == nil {
		return invalidf("the program is no actor's; compile it with effc.AsActor, `build --actor` or `/v1/compile?actor=true`")
	}
	wanted, err := requiredCalls(declarations)
	if err != nil {
		return invalidf("the required entry points cannot be read: %s", err.Error())
	}
	var faults Diagnostics
	for _, want := range wanted.Operations {
		have, found := offered.Calls.Operation(want.Name)
		at, header := p.spanOf(offered.Places[want.Name]), "export fun "+callHeader(want)
		if !found {
			faults.Errorf(at, "the host requires the entry point `%s`, which the script lacks", want.Name).WithHint("declare `%s`", header)
			continue
		}
		have.Params = requiredPart(have.Params, want.Params)
		one := Signature{Name: wanted.Name, Operations: []effects.Operation{have}, Types: offered.Calls.Types}
		switch err := one.Provides(wanted.Filter(func(op effects.Operation) bool { return op.Name == want.Name })); {
		case err == nil:
		case callHeader(have) != callHeader(want):
			faults.Errorf(at, "the entry point is `%s`, and the host requires `%s`", callHeader(have), callHeader(want)).WithHint("declare `%s`", header)
		default:
			faults.Errorf(at, "a type that `%s` takes or gives is not the one that the host requires", want.Name).
				WithNote("the host declares:\n%s", strings.TrimSpace(declarations))
		}
	}
	return faults.Err()
}

// requiredPart leaves out what the host never gives, and the defaults of what it always does.
func requiredPart(have, want []effects.Field) (part []effects.Field) {
	for _, param := range have {
		at := slices.IndexFunc(want, func(other effects.Field) bool { return other.Name == param.Name })
		if at >= 0 && (param.Optional || !want[at].Optional) {
			param.Optional, param.Default = want[at].Optional, want[at].Default
		}
		if at >= 0 || !param.Optional {
			part = append(part, param)
		}
	}
	// Arguments go by name, so their order does not count.
	place := func(param effects.Field) int {
		return slices.IndexFunc(append(slices.Clip(want), param), func(other effects.Field) bool { return other.Name == param.Name })
	}
	slices.SortStableFunc(part, func(a, b effects.Field) int { return place(a) - place(b) })
	return part
}

func callHeader(op effects.Operation) string {
	params := make([]string, len(op.Params))
	for i, param := range op.Params {
		params[i] = param.String()
	}
	return fmt.Sprintf("%s(%s): %s", op.Name, strings.Join(params, ", "), op.Result)
}

// spanOf finds a place, or else the start of the script.
func (p *Program) spanOf(place effects.SourcePlace) diag.Span {
	sources := p.built.Sources
	if len(sources) == 0 {
		return diag.Span{}
	}
	file := sources[max(slices.IndexFunc(sources, func(s Source) bool { return s.Name == place.File }), 0)]
	return diag.NewSource(file.Name, file.Text).Span(place.Start, place.End)
}

func requiredCalls(declarations string) (Signature, error) {
	return guarded(context.Background(), func() (Signature, error) {
		calls, diagnostics := typecheck.Calls(diag.NewSource("required", []byte(declarations)))
		return calls, diagnostics.Err()
	})
}

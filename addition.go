package effc

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/effc/effc/effects"
)

// Addition is the least that a contract would have to say, beyond what it does, to admit a script. Its JSON is a
// contract. Find it in the error of a rejected script with AdditionOf.
type Addition struct {
	// Allow holds sorted "effect.operation" names.
	Allow      []string
	AutoImport bool
}

// MarshalJSON gives the addition in the form of a contract.
func (a *Addition) MarshalJSON() ([]byte, error) {
	allow := map[string]struct{}{}
	for _, name := range a.Allow {
		allow[name] = struct{}{}
	}
	return json.Marshal(struct {
		Allow      map[string]struct{} `json:"allow,omitempty"`
		AutoImport bool                `json:"auto_import,omitempty"`
	}{allow, a.AutoImport})
}

// String gives the addition as YAML.
func (a *Addition) String() string {
	var lines []string
	if len(a.Allow) > 0 {
		lines = append(lines, "allow:")
	}
	for _, name := range a.Allow {
		if quoted := strconv.Quote(name); quoted != `"`+name+`"` || strings.ContainsAny(name, ":# ") {
			name = quoted
		}
		lines = append(lines, "  "+name+": {}")
	}
	if a.AutoImport {
		lines = append(lines, "auto_import: true")
	}
	return strings.Join(lines, "\n")
}

// rejection is the error of a script that a wider contract would admit.
type rejection struct {
	error
	addition *Addition
	// effects holds all that the script would then be able to ask for.
	effects []string
}

func (r *rejection) Unwrap() error { return r.error }

func (r *rejection) Error() string {
	return r.error.Error() + "\nthe smallest addition to the contract that would admit this script:\n    " +
		strings.ReplaceAll(r.addition.String(), "\n", "\n    ")
}

// AdditionOf finds what would admit a rejected script. It is nil if no contract would.
func AdditionOf(err error) *Addition {
	if rejected, ok := errors.AsType[*rejection](err); ok {
		return rejected.addition
	}
	return nil
}

// withAddition checks a rejected script again, as if everything were allowed.
func (h *Host) withAddition(sources []Source, actor bool, rejected error) error {
	everything := effects.AllowAll(h.signatures...)
	for _, autoImport := range slices.Compact([]bool{h.policy.AutoImport, len(h.signatures) > 0}) {
		if everything.AutoImport = autoImport; autoImport == h.policy.AutoImport && len(h.Allowed()) == len(everything.Allowed()) {
			continue // that is the check that has just failed
		}
		offer := h.offerUnder(everything)
		offer.Actor = actor
		offer.Flow = h.flowRules(h.policy) // an addition cannot lift these
		checked, diagnostics := check(sources, offer)
		if diagnostics.Err() != nil {
			continue
		}
		addition := &Addition{AutoImport: autoImport && !h.policy.AutoImport}
		addition.Allow = slices.DeleteFunc(slices.Clone(checked.Manifest.Effects), h.policy.Allows)
		if len(addition.Allow) > 0 || addition.AutoImport {
			return &rejection{rejected, addition, checked.Manifest.Effects}
		}
	}
	return rejected
}

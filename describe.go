package effc

import (
	"maps"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
)

// Describe gives the allowed effects as documented declarations, for whoever writes the scripts. A word keeps only
// the operations whose name or documentation has it, in any case; if there are none, the text is empty.
func (h *Host) Describe(word string) string {
	var declarations []string
	for _, signature := range slices.Concat(h.signatures, []Signature{effects.Console()}) {
		shown := signature.Filter(func(op effects.Operation) bool {
			name := effects.Qualify(signature.Name, op.Name)
			text := strings.ToLower(name + "\n" + op.Doc + "\n" + signature.Doc)
			return h.policy.Allows(name) && strings.Contains(text, strings.ToLower(word))
		})
		if len(shown.Operations) > 0 {
			h.addConditions(shown)
			declarations = append(declarations, shown.Declaration())
		}
	}
	return strings.Join(declarations, "\n")
}

// addConditions tells a script's author which calls would be denied or held for approval, and which data has labels.
func (h *Host) addConditions(shown Signature) {
	for i, op := range shown.Operations {
		for _, line := range h.policy.Conditions(effects.Qualify(shown.Name, op.Name)) {
			shown.Operations[i].Doc = strings.TrimSpace(shown.Operations[i].Doc + "\nAllowed " + line + ".")
		}
		gives := h.policy.Gives(effects.Qualify(shown.Name, op.Name))
		for _, path := range slices.Sorted(maps.Keys(gives)) {
			part := "Its result"
			if path != effects.WholeValue {
				part = "`" + path + "` in its result"
			}
			shown.Operations[i].Doc = strings.TrimSpace(shown.Operations[i].Doc + "\n" + part + " is " + gives[path].String() + " data.")
		}
	}
}

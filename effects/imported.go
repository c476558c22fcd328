package effects

import (
	"strings"
)

// Retyper is a Handler whose results have no fixed type, so that a rule's `returns` may give them one.
type Retyper interface {
	// Retype changes the handler's signature, and adds the named types that the result needs. It is called only
	// before the handler's first use.
	Retype(operation string, result Type, types []Definition) error
}

// IsName reports whether a script can write a name, in backticks if need be.
func IsName(name string) bool { return validName(name) == nil }

// Equal reports whether two definitions declare the same type.
func (d Definition) Equal(other Definition) bool {
	return d.Name == other.Name && d.outline() == other.outline()
}

// QuoteAll writes a list of strings as a script does.
func QuoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text, '"')
	}
	return strings.Join(quoted, ", ")
}

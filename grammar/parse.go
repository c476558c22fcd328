// Package grammar parses scripts into syntax trees.
package grammar

import (
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

// Parse returns the tree of source, which is never nil, and its syntax errors.
func Parse(source *diag.Source) (*syntax.File, diag.List) {
	return &syntax.File{}, diag.List{diag.Errorf(source.Span(0, 0), "the parser is not built yet")}
}

package play

import (
	"net/http"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/internal/assist"
	"github.com/effc/effc/internal/web"
	"github.com/effc/effc/typecheck"
)

// completions could each replace the bytes of the script from From to To.
type completions struct {
	From    int      `json:"from"`
	To      int      `json:"to"`
	Choices []choice `json:"choices"`
}

type choice struct {
	Text string `json:"text"`
	Kind string `json:"kind"`
	// About is the declaration and its documentation.
	About string `json:"about,omitempty"`
	// Import is a line that the choice needs, at the byte ImportAt.
	Import   string `json:"import,omitempty"`
	ImportAt int    `json:"import_at,omitempty"`
}

// kinds are CodeMirror's names for its icons.
var kinds = [...]string{
	typecheck.VariableSymbol:      "variable",
	typecheck.PropertySymbol:      "property",
	typecheck.FunctionSymbol:      "function",
	typecheck.OperationSymbol:     "method",
	typecheck.ClassSymbol:         "class",
	typecheck.EffectSymbol:        "namespace",
	typecheck.TypeParameterSymbol: "type",
}

func (s *server) complete(w http.ResponseWriter, r *http.Request) (any, error) {
	var cursor struct {
		Before string `json:"before"`
		After  string `json:"after"`
	}
	found := completions{Choices: []choice{}}
	if err := web.Decode(w, r, maxBody, &cursor); err != nil || len(cursor.Before)+len(cursor.After) > grammar.MaxSourceBytes {
		return found, err
	}
	source := diag.NewSource(scriptName, []byte(cursor.Before+cursor.After))
	script := assist.Script{Sources: []*diag.Source{source}, Host: s.Host.Offer()}
	replaced, suggestions := script.Complete(source, len(cursor.Before))
	found.From, found.To = replaced.Start, replaced.End
	for _, suggestion := range suggestions {
		if !suggestion.Forbidden {
			found.Choices = append(found.Choices, choiceOf(suggestion))
		}
	}
	return found, nil
}

func choiceOf(suggestion assist.Suggestion) choice {
	c := choice{Text: suggestion.Text, Kind: kinds[suggestion.Kind], About: suggestion.Declaration}
	if suggestion.Doc != "" {
		c.About += "\n\n" + suggestion.Doc
	}
	if suggestion.Keyword {
		c.Kind = "keyword"
	}
	if added := suggestion.Import; added != nil {
		c.Import, c.ImportAt = added.NewText, added.Span.Start
	}
	return c
}

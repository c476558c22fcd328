package toolset

import (
	"encoding/json"
	"strings"

	"github.com/effc/effc/effects"
)

// FromText makes a result of a tool's text: the JSON that it holds, if it holds some and no String is wanted.
func FromText(text string, want effects.Type) json.RawMessage {
	text = strings.ToValidUTF8(text, "\uFFFD")
	data := []byte(strings.TrimPrefix(text, "\uFEFF"))
	switch {
	case want.Kind == effects.Unit:
		return json.RawMessage("null")
	case want.Kind != effects.String && json.Valid(data):
		return data
	}
	return json.RawMessage(encode(text))
}

// Excerpt makes a tool's complaint fit in an error.
func Excerpt(text string) string {
	const longest = 4000
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD")
}

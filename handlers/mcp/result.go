package mcp

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/toolset"
)

// resultOf gives the structured content, else the text, else the blocks of content as the server wrote them.
func resultOf(result gjson.Result, want effects.Type) (json.RawMessage, error) {
	var structured, content gjson.Result
	failed := false
	for key, value := range result.ForEach {
		switch key.Str {
		case "structuredContent":
			structured = value
		case "content":
			content = value
		case "isError":
			failed = value.Bool()
		case "resultType":
			if value.Str != "complete" {
				return nil, &effects.HostError{Code: "input_required", Message: "the tool wants more input, which a script cannot give"}
			}
		}
	}
	if !failed && structured.Type != gjson.Null && suits(structured, want) {
		return json.RawMessage(structured.Raw), nil
	}
	texts, others := split(content)
	text := strings.Join(texts, "\n")
	switch {
	case failed:
		return nil, &effects.HostError{Code: "tool_error", Message: toolset.Excerpt(cmp.Or(text, structured.Raw, "the tool failed"))}
	case want.Kind == effects.String && text == "" && structured.Type != gjson.Null:
		return toolset.FromText(structured.Raw, want), nil
	case want.Kind == effects.String && texts == nil && others:
		return toolset.FromText(content.Raw, want), nil
	case want.Kind == effects.String || want.Kind == effects.Unit || texts != nil && !others:
		return toolset.FromText(text, want), nil
	case others:
		return json.RawMessage(content.Raw), nil
	}
	return json.RawMessage("null"), nil
}

// suits lets a rule's `returns` choose the text, where the structured content only wraps it in an object.
func suits(structured gjson.Result, want effects.Type) bool {
	switch want.Kind {
	case effects.JSON, effects.Record, effects.Map, effects.Sealed:
		return true
	}
	return !structured.IsObject() && want.Kind != effects.Unit
}

func split(content gjson.Result) (texts []string, others bool) {
	for _, block := range content.Array() {
		if block.Get("type").Str == "text" {
			texts = append(texts, block.Get("text").Str)
		} else {
			others = true
		}
	}
	return texts, others
}

package llm

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/openai/openai-go/v3"

	"github.com/effc/effc/internal/godata"
)

type extractArgs struct {
	Prompt, Text string
	Schema       json.RawMessage `json:"$schema"`
}

// wrapperKey holds a value that is not an object, since endpoints take only an object's schema.
const wrapperKey = "value"

func (h *Handler) extract(ctx context.Context, args extractArgs) (godata.Generic, error) {
	schema, wrapped, err := objectSchema(args.Schema)
	if err != nil {
		return nil, err
	}
	// Not every endpoint heeds response_format, so the model is shown the schema as well.
	instruction := args.Prompt + "\n\nThe next message is the text. Answer with JSON alone, of this schema: " + string(schema)
	params := openai.ChatCompletionNewParams{Messages: messages{openai.UserMessage(instruction), openai.UserMessage(args.Text)}}
	params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{
		JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Schema: schema},
	}
	answer, err := h.complete(ctx, params)
	if err != nil {
		return nil, err
	}
	data := []byte(unfenced(answer.Content))
	if !json.Valid(data) {
		return nil, invalidAnswer("the model's answer is not JSON")
	}
	var wrapper map[string]json.RawMessage
	if wrapped && json.Unmarshal(data, &wrapper) == nil && wrapper[wrapperKey] != nil {
		data = wrapper[wrapperKey]
	}
	return data, nil
}

// objectSchema leaves an object's schema as it is written, because models answer in the order of its properties.
func objectSchema(given json.RawMessage) (schema json.RawMessage, wrapped bool, err error) {
	var keywords map[string]json.RawMessage
	if json.Unmarshal(given, &keywords) != nil {
		return nil, false, failure("invalid_argument", "a JSON Schema must be an object")
	}
	if string(keywords["type"]) == `"object"` {
		return given, false, nil
	}
	wrapper := map[string]any{"type": "object", "properties": map[string]any{wrapperKey: keywords}, "required": []string{wrapperKey}}
	if definitions := keywords["$defs"]; definitions != nil {
		wrapper["$defs"] = definitions // references start at the root
		delete(keywords, "$defs")
	}
	schema, err = json.Marshal(wrapper)
	return schema, true, err
}

// unfenced takes off the Markdown fence that models put around JSON.
func unfenced(text string) string {
	text = strings.TrimSpace(text)
	if inner, fenced := strings.CutPrefix(text, "```"); fenced {
		return strings.TrimSuffix(strings.TrimPrefix(inner, "json"), "```")
	}
	return text
}

package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/openai/openai-go/v3"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// Messages and tools cross as Json, because the library's converse cannot name a type that a host declares.
type (
	chatArgs struct {
		Messages []json.RawMessage
		Tools    []json.RawMessage `json:",omitempty"`
	}
	message struct {
		Role  string     `json:"role"`
		Text  string     `json:"text"`
		Calls []toolCall `json:"calls"`
		// CallID says which call a tool's message answers.
		CallID string `json:"callId,omitempty"`
	}
	toolCall struct {
		ID   string `json:"id"`
		Name string `json:"name"`
		// Arguments is the model's text, which need not be JSON.
		Arguments string `json:"arguments"`
	}
	tool struct {
		Name, Description string
		Parameters        map[string]json.RawMessage
	}
)

func chatDoc(effect string) string {
	return fmt.Sprintf(`The next message of a conversation. To offer functions as tools, write
converse(%s::chat, prompt, tool("name", "what it does") { args: Args -> result }), where Args is a data class.
A message is {role: "user" | "assistant" | "tool", text, calls: [{id, name, arguments}], callId}.
A tool is {name, description, parameters}, the last a JSON Schema.`, effects.Identifier(effect))
}

func (h *Handler) chat(ctx context.Context, args chatArgs) (json.RawMessage, error) {
	var params openai.ChatCompletionNewParams
	var badMessage, badTool error
	params.Messages, badMessage = convertEach("messages", args.Messages, message.param)
	params.Tools, badTool = convertEach("tools", args.Tools, tool.param)
	if err := cmp.Or(badMessage, badTool); err != nil {
		return nil, err
	}
	answer, err := h.complete(ctx, params)
	if err != nil {
		return nil, err
	}
	reply := message{Role: "assistant", Text: answer.Content, Calls: []toolCall{}}
	for _, call := range answer.ToolCalls {
		reply.Calls = append(reply.Calls, toolCall{call.ID, call.Function.Name, call.Function.Arguments})
	}
	return json.Marshal(reply)
}

func convertEach[T, P any](name string, elements []json.RawMessage, convert func(T) (P, bool)) (params []P, err error) {
	for i, element := range elements {
		var value T
		err := godata.Decode(element, &value)
		param, ok := convert(value)
		if err != nil || !ok {
			return nil, failure("invalid_argument", "%s[%d] does not have the form that chat documents", name, i)
		}
		params = append(params, param)
	}
	return params, nil
}

// param knows no system role: that message is the contract's.
func (m message) param() (openai.ChatCompletionMessageParamUnion, bool) {
	switch m.Role {
	case "user":
		return openai.UserMessage(m.Text), true
	case "tool":
		return openai.ToolMessage(m.Text, m.CallID), true
	}
	param := openai.AssistantMessage(m.Text)
	for _, call := range m.Calls {
		param.OfAssistant.ToolCalls = append(param.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
				ID: call.ID, Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
			},
		})
	}
	return param, m.Role == "assistant"
}

func (t tool) param() (openai.ChatCompletionToolUnionParam, bool) {
	parameters := openai.FunctionParameters{}
	for keyword, value := range t.Parameters {
		parameters[keyword] = value
	}
	return openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
		Name: t.Name, Description: openai.String(t.Description), Parameters: parameters,
	}), t.Name != ""
}

package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/openai/openai-go/v3"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/egress"
)

type messages = []openai.ChatCompletionMessageParamUnion

// bytesPerToken estimates what an endpoint has not counted.
const bytesPerToken = 4

func failure(code, format string, args ...any) *effects.HostError {
	return &effects.HostError{Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalidAnswer(format string, args ...any) error {
	invalid := failure("invalid_answer", format, args...)
	invalid.Retryable = true
	return invalid
}

// complete makes one request within the run's tokens.
func (h *Handler) complete(ctx context.Context, params openai.ChatCompletionNewParams) (answer openai.ChatCompletionMessage, err error) {
	if h.config.System != "" {
		params.Messages = slices.Insert(params.Messages, 0, openai.SystemMessage(h.config.System))
	}
	// No token is shorter than a byte, so the prompt's size bounds its cost.
	size, longest, meter := sizeOf(params), cmp.Or(h.config.MaxTokens, DefaultMaxTokens), meterOf(ctx)
	read := size / bytesPerToken
	release, err := h.reserved.reserve(ctx, size+longest)
	if err != nil {
		return answer, err
	}
	defer release()
	left := meter.Left()
	if size >= left {
		return answer, meter.Charge(size + 1)
	}
	params.Model, params.MaxCompletionTokens = h.config.Model, openai.Int(min(longest, left-size))
	if h.config.Temperature != nil {
		params.Temperature = openai.Float(*h.config.Temperature)
	}
	completion, err := h.completions.New(ctx, params)
	if err != nil {
		return answer, explain(ctx, err)
	}
	if completion == nil || len(completion.Choices) == 0 {
		return answer, cmp.Or(charge(meter, read), invalidAnswer("the endpoint gave no answer"))
	}
	used := max(completion.Usage.TotalTokens, completion.Usage.PromptTokens+completion.Usage.CompletionTokens)
	if used <= 0 {
		used = read + int64(len(completion.Choices[0].Message.RawJSON()))/bytesPerToken
	}
	return completion.Choices[0].Message, cmp.Or(charge(meter, used), checkWhole(completion.Choices[0]))
}

func sizeOf(params openai.ChatCompletionNewParams) int64 {
	text, _ := json.Marshal(params) // the request reports what does not encode
	return int64(len(text))
}

func checkWhole(choice openai.ChatCompletionChoice) error {
	switch {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return failure("refused", "the model refused: %.300s", cmp.Or(choice.Message.Refusal, "its answer was filtered"))
	case choice.FinishReason == "length":
		return failure("truncated", "the answer was cut off (max_tokens)")
	}
	return nil
}

func explain(ctx context.Context, err error) error {
	if known, ok := errors.AsType[*effects.HostError](err); ok {
		return known
	}
	return cmp.Or(ctx.Err(), invalidAnswer("the endpoint's answer is not a chat completion"))
}

// guarded gives the SDK the limits of package egress, and errors that show no URL or key.
type guarded struct{ client *egress.Client }

func (g guarded) Do(request *http.Request) (*http.Response, error) {
	response, err := egress.Transport{Client: g.client, ReadOnly: true}.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		response.Header.Set("Content-Type", "application/json") // the SDK insists, and small servers forget
		return response, nil
	}
	defer response.Body.Close()
	return nil, refusalOf(response)
}

func refusalOf(response *http.Response) error {
	var body struct{ Error struct{ Message string } }
	_ = json.NewDecoder(response.Body).Decode(&body) // a proxy's page has no message
	status := response.StatusCode
	refusal := failure("endpoint", "the endpoint answered %d: %.300s", status, cmp.Or(body.Error.Message, http.StatusText(status)))
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		// The endpoint's own message may quote part of the key.
		return failure("unauthorized", "the endpoint answered %d; check `api_key`", status)
	case http.StatusTooManyRequests:
		refusal.Code, refusal.Retryable = "rate_limited", true
	default:
		refusal.Retryable = status >= http.StatusInternalServerError
	}
	return refusal
}

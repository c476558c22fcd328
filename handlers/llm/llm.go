// Package llm provides a language model to scripts, through an endpoint that speaks OpenAI's chat completions.
//
// The model's tools are the script's own functions. The handler never runs one: chat answers with the calls that the
// model wants, and the library's converse makes them, inside the script and under its contract.
package llm

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/egress"
	"github.com/effc/effc/internal/godata"
)

// Limits that hold unless a Config sets others.
const (
	DefaultMaxTokens = 4096
	DefaultTimeout   = 2 * time.Minute
)

// Config names the endpoint and the model. Nothing is taken from the environment.
type Config struct {
	// BaseURL is what comes before /chat/completions.
	BaseURL string `json:"base_url"`
	Model   string `json:"model"`
	APIKey  string `json:"api_key"`
	// System starts every conversation.
	System string `json:"system"`
	// MaxTokens bounds one answer.
	MaxTokens   int64         `json:"max_tokens"`
	Temperature *float64      `json:"temperature"`
	Timeout     time.Duration `json:"timeout"`
}

// Handler is the language model's effect.
type Handler struct {
	*godata.Effect
	config      Config
	client      *egress.Client
	reserved    reservations
	completions openai.ChatCompletionService
}

// Provide makes the handlers of the kind `llm`.
func Provide(setup effects.Setup) (effects.Handler, error) { return godata.Provide(setup, New) }

// New makes a handler, as the effect with the given name. It sends nothing until a script calls it.
func New(effect string, config Config) (h *Handler, err error) {
	switch {
	case config.BaseURL == "" || config.Model == "":
		return nil, errors.New("an llm handler needs a `base_url` and a `model`")
	case config.MaxTokens < 0 || config.MaxTokens > math.MaxInt32:
		return nil, effects.BadSetting(errors.New("`max_tokens` is the length of one answer, such as 4096"), "max_tokens")
	}
	base, err := egress.Canonical(config.BaseURL)
	if err == nil && base.RawQuery != "" {
		err = errors.New("`base_url` cannot have a query")
	}
	if err != nil {
		return nil, effects.BadSetting(err, "base_url")
	}
	h = &Handler{config: config}
	origin := base.Scheme + "://" + base.Host
	h.client, err = egress.New(egress.Config{
		Hosts: []string{origin}, Timeout: cmp.Or(config.Timeout, DefaultTimeout),
		// No script has a say in the address, so it may be wherever the contract's name leads.
		Private:     []string{"0.0.0.0/0", "::/0"},
		Credentials: map[string]egress.Credential{origin: {Bearer: config.APIKey}},
	})
	if err != nil {
		return nil, effects.BadSetting(errors.New("`api_key` has a character that HTTP does not allow"), "api_key")
	}
	h.completions = openai.NewChatCompletionService(
		option.WithBaseURL(strings.TrimSuffix(base.String(), "/")+"/"),
		option.WithHTTPClient(guarded{h.client}),
		option.WithMaxRetries(0), // each try would cost tokens that nobody counts
	)
	h.Effect, err = godata.NewEffect(effects.Signature{Name: effect, Doc: "The language model " + config.Model + "."},
		godata.Query("ask", "The model's answer to a prompt.", h.ask),
		godata.Query("extract", "What the prompt asks for from a text, as a T. An answer that is no T throws JsonException.", h.extract),
		godata.Query("chat", chatDoc(effect), h.chat),
	)
	return h, err
}

// Close closes the connections to the endpoint.
func (h *Handler) Close() error { return h.client.Close() }

func (h *Handler) ask(ctx context.Context, args struct{ Prompt string }) (string, error) {
	answer, err := h.complete(ctx, openai.ChatCompletionNewParams{Messages: messages{openai.UserMessage(args.Prompt)}})
	return answer.Content, err
}

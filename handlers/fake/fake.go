// Package fake provides effects that give fixed answers, for tests and dry runs.
package fake

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
)

type settings struct {
	Declare string                     `json:"declare"`
	Answers map[string]json.RawMessage `json:"answers"`
	Errors  map[string]failure         `json:"errors"`
}

type failure struct {
	Code      string `json:"code"`
	Message   string `json:"message"`
	Retryable bool   `json:"retryable"`
}

// Provider makes the handlers of the kind `fake`. It reads their declarations with parse, which is
// effc.ParseSignatures unless the host has its own.
func Provider(parse func(name string, source []byte) ([]effects.Signature, error)) effects.Provider {
	return func(setup effects.Setup) (effects.Handler, error) {
		h := &handler{}
		if err := setup.Settings.Decode(&h.settings); err != nil {
			return nil, err
		}
		signatures, err := parse("declare", []byte(h.Declare))
		if err != nil {
			return nil, setup.Settings.Fault(fmt.Errorf("the declaration does not compile:\n%w", err), "declare")
		}
		i := slices.IndexFunc(signatures, func(s effects.Signature) bool { return s.Name == setup.Effect })
		if i < 0 {
			return nil, setup.Settings.Fault(fmt.Errorf("`declare` must hold `effect %s { … }`", setup.Effect), "declare")
		}
		h.signature = signatures[i]
		if err := h.check(setup.Settings); err != nil {
			return nil, err
		}
		return h, nil
	}
}

type handler struct {
	settings
	signature effects.Signature
}

func (h *handler) check(place effects.Settings) error {
	schema := effects.NewSchema(h.signature.Types)
	for _, name := range slices.Sorted(maps.Keys(h.Answers)) {
		operation, found := h.signature.Operation(name)
		if !found {
			return place.Fault(h.unknown(name), "answers", name)
		}
		if err := schema.CheckResult(h.Answers[name], operation.Result); err != nil {
			return place.Fault(fmt.Errorf("the answer to %s does not fit: %w", name, err), "answers", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(h.Errors)) {
		if _, found := h.signature.Operation(name); !found {
			return place.Fault(h.unknown(name), "errors", name)
		}
		if h.Answers[name] != nil {
			return place.Fault(fmt.Errorf("%s has both an answer and an error", name), "errors", name)
		}
	}
	return nil
}

func (h *handler) unknown(name string) error {
	var names []string
	for _, operation := range h.signature.Operations {
		names = append(names, operation.Name)
	}
	return fmt.Errorf("%s has no operation %q; it has %s", h.signature.Name, name, strings.Join(names, ", "))
}

func (h *handler) Signature() effects.Signature { return h.signature }

// Fake lets tests call the handler.
func (h *handler) Fake() {}

func (h *handler) Handle(_ context.Context, name string, _ json.RawMessage) (json.RawMessage, error) {
	if answer, given := h.Answers[name]; given {
		return answer, nil
	}
	if failed, given := h.Errors[name]; given {
		return nil, &effects.HostError{Code: failed.Code, Message: failed.Message, Retryable: failed.Retryable}
	}
	if operation, _ := h.signature.Operation(name); operation.Result.Kind == effects.Unit {
		return json.RawMessage("null"), nil
	}
	return nil, &effects.HostError{
		Code:    "no_answer",
		Message: fmt.Sprintf("the contract gives no answer for %s", effects.Qualify(h.signature.Name, name)),
	}
}

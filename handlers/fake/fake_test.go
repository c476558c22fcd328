package fake_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/effc/effc/contract"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/fake"
)

// parseTill stands for the compiler: any declaration but an empty one is the effect `till`.
func parseTill(_ string, source []byte) ([]effects.Signature, error) {
	if len(source) == 0 {
		return nil, errors.New("nothing is declared")
	}
	number := effects.Type{Kind: effects.Int}
	return []effects.Signature{{Name: "till", Operations: []effects.Operation{
		{Name: "total", Result: number}, {Name: "open", Result: number}, {Name: "count", Result: number},
		{Name: "ring", Result: effects.Type{Kind: effects.Unit}},
	}}}, nil
}

func provide(entry string) (made effects.Handler, err error) {
	parsed, err := contract.Parse("c.yaml", []byte("handlers:\n  "+entry))
	if err != nil {
		return nil, err
	}
	err = parsed.Provide(map[string]effects.Provider{"fake": fake.Provider(parseTill)}, nil, func(h effects.Handler) error {
		made = h
		return nil
	})
	return made, err
}

func TestAnswersAndErrors(t *testing.T) {
	till, err := provide("till: {fake: {declare: x, answers: {total: 9007199254740993}, errors: {open: {code: jammed}}}}")
	if err != nil {
		t.Fatal(err)
	}
	for operation, want := range map[string]string{"total": "9007199254740993", "ring": "null", "open": "jammed", "count": "no_answer"} {
		answer, err := till.Handle(t.Context(), operation, nil)
		got := string(answer)
		if failure, ok := errors.AsType[*effects.HostError](err); ok {
			got = failure.Code
		}
		if got != want {
			t.Errorf("%s gives %s (%v), not %s", operation, got, err, want)
		}
	}
}

func TestFaultsHaveTheContractsLine(t *testing.T) {
	for entry, want := range map[string]string{
		"till: {fake: {}}":                                                     "nothing is declared",
		"shop: {fake: {declare: x}}":                                           "effect shop",
		"till: {fake: {declare: x, answers: {totl: 1}}}":                       `no operation "totl"`,
		"till: {fake: {declare: x, errors: {totl: {}}}}":                       `no operation "totl"`,
		"till: {fake: {declare: x, answers: {total: many}}}":                   "does not fit",
		"till: {fake: {declare: x, answers: {total: 1}, errors: {total: {}}}}": "both",
	} {
		_, err := provide(entry)
		if err == nil || !strings.HasPrefix(err.Error(), "c.yaml:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}

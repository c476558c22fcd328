package random

import (
	"slices"
	"testing"

	"github.com/effc/effc/effects"
)

// draws makes one run's calls.
func draws(t *testing.T, h effects.Handler, operation, args string) (answers []string) {
	ctx := effects.WithCall(t.Context(), effects.Call{Scope: new(effects.Scope)})
	for range 200 {
		answer, err := h.Handle(ctx, operation, []byte(args))
		if err != nil {
			return []string{err.Error()}
		}
		answers = append(answers, string(answer))
	}
	return answers
}

func TestOnlyASeedRepeats(t *testing.T) {
	for repeats, config := range map[bool]Config{true: {Seed: new(int64(0))}, false: {}} {
		h, err := New("random", config)
		if err != nil {
			t.Fatal(err)
		}
		for operation, args := range map[string]string{"nextInt": `{"until":1000}`, "nextDouble": "{}", "nextBytes": `{"size":4}`, "uuid": "{}"} {
			first, second := draws(t, h, operation, args), draws(t, h, operation, args)
			if slices.Equal(first, second) != repeats || len(slices.Compact(first)) < 100 {
				t.Errorf("%s with %+v: %.80v, then %.80v", operation, config, first, second)
			}
		}
	}
}

func TestBounds(t *testing.T) {
	h, err := New("random", Config{Seed: new(int64(1))})
	if err != nil {
		t.Fatal(err)
	}
	for call, want := range map[[2]string][]string{
		{"nextInt", `{"until":3}`}:   {"0", "1", "2"},
		{"nextInt", `{"until":0}`}:   {"until must be more than 0"},
		{"nextBytes", `{"size":-1}`}: {"size must be from 0 to 1048576"},
	} {
		if got := slices.Compact(slices.Sorted(slices.Values(draws(t, h, call[0], call[1])))); !slices.Equal(got, want) {
			t.Errorf("%s: %v", call, got)
		}
	}
}

package effc

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/effc/effc/verifier"
)

func TestPanicInAStageIsInternal(t *testing.T) {
	_, err := guarded(t.Context(), func() (int, error) { panic("broken \x1b[2J invariant") })
	crash, ok := errors.AsType[*PanicError](err)
	if !ok || StatusOf(err) != StatusInternal || len(crash.Stack) == 0 {
		t.Fatalf("got %v with status %s", err, StatusOf(err))
	}
	if text := err.Error(); strings.Contains(text, "goroutine") || strings.Contains(text, "\x1b") {
		t.Errorf("the message shows too much: %q", text)
	}
}

func TestStageDoesNotOutlastItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := guarded(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 0, nil
	})
	if StatusOf(err) != StatusCancelled {
		t.Errorf("got %v", err)
	}
}

func TestStatusOfRefusedTranslation(t *testing.T) {
	for rule, want := range map[verifier.Rule]Status{
		verifier.RuleGo: StatusInternal, verifier.RuleSize: StatusRejected, verifier.RuleFuel: StatusUnverified,
	} {
		if got := StatusOf(newTranslationError(nil, &verifier.Error{Rule: rule})); got != want {
			t.Errorf("the rule %s gives %s, not %s", rule, got, want)
		}
	}
}

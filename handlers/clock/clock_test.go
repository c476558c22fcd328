package clock

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func call(ctx context.Context, config Config, operation, args string) (string, error) {
	h, err := New("clock", config)
	if err != nil {
		return "", err
	}
	answer, err := h.Handle(ctx, operation, []byte(args))
	return string(answer), err
}

func TestNow(t *testing.T) {
	if got, err := call(t.Context(), Config{Fixed: "1970-01-01T01:00:02+01:00"}, "now", "{}"); got != "2000" {
		t.Errorf("a fixed clock: %s, %v", got, err)
	}
	if got, err := call(t.Context(), Config{Resolution: 10 * time.Second}, "now", "{}"); !strings.HasSuffix(got, "0000") {
		t.Errorf("a coarse clock: %s, %v", got, err)
	}
	if _, err := call(t.Context(), Config{Fixed: "today"}, "now", "{}"); err == nil {
		t.Error("`fixed` took a word")
	}
}

func TestTheLongestSleepEndsWithTheRun(t *testing.T) {
	const forever = `{"ms":9223372036854775807}`
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := call(ctx, Config{}, "sleep", forever); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if _, err := call(t.Context(), Config{Fixed: "2030-01-31T09:00:00Z"}, "sleep", forever); err != nil {
		t.Errorf("a fixed clock: %v", err)
	}
}

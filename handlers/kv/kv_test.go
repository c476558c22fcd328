package kv

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc/effects"
)

func newStore(t *testing.T, config Config) *Handler {
	t.Helper()
	h, err := New("kv", config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	return h
}

// outcome is the answer, or the error's code.
func outcome(t *testing.T, h *Handler, operation, args string) string {
	answer, err := h.Handle(t.Context(), operation, []byte(args))
	if failed, ok := errors.AsType[*effects.HostError](err); ok {
		return failed.Code
	} else if err != nil {
		return err.Error()
	}
	return string(answer)
}

func TestOperationsOutliveTheirHandler(t *testing.T) {
	config := Config{Path: filepath.Join(t.TempDir(), "my ?é#dir", "a.db"), MaxValue: 10, Quota: 24}
	for _, c := range [][3]string{
		{"get", `{"key":"a"}`, "null"},
		{"put", `{"key":"a","value":""}`, "null"},
		{"get", `{"key":"a"}`, `""`},
		{"put", `{"key":"a%\u0000é","value":"x\u0000é"}`, "null"},
		{"get", `{"key":"a%\u0000é"}`, `"x\u0000é"`},
		{"put", `{"key":"b","value":"0123456789"}`, "null"},
		{"put", `{"key":"c","value":"0123456789x"}`, "too_large"},
		{"put", `{"key":"c","value":"012"}`, "quota"},
		{"put", `{"key":"","value":""}`, "invalid_argument"},
		{"keys", `{}`, `["a","a%\u0000é","b"]`},
		{"keys", `{"prefix":"a%"}`, `["a%\u0000é"]`},
		{"keys", `{"after":"a"}`, `["a%\u0000é","b"]`},
		{"compareAndSet", `{"key":"b","expected":null,"value":"1"}`, "false"},
		{"compareAndSet", `{"key":"b","expected":"0123456789","value":"1"}`, "true"},
		{"compareAndSet", `{"key":"c","expected":"","value":"1"}`, "false"},
		{"compareAndSet", `{"key":"c","value":"0123456789"}`, "true"},
		{"delete", `{"key":"c"}`, "true"},
		{"delete", `{"key":"c"}`, "false"},
		{"put", `{"key":"d","value":"0123456789"}`, "null"},
	} {
		if got := outcome(t, newStore(t, config), c[0], c[1]); got != c[2] {
			t.Errorf("%s %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestNoIncrementIsLost(t *testing.T) {
	config := Config{Path: filepath.Join(t.TempDir(), "a.db")}
	var writers sync.WaitGroup
	for range 4 {
		h := newStore(t, config)
		writers.Go(func() {
			for done := 0; done < 10; {
				old := outcome(t, h, "get", `{"key":"n"}`)
				n, _ := strconv.Atoi(strings.Trim(old, `"`))
				switch got := outcome(t, h, "compareAndSet", fmt.Sprintf(`{"key":"n","expected":%s,"value":"%d"}`, old, n+1)); got {
				case "true":
					done++
				case "false":
				default:
					t.Errorf("after %s: %s", old, got)
					return
				}
			}
		})
	}
	writers.Wait()
	if got := outcome(t, newStore(t, config), "get", `{"key":"n"}`); got != `"40"` {
		t.Error(got)
	}
}

func TestWhatItCannotReadIsLeftAlone(t *testing.T) {
	for _, change := range []string{"PRAGMA user_version = 2", "PRAGMA application_id = 0", ""} {
		config := Config{Path: filepath.Join(t.TempDir(), "a.db")}
		h := newStore(t, config)
		outcome(t, h, "put", `{"key":"a","value":"1"}`)
		_, err := h.db.ExecContext(t.Context(), change)
		if err = errors.Join(err, h.Close()); change == "" {
			err = os.WriteFile(config.Path, bytes.Repeat([]byte("notes\n"), 200), 0o600)
		}
		before, _ := os.ReadFile(config.Path)
		got := outcome(t, newStore(t, config), "get", `{"key":"a"}`)
		if after, _ := os.ReadFile(config.Path); err != nil || got != "bad_store" || !bytes.Equal(before, after) {
			t.Errorf("%q: got %s, %v", change, got, err)
		}
	}
}

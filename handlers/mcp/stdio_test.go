package mcp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/mcp"
)

func TestEveryPageIsListedUnderItsExactName(t *testing.T) {
	for _, mood := range []string{"plain", "noisy", "modern"} {
		handler := started(t, mood, mcp.Config{})
		if got, want := len(handler.Signature().Operations), len(strings.Fields(fixtureTools)); got != want {
			t.Errorf("%s: %d tools, want %d", mood, got, want)
		}
		for _, name := range []string{"list-events", "list_events", "a.b", "2fa", "when"} {
			expect(t, call(t, handler, name, "{}"), strconv.Quote(name))
		}
	}
}

func TestResults(t *testing.T) {
	handler := started(t, "plain", mcp.Config{})
	image := `[{"type":"text","text":"see"},{"type":"image","data":"AA==","mimeType":"image/png"},{"type":"hologram"}]`
	for result, want := range map[string]string{
		`{"structuredContent":{"z":9007199254740993,"a":1},"content":[{"type":"text","text":"no"}]}`: `{"z":9007199254740993,"a":1}`,
		`{"content":[{"type":"text","text":"{\"id\": 9007199254740993}"}]}`:                          `{"id": 9007199254740993}`,
		`{"content":[{"type":"text","text":"a <b>"},{"type":"text","text":"BAD"}]}`:                  "\"a <b>\\n\uFFFD\"",
		`{"content":[{"type":"text","text":"no BAD way"}],"isError":true}`:                           "tool_error: no \uFFFD way",

		`{"content":` + image + `}`:       image,
		`{"content":[]}`:                  "null",
		`{"isError":true}`:                "tool_error: the tool failed",
		`{"resultType":"input_required"}`: "input_required",
	} {
		expect(t, call(t, handler, "reply", `{"text":`+strconv.Quote(result)+`}`), want)
	}
	expect(t, call(t, handler, "refuse", "{}"), "server_error: broke \uFFFD")
	expect(t, call(t, handler, "echo", `{"id":9007199254740993}`), `{"id":9007199254740993}`)
}

func TestLargePayloads(t *testing.T) {
	large := `{"text":"` + strings.Repeat("é", 5<<19) + `"}`
	expect(t, call(t, started(t, "plain", mcp.Config{}), "echo", large), large)
	limited := started(t, "plain", mcp.Config{MaxMessage: 1 << 20})
	expect(t, call(t, limited, "echo", large), "unknown unavailable: the connection to the server failed")
	expect(t, call(t, limited, "echo", "{}"), "{}")
}

func TestCallsOverlap(t *testing.T) {
	handler := started(t, "plain", mcp.Config{})
	var calls sync.WaitGroup
	for i := range 50 {
		args := fmt.Sprintf(`{"id":%d}`, i)
		calls.Go(func() { expect(t, call(t, handler, "echo", args), args) })
	}
	calls.Wait()
}

func TestReadOnlyHintsNeedTrust(t *testing.T) {
	for _, trusted := range []bool{false, true} {
		signature := started(t, "plain", mcp.Config{TrustReadOnly: trusted}).Signature()
		echo, _ := signature.Operation("echo")
		if crash, _ := signature.Operation("crash"); echo.ReadOnly != trusted || crash.ReadOnly {
			t.Errorf("trusted %t: echo %t, crash %t", trusted, echo.ReadOnly, crash.ReadOnly)
		}
	}
}

func TestEnvironment(t *testing.T) {
	t.Setenv("HOST_ONLY", "1")
	t.Setenv("HOME", "/home/ada")
	want, err := json.Marshal([]string{"HOME=/home/ada", "NAMED=yes", "PATH=" + os.Getenv("PATH")})
	must(t, err)
	expect(t, call(t, started(t, "plain", mcp.Config{Env: map[string]string{"NAMED": "yes"}}), "env", "{}"), string(want))
}

func TestServersThatDoNotStart(t *testing.T) {
	t.Parallel()
	for mood, want := range map[string]string{
		"dies":    "the server ended (exit status 3); it last wrote: no token was given \uFFFD",
		"asleep":  "the server did not list its tools within 100ms",
		"endless": "the server's list of tools goes on past",
	} {
		_, err := start(t, mood, mcp.Config{StartTimeout: map[string]time.Duration{"asleep": 100 * time.Millisecond}[mood]})
		expect(t, fmt.Sprint(err), want)
	}
	_, err := mcp.New("s", mcp.Config{Command: "effc-no-such-server"})
	expect(t, fmt.Sprint(err), `cannot start the server: there is no program "effc-no-such-server"`)
}

func TestCrashLeavesAWriteInDoubt(t *testing.T) {
	handler := started(t, "plain", mcp.Config{})
	expect(t, call(t, handler, "crash", "{}"), "unknown unavailable: the server ended (exit status 9)")
	expect(t, call(t, handler, "when", "{}"), `"when"`)
}

func TestHungTools(t *testing.T) {
	t.Parallel()
	const timeout = 100 * time.Millisecond
	expect(t, call(t, started(t, "plain", mcp.Config{Timeout: timeout, TrustReadOnly: true}), "hang", "{}"), "timeout: ")
	expect(t, call(t, started(t, "plain", mcp.Config{Timeout: timeout}), "hang", "{}"), "unknown timeout: ")

	handler := started(t, "plain", mcp.Config{})
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	if _, err := handler.Handle(ctx, "hang", json.RawMessage("{}")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the call ended with %v", err)
	}
	eventually(t, "the server is told", func() bool { return call(t, handler, "cancelled", "{}") == "1" })
}

func TestServerThatStopsReading(t *testing.T) {
	t.Parallel()
	handler := started(t, "plain", mcp.Config{Timeout: time.Second})
	expect(t, call(t, handler, "deaf", "{}"), "true")
	expect(t, call(t, handler, "echo", `{"text":"`+strings.Repeat("x", 1<<20)+`"}`), "timeout: ")
	eventually(t, "a new server answers", func() bool { return call(t, handler, "echo", "{}") == "{}" })
}

func TestProgressExtendsTheTimeout(t *testing.T) {
	t.Parallel()
	expect(t, call(t, started(t, "plain", mcp.Config{Timeout: time.Second}), "progress", "{}"), `"done"`)
}

func TestChangedList(t *testing.T) {
	handler := started(t, "plain", mcp.Config{})
	expect(t, call(t, handler, "change", "{}"), "true")
	expect(t, call(t, handler, "a.b", "{}"), "tool_changed: s.a.b: the tool has changed its parameters")
	expect(t, call(t, handler, "2fa", "{}"), "tool_changed: s.2fa: the tool is no longer offered")
	expect(t, call(t, handler, "tomorrow", "{}"), "unknown_tool")
	expect(t, call(t, handler, "when", "{}"), `"when"`)
}

func awaitEnd(t *testing.T, pid string) {
	t.Helper()
	eventually(t, "process "+pid+" ends", func() bool {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestNoServerOutlivesItsHost(t *testing.T) {
	if t.Parallel(); runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	handler := started(t, "stubborn", mcp.Config{})
	pids := gjson.Parse(call(t, handler, "pids", "{}")).Array()
	must(t, handler.Close())
	awaitEnd(t, pids[0].Raw)
	awaitEnd(t, pids[1].Raw)
	expect(t, call(t, handler, "echo", "{}"), "unavailable: s.echo: the handler is closed")

	host := exec.CommandContext(t.Context(), os.Args[0], serve, "host")
	out, err := host.StdoutPipe()
	must(t, err)
	must(t, host.Start())
	pid, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	must(t, host.Process.Kill())
	_ = host.Wait()
	awaitEnd(t, strings.TrimSpace(pid))
}

func TestStringWithoutText(t *testing.T) {
	handler := started(t, "plain", mcp.Config{})
	must(t, handler.Retype("reply", effects.Type{Kind: effects.String}, nil))
	for result, want := range map[string]string{
		`{"content":[],"structuredContent":{"a":1}}`:                            `{"a":1}`,
		`{"content":[{"type":"text","text":"hi"}],"structuredContent":{"a":1}}`: "hi",
		`{"content":[{"type":"image"}]}`:                                        `[{"type":"image"}]`,
	} {
		expect(t, call(t, handler, "reply", `{"text":`+strconv.Quote(result)+`}`), strconv.Quote(want))
	}
}

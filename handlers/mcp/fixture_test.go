package mcp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/mcp"
	"github.com/effc/effc/internal/testenv"
)

const serve = "-serve"

// The test binary is also the server. Its second argument is the way in which it misbehaves.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == serve {
		(&fixture{mood: os.Args[2], names: strings.Fields(fixtureTools)}).serve()
		return
	}
	testenv.Use()
	m.Run()
}

const fixtureTools = "echo reply refuse env pids crash hang deaf progress cancelled change list-events list_events a.b 2fa when"

// fixture writes its messages by hand, so that they can be wrong.
type fixture struct {
	mood      string
	names     []string
	changed   bool
	cancelled int
	child     int
}

func (f *fixture) serve() {
	switch f.mood {
	case "dies":
		fmt.Fprintln(os.Stderr, "no token was given \xff")
		os.Exit(3)
	case "asleep":
		time.Sleep(time.Minute)
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		child := exec.CommandContext(context.Background(), os.Args[0], serve, "asleep")
		if child.Start() == nil {
			f.child = child.Process.Pid
		}
		defer time.Sleep(time.Minute)
	case "host":
		hostUntilKilled()
	}
	lines := bufio.NewScanner(os.Stdin)
	for lines.Buffer(nil, 1<<26); lines.Scan(); {
		f.take(gjson.Parse(lines.Text()))
	}
}

func hostUntilKilled() {
	handler, err := mcp.New("s", mcp.Config{Command: os.Args[0], Args: []string{serve, ""}})
	if err == nil {
		pids, _ := handler.Handle(context.Background(), "pids", json.RawMessage("{}"))
		_, _ = handler.Handle(context.Background(), "deaf", json.RawMessage("{}"))
		fmt.Println(gjson.GetBytes(pids, "0"))
		time.Sleep(time.Minute)
	}
}

func (f *fixture) send(format string, args ...any) {
	if f.mood == "noisy" {
		fmt.Print("starting…\r\n\n{\"level\":\"info\"}\n[1, 2]\n\xff{broken\nno newline {here} ")
	}
	fmt.Printf(`{"jsonrpc":"2.0",`+format+"}\n", args...)
}

func (f *fixture) take(message gjson.Result) {
	id, params := message.Get("id").Raw, message.Get("params")
	switch method := message.Get("method").Str; {
	case method == "initialize" && f.mood != "modern":
		f.send(`"id":%s,"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":"f","version":"1"}}`, id)
	case method == "server/discover":
		f.send(`"id":%s,"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`, id)
	case method == "tools/list":
		f.send(`"id":%s,"result":%s`, id, f.page(int(params.Get("cursor").Int())))
	case method == "tools/call":
		f.call(id, params)
	case method == "notifications/cancelled":
		f.cancelled++
	case id != "":
		f.send(`"id":%s,"error":{"code":-32601,"message":"no such method"}`, id)
	}
}

func (f *fixture) page(start int) string {
	const size = 4
	if file, found := strings.CutPrefix(f.mood, "tools="); found {
		text, _ := os.ReadFile(file)
		return gjson.GetBytes(text, "@ugly").Raw
	}
	if f.mood == "endless" {
		return `{"tools":[],"nextCursor":"again"}`
	}
	var tools []string
	for _, name := range f.names[start:min(start+size, len(f.names))] {
		kind := map[bool]string{false: "number", true: "string"}[f.changed && name == "a.b"]
		tools = append(tools, fmt.Sprintf(`{"name":%q,"annotations":{"readOnlyHint":%t},"inputSchema":{"type":"object","properties":`+
			`{"text":{"type":"string"},"id":{"type":%q}}}}`, name, name == "hang" || name == "echo", kind))
	}
	next := ""
	if start+size < len(f.names) {
		next = strconv.Itoa(start + size)
	}
	return fmt.Sprintf(`{"tools":[%s],"nextCursor":%q}`, strings.Join(tools, ","), next)
}

func (f *fixture) call(id string, params gjson.Result) {
	answer := func(value any) {
		text, _ := json.Marshal(value)
		f.send(`"id":%s,"result":{"content":[],"structuredContent":%s}`, id, text)
	}
	args := params.Get("arguments")
	switch name := params.Get("name").Str; name {
	case "echo":
		f.send(`"id":%s,"result":{"content":[],"structuredContent":%s}`, id, args.Raw)
	case "reply":
		f.send(`"id":%s,"result":%s`, id, strings.ReplaceAll(args.Get("text").Str, "BAD", "\xff\xfe"))
	case "refuse":
		f.send(`"id":%s,"error":{"code":-32603,"message":"broke %s"}`, id, "\xc3\x28")
	case "env":
		answer(slices.Sorted(slices.Values(os.Environ())))
	case "pids":
		answer([]int{os.Getpid(), f.child})
	case "crash":
		os.Exit(9)
	case "hang":
	case "deaf":
		answer(true)
		time.Sleep(time.Minute)
	case "progress":
		for step := range 30 {
			time.Sleep(50 * time.Millisecond)
			f.send(`"method":"notifications/progress","params":{"progressToken":%s,"progress":%d}`, params.Get("_meta.progressToken").Raw, step)
		}
		answer("done")
	case "cancelled":
		answer(f.cancelled)
	case "change":
		f.changed, f.names = true, append(slices.DeleteFunc(f.names, func(name string) bool { return name == "2fa" }), "tomorrow")
		f.send(`"method":"notifications/tools/list_changed"`)
		answer(true)
	default:
		answer(name)
	}
}

func start(t testing.TB, mood string, config mcp.Config) (*mcp.Handler, error) {
	t.Helper()
	if config.URL == "" {
		config.Command, config.Args = os.Args[0], []string{serve, mood}
	}
	handler, err := mcp.New("s", config)
	if err == nil {
		t.Cleanup(func() { must(t, handler.Close()) })
	}
	return handler, err
}

func started(t testing.TB, mood string, config mcp.Config) *mcp.Handler {
	t.Helper()
	handler, err := start(t, mood, config)
	must(t, err)
	return handler
}

// call gives the result, or else the error's code and message.
func call(t testing.TB, handler *mcp.Handler, tool, args string) string {
	t.Helper()
	result, err := handler.Handle(t.Context(), tool, json.RawMessage(args))
	if known, ok := errors.AsType[*effects.HostError](err); ok {
		doubt := map[bool]string{true: "unknown "}[errors.Is(err, effects.ErrOutcomeUnknown)]
		return doubt + known.Code + ": " + known.Message
	}
	must(t, err)
	return string(result)
}

func expect(t testing.TB, got, prefix string) {
	t.Helper()
	if !strings.HasPrefix(got, prefix) {
		t.Errorf("got  %.500s\nwant %.500s", got, prefix)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for what happens in the background.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for range 3000 {
		if holds() {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("it never came about that %s", what)
}

package effc_test

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/testenv"
)

func wantValue(t *testing.T, program *effc.Program, input any, want string, options ...effc.RunOption) {
	t.Helper()
	result, err := program.Run(t.Context(), input, options...)
	if err != nil || string(result.Value) != want {
		t.Errorf("got %s, %v; want %s", result.Value, err, want)
	}
}

func TestFormsOfInput(t *testing.T) {
	program := compile(t, newHost(t), "fun main(userId: Int = 0) = userId")
	const big = "9007199254740993"
	for _, input := range []any{
		map[string]any{"userId": 9007199254740993},
		struct{ UserId int64 }{9007199254740993}, //nolint:revive // the name that gives userId
		json.RawMessage(`{"userId": ` + big + `}`),
		[]byte("\uFEFF{\r\n\"userId\": " + big + "}\r\n"),
	} {
		wantValue(t, program, input, big)
	}
	wantValue(t, program, nil, "0")
	for fragment, input := range map[string]any{
		"userId":    map[string]any{"userId": "seven"},
		"user":      map[string]any{"user": 7},
		"object":    []int{7},
		"bad input": map[string]any{"userId": func() {}},
	} {
		result, err := program.Run(t.Context(), input)
		wantError(t, err, effc.StatusInvalid, fragment)
		if result.Status != effc.StatusInvalid {
			t.Errorf("the result's status is %s", result.Status)
		}
	}
}

type colour string

func (colour) Entries() []string { return []string{"Red", "Green"} }

type parcel struct {
	ID     int64 `json:"id"`
	Colour colour
	Note   *string
	Sizes  map[string]float64
	Parts  []parcel
}

func TestGoTypesCrossBothWays(t *testing.T) {
	type packArgs struct {
		Parcel parcel
		Copies int `json:"copies,omitempty"`
	}
	post := effc.Effect("post", effc.Op("pack", func(_ context.Context, args packArgs) (parcel, error) {
		return parcel{ID: int64(args.Copies), Colour: "Red", Parts: []parcel{args.Parcel}}, nil
	}))
	program := compile(t, newHost(t, effc.WithHandlers(post)), `@import("post")
		post.pack(Parcel(7, Colour.Green, "é", mapOf("w" to 1.5), emptyList()))`)
	wantValue(t, program, nil, `{"id":0,"colour":"Red","note":null,"sizes":{},"parts":[`+
		`{"id":7,"colour":"Green","note":"é","sizes":{"w":1.5},"parts":[]}]}`)
}

func TestConcurrentRunsKeepTheirOwnHandlers(t *testing.T) {
	host := newHost(t, answering(-1))
	var runs sync.WaitGroup
	for i := range 12 {
		runs.Go(func() {
			program, err := host.Compile(t.Context(), "main.effc", []byte(askProbe+" + "+strconv.Itoa(i%2)))
			if err != nil {
				t.Error(err)
				return
			}
			wantValue(t, program, nil, strconv.Itoa(100*i+i%2), answering(100*i))
		})
	}
	runs.Wait()
}

func TestHandlerFailuresReachTheScript(t *testing.T) {
	program := compile(t, newHost(t, answering("")), `@import("probe")
		try { probe.ask() } catch (e: HostError) { e.code } catch (e: Denied) { "denied" }`)
	for want, failure := range map[string]error{
		`"busy"`: &effc.HostError{Code: "busy"}, `"error"`: errors.New("plain"), `"denied"`: &effc.Denied{Reason: "no"},
	} {
		wantValue(t, program, nil, want, probe(func(context.Context) (string, error) { return "", failure }))
	}
	wantValue(t, program, nil, `"panic"`, probe(func(context.Context) (string, error) { panic("bug") }))
}

func TestRunCanOnlyNarrow(t *testing.T) {
	host := newHost(t, answering(1), withContract(t, "{allow: {probe.ask: {}}, budget: {calls: 1}}"))
	program := compile(t, host, askProbe+" + probe.ask()")
	for _, c := range []struct {
		option   effc.RunOption
		status   effc.Status
		fragment string
	}{
		{withContract(t, "{allow: {probe.*: {}}, budget: {calls: 5}}"), effc.StatusExhausted, "calls"},
		{effc.WithBudget(func(b *effc.Budget) { b.Calls = 5 }), effc.StatusExhausted, "more than 1 "},
		{effc.WithBudget(func(b *effc.Budget) { b.Calls = 0 }), effc.StatusExhausted, "more than 0 "},
		{withContract(t, "allow: {}"), effc.StatusDenied, "probe.ask"},
		{effc.WithContract(nil), effc.StatusInvalid, "nil"},
		{withContract(t, "handlers: {fs: {fs: {}}}"), effc.StatusInvalid, "WithHandlers"},
		{effc.WithHandlers(notesOf("Ana")), effc.StatusInvalid, "notes"},
		{answering("another type"), effc.StatusUnverified, "probe.ask"},
	} {
		_, err := program.Run(t.Context(), nil, c.option)
		wantError(t, err, c.status, c.fragment)
	}
}

func TestFailedRunTellsWhatItDid(t *testing.T) {
	program := compile(t, newHost(t, answering(1)), askProbe+"\nprintln(\"so far\")\nerror(\"stop\")")
	result, err := program.Run(t.Context(), nil)
	wantError(t, err, effc.StatusFailed, "main.effc:4")
	if result.Output != "so far\n" || len(result.Writes) != 1 || result.Writes[0].Line != 2 {
		t.Errorf("got %+v", result)
	}
	var streamed strings.Builder
	if result, _ = program.Run(t.Context(), nil, effc.WithOutput(&streamed)); result.Output != "" || streamed.String() != "so far\n" {
		t.Errorf("the result has %q, and the writer %q", result.Output, &streamed)
	}
}

func TestRunsCanBeStopped(t *testing.T) {
	host := newHost(t, answering(1), effc.WithBudget(func(b *effc.Budget) { b.Fuel, b.Wall = 1<<62, time.Hour }))
	program := compile(t, host, askProbe+"\nwhile (true) {}")
	stopWith := func(stop func()) effc.RunOption {
		return probe(func(context.Context) (int, error) { go stop(); return 0, nil })
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := program.Run(ctx, nil, stopWith(cancel)); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	_, err := program.Run(t.Context(), nil, stopWith(func() { _ = host.Close() }))
	wantError(t, err, effc.StatusCancelled, "closed")

	_, runErr := program.Run(t.Context(), nil)
	_, compileErr := host.Compile(t.Context(), "a", nil)
	if !errors.Is(runErr, effc.ErrClosed) || !errors.Is(compileErr, effc.ErrClosed) {
		t.Errorf("after Close: %v, and %v", runErr, compileErr)
	}
}

func TestClosedProgramDoesNotRun(t *testing.T) {
	program := compile(t, newHost(t, answering(1)), askProbe)
	if err := errors.Join(program.Close(), program.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := program.Run(t.Context(), nil); !errors.Is(err, effc.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestArtifactsRunOnlyWhereTheyFit(t *testing.T) {
	stored, err := compile(t, newHost(t, answering(1)), askProbe).Artifact()
	if err != nil {
		t.Fatal(err)
	}
	program, err := newHost(t, answering(2)).Load(t.Context(), stored)
	if err != nil {
		t.Fatal(err)
	}
	wantValue(t, program, nil, "2")

	_, err = newHost(t).Load(t.Context(), stored)
	wantError(t, err, effc.StatusUnverified, "probe.ask")
	_, err = newHost(t, answering(1), effc.WithDirectories(testenv.CacheDir(), t.TempDir())).Load(t.Context(), stored)
	wantError(t, err, effc.StatusUnverified, "not trusted")
	stored[len(stored)/2] ^= 1
	_, err = newHost(t, answering(1)).Load(t.Context(), stored)
	wantError(t, err, effc.StatusUnverified, "damaged")
}

func TestPortableProgramCallsItsHost(t *testing.T) {
	wantValue(t, compile(t, newHost(t, answering(5)), askProbe, effc.Portable()), nil, "5")
}

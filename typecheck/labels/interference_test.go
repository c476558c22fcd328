package labels_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc/codegen"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/scripttest"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/runner"
	"github.com/effc/effc/typecheck"
)

var (
	programCount = flag.Int("programs", 60, "how many programs to generate")
	firstSeed    = flag.Int("seed", 0, "the seed of the first")
	observedFile = flag.String("observed", "", "a file of runs that have been made already")
)

const (
	programsPerPlugin = 60
	worldCount        = 4
)

func TestMain(m *testing.M) {
	testenv.Use()
	os.Exit(m.Run())
}

// event is a call of a sink, or the receipt of the secret.
type event struct {
	Operation string
	Line      int
	Value     string
}

// observation is one program and its runs, which differ only in the labelled answers.
type observation struct {
	Seed int
	Runs []run
}

type run struct {
	Events []event
	// Finished is false if an uncaught exception or a budget cut the run short, which labels nothing.
	Finished bool
}

// world is the host of one run. Its labelled answers follow from its number.
type world struct {
	number int
	mutex  sync.Mutex
	events map[int64]event
}

type worldEffect struct {
	*world
	signature effects.Signature
}

func (e worldEffect) Signature() effects.Signature { return e.signature }

func (e worldEffect) Handle(ctx context.Context, operation string, data json.RawMessage) (json.RawMessage, error) {
	var args struct{ To, Body, What, URL, Text string }
	if err := json.Unmarshal(data, &args); err != nil {
		return nil, err
	}
	_, call := journal.SplitCallID(effects.CallOf(ctx).Key)
	hidden := e.number
	if hidden > 2 {
		hidden = int(call) % 3
	}
	note := map[string]any{"id": 1, "text": strings.Repeat("x", hidden)}
	site, value, _ := strings.Cut(args.Body+args.What+args.URL, " ")
	line, _ := strconv.Atoi(site)
	if e.signature.Name == "sink" || operation == "secret" {
		e.mutex.Lock()
		e.events[call] = event{operation, line, args.To + value}
		e.mutex.Unlock()
	}
	return json.Marshal(map[string]any{
		"number": hidden, "notes": []any{note}, "json": map[string]any{"items": []any{note}}, "secret": note["text"],
		"echo": args.Text, "send": true, "act": true, "fetch": "",
	}[operation])
}

// observe links some programs into one plugin, and runs each in every world.
func observe(t *testing.T, seeds []int) (observed []observation) {
	script, choices := generatedPrelude, ""
	for _, seed := range seeds {
		script += fmt.Sprintf("fun p%d() {\n%s}\n", seed, generateProgram(uint64(seed)))
		choices += fmt.Sprintf("%d -> p%[1]d()\n", seed)
	}
	script += "fun main(seed: Int) { when (seed) {\n" + choices + "} }\n"
	checked, errors := typecheck.Check([]*diag.Source{diag.NewSource("generated.effc", []byte(script))}, host())
	if errors.HasErrors() {
		t.Fatal(errors)
	}
	program, err := runner.Load(toolchaintest.Build(t, scripttest.Generate(t, checked, codegen.Options{}), checked.Manifest, artifact.Lean))
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	for _, seed := range seeds {
		o := observation{Seed: seed}
		for number := range worldCount {
			o.Runs = append(o.Runs, runIn(t, program, seed, &world{number: number, events: map[int64]event{}}))
		}
		observed = append(observed, o)
	}
	return observed
}

func runIn(t *testing.T, program *runner.Program, seed int, w *world) run {
	request := runner.Request{Input: fmt.Appendf(nil, `{"seed":%d}`, seed), Policy: effects.AllowAll(host().Signatures...)}
	request.Policy.Budget.Fuel, request.Policy.Budget.Calls = 2_000_000, 1000
	for _, signature := range host().Signatures {
		request.Handlers = append(request.Handlers, worldEffect{w, signature})
	}
	result, err := program.Run(t.Context(), request)
	if result == nil || result.Status == runner.Internal {
		t.Fatalf("seed %d: %v", seed, err)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	made := run{Finished: err == nil}
	for _, call := range slices.Sorted(maps.Keys(w.events)) {
		made.Events = append(made.Events, w.events[call])
	}
	return made
}

func observations(t *testing.T) (observed []observation) {
	if *observedFile != "" {
		data, err := os.ReadFile(*observedFile)
		if err != nil || json.Unmarshal(data, &observed) != nil {
			t.Fatalf("cannot read %s: %v", *observedFile, err)
		}
		return observed
	}
	var seeds []int
	for i := range *programCount {
		seeds = append(seeds, *firstSeed+i)
	}
	for batch := range slices.Chunk(seeds, programsPerPlugin) {
		observed = append(observed, observe(t, batch)...)
	}
	return observed
}

// accepted finds the lines whose calls of sinks the analysis has no objection to.
func accepted(t *testing.T, body string) (lines map[int]bool, refused int) {
	_, errors := typeCheck(t, "fun main() { "+body+"}\n"+generatedPrelude).check(rules())
	lines = map[int]bool{}
	for i, line := range strings.Split(body, "\n") {
		if strings.Contains(line, "sink.") {
			lines[i+1] = true
		}
	}
	for _, d := range errors {
		if strings.Contains(d.Message, "cannot be proved") {
			t.Errorf("%v", d)
			return nil, len(lines)
		}
		delete(lines, d.Span.Line())
	}
	return lines, len(errors)
}

// leak compares two runs at the accepted lines, and says how labelled data showed there.
func leak(lines map[int]bool, first, second run) string {
	if i := slices.IndexFunc(first.Events, func(e event) bool { return e.Operation == "secret" }); i >= 0 {
		for _, e := range first.Events[i:] {
			if e.Operation == "fetch" && lines[e.Line] {
				return fmt.Sprintf("line %d came after the secret", e.Line)
			}
		}
	}
	acts := func(r run) []event {
		return slices.DeleteFunc(slices.Clone(r.Events), func(e event) bool { return e.Operation != "act" || !lines[e.Line] })
	}
	left, right := acts(first), acts(second)
	if shared := min(len(left), len(right)); !slices.Equal(left[:shared], right[:shared]) || first.Finished && len(right) > len(left) {
		return fmt.Sprintf("the protected calls were %v and %v", left, right)
	}
	for line := range lines {
		left, right := sentAt(first, line), sentAt(second, line)
		if first.Finished && len(left) > 0 && len(right.Without(left)) > 0 {
			return fmt.Sprintf("line %d sent to %q and to %q", line, []string(left), []string(right))
		}
	}
	return ""
}

func sentAt(r run, line int) (values effects.Labels) {
	for _, e := range r.Events {
		if e.Operation == "send" && e.Line == line {
			values = values.Union(effects.Labels{e.Value})
		}
	}
	return values
}

// TestNonInterference runs generated programs with different labelled answers. Wherever the analysis accepts a call,
// no run makes it after the secret, all make the same calls under "*", and all pass it the same protected arguments.
func TestNonInterference(t *testing.T) {
	var acceptedCalls, refusedCalls, finished int
	observed := observations(t)
	for _, o := range observed {
		body := generateProgram(uint64(o.Seed))
		lines, refused := accepted(t, body)
		acceptedCalls, refusedCalls = acceptedCalls+len(lines), refusedCalls+refused
		for i := range worldCount * worldCount {
			if found := leak(lines, o.Runs[i/worldCount], o.Runs[i%worldCount]); found != "" {
				t.Fatalf("a leak with -seed %d: %s\n%s", o.Seed, found, body)
			}
		}
		if o.Runs[0].Finished {
			finished++
		}
	}
	t.Logf("%d programs, of which %d finish; %d calls accepted and %d refused", len(observed), finished, acceptedCalls, refusedCalls)
	if acceptedCalls < refusedCalls/2 || finished < len(observed)/2 {
		t.Error("too few calls are accepted, or too few programs finish, for the test to show anything")
	}
}

package effc_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effctest"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.Use()
	os.Exit(m.Run())
}

var (
	newHost      = effctest.NewHost
	withContract = effctest.Contract
)

func compile(t *testing.T, host *effc.Host, source string, options ...effc.CompileOption) *effc.Program {
	t.Helper()
	program, err := host.Compile(t.Context(), "main.effc", []byte(source), options...)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func wantError(t *testing.T, err error, status effc.Status, fragment string) {
	t.Helper()
	if err == nil || effc.StatusOf(err) != status || !strings.Contains(err.Error(), fragment) {
		t.Errorf("got %s: %v\nwant %s, with %q", effc.StatusOf(err), err, status, fragment)
	}
}

// probe makes the effect `probe { fun ask(): R }`.
func probe[R any](ask func(context.Context) (R, error)) effc.Option {
	return effc.WithHandlers(effc.Effect("probe", effc.Op("ask", func(ctx context.Context, _ struct{}) (R, error) {
		return ask(ctx)
	})))
}

func answering[R any](answer R) effc.Option {
	return probe(func(context.Context) (R, error) { return answer, nil })
}

const askProbe = "@import(\"probe\")\nprobe.ask()"

func TestBadHostsAreRefused(t *testing.T) {
	loose := effc.Op("f", func(context.Context, int) (int, error) { return 0, nil })
	for fragment, options := range map[string][]effc.HostOption{
		"two handlers":         {answering(1), answering(2)},
		"handler is nil":       {effc.WithHandlers(nil)},
		"must be a struct":     {effc.WithHandlers(effc.Effect("e", loose))},
		"probe.ask":            {answering(make(chan int))},
		"console is built in":  {effc.WithHandlers(effc.Effect("console"))},
		"cannot have a dot":    {effc.WithHandlers(effc.Effect("a.b"))},
		"contract is nil":      {answering(1), effc.WithContract(nil)},
		"matches no operation": {answering(1), withContract(t, "allow: {probe.tell: {}}")},
		"WithProvider":         {withContract(t, "handlers: {fs: {fs: {}}}")},
		"fuel":                 {effc.WithBudget(func(b *effc.Budget) { b.Fuel = 0 })},
	} {
		_, err := effc.NewHost(options...)
		wantError(t, err, effc.StatusInvalid, fragment)
	}
}

type closable struct {
	effc.Handler
	closed *int
}

func (c closable) Close() error {
	*c.closed++
	return nil
}

func TestHostClosesOnlyTheHandlersThatItMade(t *testing.T) {
	for _, contract := range []string{"handlers: {made: {k: {}}}", "handlers: {made: {k: {}}}\nallow: {missing.op: {}}"} {
		var made, given int
		host, err := effc.NewHost(
			effc.WithHandlers(closable{effc.Effect("given"), &given}),
			effc.WithProvider("k", func(setup effects.Setup) (effc.Handler, error) {
				return closable{effc.Effect(setup.Effect), &made}, nil
			}),
			withContract(t, contract),
		)
		if err == nil {
			if err := errors.Join(host.Close(), host.Close()); err != nil {
				t.Fatal(err)
			}
		}
		if made != 1 || given != 0 {
			t.Errorf("with %q, its own was closed %d times and the caller's %d", contract, made, given)
		}
	}
}

func TestDescribeShowsOnlyWhatIsAllowed(t *testing.T) {
	host := newHost(t, effc.WithHandlers(notesOf("Ana")), withContract(t, "allow: {notes.read: {}}"))
	for word, want := range map[string]string{"READ": "effect notes {\n    fun read(): String\n}\n", "erase": ""} {
		if got := host.Describe(word); got != want {
			t.Errorf("Describe(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestCheckNeedsNoGo(t *testing.T) {
	t.Setenv("PATH", "")
	host := newHost(t, effc.WithHandlers(notesOf("Ana")))
	report, err := host.Check(t.Context(), effc.Source{Name: "a", Text: []byte("@import(\"notes\")\nfun f() = notes.read()\nf()")})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(report.Effects, []string{"notes.read"}) || !slices.Equal(report.Unused, []string{"console.write", "notes.erase"}) {
		t.Errorf("may %v, may not %v", report.Effects, report.Unused)
	}
}

func TestCacheFollowsAllThatTheCompilerSees(t *testing.T) {
	compile(t, newHost(t, answering(1)), askProbe)

	_, err := newHost(t, answering(1), withContract(t, "allow: {}")).Compile(t.Context(), "main.effc", []byte(askProbe))
	wantError(t, err, effc.StatusRejected, "probe")
	wantValue(t, compile(t, newHost(t, answering("text")), askProbe), nil, `"text"`)

	compile(t, newHost(t, answering(1), withContract(t, "{allow: {probe.*: {}}, auto_import: true}")), "probe.ask()")
	_, err = newHost(t, answering(1)).Compile(t.Context(), "main.effc", []byte("probe.ask()"))
	wantError(t, err, effc.StatusRejected, "probe")
}

func TestCachedScriptNeedsNoGo(t *testing.T) {
	compile(t, newHost(t, answering(1)), askProbe)
	t.Setenv("PATH", "")
	host := newHost(t, answering(2))
	wantValue(t, compile(t, host, askProbe), nil, "2")
	_, err := host.Compile(t.Context(), "main.effc", []byte(`"never built"`))
	wantError(t, err, effc.StatusInvalid, "install Go")
}

func TestSourcesAreChecked(t *testing.T) {
	host := newHost(t)
	_, err := host.CompileFiles(t.Context(), nil)
	wantError(t, err, effc.StatusInvalid, "at least one file")
	_, err = host.Check(t.Context(), effc.Source{Name: "a"}, effc.Source{Name: "a"})
	wantError(t, err, effc.StatusInvalid, "twice")
	_, err = host.Compile(t.Context(), "big", []byte(strings.Repeat("1\n", 1<<20)))
	wantError(t, err, effc.StatusRejected, "MiB")
}

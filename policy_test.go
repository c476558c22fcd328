package effc_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/sqlite"
)

// turnstile makes the effect `gate { fun pass(n: Int) }`.
func turnstile(pass func(ctx context.Context, n int64)) effc.Option {
	return effc.WithHandlers(effc.Effect("gate", effc.Op("pass", func(ctx context.Context, a struct{ N int64 }) (struct{}, error) {
		pass(ctx, a.N)
		return struct{}{}, nil
	})))
}

func issue(t *testing.T, host *effc.Host, lifetime time.Duration) *effc.Lease {
	t.Helper()
	contract, err := effc.ParseContract("lease.yaml", []byte("allow: {gate.pass: {}}"))
	if err != nil {
		t.Fatal(err)
	}
	issued, err := host.IssueLease(effc.LeaseTerms{Contract: contract, Expires: time.Now().Add(lifetime)})
	if err != nil {
		t.Fatal(err)
	}
	return issued
}

const tireless = "auto_import: true\nallow: {gate.*: {}}\nbudget: {fuel: 1e18, wall: 1h}\n"

func TestARunsContextReplacesTheHosts(t *testing.T) {
	host := newHost(t, turnstile(func(context.Context, int64) {}), effc.WithContext(map[string]int{"most": 1}),
		withContract(t, "auto_import: true\nallow: {gate.pass: {when: args.n <= context.most}}"))
	program := compile(t, host, "gate.pass(2)")
	_, err := program.Run(t.Context(), nil)
	wantError(t, err, effc.StatusDenied, "allowed only when")
	if _, err := program.Run(t.Context(), nil, effc.WithContext(struct{ Most int }{2})); err != nil {
		t.Error(err)
	}
}

func TestALeaseEndsARunInProgress(t *testing.T) {
	var revoke func() error
	host := newHost(t, withContract(t, tireless), turnstile(func(context.Context, int64) {
		if err := revoke(); err != nil {
			t.Error(err)
		}
	}))
	program := compile(t, host, "try { gate.pass(1); gate.pass(2) } catch (e: Denied) {}\nwhile (true) {}")

	revoked := issue(t, host, time.Hour)
	revoke = func() error { return host.RevokeLease(revoked.ID()) }
	result, err := program.Run(t.Context(), nil, effc.WithLease(revoked.Token()))
	if wantError(t, err, effc.StatusDenied, "was revoked"); len(result.Writes) != 1 {
		t.Errorf("it wrote %+v", result.Writes)
	}

	revoke = func() error { return nil }
	_, err = program.Run(t.Context(), nil, effc.WithLease(issue(t, host, 1500*time.Millisecond).Token()))
	wantError(t, err, effc.StatusDenied, "expired")
}

// nursery runs each script that it is given as a child, and then passes the gate itself.
const nursery = `
fun main(scripts: List<String>, contract: String, together: Boolean = false): List<String> {
    fun start(script: String) = spawn.run(script, contract).let { "${it.status} ${it.output}${it.error ?: it.result}" }
    val ends = if (together) scripts.parallelMap { start(it) } else scripts.map { start(it) }
    gate.pass(0)
    return ends
}`

type brood struct {
	Scripts  []string
	Contract string
	Together bool
}

func nurseryOf(t *testing.T, rules string, options ...effc.HostOption) *effc.Program {
	t.Helper()
	contract := withContract(t, "handlers: {spawn: {spawn: {parallel: 2}}}\nauto_import: true\n"+rules)
	return compile(t, newHost(t, append(options, contract)...), nursery)
}

func TestChildrenAreNarrowerThanTheirParent(t *testing.T) {
	var passed atomic.Int64
	program := nurseryOf(t, "allow: {spawn.*: {}, gate.pass: [{when: args.n == 0}, {when: args.n < 5, max_calls: 2}]}\n"+
		"budget: {children: 6, fuel: 8000000}", turnstile(func(_ context.Context, n int64) { passed.Add(n) }))
	const everything, grandchild = "allow: {gate.*: {}, spawn.*: {}}\nbudget: {children: 99}", `spawn.run("gate.pass(1)", "allow: {gate.*: {}}").status`
	for name, c := range map[string]struct {
		brood
		want string
	}{
		"output and result":      {brood{Scripts: []string{`print("é "); 6 * 7`}}, `["ok é 42"]`},
		"nothing by default":     {brood{Scripts: []string{"@import(\"gate\")\ngate.pass(1)"}}, `["rejected `},
		"the parent's condition": {brood{Scripts: []string{"gate.pass(7)"}, Contract: everything}, `["denied `},
		"its own condition":      {brood{Scripts: []string{"gate.pass(1)"}, Contract: "allow: {gate.pass: {when: args.n > 1}}"}, `["denied `},
		"counted over the tree":  {brood{Scripts: []string{grandchild, grandchild, grandchild}, Contract: everything}, `["ok \"ok\"","ok \"ok\"","ok \"denied\""]`},
		"more than can be alive": {brood{Scripts: []string{"1", "1", "1", "1", "1"}, Together: true}, `["ok 1","ok 1","ok 1","ok 1","ok 1"]`},
		"a share of the fuel":    {brood{Scripts: []string{"while (true) {}"}}, "more than 2000000 steps"},
		"at most half":           {brood{Scripts: []string{"while (true) {}"}, Contract: "budget: {fuel: 1e18}"}, "more than 4000000 steps"},
	} {
		if result, err := program.Run(t.Context(), c.brood); err != nil || !strings.Contains(string(result.Value), c.want) {
			t.Errorf("%s: got %s, %v; want %s", name, result.Value, err, c.want)
		}
	}
	if passed.Load() != 2 {
		t.Errorf("the gate counted %d", passed.Load())
	}

	_, err := program.Run(t.Context(), brood{Scripts: strings.Split("1111111", "")})
	wantError(t, err, effc.StatusExhausted, "children")
	_, err = program.Run(t.Context(), brood{Scripts: []string{"while (true) {}", "1"}, Contract: "budget: {fuel: 1e18}"})
	wantError(t, err, effc.StatusExhausted, "fuel")
	_, err = program.Run(t.Context(), brood{Scripts: []string{"gate.pass(0)"}, Contract: "allow: {gate.*: {}}"},
		effc.WithBudget(func(b *effc.Budget) { b.Calls = 2 }))
	wantError(t, err, effc.StatusExhausted, "calls")
	_, err = program.Run(t.Context(), brood{Scripts: []string{"1"}, Contract: "handlers: {more: {spawn: {}}}"})
	wantError(t, err, effc.StatusFailed, "only the host's contract")
}

func TestAParentsEndEndsItsChildren(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var child context.Context
	var once sync.Once
	program := nurseryOf(t, "allow: {spawn.*: {}, gate.*: {}}\nbudget: {children: 1, fuel: 1e18, wall: 1h}",
		turnstile(func(ctx context.Context, _ int64) { once.Do(func() { child = ctx; cancel() }) }))
	result, err := program.Run(ctx, brood{Scripts: []string{"gate.pass(0)\nwhile (true) {}"}, Contract: "allow: {gate.*: {}}"})
	if !errors.Is(err, context.Canceled) || child.Err() == nil || len(result.Writes) != 2 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestChildrenAreInTheEvidenceAndCountAfterAResume(t *testing.T) {
	store := sqlite.New(filepath.Join(t.TempDir(), "journal.db"))
	t.Cleanup(func() { _ = store.Close() })
	host := newHost(t, effc.WithJournal(store), turnstile(func(context.Context, int64) {}), withContract(t,
		"handlers: {spawn: {spawn: {}}}\nauto_import: true\nbudget: {children: 2}\n"+
			"allow: {spawn.*: {}, gate.pass: [{when: args.n == 0, ask: true}, {max_calls: 1}]}"))
	program := compile(t, host, `fun child(n: Int) = spawn.run("gate.pass($n)", "allow: {gate.*: {}}").status
		println(child(1)); gate.pass(0); println(child(1)); child(1)`)
	waiting, err := program.Run(t.Context(), nil)
	if wantError(t, err, effc.StatusWaiting, ""); waiting.Output != "ok\n" || len(waiting.Pending) != 1 {
		t.Fatalf("got %+v", waiting)
	}
	if err := host.Approve(t.Context(), waiting.Pending[0].ID); err != nil {
		t.Fatal(err)
	}
	resumed, err := host.Resume(t.Context(), waiting.RunID)
	if wantError(t, err, effc.StatusExhausted, "children"); resumed.Output != "denied\n" {
		t.Errorf("got %+v", resumed)
	}
	children, err := host.Journal().List(t.Context(), journal.Filter{Parent: waiting.RunID})
	if err != nil || len(children) != 2 {
		t.Errorf("got %d children, %v", len(children), err)
	}
}

func TestAChildAsksItsParentsApproverOrIsDenied(t *testing.T) {
	program := nurseryOf(t, "allow: {spawn.*: {}, gate.pass: {ask: args.n > 0}}\nbudget: {children: 1}", turnstile(func(context.Context, int64) {}))
	child := brood{Scripts: []string{"gate.pass(1)"}, Contract: "allow: {gate.*: {}}"}
	approve := effc.OnAsk(func(context.Context, effc.Pending) (bool, error) { return true, nil })
	for want, options := range map[string][]effc.RunOption{`["ok `: {approve}, `["denied `: nil} {
		if result, err := program.Run(t.Context(), child, options...); err != nil || !strings.HasPrefix(string(result.Value), want) {
			t.Errorf("got %s, %v; want %s", result.Value, err, want)
		}
	}
}

func TestTheAdditionAdmitsTheScript(t *testing.T) {
	gate, script := turnstile(func(context.Context, int64) {}), effc.Source{Name: "a.effc", Text: []byte("gate.pass(1)")}
	_, err := newHost(t, gate, withContract(t, "")).Check(t.Context(), script)
	addition := effc.AdditionOf(err)
	if addition == nil {
		t.Fatalf("got %v", err)
	}
	asJSON, _ := json.Marshal(addition)
	for _, contract := range []string{addition.String(), string(asJSON)} {
		if _, err := newHost(t, gate, withContract(t, contract)).Check(t.Context(), script); err != nil {
			t.Errorf("%s: %v", contract, err)
		}
	}
}

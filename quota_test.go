package effc_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/effc/effc"
)

const passGate = "@import(\"gate\")\ngate.pass(0)"

func wantBusy(t *testing.T, err error, limit string) *effc.BusyError {
	t.Helper()
	busy, ok := errors.AsType[*effc.BusyError](err)
	if !ok || busy.Limit != limit || busy.RetryAfter <= 0 || effc.StatusOf(err) != effc.StatusBusy {
		t.Fatalf("got %v, not a refusal for %s", err, limit)
	}
	return busy
}

func TestWorkPastAQuotaWaitsAndThenIsRefused(t *testing.T) {
	for limit, c := range map[string]struct {
		quota    effc.Quota
		capacity effc.Capacity
	}{
		"runs":    {quota: effc.Quota{Runs: 1, Queue: 1}},
		"memory":  {quota: effc.Quota{Memory: 64 << 20, Queue: 1}},
		"fuel":    {quota: effc.Quota{Fuel: 1e6, Queue: 1}},
		"machine": {capacity: effc.Capacity{Runs: 1, Queue: 1}},
	} {
		entered, open, accepted := make(chan struct{}, 2), make(chan struct{}), make(chan struct{})
		host := newHost(t, effc.WithCapacity(c.capacity), turnstile(func(context.Context, int64) { entered <- struct{}{}; <-open }))
		scope := scopeOf(t, host, "tenant", c.quota)
		program := compile(t, scope, passGate)
		var runs sync.WaitGroup
		run := func(options ...effc.RunOption) {
			if _, err := program.Run(t.Context(), nil, options...); err != nil {
				t.Error(err)
			}
		}
		runs.Go(func() { run() })
		<-entered
		runs.Go(func() { run(effc.OnAccept(func() { close(accepted) })) })
		<-accepted
		result, err := program.Run(t.Context(), nil, effc.OnAccept(func() { t.Error("a refused run was accepted") }))
		_ = wantBusy(t, err, limit)
		if usage := scope.Usage(); result.Status != effc.StatusBusy || usage.Running != 1 || usage.Queued != 1 || usage.Refused != 1 {
			t.Errorf("%s: got %+v, with %+v", limit, result, usage)
		}
		close(open)
		if runs.Wait(); scope.Usage().Runs != 2 || scope.Usage().Memory != 0 || host.Usage().Runs != 0 {
			t.Errorf("%s: the usage is %+v", limit, scope.Usage())
		}
	}
}

func TestChildrenRunWithinAQuotaOfOneAndSpendItsFuel(t *testing.T) {
	const fuel = 4_000_000
	var scope *effc.Host
	host := newHost(t, effc.WithCapacity(effc.Capacity{Runs: 1, Compiles: 1, Queue: effc.NoQueue}),
		withContract(t, "{handlers: {spawn: {spawn: {parallel: 2}}}, auto_import: true, allow: {spawn.*: {}, gate.*: {}}, budget: {children: 2}}"),
		turnstile(func(_ context.Context, n int64) {
			if usage := scope.Usage(); usage.Running != int(1+n) || usage.Memory != 64<<20 {
				t.Errorf("at depth %d the usage is %+v", n, usage)
			}
		}))
	scope = scopeOf(t, host, "tenant", effc.Quota{Runs: 1, Compiles: 1, Queue: effc.NoQueue, Memory: 64 << 20, Fuel: fuel, Period: 24 * time.Hour})
	program := compile(t, scope, nursery)
	const spin = "gate.pass(1)\nwhile (true) {}"
	family := brood{Scripts: []string{spin, spin}, Contract: "allow: {gate.*: {}}", Together: true}
	for range 2 {
		if result, err := program.Run(t.Context(), family); err != nil || strings.Count(string(result.Value), "exhausted the fuel") != 2 {
			t.Fatalf("got %s, %v", result.Value, err)
		}
	}
	_, err := program.Run(t.Context(), family)
	busy, usage := wantBusy(t, err, "fuel"), scope.Usage()
	if busy.RetryAfter < 10*time.Minute || usage.Fuel < fuel || usage.Runs != 6 || usage.Compiles != 5 {
		t.Errorf("got %v, with %+v", busy, usage)
	}
}

func TestEveryKindOfCompileIsAdmitted(t *testing.T) {
	host := newHost(t)
	program := compile(t, host, "1")
	built, err := program.Artifact()
	if err != nil {
		t.Fatal(err)
	}
	source := effc.Source{Name: "main.effc", Text: []byte("val broken: Int = true")}
	scope := scopeOf(t, host, "tenant", effc.Quota{CompileTime: 1})
	_, err = scope.Check(t.Context(), source)
	wantError(t, err, effc.StatusRejected, "")
	errorOf := func(_ any, err error) error { return err }
	for _, err := range []error{
		errorOf(scope.Check(t.Context(), source)), errorOf(scope.CheckActor(t.Context(), source)),
		errorOf(scope.NewSession().Check(t.Context(), source)),
		errorOf(scope.CompileFiles(t.Context(), []effc.Source{source})), errorOf(scope.CompileTests(t.Context(), source)),
		errorOf(scope.Load(t.Context(), built)), errorOf(scope.VerifyArtifact(t.Context(), built)),
		scope.VerifyGo(t.Context(), program.GoSource(), program.Manifest()),
	} {
		_ = wantBusy(t, err, "compile_time")
	}
	if usage := scope.Usage(); usage.Compiles != 1 || usage.CompileTime <= 0 {
		t.Errorf("got %+v", usage)
	}
}

func TestStorageIsSummedOverAllStores(t *testing.T) {
	dir, quota, part := t.TempDir(), effc.Quota{Storage: 1000_000}, strings.Repeat("x", 400_000)
	host := storeHost(t, dir)
	do, scope := keeper(t, host), scopeOf(t, host, "tenant", quota)
	for range 2 {
		do(scope, "put", "kv", part, done)
		do(scope, "put", "/d/f", part, done)
	}
	do(scope, "put", "/m/f", part, "quota")
	do(scopeOf(t, host, "other", quota), "put", "/m/f", part, done)
	later := scopeOf(t, storeHost(t, dir), "tenant", quota)
	do(later, "put", "/d/g", part, "quota")
	do(later, "delete", "kv", "", "true")
	do(later, "put", "/m/f", part, done)
	do(later, "put", "kv", part, "quota")
	if stored, err := later.Stored(t.Context()); err != nil || stored < 800_000 || stored > 801_000 {
		t.Errorf("it has stored %d bytes: %v", stored, err)
	}
}

func TestTheJournalCountsAsStorageUntilItIsErased(t *testing.T) {
	scope := scopeOf(t, newHost(t, journalsIn(t.TempDir())), "tenant", effc.Quota{Storage: 6 << 20})
	program, input := compile(t, scope, "fun main(text: String) = 1"), map[string]string{"text": strings.Repeat("x", 1<<20)}
	var ids []string
	result, err := program.Run(t.Context(), input)
	for ; err == nil && len(ids) < 10; result, err = program.Run(t.Context(), input) {
		ids = append(ids, result.RunID)
	}
	wantError(t, err, effc.StatusExhausted, "quota of 6 MiB")
	if stored, err := scope.Stored(t.Context()); err != nil || stored > 6<<20 || len(ids) < 3 {
		t.Errorf("%d runs stored %d bytes: %v", len(ids), stored, err)
	}
	if err := scope.Journal().Erase(t.Context(), ids...); err != nil {
		t.Fatal(err)
	}
	if stored, err := scope.Stored(t.Context()); err != nil || stored > 1<<20 {
		t.Errorf("%d bytes are left: %v", stored, err)
	}
	ends(t, effc.StatusOK, "1")(program.Run(t.Context(), input))
}

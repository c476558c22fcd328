package effc_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/fs"
	"github.com/effc/effc/handlers/kv"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/sqlite"
)

func scopeOf(t *testing.T, host *effc.Host, name string, quota effc.Quota, options ...effc.HostOption) *effc.Host {
	t.Helper()
	scope, err := host.Scope(name, quota, options...)
	if err != nil {
		t.Fatal(err)
	}
	return scope
}

// journalsIn gives each scope a journal of its own.
func journalsIn(dir string) effc.HostOption {
	return effc.WithScopeOptions(func(tenant effc.Tenant) ([]effc.HostOption, error) {
		store := sqlite.New(filepath.Join(tenant.Directory(dir), "journal.db"))
		return []effc.HostOption{effc.WithJournal(store), effc.OnClose(store.Close)}, nil
	})
}

// storeHost has a store of each kind in a directory, all of which it also mounts to be read.
func storeHost(t *testing.T, dir string, options ...effc.HostOption) *effc.Host {
	text := fmt.Sprintf(`{auto_import: true, budget: {children: 1}, allow: {fs.*: {}, kv.*: {}, spawn.*: {}}, handlers: {
		spawn: {spawn: {}}, kv: {kv: {path: %q}},
		fs: {fs: {mounts: {/all: {path: %q}, /d: {path: %[2]q, write: true}, /m: {memory: true, write: true}}}}}}`, filepath.Join(dir, "kv.db"), dir)
	return newHost(t, append(options, withContract(t, text), effc.WithProvider("fs", fs.Provide), effc.WithProvider("kv", kv.Provider(nil)))...)
}

const storekeeper = `
fun attempt(action: () -> Any?) = try { "${action()}" } catch (e: HostError) { e.code } catch (e: Denied) { "denied" }
fun act(verb: String, place: String, text: String): Any? = when {
    verb == "child" -> spawn.run("kv.get(\"k\")", "allow: {kv.*: {}}").result
    place == "kv" -> if (verb == "put") kv.put("k", text) else if (verb == "get") kv.get("k") else kv.delete("k")
    verb == "put" -> fs.write(place, text)
    verb == "get" -> fs.read(place)
    verb == "list" -> fs.list(place)
    else -> fs.delete(place)
}
fun main(verb: String, place: String, text: String) = attempt { act(verb, place, text) }`

// keeper compiles the storekeeper once, for any number of scopes.
func keeper(t *testing.T, host *effc.Host) func(scope *effc.Host, verb, place, text, want string) {
	built, err := compile(t, host, storekeeper).Artifact()
	if err != nil {
		t.Fatal(err)
	}
	return func(scope *effc.Host, verb, place, text, want string) {
		t.Helper()
		program, err := scope.Load(t.Context(), built)
		if err != nil {
			t.Fatal(err)
		}
		defer program.Close()
		result, err := program.Run(t.Context(), map[string]string{"verb": verb, "place": place, "text": text})
		if got := strings.ReplaceAll(string(result.Value), `\"`, ""); err != nil || got != `"`+want+`"` {
			t.Errorf("%q: %s %s gave %.80s and %v, not %s", scope.Tenant().Name, verb, place, got, err, want)
		}
	}
}

const done = "kotlin.Unit"

func TestScopesShareNoStore(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "common"), []byte("for all"), 0o600); err != nil {
		t.Fatal(err)
	}
	host := storeHost(t, dir)
	do := keeper(t, host)
	hosts := []*effc.Host{host}
	for _, name := range []string{"acme", "../Acme"} {
		hosts = append(hosts, scopeOf(t, host, name, effc.Quota{}))
	}
	places := map[string]string{"kv": "null", "/d/f": "not_found", "/m/f": "not_found"}
	for i, h := range hosts {
		for place, absent := range places {
			do(h, "get", place, "", absent)
			do(h, "put", place, fmt.Sprint(i), done)
		}
	}
	for i, h := range hosts {
		for place := range places {
			do(h, "get", place, "", fmt.Sprint(i))
		}
		do(h, "get", "/all/common", "", "for all")
		if i > 0 {
			do(h, "list", "/d", "", "[f]")
		}
		do(h, "list", "/all", "", "[common, f, kv.db]")
		for _, path := range []string{"/all/effc-tenants/acme/files/f", "/d/effc-tenants/acme/files/f", "/all/EFFC-tenants/acme/kv.db"} {
			do(h, "get", path, "", "denied")
		}
		do(h, "delete", "/d/effc-tenants/acme/files/f", "", "denied")
	}
	do(hosts[2], "child", "", "", "2")
	if err := hosts[1].Close(); err != nil {
		t.Error(err)
	}
	do(scopeOf(t, host, "acme", effc.Quota{}), "get", "/d/f", "", "1")
	if text, err := os.ReadFile(filepath.Join(dir, "effc-tenants", "acme", "files", "f")); string(text) != "1" {
		t.Errorf("the tenant's file holds %q: %v", text, err)
	}
}

func TestTenantsKeysAreSafeAndDistinct(t *testing.T) {
	safe, seen := regexp.MustCompile(`^[a-z0-9_][a-z0-9_-]{0,63}$`), map[string]string{}
	long := strings.Repeat("a", 200)
	names := []string{"a", "A", "a ", "a/", "../a", ".", "..", "-a", "a.b", "a*", ">", "\x00", "é", "e\u0301", "\xff", "\xfe", long, long + "b"}
	for _, name := range append(names, effc.Tenant{Name: "A"}.Key()) {
		key := effc.Tenant{Name: name}.Key()
		if other, taken := seen[key]; taken || !safe.MatchString(key) {
			t.Errorf("%q has the key %q, which is unsafe or that of %q", name, key, other)
		}
		seen[key] = name
	}
}

func TestScopesShareNoJournal(t *testing.T) {
	o := newOffice(t)
	host := o.host(t, "{ask: true}", journalsIn(t.TempDir()))
	mine, theirs := scopeOf(t, host, "mine", effc.Quota{}), scopeOf(t, host, "theirs", effc.Quota{})
	waiting := ends(t, effc.StatusWaiting, "")(compile(t, mine, postEach).Run(t.Context(), addressed("ada")))
	for _, other := range []*effc.Host{host, theirs} {
		_, resumeErr := other.Resume(t.Context(), waiting.RunID)
		_, replayErr := other.Replay(t.Context(), waiting.RunID)
		for _, err := range []error{resumeErr, replayErr, other.Approve(t.Context(), waiting.Pending[0].ID)} {
			if !errors.Is(err, journal.ErrNotFound) {
				t.Errorf("%q: got %v", other.Tenant().Name, err)
			}
		}
	}
	if err := mine.Approve(t.Context(), waiting.Pending[0].ID); err != nil {
		t.Fatal(err)
	}
	ends(t, effc.StatusOK, "ada")(mine.Resume(t.Context(), waiting.RunID))
	ends(t, effc.StatusOK, "ada")(mine.Replay(t.Context(), waiting.RunID))
	if usage := mine.Usage(); usage.Runs != 3 || usage.Fuel == 0 {
		t.Errorf("the run, its resumption and its replay came to %+v", usage)
	}
	_, err := o.host(t, "{}").Scope("mine", effc.Quota{})
	wantError(t, err, effc.StatusInvalid, "needs one of its own")
}

func TestScopesShareNoLabelsButThoseOfCommonFiles(t *testing.T) {
	d, common := newDesk(t), t.TempDir()
	text := fmt.Sprintf(`{auto_import: true, handlers: {fs: {fs: {mounts: {/d: {path: %q, write: true}, /common: {path: %[1]q}}}}},
		allow: {fs.*: {}, page.read: {gives: [untrusted]}, out.send: {not_from: {to: [untrusted]}}}}`, common)
	host := newHost(t, d.handlers(), withContract(t, text), effc.WithProvider("fs", fs.Provide))
	const store, forward = `fs.write("/d/f", page.read())`, `fun main(path: String) = out.send(fs.read(path))`
	poisoned, clean := scopeOf(t, host, "poisoned", effc.Quota{}), scopeOf(t, host, "clean", effc.Quota{})
	runWell(t, poisoned, store)
	if err := os.WriteFile(filepath.Join(common, "f"), []byte("ada"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := compile(t, poisoned, forward).Run(t.Context(), map[string]string{"path": "/d/f"})
	wantError(t, err, effc.StatusDenied, "untrusted")
	runWell(t, clean, `fs.list("/common").forEach { out.send(it) }`)
	d.wantSent(t, "f")
	runWell(t, host, store)
	_, err = compile(t, clean, forward).Run(t.Context(), map[string]string{"path": "/common/f"})
	wantError(t, err, effc.StatusDenied, "untrusted")
	d.wantSent(t)
}

func TestScopesShareNoCacheEntry(t *testing.T) {
	host := newHost(t, effc.WithPools(effc.Pools{}))
	first, second := scopeOf(t, host, "first", effc.Quota{}), scopeOf(t, host, "second", effc.Quota{})
	source := fmt.Sprintf("%q", t.TempDir())
	compile(t, first, source)
	compile(t, first, source)
	if compiles := first.Usage().Compiles; compiles != 1 {
		t.Errorf("a program that was in memory was compiled %d times", compiles)
	}
	// Without Go, only what is in a cache can be had.
	t.Setenv("EFFC_GO", filepath.Join(t.TempDir(), "none"))
	compile(t, scopeOf(t, newHost(t), "first", effc.Quota{}), source)
	for _, other := range []*effc.Host{second, host} {
		_, err := other.Compile(t.Context(), "main.effc", []byte(source))
		wantError(t, err, effc.StatusInvalid, "Go")
	}
}

func TestAScopesOptionsOnlyNarrow(t *testing.T) {
	whose := probe(func(ctx context.Context) (string, error) { return effc.TenantOf(ctx).Name, nil })
	host := newHost(t, whose, effc.WithBudget(func(b *effc.Budget) { b.Fuel = 1000 }))
	for want, scope := range map[string]*effc.Host{
		"shared é": scopeOf(t, host, "shared é", effc.Quota{}),
		"its own":  scopeOf(t, host, "own", effc.Quota{}, answering("its own")),
	} {
		ends(t, effc.StatusOK, want)(attempt(t, scope, askProbe))
	}
	narrow := scopeOf(t, host, "narrow", effc.Quota{}, withContract(t, "budget: {fuel: 1e9}"))
	report, err := narrow.Check(t.Context(), effc.Source{Name: "main.effc", Text: []byte(askProbe)})
	if wantError(t, err, effc.StatusRejected, "probe.ask"); report.Budget.Fuel != 1000 {
		t.Errorf("the budget is %+v", report.Budget)
	}
}

// tally is a handler that remembers its calls.
type tally struct {
	effc.Handler
	calls, closed atomic.Int64
}

func (c *tally) Close() error { c.closed.Add(1); return nil }

func TestAStatefulHandlerOfTheContractIsMadeForEachScope(t *testing.T) {
	var made []*tally
	host := newHost(t, withContract(t, "{handlers: {probe: {tally: {}}}, allow: {probe.*: {}}}"),
		effc.WithProvider("tally", func(effects.Setup) (effc.Handler, error) {
			c := new(tally)
			c.Handler = effc.Effect("probe", effc.Stateful(), effc.Op("ask", func(context.Context, struct{}) (int64, error) { return c.calls.Add(1), nil }))
			made = append(made, c)
			return c, nil
		}))
	ends(t, effc.StatusOK, "1")(attempt(t, host, askProbe))
	scope := scopeOf(t, host, "own", effc.Quota{})
	ends(t, effc.StatusOK, "1")(attempt(t, scope, askProbe))
	if err := scope.Close(); err != nil || len(made) != 2 || made[0].closed.Load() != 0 || made[1].closed.Load() != 1 {
		t.Errorf("%d handlers were made, and closing gave %v", len(made), err)
	}
}

// hoard keeps data, and cannot be divided among tenants.
type hoard struct {
	effc.Handler
	effects.Keeper
}

func TestBadScopesAreRefused(t *testing.T) {
	host, closed := newHost(t), 0
	open := scopeOf(t, host, "open", effc.Quota{})
	unmeasured := effc.WithJournal(struct{ journal.Store }{})
	for fragment, c := range map[string]struct {
		host   *effc.Host
		name   string
		quota  effc.Quota
		option effc.HostOption
	}{
		"from 1 to 256 bytes":  {host, "", effc.Quota{}, nil},
		"scopes of its own":    {open, "a", effc.Quota{}, nil},
		"negative":             {host, "a", effc.Quota{Fuel: -1}, nil},
		"high, normal, low":    {host, "a", effc.Quota{Priority: "urgent"}, nil},
		"open already":         {host, "open", effc.Quota{}, effc.WithPrincipal("ada")},
		"WithPools is for":     {host, "a", effc.Quota{}, effc.WithPools(effc.Pools{})},
		"no effect \"probe\"":  {host, "a", effc.Quota{}, answering(1)},
		"has no method Stored": {host, "a", effc.Quota{Storage: 1}, unmeasured},
		"no method ForTenant":  {newHost(t, effc.WithHandlers(hoard{Handler: effc.Effect("hoard")})), "a", effc.Quota{}, effc.OnClose(func() error { closed++; return nil })},
	} {
		var options []effc.HostOption
		if c.option != nil {
			options = append(options, c.option)
		}
		_, err := c.host.Scope(c.name, c.quota, options...)
		wantError(t, err, effc.StatusInvalid, fragment)
	}
	if scopes := host.Scopes(); len(scopes) != 1 || closed != 1 {
		t.Errorf("%d scopes are open, and %d failed ones were closed", len(scopes), closed)
	}
}

func TestAScopeIsOpenedOnceAndClosedWithItsHost(t *testing.T) {
	var opened, closed atomic.Int64
	entered := make(chan struct{})
	host := newHost(t, turnstile(func(ctx context.Context, _ int64) { close(entered); <-ctx.Done() }),
		effc.WithScopeOptions(func(effc.Tenant) ([]effc.HostOption, error) {
			opened.Add(1)
			return []effc.HostOption{effc.OnClose(func() error { closed.Add(1); return nil })}, nil
		}))
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if scope, err := host.Scope("one", effc.Quota{Runs: 1}); err != nil || scope != host.FindScope("one") {
				t.Error("got another scope, or", err)
			}
		})
	}
	all.Wait()
	program, accepted := compile(t, host.FindScope("one"), passGate), make(chan struct{})
	all.Go(func() { ends(t, effc.StatusCancelled, "")(program.Run(t.Context(), nil)) })
	<-entered
	all.Go(func() {
		ends(t, effc.StatusCancelled, "")(program.Run(t.Context(), nil, effc.OnAccept(func() { close(accepted) })))
	})
	<-accepted
	err := host.Close()
	all.Wait()
	if _, reopenErr := host.Scope("one", effc.Quota{}); err != nil || !errors.Is(reopenErr, effc.ErrClosed) || opened.Load() != 1 || closed.Load() != 1 {
		t.Errorf("opened %d times and closed %d: %v, %v", opened.Load(), closed.Load(), err, reopenErr)
	}
}

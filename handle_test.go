package effc_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
)

type cursor struct {
	name   string
	closed func(name string)
}

func (c *cursor) Close() error {
	c.closed(c.name)
	return nil
}

type cursorArgs struct{ Cursor effc.Handle[*cursor] }

func cursors(closed func(name string)) effc.Handler {
	return effc.Effect("db",
		effc.Op("open", func(ctx context.Context, a struct{ Name string }) (effc.Handle[*cursor], error) {
			return effc.NewHandle(ctx, &cursor{a.Name, closed})
		}),
		effc.Op("name", func(ctx context.Context, a cursorArgs) (string, error) {
			c, err := a.Cursor.Value(ctx)
			if err != nil {
				return "", err
			}
			return c.name, nil
		}, effc.ReadOnly()),
		effc.Op("close", func(ctx context.Context, a cursorArgs) (struct{}, error) { return struct{}{}, a.Cursor.Close(ctx) }),
		effc.Op("schema", func(_ context.Context, a struct{ effc.TypeArgument }) ([]effc.Generic, error) {
			text, err := json.Marshal(string(a.Schema))
			return []effc.Generic{text}, err
		}, effc.ReadOnly()),
	)
}

func TestHandlesLiveAsLongAsTheirRun(t *testing.T) {
	var mu sync.Mutex
	var closed []string
	host := newHost(t, effc.WithHandlers(cursors(func(name string) {
		mu.Lock()
		defer mu.Unlock()
		closed = append(closed, name)
	})))
	result, err := compile(t, host, `@import("db")
val all = listOf("a", "b", "c").map { db.open(it) }
println(all.map { db.name(it) })
db.close(all[1])
println(try { db.name(all[1]) } catch (e: Denied) { e.message })
println(db.schema<String>())
error("stop")`).Run(t.Context(), nil)
	const want = "[a, b, c]\nthe handle is closed, or was not given to this run\n[{\"type\":\"string\"}]\n"
	if effc.StatusOf(err) != effc.StatusFailed || result.Output != want {
		t.Fatalf("printed %q: %v", result.Output, err)
	}
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(closed, []string{"b", "c", "a"}) {
		t.Errorf("closed %v", closed)
	}
	if text := host.Describe(""); !strings.Contains(text, "external class Cursor") || !strings.Contains(text, "fun <T> schema(): List<T>") {
		t.Errorf("described as:\n%s", text)
	}
}

func TestOnlyARunsOwnHandlesAreGood(t *testing.T) {
	newRun := func() context.Context { return effects.WithCall(t.Context(), effects.Call{Scope: new(effects.Scope)}) }
	db, own := cursors(func(string) {}), newRun()
	token, _ := db.Handle(own, "open", []byte(`{"name":"a"}`))
	otherClass, _ := effc.NewHandle(own, "text")
	otherToken, _ := json.Marshal(otherClass)
	for name, try := range map[string]func() (context.Context, []byte){
		"forged":           func() (context.Context, []byte) { return own, []byte(`"1"`) },
		"of another run":   func() (context.Context, []byte) { return newRun(), token },
		"of another class": func() (context.Context, []byte) { return own, otherToken },
	} {
		ctx, given := try()
		_, err := db.Handle(ctx, "name", []byte(`{"cursor":`+string(given)+`}`))
		if _, denied := errors.AsType[*effc.Denied](err); !denied {
			t.Errorf("a handle that is %s: %v", name, err)
		}
	}
}

func TestAnObjectThatCannotBeHeldIsClosed(t *testing.T) {
	full, ended := new(effects.Scope), new(effects.Scope)
	for range effects.MaxHandles {
		if _, err := full.Hold("", nil); err != nil {
			t.Fatal(err)
		}
	}
	ended.Close()
	for _, scope := range []*effects.Scope{full, ended, nil} {
		closed := false
		_, err := effc.NewHandle(effects.WithCall(t.Context(), effects.Call{Scope: scope}), &cursor{closed: func(string) { closed = true }})
		if err == nil || !closed {
			t.Errorf("closed: %v, error: %v", closed, err)
		}
	}
}

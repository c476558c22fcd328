package effc_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/effc/effc"
	"github.com/effc/effc/actor/sqlite"
)

func ExampleActor() {
	ctx := context.Background()
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "actors")
	check(err)
	defer os.RemoveAll(dir)

	store := sqlite.New(filepath.Join(dir, "actors.db"))
	defer store.Close()
	host, err := effc.NewHost(effc.WithActors(store))
	check(err)
	defer host.Close()

	program, err := host.Compile(ctx, "counter.effc", []byte(`
		var count = 0
		export fun add(n: Int): Int { count += n; return count }
	`), effc.AsActor())
	check(err)
	check(program.Require("fun add(n: Int): Int"))
	visits, err := host.OpenActor(ctx, "visits", program)
	check(err)

	for range 2 {
		result, err := visits.Call(ctx, "add", map[string]any{"n": 5})
		check(err)
		fmt.Println(string(result.Value)) // 5, and then 10
		check(visits.Sleep(ctx))
	}

	next, err := host.Compile(ctx, "counter.effc", []byte(`
		var count = 0
		val history = mutableListOf(count)
		export fun add(n: Int): Int { count += n; history.add(count); return count }
	`), effc.AsActor())
	check(err)
	_, err = visits.Upgrade(ctx, next)
	check(err)
	info, err := visits.Inspect(ctx)
	check(err)
	fmt.Println(string(info.State)) // {"count":10,"history":[10]}
	// Output:
	// 5
	// 10
	// {"count":10,"history":[10]}
}

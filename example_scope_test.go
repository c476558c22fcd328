package effc_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/journal/sqlite"
)

func ExampleHost_Scope() {
	ctx := context.Background()
	host, err := effc.NewHost(effc.WithPools(effc.Pools{}))
	if err != nil {
		panic(err)
	}
	defer host.Close()

	scope, err := host.Scope("acme", effc.Quota{Runs: 4, Fuel: 1_000_000, Period: 24 * time.Hour})
	if err != nil {
		panic(err)
	}
	program, err := scope.Compile(ctx, "spin.effc", []byte("while (true) {}"))
	if err != nil {
		panic(err)
	}
	for range 2 {
		result, err := program.Run(ctx, nil)
		fmt.Println(result.Status)
		if busy, ok := errors.AsType[*effc.BusyError](err); ok {
			fmt.Println("out of", busy.Limit, "for", busy.RetryAfter.Round(15*time.Minute))
		}
	}
	// Output:
	// exhausted
	// busy
	// out of fuel for 15m0s
}

func ExampleWithScopeOptions() {
	data, err := os.MkdirTemp("", "tenants")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(data)
	host, err := effc.NewHost(effc.WithScopeOptions(func(tenant effc.Tenant) ([]effc.HostOption, error) {
		store := sqlite.New(filepath.Join(tenant.Directory(data), "journal.db"))
		return []effc.HostOption{effc.WithJournal(store), effc.OnClose(store.Close)}, nil
	}))
	if err != nil {
		panic(err)
	}
	defer host.Close()

	scope, err := host.Scope("../Ada", effc.Quota{Storage: 64 << 20})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.8s %t\n", scope.Tenant().Key(), scope.Journal() != nil)
	// Output: ada_4e4a true
}

func ExampleHost_Program() {
	ctx := context.Background()
	host, err := effc.NewHost(effc.WithPools(effc.Pools{}))
	if err != nil {
		panic(err)
	}
	defer host.Close()

	for n := range 3 {
		program, err := host.Program(ctx, "double@v1", func(ctx context.Context) (*effc.Program, error) {
			fmt.Println("loading")
			return host.Compile(ctx, "double.effc", []byte("fun main(n: Int) = 2 * n"))
		})
		if err != nil {
			panic(err)
		}
		result, err := program.Run(ctx, map[string]int{"n": n})
		fmt.Println(string(result.Value), errors.Join(err, program.Close()))
	}
	// Output:
	// loading
	// 0 <nil>
	// 2 <nil>
	// 4 <nil>
}

// Bench measures effc beside its peers, in turns and in one run, and prints the tables of docs/performance.md.
//
//	go run . -write peers
//	go run . -workloads DIR handlers
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/natstest"
)

var (
	workloads = flag.String("workloads", "", "the directory of the handler workloads and their expected.tsv")
	rounds    = flag.Int("rounds", 5, "the turns that each side takes at a long measurement")
	write     = flag.Bool("write", false, "put the tables and the chart into the docs")
	quick     = flag.Bool("quick", false, "only check that the peers agree at the small sizes")
)

// bench is what all measurements share.
type bench struct {
	scratch string
	host    *effc.Host
	idle    *idler
	// cli is the command's binary, once it is built.
	cli string
}

func main() {
	natstest.Serve()
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(names []string) (err error) {
	b := &bench{idle: &idler{}}
	if b.scratch, err = os.MkdirTemp("", "effc-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	b.host, err = effc.NewHost(effc.WithHandlers(b.idle.effect(), hostEffect()), effc.WithProgress(os.Stderr),
		effc.WithDirectories(filepath.Join(b.scratch, "cache"), filepath.Join(b.scratch, "state")))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.host.Close()) }()
	tables := map[string]func() error{
		"actors":     b.actors,
		"handlers":   b.handlers,
		"interfaces": b.interfaces,
		"peers":      b.peers,
		"pipeline":   b.pipeline,
		"pools":      b.pools,
		"priorities": b.victim,
		"leftovers":  b.leftovers,
		"queue":      b.queue,
	}
	if len(names) == 0 {
		return fmt.Errorf("name some of %v", slices.Sorted(maps.Keys(tables)))
	}
	for _, name := range names {
		if tables[name] == nil {
			return fmt.Errorf("there is no table %q", name)
		}
		printed.Reset()
		if err = tables[name](); err == nil && *write {
			err = publish(name, printed.Bytes())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

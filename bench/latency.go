package main

import (
	"fmt"
	"os"
	"strings"
)

const (
	oneLine = `println((1..10).sumOf { it * it })`
	// nodeStart is how the rows name their yardstick.
	nodeStart = ", beside `node -e 1`"
)

// latency measures the whole command, with its defaults, so the journal is on.
func (b *bench) latency() error {
	fifty, err := os.ReadFile("scripts/invoices.effc")
	if err != nil {
		return err
	}
	wanted, err := os.ReadFile("scripts/invoices.out")
	if err != nil {
		return err
	}
	printed := strings.TrimSuffix(string(wanted), "\n")
	checked, err := b.commandLine(same(fifty), "check")()
	if err != nil {
		return err
	}
	for _, m := range []struct {
		name string
		most float64
		want string
		ours side
	}{
		{"A new 50-line script, from source to result", 2.5, printed, b.commandLine(unseen(fifty), "run")},
		{"A new one-line script", 1.5, "385", b.commandLine(unseen([]byte(oneLine)), "run")},
		{"`effc check` of the 50 lines", 0.35, checked, b.commandLine(unseen(fifty), "check")},
		{"`effc check` of the one line", 0.35, checked, b.commandLine(unseen([]byte(oneLine)), "check")},
		{"A cached run of the 50 lines", 0.25, printed, b.commandLine(same(fifty), "run")},
	} {
		if _, err := m.ours(); err != nil { // builds the runtime, and fills the cache
			return fmt.Errorf("%s: %w", m.name, err)
		}
		node := func() (string, error) {
			_, err := command("node", "-e", "1")()
			return m.want, err
		}
		if err := compare(m.name+nodeStart, m.most, 5**rounds, m.want, m.ours, node); err != nil {
			return err
		}
	}
	return nil
}

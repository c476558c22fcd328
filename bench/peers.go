package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// peerWorkload is one program in each language. Its size is in a unit of its own.
type peerWorkload struct {
	name         string
	small, large int
	// crosses marks a workload whose time goes to host calls, which the peers make inside one process.
	crosses bool
}

var peerWorkloads = []peerWorkload{
	{name: "records", small: 100, large: 300_000},
	{name: "text", small: 100, large: 200_000},
	{name: "maps", small: 100, large: 1_000_000},
	{name: "json", small: 100, large: 50_000},
	{name: "regex", small: 100, large: 50_000},
	{name: "recursion", small: 1, large: 1000},
	{name: "numeric", small: 100, large: 4_000_000},
	{name: "closures", small: 100, large: 2_000_000},
	{name: "exceptions", small: 100, large: 3_000_000},
	{name: "calls", small: 100, large: 100_000, crosses: true},
	{name: "blobs", small: 100, large: 10_000_000, crosses: true},
}

// The columns that the targets are about.
const (
	viaAPI   = "effc"
	viaCLI   = "`effc run`"
	firstRun = "`effc run`, new"
	plainGo  = "Go"
	nodeJS   = "Node"
)

// contender runs workloads in a process of its own.
type contender struct {
	name        string
	interpreted bool
	// prepare gives nil if the contender cannot express the workload.
	prepare func(w peerWorkload, size int) (side, error)
}

// timings holds medians by contender.
type timings map[string]time.Duration

type measured struct {
	peerWorkload
	atSmall, atLarge timings
}

func (b *bench) peers() error {
	contenders, err := b.contenders()
	if err != nil {
		return err
	}
	var results []measured
	for _, w := range peerWorkloads {
		fmt.Fprintln(os.Stderr, "measuring", w.name)
		result := measured{peerWorkload: w}
		if result.atSmall, err = measureAt(contenders, w, w.small); err != nil {
			return err
		}
		if result.atLarge = result.atSmall; !*quick {
			if result.atLarge, err = measureAt(contenders, w, w.large); err != nil {
				return err
			}
		}
		results = append(results, result)
	}
	if *quick {
		return nil
	}
	reportPeers(contenders, results)
	if !*write {
		return nil
	}
	return os.WriteFile(filepath.Join(docs, "peers.svg"), chart(contenders, results), 0o600)
}

// measureAt holds every answer to that of plain Go, which is the first contender.
func measureAt(contenders []contender, w peerWorkload, size int) (timings, error) {
	var (
		want  string
		names []string
		sides []side
	)
	took := timings{}
	for i, c := range contenders {
		work, err := c.prepare(w, size)
		if err == nil && i == 0 {
			want, err = work()
		}
		if work == nil && err == nil {
			continue
		}
		var first []time.Duration
		if err == nil {
			first, err = race(1, want, work)
		}
		if err != nil {
			return nil, fmt.Errorf("%s of size %d in %s: %w", w.name, size, c.name, err)
		}
		// The first turn fills caches. An interpreter has none, and at the large size it needs seconds.
		if took[c.name] = first[0]; !*quick && (!c.interpreted || size == w.small) {
			names, sides = append(names, c.name), append(sides, work)
		}
	}
	medians, err := race(*rounds, want, sides...)
	for i, median := range medians {
		took[names[i]] = median
	}
	return took, err
}

func (b *bench) contenders() ([]contender, error) {
	if _, err := os.Stat("node_modules"); err != nil {
		if _, err := command("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund")(); err != nil {
			return nil, err
		}
	}
	built := map[string]string{}
	for _, pkg := range []string{"workloads/plain", "interpreters/wazero", "interpreters/starlark", "interpreters/goja", "interpreters/lua"} {
		var err error
		if built[filepath.Base(pkg)], err = b.buildGo(".", "./"+pkg); err != nil {
			return nil, err
		}
	}
	module := filepath.Join(b.scratch, "plain.wasm")
	build := exec.Command("go", "build", "-o", module, "./workloads/plain")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if _, err := outputOf(build); err != nil {
		return nil, err
	}
	return []contender{
		{name: plainGo, prepare: byName(built["plain"])},
		{name: viaAPI, prepare: b.throughAPI},
		{name: viaCLI, prepare: b.throughCommandLine(same)},
		{name: firstRun, prepare: b.throughCommandLine(unseen)},
		{name: nodeJS, prepare: byFile(".js", "node", "interpreters/node/node.cjs")},
		{name: "wazero", prepare: byName(built["wazero"], module)},
		{"starlark-go", true, byFile(".star", built["starlark"])},
		{"goja", true, byFile(".js", built["goja"])},
		{"gopher-lua", true, byFile(".lua", built["lua"])},
		{"Monty", true, byFile(".py", "node", "interpreters/node/monty.cjs")},
		{"QuickJS", true, byFile(".js", "node", "interpreters/node/quickjs.cjs")},
	}, nil
}

func byName(program string, args ...string) func(peerWorkload, int) (side, error) {
	return func(w peerWorkload, size int) (side, error) {
		return command(program, slices.Concat(args, []string{w.name, strconv.Itoa(size)})...), nil
	}
}

func byFile(extension, program string, args ...string) func(peerWorkload, int) (side, error) {
	return func(w peerWorkload, size int) (side, error) {
		w.name = w.path(extension)
		if _, err := os.Stat(w.name); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return byName(program, args...)(w, size)
	}
}

func (w peerWorkload) path(extension string) string {
	return filepath.Join("workloads", w.name+extension)
}

func (b *bench) throughAPI(w peerWorkload, size int) (side, error) {
	program, err := b.compileFile(w.path(".effc"))
	return unquoted(running(program, map[string]int{"n": size})), err
}

// throughCommandLine leaves out what calls the host, since the command has only the handlers of a contract.
func (b *bench) throughCommandLine(variant func([]byte) func() []byte) func(peerWorkload, int) (side, error) {
	return func(w peerWorkload, size int) (side, error) {
		if w.crosses {
			return nil, nil
		}
		source, err := os.ReadFile(w.path(".effc"))
		return unquoted(b.commandLine(variant(source), "run", "--input", fmt.Sprintf(`{"n": %d}`, size))), err
	}
}

// unquoted turns an answer in JSON into the text that the peers print.
func unquoted(work side) side {
	return func() (text string, err error) {
		answer, err := work()
		if err == nil {
			err = json.Unmarshal([]byte(answer), &text)
		}
		return text, err
	}
}

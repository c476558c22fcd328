package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/effc/effc"
)

func (b *bench) pipeline() error {
	heading("Measure", "effc", "Beside", "Ratio", "At most", "")
	for _, measure := range []func() error{b.fib, b.latency, b.newScript, b.start, b.smallCalls, b.largeValues, b.idleMemory} {
		if err := measure(); err != nil {
			return err
		}
	}
	return nil
}

func compare(name string, most float64, turns int, want string, ours, theirs side) error {
	medians, err := race(turns, want, ours, theirs)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	judge(name, most, medians[0], medians[1])
	return nil
}

func judge(name string, most float64, ours, theirs time.Duration) {
	row(name, milliseconds(ours), milliseconds(theirs), times(ratio(ours, theirs)), times(most), verdict(ratio(ours, theirs), most))
}

func (b *bench) fib() error {
	program, err := b.compileFile("scripts/fib.effc")
	if err != nil {
		return err
	}
	plain, err := b.buildGo(".", "./plain/fib")
	if err != nil {
		return err
	}
	return compare("fib(25), 2,000 times, beside plain Go", 0.8, *rounds, "150050000",
		running(program, map[string]int{"n": 25, "times": 2000}), command(plain, "25", "2000"))
}

const reportOutput = "ana owes 15.00\nbo owes 8.00\n2"

// newScript gives each turn a script that no cache has seen.
func (b *bench) newScript() error {
	const path = "scripts/report.effc"
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	portable, err := b.compileFile(path, effc.Portable())
	if err != nil {
		return err
	}
	fresh := func(text []byte) []byte {
		// An order below the report's threshold changes the code, and not the answer.
		return bytes.Replace(text, []byte(`"cy"`), fmt.Appendf(nil, `"c%d"`, time.Now().UnixNano()), 1)
	}
	ours := b.commandLine(func() []byte { return fresh(source) }, "run")
	theirs := func() (string, error) {
		if err := b.goBuild(fresh(portable.GoSource())); err != nil {
			return "", err
		}
		return running(portable, nil)()
	}
	if _, err := race(1, reportOutput, ours, theirs); err != nil { // builds both runtimes
		return err
	}
	return compare("A new 10-line script from the command line, beside `go build` and run of the portable shape",
		1.0/3, 3**rounds, reportOutput, ours, theirs)
}

const portableMain = `package main

import "github.com/effc/effc/guest/portable"

func main() { portable.Main(Program()) }
`

// goBuild builds a script's Go in the portable shape, as a package that the checkout only appears to have.
func (b *bench) goBuild(script []byte) error {
	checkout, err := filepath.Abs("..")
	if err != nil {
		return err
	}
	replace := map[string]string{}
	for name, text := range map[string][]byte{"script.go": script, "main.go": []byte(portableMain)} {
		path := filepath.Join(b.scratch, name)
		replace[filepath.Join(checkout, "generated", name)] = path
		err = errors.Join(err, os.WriteFile(path, text, 0o600))
	}
	overlay, encodingErr := json.Marshal(map[string]any{"Replace": replace})
	path := filepath.Join(b.scratch, "overlay.json")
	if err = errors.Join(err, encodingErr, os.WriteFile(path, overlay, 0o600)); err != nil {
		return err
	}
	_, err = b.buildGo(checkout, "./generated", "-overlay="+path)
	return err
}

func (b *bench) start() error {
	program, err := b.host.Compile(context.Background(), "empty.effc", []byte("Unit"))
	if err != nil {
		return err
	}
	empty, err := b.buildGo(".", "./plain/empty")
	if err != nil {
		return err
	}
	bare := func() (string, error) { return "", exec.Command(empty).Run() }
	return compare("A cached program from start to result, beside an empty Go program", 1.5, 200**rounds, "", running(program, nil), bare)
}

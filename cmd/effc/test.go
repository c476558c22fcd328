package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/effc/effc"
	"github.com/spf13/cobra"
)

type testFlags struct {
	hostFlags
	recordFlags
	chosen        *regexp.Regexp
	json, verbose bool

	outcomes []testOutcome
}

// testOutcome is a member of what test --json prints.
type testOutcome struct {
	Script string `json:"script"`
	// Name is empty for a script that did not compile.
	Name   string      `json:"name"`
	Status effc.Status `json:"status"`
	Output string      `json:"output,omitempty"`
	Error  string      `json:"error,omitempty"`
}

func testCommand() *cobra.Command {
	var flags testFlags
	command := &cobra.Command{
		Use:   "test [SCRIPT... | DIR...]",
		Short: "Run a script's @Test functions and its recorded runs, without any real handler",
		RunE:  action(flags.test),
	}
	flags.addContract(command)
	command.Flags().Lookup("contract").Usage = "the `FILE` that provides effects (default: the effc.yaml or contract.yaml beside each script)"
	flags.addBudget(command)
	flags.addRecord(command)
	command.Flags().Func("run", "only the tests whose name matches the `REGEX`", func(pattern string) (err error) {
		flags.chosen, err = regexp.Compile(pattern)
		return err
	})
	command.Flags().BoolVar(&flags.json, "json", false, "print one JSON array")
	command.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "also show what passing tests print")
	return command
}

func (f *testFlags) test(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if err := f.record(ctx, paths); err != nil {
		return err
	}
	suites, err := findSuites(paths)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	for _, s := range suites {
		if err := f.runSuite(ctx, s); statusOf(err) == effc.StatusRejected {
			f.add(s, "", &effc.Result{}, err)
		} else if err != nil {
			return err
		}
	}
	return f.conclude(paths)
}

var testMark = regexp.MustCompile(`@Test\b`)

func (f *testFlags) runSuite(ctx context.Context, s suite) error {
	sources, err := readScript(slices.Concat(s.script, s.tests))
	hasTests := slices.ContainsFunc(sources, func(source effc.Source) bool { return testMark.Match(source.Text) })
	if err != nil || !hasTests && s.recordings == nil {
		return err
	}
	flags := f.hostFlags
	if flags.contract == nil && s.contract != "" {
		flags.contract = &s.contract
	}
	return flags.withHost(func(host *effc.Host) error {
		if hasTests {
			if err := f.runFunctions(ctx, host, s, sources); err != nil {
				return err
			}
		}
		return f.runRecordings(ctx, host, s, sources[:len(s.script)])
	})
}

func (f *testFlags) skips(name string) bool { return f.chosen != nil && !f.chosen.MatchString(name) }

func (f *testFlags) runFunctions(ctx context.Context, host *effc.Host, s suite, sources []effc.Source) error {
	tests, err := host.CompileTests(ctx, sources...)
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(tests.Names(), f.skips) {
		result, err := tests.Run(ctx, name)
		if ctx.Err() != nil {
			return err
		}
		f.add(s, name, result, err)
	}
	return nil
}

func (f *testFlags) runRecordings(ctx context.Context, host *effc.Host, s suite, sources []effc.Source) error {
	for _, path := range slices.DeleteFunc(s.recordings, f.skips) {
		recording, err := readRecording(path)
		if err != nil {
			f.add(s, filepath.Base(path), &effc.Result{}, err)
			continue
		}
		program, err := host.CompileFiles(ctx, sources)
		if err != nil {
			return err
		}
		result, err := program.Rehearse(ctx, recording)
		if ctx.Err() != nil {
			return err
		}
		f.add(s, filepath.Base(path), result, err)
	}
	return nil
}

// add shows an outcome at once, unless all are to be one JSON array.
func (f *testFlags) add(s suite, name string, result *effc.Result, err error) {
	outcome := testOutcome{Script: s.script[0], Name: name, Status: statusOf(err), Output: result.Output}
	verdict, details := stdoutStyle().good("ok  "), ""
	if err != nil {
		verdict, outcome.Error = stdoutStyle().bad("FAIL"), err.Error()
	}
	if f.outcomes = append(f.outcomes, outcome); f.json {
		return
	}
	if err != nil || f.verbose {
		for _, text := range []string{outcome.Output, outcome.Error} {
			for line := range strings.Lines(text) {
				details += "     " + visible(strings.TrimSuffix(line, "\n")) + "\n"
			}
		}
	}
	fmt.Printf("%s %s\n%s", verdict, visible(strings.TrimSuffix(outcome.Script+": "+name, ": ")), details)
}

func (f *testFlags) conclude(paths []string) error {
	if len(f.outcomes) == 0 && f.chosen != nil {
		return usagef("no test in %s has a name that matches --run %s", strings.Join(paths, ", "), f.chosen)
	} else if len(f.outcomes) == 0 {
		return usagef("found no test to run in %s; mark a function with @Test, or keep a run with --record", strings.Join(paths, ", "))
	}
	var verdict error
	failed := 0
	for _, outcome := range f.outcomes {
		if outcome.Status != effc.StatusOK {
			failed++
			verdict = &shown{&refusal{errors.New("a test failed"), effc.StatusFailed}}
		}
	}
	if f.json {
		return printJSON(f.outcomes, verdict)
	}
	return errors.Join(printText(fmt.Sprintf("%d passed, %d failed\n", len(f.outcomes)-failed, failed)), verdict)
}

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/records"
)

// maxInput is far above the default `message` budget, which is what refuses a large input.
const maxInput = 256 << 20

type runFlags struct {
	hostFlags
	input, entry string
	json, trace  bool
	unrecorded   bool
}

func runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run SCRIPT... | ARTIFACT",
		Short: "Run a script, and print its output and then its result",
		Args:  needs("a script, an artifact, or - for the standard input"),
		RunE:  action(flags.run),
	}
	flags.addContract(command)
	flags.addBudget(command)
	flags.addGrant(command)
	command.Flags().StringVar(&flags.input, "input", "", "the entry's arguments: a `JSON` object, @FILE, or @- for the standard input")
	command.Flags().StringVar(&flags.entry, "entry", "", "the `NAME` of an export fun to run instead of main")
	command.Flags().BoolVar(&flags.json, "json", false, "print one JSON object, with the output and any error in it")
	command.Flags().BoolVar(&flags.trace, "trace", false, "print each operation, its handler and each resumption to stderr")
	command.Flags().BoolVar(&flags.unrecorded, "no-journal", false, "keep no evidence, so that the run cannot be replayed or resumed")
	return command
}

func (f *runFlags) run(ctx context.Context, paths []string) error {
	return present(f.json, func(output io.Writer) (*effc.Result, error) { return f.execute(ctx, paths, output) })
}

// present shows a run as one JSON object, or else its output as it comes and then its result.
func present(asJSON bool, execute func(output io.Writer) (*effc.Result, error)) error {
	if asJSON {
		result, err := execute(nil)
		return printJSON(records.NewRun(result, err, statusOf(err)), err)
	}
	output := &lineTracker{Writer: os.Stdout}
	result, err := execute(output)
	if statusOf(err) == effc.StatusWaiting {
		return fmt.Errorf("%w\n%s", err, describeWaiting(result))
	}
	if err != nil && len(result.Writes) > 0 {
		return fmt.Errorf("%w\n%s", err, describeWrites(result.Writes))
	}
	if err != nil || result.Value == nil {
		return err
	}
	return printText(output.lineBreak() + string(result.Value) + "\n")
}

// execute gives a result even if nothing ran. With no writer for the output, the result holds it.
func (f *runFlags) execute(ctx context.Context, paths []string, output io.Writer) (*effc.Result, error) {
	result := &effc.Result{}
	input, err := f.readInput(paths)
	if err != nil {
		return result, err
	}
	sources, err := readSources(paths)
	if err != nil {
		return result, err
	}
	note, err := f.note()
	if err != nil {
		return result, err
	}
	withHost := f.withJournal
	if f.attend(); f.unrecorded {
		withHost = f.withHost
	}
	err = withHost(func(host *effc.Host) error {
		ctx, stop := interruptible(ctx)
		defer stop()
		if j := host.Journal(); j != nil {
			go j.Prepare(ctx)
		}
		program, err := f.load(ctx, host, sources)
		if err != nil {
			return err
		}
		result, err = program.Run(ctx, input, effc.WithEntry(f.entry), effc.WithOutput(output), effc.WithTrace(os.Stderr), effc.WithNote(note))
		return err
	})
	return result, err
}

func (f *runFlags) readInput(scripts []string) (json.RawMessage, error) {
	path, fromFile := strings.CutPrefix(f.input, "@")
	if !fromFile {
		return json.RawMessage(f.input), nil
	}
	if path == stdinPath && slices.Contains(scripts, stdinPath) {
		return nil, usagef("the script and its input cannot both come from the standard input")
	}
	return readJSONFile(path, maxInput)
}

func (f *runFlags) load(ctx context.Context, host *effc.Host, sources []effc.Source) (*effc.Program, error) {
	if len(sources) == 1 && artifact.Is(sources[0].Text) {
		if f.trace {
			return nil, usagef("--trace needs the script, since an artifact is built without tracing")
		}
		return host.Load(ctx, sources[0].Text)
	}
	if err := refuseArtifacts(sources); err != nil {
		return nil, err
	}
	if f.trace {
		return host.CompileFiles(ctx, sources, effc.Traced())
	}
	return host.CompileFiles(ctx, sources)
}

// lineTracker notes whether the output stopped in the middle of a line, since the result takes a line of its own.
type lineTracker struct {
	io.Writer
	open bool
}

func (t *lineTracker) Write(text []byte) (int, error) {
	if len(text) > 0 {
		t.open = text[len(text)-1] != '\n'
	}
	written, err := t.Writer.Write(text)
	if err != nil {
		return written, &refusal{err, effc.StatusInvalid}
	}
	return written, nil
}

func (t *lineTracker) lineBreak() string {
	if t.open {
		return "\n"
	}
	return ""
}

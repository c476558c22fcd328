// Command effc checks, builds, verifies and runs scripts. docs/cli.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
)

func main() {
	collectLess()
	os.Exit(report(newRootCommand().Execute()))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "effc",
		Short:         "Run untrusted Kotlin scripts with only the effects that a contract allows",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(checkCommand(), buildCommand(), verifyCommand(), runCommand(), describeCommand())
	root.AddCommand(runsCommand(), approveCommand(), denyCommand(), settleCommand(), resumeCommand())
	root.AddCommand(initCommand(), lockCommand(), mcpCommand())
	root.AddCommand(serveCommand(), playCommand(), workerCommand())
	root.AddCommand(leaseCommand(), schemaCommand(), formatCommand(), testCommand(), bindgenCommand(), doctorCommand())
	root.AddCommand(lspCommand(), replCommand())
	addExamples(root)
	addCompletions(root)
	return root
}

// released is set by the linker in a release. A command that go install built knows its module's version instead.
var released string

func version() string {
	if released != "" {
		return released
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// action adapts the work of a command. Errors that do not pass through it are cobra's, and so are about usage.
func action(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := work(command.Context(), args); err != nil {
			return &failure{err}
		}
		return nil
	}
}

// interruptible lets work that has processes and files clean up after a signal. It starts once all input is read,
// since until then the signal's default, to end the process, is right.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process, even if it is stuck in a write
	return ctx, stop
}

// report shows an error, and returns the exit code.
func report(err error) int {
	if err == nil {
		return 0
	}
	if _, ours := errors.AsType[*failure](err); !ours {
		fmt.Fprintf(os.Stderr, "effc: %s\nRun `effc help` for usage.\n", printable(err.Error()))
		return exitCodes[effc.StatusInvalid]
	}
	if _, silent := errors.AsType[*shown](err); !silent {
		fmt.Fprintln(os.Stderr, styleOf(os.Stderr).messages(explain(err)))
	}
	if os.Getenv("EFFC_DEBUG") != "" {
		showInternals(err)
	}
	return exitCodes[statusOf(err)]
}

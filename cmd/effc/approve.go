package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
)

func approveCommand() *cobra.Command {
	return replyCommand("approve", "approved", "Let a pending call be made, once, when its run goes on", (*effc.Host).Approve)
}

func denyCommand() *cobra.Command {
	return replyCommand("deny", "denied", "Have a pending call throw Denied when its run goes on", (*effc.Host).Deny)
}

func settleCommand() *cobra.Command {
	var done, failed, retry bool
	var result string
	command := replyCommand("settle", "settled", "Say what became of a write of unknown outcome",
		func(host *effc.Host, ctx context.Context, id string) error {
			switch {
			case done:
				return host.Settle(ctx, id, journal.Completed, json.RawMessage(result))
			case failed:
				return host.Settle(ctx, id, journal.Failed, nil)
			case retry:
				return host.Settle(ctx, id, journal.Retry, nil)
			}
			return usagef("settle needs --done, --failed or --retry")
		})
	command.Flags().BoolVar(&done, "done", false, "it took effect; the script gets --result")
	command.Flags().StringVar(&result, "result", "", "the `JSON` that the call returned, unless that is Unit")
	command.Flags().BoolVar(&failed, "failed", false, "it took no effect; the script gets a HostError")
	command.Flags().BoolVar(&retry, "retry", false, "it took no effect; make the call again")
	command.MarkFlagsMutuallyExclusive("done", "failed", "retry")
	command.MarkFlagsMutuallyExclusive("result", "failed", "retry")
	return command
}

func replyCommand(name, done, short string, reply func(*effc.Host, context.Context, string) error) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   name + " PENDING_ID",
		Short: short,
		Args:  needsOne("the id of a pending call"),
		RunE: action(func(ctx context.Context, ids []string) error {
			return withEvidence(func(host *effc.Host) error {
				run, pending, err := host.Journal().Find(ctx, ids[0])
				if err == nil {
					err = reply(host, ctx, ids[0])
				}
				switch {
				case err != nil:
					return err
				case asJSON:
					return printJSON(map[string]any{"run_id": run.ID, done: pending}, nil)
				case run.Stateful, !run.Resumable():
					return printText(fmt.Sprintf("%s %s\n", done, describeCall(pending)))
				}
				return printText(fmt.Sprintf("%s %s\nnext: effc resume %s\n", done, describeCall(pending), run.ID))
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}

func needsOne(what string) cobra.PositionalArgs {
	return cobra.MatchAll(needs(what), cobra.MaximumNArgs(1))
}

type resumeFlags struct {
	hostFlags
	json bool
}

func resumeCommand() *cobra.Command {
	var flags resumeFlags
	command := &cobra.Command{
		Use:   "resume RUN_ID",
		Short: "Go on with a run that waits, was cancelled, or lost its host",
		Args:  needsOne("the id of a run"),
		RunE: action(func(ctx context.Context, ids []string) error {
			return present(flags.json, func(output io.Writer) (*effc.Result, error) { return flags.resume(ctx, ids[0], output) })
		}),
	}
	flags.addContract(command)
	command.Flags().Lookup("contract").Usage = "the contract's `FILE`, if it is no longer the one that the run was given"
	command.Flags().BoolVar(&flags.json, "json", false, "print one JSON object, as run does")
	return command
}

func (f *resumeFlags) resume(ctx context.Context, id string, output io.Writer) (*effc.Result, error) {
	result := &effc.Result{RunID: id}
	err := withEvidence(func(host *effc.Host) error {
		run, err := host.Journal().ReadWhole(ctx, id)
		if err != nil {
			return err
		}
		if !run.Resumable() && run.Start().Parent == "" {
			fmt.Fprintf(os.Stderr, "effc: run %s has nothing left to do\n", id)
			return nil
		}
		return f.recall(run)
	})
	if err != nil {
		return result, err
	}
	f.attend()
	err = f.withJournal(func(host *effc.Host) (err error) {
		ctx, stop := interruptible(ctx)
		defer stop()
		result, err = host.Resume(ctx, id, effc.WithOutput(output), effc.WithTrace(os.Stderr))
		result.RunID = id
		return err
	})
	return result, err
}

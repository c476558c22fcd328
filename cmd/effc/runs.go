package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/records"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/spans"
)

func runsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "runs",
		Short: "List, show, verify, replay, export and erase the evidence of runs",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(listRunsCommand(), showRunCommand(), verifyRunsCommand(), replayCommand(), exportRunsCommand(), eraseRunsCommand())
	return command
}

// onJournal adapts the work of a command that only needs the journal.
func onJournal(work func(context.Context, *journal.Journal, []string) error) func(*cobra.Command, []string) error {
	return action(func(ctx context.Context, args []string) error {
		return withEvidence(func(host *effc.Host) error { return work(ctx, host.Journal(), args) })
	})
}

func addFilter(command *cobra.Command, filter *journal.Filter) {
	flags := command.Flags()
	flags.Func("operation", "only runs that called an operation that matches the `PATTERN`, such as mail.*", func(pattern string) error {
		filter.Operation = pattern
		_, err := path.Match(pattern, "")
		return err
	})
	flags.Func("decision", "only runs with a call that had the `DECISION`: allow, deny or ask", func(text string) error {
		if filter.Decision = effects.Verdict(text); !slices.Contains([]effects.Verdict{effects.Allow, effects.Deny, effects.Ask}, filter.Decision) {
			return errors.New("expected allow, deny or ask")
		}
		return nil
	})
	flags.Func("since", "only runs that started at the `TIME` or later: a date, an RFC 3339 time, or an age such as 2h", timeInto(&filter.Since))
	flags.Func("until", "only runs that started before the `TIME`", timeInto(&filter.Until))
	flags.StringVar(&filter.Parent, "parent", "", "only the children of the run with this `ID`")
	flags.Func("status", "only runs with this `STATUS`, such as waiting or unfinished", func(text string) error {
		if filter.Status = text; !slices.Contains(records.Statuses(), text) {
			return fmt.Errorf("expected one of %v", records.Statuses())
		}
		return nil
	})
	flags.IntVar(&filter.Limit, "limit", 0, "only the newest `N` runs")
}

func timeInto(moment *time.Time) func(string) error {
	return func(text string) (err error) {
		if age, err := parseAge(text); err == nil {
			*moment = time.Now().Add(-age)
			return nil
		}
		for _, layout := range []string{time.RFC3339, time.DateOnly} {
			if *moment, err = time.Parse(layout, text); err == nil {
				return nil
			}
		}
		return errors.New("expected a date such as 2030-01-31, an RFC 3339 time, or an age such as 2h or 7d")
	}
}

func listRunsCommand() *cobra.Command {
	var filter journal.Filter
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List runs, newest first",
		Args:  cobra.NoArgs,
		RunE: onJournal(func(ctx context.Context, j *journal.Journal, _ []string) error {
			runs, err := j.List(ctx, filter)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(runs, nil)
			}
			return printTable(func(w io.Writer) {
				fmt.Fprintln(w, "RUN\tSTARTED\tSTATUS\tCALLS\tWRITES\tSCRIPT")
				for _, run := range runs {
					fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%d\t%s\n",
						visible(run.ID), run.Started.Format(time.RFC3339), visible(run.Status), run.Calls, len(run.Writes), visible(run.Script))
				}
			})
		}),
	}
	addFilter(command, &filter)
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON array")
	return command
}

func printTable(write func(io.Writer)) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	write(table)
	_ = table.Flush() // a strings.Builder does not fail
	return printText(text.String())
}

// chosenIDs gives the runs that are named, or else those that the filter chooses, oldest first.
func chosenIDs(ctx context.Context, j *journal.Journal, named []string, filter journal.Filter) ([]string, error) {
	if len(named) > 0 {
		if filter != (journal.Filter{}) {
			return nil, usagef("give either the ids of runs or a filter")
		}
		return named, nil
	}
	runs, err := j.List(ctx, filter)
	for _, run := range slices.Backward(runs) {
		named = append(named, run.ID)
	}
	return named, err
}

func verifyRunsCommand() *cobra.Command {
	var filter journal.Filter
	command := &cobra.Command{
		Use:   "verify [ID...]",
		Short: "Check the hash chain, the signature and the artifact of runs (default: all)",
		RunE: onJournal(func(ctx context.Context, j *journal.Journal, named []string) error {
			ids, err := chosenIDs(ctx, j, named, filter)
			erased := 0
			for _, id := range ids {
				run, fault := j.Verify(ctx, id)
				if err = errors.Join(err, fault); fault == nil && run.Erased {
					erased++
				}
			}
			if err != nil {
				return err
			}
			return printText(fmt.Sprintf("runs verified: %d, of which erased: %d\n", len(ids), erased))
		}),
	}
	addFilter(command, &filter)
	return command
}

func replayCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "replay ID",
		Short: "Run a script again on its recorded answers, and print what it printed",
		Args:  needsOne("the id of a run"),
		RunE: action(func(ctx context.Context, ids []string) error {
			return present(asJSON, func(output io.Writer) (*effc.Result, error) {
				result := &effc.Result{RunID: ids[0]}
				err := withEvidence(func(host *effc.Host) (err error) {
					ctx, stop := interruptible(ctx)
					defer stop()
					result, err = host.Replay(ctx, ids[0], effc.WithOutput(output), effc.WithTrace(os.Stderr))
					return err
				})
				return result, err
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object, as run does")
	return command
}

func exportRunsCommand() *cobra.Command {
	var filter journal.Filter
	var asSpans, factsOnly, labelled bool
	command := &cobra.Command{
		Use:   "export [ID...]",
		Short: "Print the events of runs as JSON Lines (default: all, oldest first)",
		RunE: onJournal(func(ctx context.Context, j *journal.Journal, named []string) error {
			ids, err := chosenIDs(ctx, j, named, filter)
			if err != nil {
				return err
			}
			out := bufio.NewWriter(os.Stdout)
			for _, id := range ids {
				run, err := j.Read(ctx, id)
				if err == nil && !labelled {
					run = run.WithoutLabelled()
				}
				if err == nil && asSpans {
					err = spans.WriteOTLP(ctx, out, j, run)
				} else if err == nil {
					err = run.Export(out, !factsOnly)
				}
				if err := errors.Join(fileError("write", "the output", out.Flush()), err); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	addFilter(command, &filter)
	command.Flags().BoolVar(&asSpans, "otlp", false, "print OpenTelemetry spans instead, as one line of OTLP JSON for each run")
	command.Flags().BoolVar(&labelled, "labelled", false, "include values that have labels")
	command.Flags().BoolVar(&factsOnly, "no-values", false, "leave out the input, arguments, answers, output and result")
	return command
}

func eraseRunsCommand() *cobra.Command {
	var age *time.Duration
	command := &cobra.Command{
		Use:   "erase ID... | --older-than AGE",
		Short: "Destroy the values of runs; their facts stay, and can still be verified",
		RunE: onJournal(func(ctx context.Context, j *journal.Journal, ids []string) (err error) {
			switch {
			case (age == nil) == (len(ids) == 0):
				return usagef("erase needs either the ids of runs or --older-than")
			case age != nil:
				ids, err = j.EraseIdle(ctx, *age)
			default:
				err = j.Erase(ctx, ids...)
			}
			if err != nil {
				return err
			}
			return printText(fmt.Sprintf("runs erased: %d\n", len(ids)))
		}),
	}
	command.Flags().Func("older-than", "erase every run that has had no event for this `AGE`, such as 7d", func(text string) error {
		parsed, err := parseAge(text)
		age = &parsed
		return err
	})
	return command
}

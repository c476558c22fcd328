package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/records"
	"github.com/effc/effc/journal"
)

// shownValue is how much of a value is shown without --full.
const shownValue = 200

type showFlags struct{ json, full, factsOnly, labelled bool }

func showRunCommand() *cobra.Command {
	var flags showFlags
	command := &cobra.Command{
		Use:   "show ID",
		Short: "Verify a run, and show who authorised it and each of its events",
		Args:  needsOne("the id of a run"),
		RunE:  onJournal(flags.show),
	}
	command.Flags().BoolVar(&flags.json, "json", false, "print one JSON object")
	command.Flags().BoolVar(&flags.full, "full", false, "do not shorten long values")
	command.Flags().BoolVar(&flags.factsOnly, "no-values", false, "leave out the values of events")
	command.Flags().BoolVar(&flags.labelled, "labelled", false, "show values that have labels too")
	return command
}

func (f *showFlags) show(ctx context.Context, j *journal.Journal, ids []string) error {
	run, err := j.Read(ctx, ids[0])
	if err != nil {
		return err
	}
	if !f.labelled {
		run = run.WithoutLabelled()
	}
	if f.json {
		return printJSON(records.NewEvidence(run, !f.factsOnly), nil)
	}
	return printTable(func(w io.Writer) {
		writeHeading(w, run)
		for i := range run.Events {
			event := &run.Events[i]
			fmt.Fprintf(w, "+%s\t%s\t%s\n", event.At.Time().Sub(run.Start().At.Time()).Round(time.Millisecond), event.Kind, f.describe(event))
		}
		for _, pending := range append(run.Pending(), run.Unsettled()...) {
			fmt.Fprintf(w, "\npending:\n%s", describePending(pending))
		}
	})
}

func writeHeading(w io.Writer, run *journal.Run) {
	summary := run.Summary()
	if run.Erased {
		summary.Status += "; the values have been erased"
	}
	for _, row := range [][2]string{
		{"run", summary.ID}, {"status", summary.Status}, {"script", summary.Script}, {"by", summary.By},
		{"started", summary.Started.Format(time.RFC3339)}, {"parent", summary.Parent}, {"artifact", summary.Artifact},
		{"contract", strings.TrimSpace(summary.Contract + " " + run.Start().ContractFile)},
		{"under", strings.Join(run.Start().Terms, "; ")},
		{"confinement", strings.Join(run.Start().Confinement, "; ")}, {"head", summary.Head},
	} {
		if row[1] != "" {
			fmt.Fprintf(w, "%s:\t%s\n", row[0], visible(row[1]))
		}
	}
	fmt.Fprintln(w)
}

func (f *showFlags) describe(event *journal.Event) string {
	words := []string{
		labelled("#", event.Call), event.Operation, labelled("line ", event.Line),
		cmp.Or(string(event.Decision), string(event.Outcome), event.Status), event.Exhausted, labelled("by ", event.By), f.value(event),
	}
	return visible(strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
}

// labelled gives nothing for a zero value.
func labelled[T comparable](label string, value T) string {
	if value == *new(T) {
		return ""
	}
	return label + fmt.Sprint(value)
}

func (f *showFlags) value(event *journal.Event) string {
	text := string(event.Shown())
	switch {
	case len(event.Labels) > 0 && !f.labelled && event.Size > 0:
		return fmt.Sprintf("(%s: %d bytes hidden)", event.Labels, event.Size)
	case f.factsOnly || text == "" || text == "{}" && event.Kind == journal.Ended:
		return ""
	case event.Kind == journal.Printed:
		text = strconv.Quote(text)
	}
	if !f.full && len(text) > shownValue {
		return fmt.Sprintf("%s… (%d bytes)", wire.Clip(text, shownValue), len(text))
	}
	return text
}

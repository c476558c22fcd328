package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/records"
	"github.com/effc/effc/journal"
)

// offeredRuns is how many of the newest runs a shell is offered.
const offeredRuns = 50

// addCompletions tells a shell the words that are not names of files. Cobra knows the commands and flags.
func addCompletions(root *cobra.Command) {
	if len(os.Args) < 2 || !strings.HasPrefix(os.Args[1], cobra.ShellCompRequestCmd) {
		return // no other command pays for it
	}
	at := func(path ...string) *cobra.Command {
		command, _, _ := root.Find(path) // a test names each of them
		return command
	}
	runs := fromJournal(journal.Filter{Limit: offeredRuns}, func(run journal.Summary) []string {
		return []string{visible(run.ID) + "\t" + visible(run.Script+", "+run.Status)}
	})
	at("resume").ValidArgsFunction = runs
	for _, name := range []string{"show", "verify", "replay", "export", "erase"} {
		at("runs", name).ValidArgsFunction = runs
	}
	for name, needs := range map[string]string{"approve": "approval", "deny": "approval", "settle": "settlement"} {
		at(name).ValidArgsFunction = fromJournal(journal.Filter{Status: string(effc.StatusWaiting), Limit: offeredRuns}, func(run journal.Summary) (words []string) {
			for _, pending := range run.Pending {
				if string(pending.Needs) == needs {
					words = append(words, visible(pending.ID)+"\t"+visible(pending.Operation+" in "+run.Script))
				}
			}
			return words
		})
	}
	// Registering fails only for a flag that does not exist.
	_ = at("test").RegisterFlagCompletionFunc("record", runs)
	for _, name := range []string{"list", "verify", "export"} {
		_ = at("runs", name).RegisterFlagCompletionFunc("status", cobra.FixedCompletions(records.Statuses(), cobra.ShellCompDirectiveNoFileComp))
	}
}

func fromJournal(filter journal.Filter, wordsOf func(journal.Summary) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, _ string) (words []string, _ cobra.ShellCompDirective) {
		err := withEvidence(func(host *effc.Host) error {
			runs, err := host.Journal().List(command.Context(), filter)
			for _, run := range runs {
				words = append(words, wordsOf(run)...)
			}
			return err
		})
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

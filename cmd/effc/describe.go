package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/contract"
)

func describeCommand() *cobra.Command {
	var flags hostFlags
	command := &cobra.Command{
		Use:   "describe [WORD]",
		Short: "Print the allowed effects as documented declarations",
		Args:  cobra.MaximumNArgs(1),
		RunE: action(func(_ context.Context, words []string) error {
			return flags.withHost(func(host *effc.Host) error { return printDescription(host, strings.Join(words, " ")) })
		}),
	}
	flags.addContract(command)
	flags.addGrant(command)
	return command
}

func printDescription(host *effc.Host, word string) error {
	text := host.Describe(word)
	if text == "" {
		return usagef("no allowed operation mentions %q; allowed here: %s", word, effectList(host.Allowed()))
	}
	return printText(text)
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of contracts, for editors",
		Args:  cobra.NoArgs,
		RunE:  action(func(context.Context, []string) error { return printText(contract.Schema) }),
	}
}

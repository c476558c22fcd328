package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
)

func describeCommand() *cobra.Command {
	var flags hostFlags
	command := &cobra.Command{
		Use:   "describe [WORD]",
		Short: "Print the allowed effects as documented declarations",
		Args:  cobra.MaximumNArgs(1),
		RunE: action(func(_ context.Context, words []string) error {
			return flags.withHost(func(host *effc.Host) error {
				word := strings.Join(words, " ")
				text := host.Describe(word)
				if text == "" {
					return usagef("no allowed operation mentions %q; allowed here: %s", word, effectList(host.Allowed()))
				}
				return printText(text)
			})
		}),
	}
	flags.addContract(command)
	return command
}

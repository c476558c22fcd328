package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/effc/effc/contract"
	"github.com/effc/effc/internal/starter"
)

func initCommand() *cobra.Command {
	var from, output string
	command := &cobra.Command{
		Use:   "init --from FILE [-o CONTRACT]",
		Short: "Write a starting contract for the MCP servers in an agent's settings",
		Args:  cobra.NoArgs,
		RunE: action(func(context.Context, []string) error {
			if from == "" {
				return usagef("init needs --from FILE, the JSON that lists your `mcpServers`")
			}
			if _, err := os.Lstat(output); err == nil {
				return usagef("%s exists already; remove it, or choose another name with -o", output)
			}
			text, err := startingContract(from, filepath.Dir(output))
			if err != nil {
				return err
			}
			if output == "" || output == stdinPath {
				return printText(string(text))
			}
			return fileError("write", output, os.WriteFile(output, text, 0o600)) // arguments and URLs may hold keys
		}),
	}
	command.Flags().StringVar(&from, "from", "", "the JSON `FILE` that lists the servers under mcpServers")
	command.Flags().StringVarP(&output, "output", "o", "", "the `CONTRACT` to create (default: standard output)")
	return command
}

func startingContract(from, dir string) ([]byte, error) {
	settings, err := readFile(from, contract.MaxSize)
	if err != nil {
		return nil, err
	}
	draft, err := starter.Write(settings, dir)
	for _, note := range draft.Notes {
		fmt.Fprintln(os.Stderr, "effc: "+printable(note))
	}
	if err != nil {
		return nil, usagef("%s: %w", from, err)
	}
	return draft.Contract, nil
}

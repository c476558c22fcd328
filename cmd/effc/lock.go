package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/mcp"
	"github.com/effc/effc/handlers/openapi"
	"github.com/effc/effc/internal/toolset"
)

func lockCommand() *cobra.Command {
	var flags hostFlags
	var check bool
	command := &cobra.Command{
		Use:   "lock --contract FILE",
		Short: "Pin the tools that a contract imports, in FILE.lock",
		Args:  cobra.NoArgs,
		RunE: action(func(context.Context, []string) error {
			if flags.contract == nil {
				return usagef("lock needs --contract FILE")
			}
			current, err := importTools(flags)
			if err != nil {
				return err
			}
			return pin(current, *flags.contract+".lock", check)
		}),
	}
	flags.addContract(command)
	command.Flags().BoolVar(&check, "check", false, "write nothing, and fail if the tools differ from the lock file")
	return command
}

// importTools asks each source for the tools that it has now, and checks the contract against them.
func importTools(flags hostFlags) (toolset.Lock, error) {
	lock := toolset.Lock{}
	for kind, provide := range map[string]effc.Provider{"mcp": mcp.Provide, "openapi": openapi.Provide} {
		flags.limits = append(flags.limits, effc.WithProvider(kind, func(setup effects.Setup) (effects.Handler, error) {
			setup.Lock = ""
			handler, err := provide(setup)
			if imported, ok := handler.(*toolset.Handler); ok {
				lock[setup.Effect] = imported.Tools()
			}
			return handler, err
		}))
	}
	return lock, flags.withHost(func(*effc.Host) error { return nil })
}

func pin(current toolset.Lock, path string, check bool) error {
	earlier, unreadable := toolset.ReadLock(path)
	var report strings.Builder
	for _, change := range current.Changes(earlier) {
		fmt.Fprintln(&report, printable(strings.ReplaceAll(change, "\n", " ")))
	}
	if check {
		if err := printText(report.String()); err != nil || report.Len() == 0 && unreadable == nil {
			return err
		}
		return usagef("%s is out of date; run `effc lock`", path)
	}
	count := 0
	for _, tools := range current {
		count += len(tools)
	}
	if err := writeFile(path, current.Text()); err != nil {
		return err
	}
	if earlier == nil {
		report.Reset() // every tool is new
	}
	return printText(fmt.Sprintf("%s%s pins %d tools\n", &report, printable(path), count))
}

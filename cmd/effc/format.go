package main

import (
	"bytes"
	"context"

	"github.com/spf13/cobra"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
)

func formatCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fmt FILE... | -",
		Short: "Format files in place, or the standard input to the standard output",
		Args:  needs("a file, or - for the standard input"),
		RunE:  action(format),
	}
}

// format changes no file unless all of them parse.
func format(_ context.Context, paths []string) error {
	sources, err := readScript(paths)
	if err != nil {
		return err
	}
	formatted := make([][]byte, len(sources))
	for i, source := range sources {
		if formatted[i], err = grammar.Format(diag.NewSource(source.Name, source.Text)); err != nil {
			return err
		}
	}
	for i, path := range paths {
		if path == stdinPath {
			err = printText(string(formatted[i]))
		} else if !bytes.Equal(formatted[i], sources[i].Text) {
			err = writeFile(path, formatted[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

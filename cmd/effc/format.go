package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
)

func formatCommand() *cobra.Command {
	var check bool
	command := &cobra.Command{
		Use:   "fmt FILE... | DIR... | -",
		Short: "Format files in place, or the standard input to the standard output",
		Args:  needs("a file, a directory, or - for the standard input"),
		RunE:  action(func(_ context.Context, paths []string) error { return format(paths, check) }),
	}
	command.Flags().BoolVar(&check, "check", false, "write nothing, and fail with the names of the files that would change")
	return command
}

// format changes no file unless all of them parse.
func format(given []string, check bool) (outcome error) {
	paths, err := filesToFormat(given)
	if err != nil {
		return err
	}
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
		switch changed := !bytes.Equal(formatted[i], sources[i].Text); {
		case check && changed:
			err, outcome = printText(diag.Printable(sources[i].Name)+"\n"), &shown{&refusal{errors.New("not formatted"), effc.StatusFailed}}
		case check:
		case path == stdinPath:
			err = printText(string(formatted[i]))
		case changed:
			err = fileError("write", path, rewrite(path, formatted[i]))
		}
		if err != nil {
			return err
		}
	}
	return outcome
}

func filesToFormat(given []string) (paths []string, err error) {
	for _, path := range given {
		found := []string{path}
		if path != stdinPath && isDirectory(path) {
			if found, err = scriptsUnder(path); err != nil {
				return nil, err
			}
		}
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		return nil, usagef("found no %s file in %s", scriptSuffix, strings.Join(given, ", "))
	}
	return paths, nil
}

// rewrite keeps a copy of the new text beside the file until that holds it. So a full disk loses nothing, and the file keeps
// its links, owner and mode.
func rewrite(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	spare, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".formatted-")
	if err != nil {
		return err
	}
	_, err = spare.Write(text)
	if err = errors.Join(err, spare.Close()); err != nil {
		return errors.Join(err, os.Remove(spare.Name()))
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Truncate(int64(len(text))), file.Sync()); err != nil {
		return errors.New(err.Error() + "; the whole text is in " + spare.Name())
	}
	return os.Remove(spare.Name())
}

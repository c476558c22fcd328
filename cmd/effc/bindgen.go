package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/bindgen"
	"github.com/effc/effc/effects"
)

type bindgenFlags struct {
	packageName, output  string
	readOnly, idempotent []string
}

func bindgenCommand() *cobra.Command {
	var flags bindgenFlags
	command := &cobra.Command{
		Use:   "bindgen FILE",
		Short: "Write a typed Go interface for each effect that a file declares",
		Args:  cobra.MatchAll(needs("a file of effect declarations"), cobra.MaximumNArgs(1)),
		RunE:  action(func(_ context.Context, paths []string) error { return flags.generate(paths) }),
	}
	command.Flags().StringVar(&flags.packageName, "package", "main", "the `NAME` of the Go package")
	command.Flags().StringVarP(&flags.output, "output", "o", "", "the `FILE` to write (default: standard output)")
	command.Flags().StringSliceVar(&flags.readOnly, "read-only", nil, "the `OPERATIONS` that do not change the world, such as mail.inbox")
	command.Flags().StringSliceVar(&flags.idempotent, "idempotent", nil, "the `OPERATIONS` that act once for each idempotency key")
	return command
}

func (f *bindgenFlags) generate(paths []string) error {
	sources, err := readScript(paths)
	if err != nil {
		return err
	}
	signatures, err := effc.ParseSignatures(sources[0].Name, sources[0].Text)
	if err != nil {
		return err
	}
	if len(signatures) == 0 {
		return usagef("%s declares no effect", sources[0].Name)
	}
	if err := f.mark(signatures); err != nil {
		return err
	}
	code, err := bindgen.Generate(f.packageName, signatures)
	switch {
	case err != nil:
		return usagef("%v", err)
	case f.output == "":
		return printText(string(code))
	}
	return writeFile(f.output, code)
}

// mark adds what a declaration cannot say.
func (f *bindgenFlags) mark(signatures []effc.Signature) error {
	var declared []string
	for _, signature := range signatures {
		for i := range signature.Operations {
			op := &signature.Operations[i]
			name := effects.Qualify(signature.Name, op.Name)
			op.ReadOnly, op.Idempotent = slices.Contains(f.readOnly, name), slices.Contains(f.idempotent, name)
			declared = append(declared, name)
		}
	}
	for _, name := range slices.Concat(f.readOnly, f.idempotent) {
		if !slices.Contains(declared, name) {
			return usagef("there is no operation %q; the file declares %s", name, effectList(declared))
		}
	}
	return nil
}

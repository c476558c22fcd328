package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
)

// The files that --emit-go writes, and that verify reads.
const goFile, manifestFile = "script.go", "manifest.json"

type buildFlags struct {
	hostFlags
	hash            bool
	artifact, goDir string
	portable, actor bool
}

func buildCommand() *cobra.Command {
	var flags buildFlags
	command := &cobra.Command{
		Use:   "build SCRIPT... -o ARTIFACT",
		Short: "Build a signed artifact, which runs without Go",
		Args:  needs("a script, or - for the standard input"),
		RunE:  action(flags.build),
	}
	flags.addContract(command)
	command.Flags().StringVarP(&flags.artifact, "out", "o", "", "the `ARTIFACT` to write")
	command.Flags().StringVar(&flags.goDir, "emit-go", "", "write "+goFile+" and "+manifestFile+" into `DIR`")
	command.Flags().BoolVar(&flags.portable, "portable", false, "link go-plugin's net/rpc server, for any go-plugin host")
	command.Flags().BoolVar(&flags.actor, "actor", false, "build the program of an actor")
	command.Flags().BoolVar(&flags.hash, "hash", false, "print the hash by which a contract's artifacts can pin the script")
	return command
}

func (f *buildFlags) build(ctx context.Context, paths []string) error {
	if err := f.checkTargets(paths); err != nil {
		return err
	}
	sources, err := readScript(paths)
	if err != nil {
		return err
	}
	var options []effc.CompileOption
	if f.portable {
		options = append(options, effc.Portable())
	}
	if f.actor {
		options = append(options, effc.AsActor())
	}
	return f.withHost(func(host *effc.Host) error {
		ctx, stop := interruptible(ctx)
		defer stop()
		program, err := host.CompileFiles(ctx, sources, options...)
		if err != nil {
			return err
		}
		if err := errors.Join(f.writeGo(program), f.writeArtifact(program)); err != nil || !f.hash {
			return err
		}
		hash, err := program.Hash()
		if err != nil {
			return err
		}
		return printText(hash + "\n")
	})
}

func (f *buildFlags) checkTargets(inputs []string) error {
	if f.artifact == "" && f.goDir == "" && !f.hash {
		return usagef("build needs -o ARTIFACT, --emit-go DIR or --hash")
	}
	if f.contract != nil {
		inputs = append([]string{*f.contract}, inputs...)
	}
	for _, input := range inputs {
		if sameFile(input, f.artifact) {
			return usagef("the artifact would overwrite %s; give -o another name", input)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (f *buildFlags) writeArtifact(program *effc.Program) error {
	if f.artifact == "" {
		return nil
	}
	data, err := program.Artifact()
	if err != nil {
		return err
	}
	return writeFile(f.artifact, data)
}

func (f *buildFlags) writeGo(program *effc.Program) error {
	if f.goDir == "" {
		return nil
	}
	manifest, err := json.MarshalIndent(program.Manifest(), "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(f.goDir, 0o777); err != nil {
		return fileError("create", f.goDir, err)
	}
	return errors.Join(
		writeFile(filepath.Join(f.goDir, goFile), program.GoSource()),
		writeFile(filepath.Join(f.goDir, manifestFile), append(manifest, '\n')),
	)
}

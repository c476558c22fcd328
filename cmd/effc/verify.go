package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/verifier"
)

func verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify ARTIFACT | DIR",
		Short: "Prove that an artifact, or the Go written by --emit-go, keeps to its manifest",
		Args:  cobra.MatchAll(needs("an artifact, or a directory written by --emit-go"), cobra.MaximumNArgs(1)),
		RunE: action(func(ctx context.Context, paths []string) error {
			return new(hostFlags).withHost(func(host *effc.Host) error {
				manifest, err := verify(ctx, host, paths[0])
				if err != nil {
					return err
				}
				return printText(printable("verified; may: " + effectList(manifest.Effects) + "\n"))
			})
		}),
	}
}

func verify(ctx context.Context, host *effc.Host, path string) (*effc.Manifest, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return verifyDirectory(ctx, host, path)
	}
	data, err := readFile(path, verifier.MaxSource)
	if err != nil {
		return nil, err
	}
	return host.VerifyArtifact(ctx, data)
}

func verifyDirectory(ctx context.Context, host *effc.Host, dir string) (*effc.Manifest, error) {
	manifestPath := filepath.Join(dir, manifestFile)
	source, sourceErr := readFile(filepath.Join(dir, goFile), verifier.MaxSource)
	described, manifestErr := readFile(manifestPath, verifier.MaxSource)
	if err := cmp.Or(sourceErr, manifestErr); err != nil {
		return nil, err
	}
	manifest := new(effc.Manifest)
	if err := json.Unmarshal(withoutMark(described), manifest); err != nil {
		return nil, &refusal{fmt.Errorf("%s is not a manifest: %w", manifestPath, err), effc.StatusUnverified}
	}
	return manifest, host.VerifyGo(ctx, source, manifest)
}

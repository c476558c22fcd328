package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/diag"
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
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return host.VerifyArtifact(ctx, data)
}

func verifyDirectory(ctx context.Context, host *effc.Host, dir string) (*effc.Manifest, error) {
	files, err := readSources([]string{filepath.Join(dir, goFile), filepath.Join(dir, manifestFile)})
	if err != nil {
		return nil, err
	}
	source, described := files[0], files[1]
	manifest := new(effc.Manifest)
	if err := json.Unmarshal(bytes.TrimPrefix(described.Text, []byte(diag.ByteOrderMark)), manifest); err != nil {
		return nil, &refusal{fmt.Errorf("%s is not a manifest: %w", described.Name, err), effc.StatusUnverified}
	}
	return manifest, host.VerifyGo(ctx, source.Text, manifest)
}

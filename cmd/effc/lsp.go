package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/contract"
	"github.com/effc/effc/internal/lsp"
	"github.com/effc/effc/typecheck"
)

func lspCommand() *cobra.Command {
	options := lsp.Options{Load: offerOf}
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor, by the Language Server Protocol on the standard streams",
		Args:  cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) (err error) {
			if options.Version = version(); options.Contract != "" {
				if options.Contract, err = filepath.Abs(options.Contract); err != nil {
					return err
				}
			}
			defer runtime.KeepAlive(collectLessOften())
			ctx, stop := interruptible(ctx)
			defer stop()
			streams := struct {
				io.Reader
				io.WriteCloser
			}{os.Stdin, os.Stdout}
			if err := lsp.Serve(ctx, streams, options); err != nil {
				return &refusal{err, effc.StatusFailed}
			}
			return nil
		}),
	}
	command.Flags().StringVar(&options.Contract, "contract", "", "the `FILE` to check scripts against (default: the nearest effc.yaml or contract.yaml)")
	command.Flags().Bool("stdio", true, "use the standard streams, as is done anyway; some editors pass this")
	return command
}

// offerOf reads a contract without acting on it.
func offerOf(path string) (offer typecheck.Host, err error) {
	inert, err := contract.LoadInert(path)
	if err != nil {
		return offer, err
	}
	flags := hostFlags{limits: []effc.HostOption{effc.WithContract(inert)}}
	err = flags.withHost(func(host *effc.Host) error {
		offer = host.Offer()
		return nil
	})
	return offer, err
}

// collectLessOften lets the heap grow by 64 MB between collections. A check leaves tens of megabytes of garbage and
// little that lives, so by default it would be collected several times. The ballast is never touched, and takes no memory.
func collectLessOften() (ballast []byte) { return make([]byte, 64<<20) }

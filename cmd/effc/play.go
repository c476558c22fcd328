package main

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/play"
	"github.com/effc/effc/journal"
)

type playFlags struct {
	hostFlags
	listen string
}

func playCommand() *cobra.Command {
	var flags playFlags
	command := &cobra.Command{
		Use:   "play",
		Short: "Serve a local page with an editor, the approval inbox and past runs",
		Args:  cobra.NoArgs,
		RunE:  action(flags.play),
	}
	flags.addContract(command)
	flags.addBudget(command)
	flags.addGrant(command)
	command.Flags().StringVar(&flags.listen, "listen", "0", "the `PORT` on loopback; 0 takes any that is free")
	return command
}

func (f *playFlags) play(ctx context.Context, _ []string) error {
	note, err := f.note()
	if err != nil {
		return err
	}
	listener, err := openListener(f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	if !listener.IsLoopback() {
		return usagef("play listens only on loopback; to use it from another machine, forward its port with ssh -L")
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	config := play.Config{Note: note, Token: rand.Text(), Visible: visible}
	if f.contract != nil {
		config.Contract = *f.contract
	}
	return withUserJournal(func(recording effc.HostOption) error {
		config.WithHostOf = func(run *journal.Run, work func(*effc.Host) error) error {
			var given hostFlags
			if err := given.recall(run); err != nil {
				return err
			}
			return given.with(recording).withHost(work)
		}
		return f.with(recording).withHost(func(host *effc.Host) error {
			config.Host = host
			if err := printText(fmt.Sprintf("http://%s/#token=%s\n", listener.Addr(), config.Token)); err != nil {
				return err
			}
			return play.Serve(ctx, listener, config)
		})
	})
}

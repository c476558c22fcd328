package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service"
)

type workerFlags struct {
	hostFlags
	backend backendFlags
	tenants string
	grace   time.Duration
}

func workerCommand() *cobra.Command {
	flags := workerFlags{backend: backendFlags{works: true}}
	command := &cobra.Command{
		Use:   "worker --contract FILE --nats URL",
		Short: "Take runs and actors from a cluster's queue, and carry them out under this machine's contract",
		Args:  cobra.NoArgs,
		RunE:  action(flags.work),
	}
	flags.addContract(command)
	flags.addBudget(command)
	flags.backend.addNATS(command)
	command.Flags().StringVar(&flags.tenants, "tenants", "", "the `FILE` with the tenants' quotas on this worker, in the form of serve's token file")
	command.Flags().DurationVar(&flags.grace, "grace", 30*time.Second, "the `DURATION` that runs have to finish after a signal, before they are handed back")
	_ = command.MarkFlagRequired("nats") // the flag exists
	return command
}

func (f *workerFlags) work(ctx context.Context, _ []string) error {
	var config service.Config
	if f.tenants != "" {
		file, err := readAccess(f.tenants)
		if err != nil {
			return err
		}
		config.Quota, config.Host = file.Quota, []effc.HostOption{effc.WithProtected(f.tenants)}
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	return f.backend.withService(ctx, &f.hostFlags, config, func(s *service.Service) error {
		fmt.Fprintf(os.Stderr, "effc: worker %s is ready, and signs as %s\n", s.Worker(), s.Signer())
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), f.grace)
		defer cancel()
		if s.Drain(grace) != nil {
			fmt.Fprintln(os.Stderr, "effc: the runs that had not finished are back in the queue")
		}
		return nil
	})
}

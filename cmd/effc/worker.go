package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/api"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/web"
)

type workerFlags struct {
	hostFlags
	backend          backendFlags
	tenants, metrics string
	access           *access.File
	grace            time.Duration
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
	command.Flags().StringVar(&flags.metrics, "metrics", "", "serve health and metrics at this `ADDRESS`; a port alone is on loopback")
	command.Flags().DurationVar(&flags.grace, "grace", 30*time.Second, "the `DURATION` that runs have to finish after a signal, before they are handed back")
	_ = command.MarkFlagRequired("nats") // the flag exists
	return command
}

func (f *workerFlags) work(ctx context.Context, _ []string) (err error) {
	var config service.Config
	if f.tenants != "" {
		if f.access, err = readAccess(f.tenants); err != nil {
			return err
		}
		config.Quota, config.Host = f.access.Quota, []effc.HostOption{effc.WithProtected(f.tenants)}
	}
	var monitor *web.Listener
	if f.metrics != "" {
		if f.access == nil {
			return usagef("--metrics needs --tenants FILE, with the token of a monitor")
		}
		if monitor, err = openListener(f.metrics); err != nil {
			return err
		}
		defer monitor.Close()
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	return f.backend.withService(ctx, &f.hostFlags, config, func(s *service.Service) error {
		if monitor != nil {
			defer f.serveMetrics(monitor, s)()
		}
		fmt.Fprintf(os.Stderr, "effc: worker %s is ready\n", s.Worker())
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), f.grace)
		defer cancel()
		if s.Drain(grace) != nil {
			fmt.Fprintln(os.Stderr, "effc: the runs that had not finished are back in the queue")
		}
		return nil
	})
}

func (f *workerFlags) serveMetrics(listener *web.Listener, s *service.Service) (stop func()) {
	config := api.Config{Service: s, Access: func() *access.File { return f.access }, Warn: warn}
	if listener.IsLoopback() {
		config.Hosts = []string{listener.Name}
	}
	fmt.Fprintf(os.Stderr, "effc: serving metrics at http://%s\n", listener.Addr())
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := web.Serve(ctx, &http.Server{Handler: api.NewMonitor(config)}, listener, time.Second); err != nil {
			warn(err)
		}
	})
	return func() { cancel(); serving.Wait() }
}

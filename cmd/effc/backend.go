package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/handlers/kv"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/service/natsstore"
	"github.com/effc/effc/internal/service/sqlitestore"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/internal/userdir"
	"github.com/effc/effc/journal"
)

// backendFlags says where a service keeps its work.
type backendFlags struct {
	command *cobra.Command
	data    string
	nats    natsstore.Options
	// These name files.
	credentials, seed, authority, certificate, key string
	slots                                          int
	// works is set for a worker. A server that is given NATS only relays.
	works bool
}

// addBackend adds the flags of a server.
func (f *backendFlags) addBackend(command *cobra.Command) {
	command.Flags().StringVar(&f.data, "data", "", "the `DIRECTORY` of the queue, journals and actors (default: one for the contract, in the state directory)")
	f.addNATS(command)
	command.MarkFlagsMutuallyExclusive("data", "nats")
	command.MarkFlagsMutuallyExclusive("runs", "nats")
}

func (f *backendFlags) addNATS(command *cobra.Command) {
	f.command = command
	flags := command.Flags()
	flags.IntVar(&f.slots, "runs", service.DefaultSlots, "the most runs, `N`, that this process has at once")
	flags.StringVar(&f.nats.URL, "nats", "", "share the work through the NATS servers at `URL`, with commas between several")
	flags.StringVar(&f.credentials, "nats-creds", "", "the `FILE` with a NATS user's JWT and seed")
	flags.StringVar(&f.seed, "nats-nkey", "", "the `FILE` with a NATS user's seed")
	flags.StringVar(&f.authority, "nats-ca", "", "require TLS, and trust the certificates in `FILE`")
	flags.StringVar(&f.certificate, "nats-cert", "", "the `FILE` with a client certificate for NATS")
	flags.StringVar(&f.key, "nats-key", "", "the `FILE` with that certificate's key")
	flags.StringVar(&f.nats.Prefix, "nats-prefix", natsstore.DefaultPrefix, "the `NAME` that starts the cluster's streams and subjects")
	flags.IntVar(&f.nats.Replicas, "nats-replicas", 0, "the copies, `N`, of a new cluster's streams (default: 3 if NATS is clustered, else 1)")
	flags.DurationVar(&f.nats.Lease, "nats-lease", 0, "the `DURATION` after which a new cluster gives a silent worker's work to another (default 15s)")
	command.MarkFlagsRequiredTogether("nats-cert", "nats-key")
	command.MarkFlagsMutuallyExclusive("nats-creds", "nats-nkey")
}

// clustered goes by the flag's presence, so that an empty URL, as from a variable that is not set, is an error.
func (f *backendFlags) clustered() bool { return f.command.Flags().Changed("nats") }

func (f *backendFlags) open(ctx context.Context, state string, host *hostFlags) (_ store.Backend, err error) {
	if f.clustered() {
		options := f.nats
		if options.Connection, err = f.connection(); err != nil {
			return nil, err
		}
		options.Warn = warn
		return natsstore.Open(ctx, options)
	}
	for _, name := range strings.Fields("creds nkey ca cert key prefix replicas lease") {
		if f.command.Flags().Changed("nats-" + name) {
			return nil, fmt.Errorf("--nats-%s goes with --nats", name)
		}
	}
	dir := f.data
	if dir == "" {
		// A run that one contract has accepted is not to be carried out under another.
		var contract string
		if host.contract != nil {
			if contract, err = filepath.Abs(*host.contract); err != nil {
				return nil, err
			}
		}
		name := sha256.Sum256([]byte(contract))
		dir = filepath.Join(state, "serve", fmt.Sprintf("%x", name[:8]))
	}
	backend, err := sqlitestore.Open(dir, sqlitestore.Options{})
	if errors.Is(err, sqlitestore.ErrInUse) {
		err = fmt.Errorf("%w; give this one its own with --data DIRECTORY", err)
	}
	return backend, err
}

func warn(err error) {
	fmt.Fprintf(os.Stderr, "effc: %s %s\n", time.Now().UTC().Format(time.RFC3339), printable(err.Error()))
}

// withService lends a service, for which it completes the configuration.
func (f *backendFlags) withService(ctx context.Context, host *hostFlags, config service.Config, work func(*service.Service) error) (err error) {
	if err := f.complete(&config, host); err != nil {
		return err
	}
	if config.Backend, err = f.open(ctx, config.StateDir, host); err != nil {
		return usagef("%w", err)
	}
	defer func() { err = errors.Join(err, config.Backend.Close()) }()
	if cluster, shared := config.Backend.(*natsstore.Backend); shared {
		config.Host = append(config.Host, effc.WithProvider("kv", kv.SharedProvider(cluster.Table)))
	} else {
		config.Alone = true
	}
	s, err := service.New(config)
	if err != nil {
		return err
	}
	if f.clustered() {
		fmt.Fprintf(os.Stderr, "effc: this machine signs as %s\n", s.Signer())
	}
	return errors.Join(work(s), s.Close())
}

func (f *backendFlags) complete(config *service.Config, host *hostFlags) (err error) {
	if f.slots < 1 {
		return usagef("--runs must be at least 1")
	}
	if config.StateDir, err = userdir.State(); err != nil {
		return usagef("%w", err)
	}
	if config.Retention, err = ageFrom("EFFC_RETENTION", journal.DefaultRetention); err != nil {
		return err
	}
	if config.Patience, err = ageFrom("EFFC_APPROVAL_TTL", journal.DefaultPatience); err != nil {
		return err
	}
	if host.contract != nil {
		if config.Contract, err = effc.LoadContract(*host.contract); err != nil {
			return err
		}
	}
	config.Host, config.Budget = append(host.options(), config.Host...), host.amounts
	own := []string{f.data, f.credentials, f.seed, f.authority, f.certificate, f.key}
	config.Host = append(config.Host, effc.WithProtected(slices.DeleteFunc(own, func(path string) bool { return path == "" })...))
	config.Slots, config.Relay, config.Warn = f.slots, f.clustered() && !f.works, warn
	return nil
}

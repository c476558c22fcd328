package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/api"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/web"
)

// lastAnswers is how long clients have to take their answers once the runs have stopped.
const lastAnswers = 5 * time.Second

type serveFlags struct {
	hostFlags
	backendFlags
	listen, tokenFile, certFile, keyFile string
	hosts                                []string
	plain                                bool
	maxBody                              int64
	grace                                time.Duration

	// exposed says that other machines can connect.
	exposed     bool
	access      atomic.Pointer[access.File]
	certificate atomic.Pointer[tls.Certificate]
}

func serveCommand() *cobra.Command {
	f := &serveFlags{maxBody: api.DefaultMaxBody}
	command := &cobra.Command{
		Use:   "serve --token-file FILE",
		Short: "Serve an HTTP API that checks and runs the scripts of many tenants",
		Args:  cobra.NoArgs,
		RunE:  action(f.serve),
	}
	f.addContract(command)
	f.addBudget(command)
	f.addBackend(command)
	flags := command.Flags()
	flags.StringVar(&f.listen, "listen", "8420", "the `ADDRESS`; a port alone is on loopback")
	flags.StringVar(&f.tokenFile, "token-file", "", "the `FILE` with one token, or with tenants and theirs; it is made if it is missing")
	flags.StringVar(&f.certFile, "tls-cert", "", "serve HTTPS with the certificate chain in this `FILE`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the `FILE` with the certificate's key")
	flags.BoolVar(&f.plain, "no-tls", false, "serve plain HTTP beyond loopback, as behind a proxy that has TLS")
	flags.StringArrayVar(&f.hosts, "allow-host", nil, "another `NAME` by which clients reach the server")
	flags.DurationVar(&f.grace, "grace", 20*time.Second, "the `DURATION` that runs in progress have to finish after a signal")
	flags.Func("max-body", "the `SIZE` of the largest request (default 32MiB)", func(text string) error {
		size, err := humanize.ParseBytes(text)
		if f.maxBody = int64(size); err != nil || size < 1<<10 || size > service.MaxRequest {
			return fmt.Errorf("expected a size from 1KiB to %s", humanize.IBytes(service.MaxRequest))
		}
		return nil
	})
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	command.MarkFlagsMutuallyExclusive("tls-cert", "no-tls")
	return command
}

func (f *serveFlags) serve(ctx context.Context, _ []string) error {
	if f.tokenFile == "" {
		return usagef("serve needs --token-file FILE, since whoever reaches the server could use all that the contract allows")
	}
	listener, err := openListener(f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	if f.exposed = !listener.IsLoopback(); f.exposed && f.certFile == "" && !f.plain {
		return usagef("beyond loopback, tokens would cross the network unencrypted; give --tls-cert and --tls-key, or --no-tls behind a proxy")
	}
	if err := ensureTokenFile(f.tokenFile); err != nil {
		return err
	}
	if err := f.load(); err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	defer f.reloadOnHangUp()()
	secrets := []string{f.tokenFile}
	if f.keyFile != "" {
		secrets = append(secrets, f.keyFile, f.certFile)
	}
	config := service.Config{Quota: func(tenant string) effc.Quota { return f.access.Load().Quota(tenant) }}
	return f.withService(ctx, f.with(effc.WithProtected(secrets...)), config, func(backing *service.Service) error {
		return f.answer(ctx, listener, backing)
	})
}

// answer goes on answering while the service drains, so that clients get the results of the last runs.
func (f *serveFlags) answer(ctx context.Context, listener *web.Listener, backing *service.Service) error {
	logger := log.New(os.Stderr, "effc: ", 0)
	config := api.Config{
		Service: backing, Access: f.access.Load, MaxBody: f.maxBody, Warn: warn,
	}
	// An exposed server has names that it cannot know, such as the address that a load balancer probes.
	if !f.exposed || f.hosts != nil {
		config.Hosts = append([]string{listener.Name}, f.hosts...)
	}
	server, scheme := &http.Server{Handler: api.New(config), ErrorLog: logger}, "http"
	if f.certFile != "" {
		current := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return f.certificate.Load(), nil }
		server.TLSConfig, scheme = &tls.Config{GetCertificate: current, MinVersion: tls.VersionTLS12}, "https"
	}
	answering, drained := context.WithCancel(context.WithoutCancel(ctx))
	defer drained()
	defer context.AfterFunc(ctx, func() {
		defer drained()
		logger.Printf("stopping; runs in progress have %s to finish", f.grace)
		patience, cancel := context.WithTimeout(answering, f.grace)
		defer cancel()
		if backing.Drain(patience) != nil {
			logger.Print("the runs that had not finished stay in the queue")
		}
	})()
	logger.Printf("serving at %s://%s", scheme, listener.Addr())
	return web.Serve(answering, server, listener, lastAnswers)
}

// load changes nothing unless both the tokens and the certificate can be used.
func (f *serveFlags) load() error {
	file, err := readAccess(f.tokenFile)
	if err != nil {
		return err
	}
	if file.Guessable && (f.exposed || f.hosts != nil) {
		return usagef("%s: a token that other machines use needs at least %d characters; remove the file to have one made", f.tokenFile, web.MinToken)
	}
	if f.certFile != "" {
		certificate, err := readKeyPair(f.certFile, f.keyFile)
		if err != nil {
			return err
		}
		f.certificate.Store(&certificate)
	}
	f.access.Store(file)
	return nil
}

func (f *serveFlags) reloadOnHangUp() (stop func()) {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	go func() {
		for range hangUps {
			if err := f.load(); err != nil {
				fmt.Fprintf(os.Stderr, "%s; the server keeps what it had\n", explain(err))
			} else {
				fmt.Fprintf(os.Stderr, "effc: %s has been read again\n", printable(f.tokenFile))
			}
		}
	}()
	return func() { signal.Stop(hangUps); close(hangUps) }
}

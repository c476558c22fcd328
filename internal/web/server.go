// Package web is what effc's HTTP servers share: listening, the checks of Host, Origin and token, and JSON.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// Listener accepts connections at an address that a user gave.
type Listener struct {
	net.Listener
	// Name is the host as the user wrote it.
	Name string
}

// Listen takes PORT, :PORT or HOST:PORT. Without a host it listens on loopback.
func Listen(address string) (*Listener, error) {
	name, port, err := net.SplitHostPort(address)
	if err != nil {
		name, port = "", address
	}
	name = cmp.Or(name, "127.0.0.1")
	listener, err := net.Listen("tcp", net.JoinHostPort(name, port))
	if refusal, ok := errors.AsType[*os.SyscallError](err); ok {
		return nil, fmt.Errorf("cannot listen at %q: %w", address, refusal.Err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen at %q, which should be PORT or HOST:PORT: %w", address, err)
	}
	return &Listener{listener, name}, nil
}

// IsLoopback reports whether only this machine can connect.
func (l *Listener) IsLoopback() bool { return l.Addr().(*net.TCPAddr).IP.IsLoopback() }

// Serve answers requests until the context ends, and then gives those in progress a grace to finish. It speaks TLS
// if the server has a configuration for that.
func Serve(ctx context.Context, server *http.Server, listener net.Listener, grace time.Duration) error {
	server.ReadHeaderTimeout, server.IdleTimeout = headerTimeout, idleTimeout
	failed := make(chan error, 1)
	go func() {
		if server.TLSConfig != nil {
			failed <- server.ServeTLS(listener, "", "")
		} else {
			failed <- server.Serve(listener)
		}
	}()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if server.Shutdown(patience) != nil {
		_ = server.Close() // its only error would be that the listener is closed already
	}
	return nil
}

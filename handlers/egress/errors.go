package egress

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"syscall"

	"github.com/effc/effc/effects"
)

func failure(code, format string, args ...any) error {
	return &effects.HostError{Code: code, Message: fmt.Sprintf(format, args...)}
}

func refusal(format string, args ...any) error {
	return &effects.Denied{Reason: fmt.Sprintf(format, args...)}
}

// explain words an error for the script. Go's own text names the host's addresses and resolvers, and may quote a
// URL that holds a credential.
func (c *Client) explain(err error) error {
	var denied *effects.Denied
	var known *effects.HostError
	var lookup *net.DNSError
	var certificate *tls.CertificateVerificationError
	var errno syscall.Errno
	switch {
	case errors.As(err, &denied):
		return denied
	case errors.As(err, &known):
		return known
	case errors.Is(err, context.DeadlineExceeded):
		return &effects.HostError{Code: "timeout", Message: fmt.Sprintf("there was no answer within %v (timeout)", c.timeout), Retryable: true}
	case errors.As(err, &lookup):
		return &effects.HostError{Code: "unknown_host", Message: "the host's name could not be resolved", Retryable: !lookup.IsNotFound}
	case errors.As(err, &certificate):
		return failure("tls", "the server's certificate is not trusted")
	case errors.As(err, &errno):
		return &effects.HostError{Code: "network", Message: "the connection failed: " + errno.Error(), Retryable: true}
	}
	return &effects.HostError{Code: "network", Message: "the server's answer was cut short or malformed", Retryable: true}
}

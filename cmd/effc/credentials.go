package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/effc/effc/internal/access"
)

func readCredential(path string) ([]byte, error) {
	text, err := readFile(path, access.MaxSize)
	return withoutMark(text), err
}

func readKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	chain, chainErr := readCredential(certFile)
	key, keyErr := readCredential(keyFile)
	if err := errors.Join(chainErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		err = usagef("cannot use %s with %s: %w", certFile, keyFile, err)
	}
	return certificate, err
}

func readAuthorities(path string) (*x509.CertPool, error) {
	text, err := readCredential(path)
	pool := x509.NewCertPool()
	if err == nil && !pool.AppendCertsFromPEM(text) {
		err = usagef("%s holds no certificate in PEM form", path)
	}
	return pool, err
}

// connection gives the options by which NATS and this process know each other. Certificates are read again for each
// connection, so they can be renewed.
func (f *backendFlags) connection() (options []nats.Option, _ error) {
	var certificate nats.TLSCertHandler
	var authorities nats.RootCAsHandler
	if f.certificate != "" {
		certificate = func() (tls.Certificate, error) { return readKeyPair(f.certificate, f.key) }
	}
	if f.authority != "" {
		authorities = func() (*x509.CertPool, error) { return readAuthorities(f.authority) }
	}
	if certificate != nil || authorities != nil {
		options = append(options, nats.ClientTLSConfig(certificate, authorities))
	}
	// Other users can read a command line, but not an environment.
	if token := os.Getenv("EFFC_NATS_TOKEN"); token != "" {
		options = append(options, nats.Token(token))
	}
	if user := os.Getenv("EFFC_NATS_USER"); user != "" {
		options = append(options, nats.UserInfo(user, os.Getenv("EFFC_NATS_PASSWORD")))
	}
	if f.credentials == "" && f.seed == "" {
		return options, nil
	}
	user, err := f.user()
	return append(options, user), err
}

// user reads the one of the two files that has been named.
func (f *backendFlags) user() (nats.Option, error) {
	path := f.credentials + f.seed
	text, err := readCredential(path)
	if err != nil {
		return nil, err
	}
	key, err := nkeys.ParseDecoratedUserNKey(text)
	if err != nil {
		return nil, usagef("%s holds no seed of a NATS user: %w", path, err)
	}
	if f.credentials != "" {
		return nats.UserCredentialBytes(text), nil
	}
	public, err := key.PublicKey()
	return nats.Nkey(public, key.Sign), err
}

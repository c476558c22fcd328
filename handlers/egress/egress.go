// Package egress is an HTTP client for requests that a script has a say in. It reaches only the hosts, methods and
// paths that it is given, judges each address as it dials it, and adds each credential to its own origin's requests
// alone. It uses no proxy, which would hide the address, and keeps no cookies.
package egress

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/effc/effc/effects"
)

// Limits on one request. The defaults hold unless a Config sets others.
const (
	DefaultMaxBody = 8 << 20
	DefaultTimeout = 20 * time.Second
	MaxRedirects   = 10
	maxHeaderBytes = 64 << 10
)

// Config says what a Client may reach.
type Config struct {
	// Hosts lists names, addresses, patterns such as *.example.com, or * for all. Each may have a scheme and a port.
	Hosts []string `json:"hosts"`
	// Methods and Paths narrow that further, unless they are empty. A path covers all that lies under it.
	Methods []string `json:"methods"`
	Paths   []string `json:"paths"`
	// Private lists the addresses and ranges, other than public ones, that the hosts' names may lead to.
	Private []string `json:"private"`
	// Credentials is keyed by origin, such as https://api.example.com.
	Credentials map[string]Credential `json:"credentials"`
	// MaxRequest and MaxResponse bound the bodies. A response counts once it is decompressed.
	MaxRequest  effects.Size `json:"max_request"`
	MaxResponse effects.Size `json:"max_response"`
	// Timeout bounds a request with all of its redirects.
	Timeout time.Duration `json:"timeout"`
}

// Client makes guarded requests. It is safe for concurrent use.
type Client struct {
	rules       rules
	credentials credentials
	transport   *http.Transport

	maxRequest, maxResponse int64
	timeout                 time.Duration
}

// New checks a Config. A fault in it is an *effects.SettingError.
func New(config Config) (c *Client, err error) {
	c = &Client{
		maxRequest:  int64(cmp.Or(config.MaxRequest, DefaultMaxBody)),
		maxResponse: int64(cmp.Or(config.MaxResponse, DefaultMaxBody)),
		timeout:     cmp.Or(config.Timeout, DefaultTimeout),
	}
	if c.rules, err = parseRules(config); err != nil {
		return nil, err
	}
	if c.credentials, err = parseCredentials(config.Credentials, c.rules); err != nil {
		return nil, err
	}
	c.transport = &http.Transport{
		DialContext: c.rules.dial, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConns: 100, MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second,
	}
	return c, nil
}

// Trust replaces the system's certificate authorities. It must come before the first request.
func (c *Client) Trust(roots *x509.CertPool) {
	c.transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
}

// Close closes the connections that are idle.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}

// Request is one call to a server.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// ReadOnly says that the request changes nothing. Only then are redirects followed, and only then does a
	// failure after it was sent not leave its outcome unknown.
	ReadOnly bool
	// Redirect may refuse the canonical URL that a GET or a HEAD is about to follow.
	Redirect func(url string) error
}

// Response is a server's whole answer, less any credential that it repeats.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// URL is where the last redirect led.
	URL string
}

// Do makes a request. Its error is an *effects.Denied or an *effects.HostError, wraps effects.ErrOutcomeUnknown, or
// is the context's.
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	if int64(len(request.Body)) > c.maxRequest {
		return nil, failure("too_large", "the request's body is larger than %d bytes (max_request)", c.maxRequest)
	}
	if err := checkHeader(request.Header); err != nil {
		return nil, err
	}
	var connected atomic.Bool
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	limited = httptrace.WithClientTrace(limited, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	response, err := c.follow(limited, request)
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case connected.Load() && !request.ReadOnly:
		return nil, fmt.Errorf("%w: %s", effects.ErrOutcomeUnknown, c.explain(err).Error())
	}
	return nil, c.explain(err)
}

// follow takes each redirect as it took the first request.
func (c *Client) follow(ctx context.Context, request Request) (*Response, error) {
	target, err := c.admit(request.Method, request.URL)
	if err != nil {
		return nil, err
	}
	for range MaxRedirects + 1 {
		response, err := c.send(ctx, request, target)
		if err != nil || !request.follows(response) {
			return response, err
		}
		next, err := c.redirect(request, target, response.Header.Get("Location"))
		if err != nil {
			return nil, err
		}
		if origin(next) != origin(target) {
			request.Header = nil // they were meant for the first server
		}
		target = next
	}
	return nil, failure("too_many_redirects", "there were more than %d redirects", MaxRedirects)
}

func (r Request) follows(response *Response) bool {
	switch response.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return r.ReadOnly && (r.Method == http.MethodGet || r.Method == http.MethodHead) && response.Header.Get("Location") != ""
	}
	return false
}

func (c *Client) redirect(request Request, from *url.URL, location string) (*url.URL, error) {
	resolved, err := from.Parse(location)
	if err != nil {
		return nil, failure("invalid_url", "the server redirects to what is not a URL")
	}
	next, err := c.admit(request.Method, resolved.String())
	if err == nil && from.Scheme == schemeTLS && next.Scheme != schemeTLS {
		err = refusal("it leads from https to http")
	}
	if err == nil && request.Redirect != nil {
		err = request.Redirect(next.String())
	}
	if denied, ok := errors.AsType[*effects.Denied](err); ok {
		return nil, refusal("a redirect was refused: %s", denied.Reason)
	}
	return next, err
}

func (c *Client) admit(method, address string) (*url.URL, error) {
	target, err := Canonical(address)
	if err != nil {
		return nil, err
	}
	return target, c.rules.check(method, target)
}

func (c *Client) send(ctx context.Context, request Request, target *url.URL) (*Response, error) {
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, target.String(), bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	outgoing.Header.Set("User-Agent", "effc")
	for name, values := range request.Header {
		outgoing.Header[http.CanonicalHeaderKey(name)] = values
	}
	c.credentials.add(outgoing)
	incoming, err := c.transport.RoundTrip(outgoing)
	if err != nil {
		return nil, err
	}
	defer incoming.Body.Close()
	body, err := readPast(incoming.Body, c.maxResponse)
	if err != nil {
		return nil, err
	}
	if int64(len(body)) > c.maxResponse {
		return nil, failure("too_large", "the response's body is larger than %d bytes (max_response)", c.maxResponse)
	}
	response := &Response{Status: incoming.StatusCode, Header: incoming.Header, Body: body, URL: target.String()}
	c.credentials.scrub(response)
	return response, nil
}

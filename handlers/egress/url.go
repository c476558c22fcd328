package egress

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

const (
	schemePlain = "http"
	schemeTLS   = "https"
	maxURL      = 16 << 10
)

// Canonical gives the one spelling of a URL that rules judge and that is then requested: scheme and host in lower
// case, no default port, no fragment, no dot segments, and only the escapes that are needed. It refuses what servers
// read in different ways. Its error is an *effects.HostError.
func Canonical(address string) (*url.URL, error) {
	target, err := canonical(address)
	if err != nil {
		return nil, failure("invalid_url", "%.200q: %v", address, err)
	}
	return target, nil
}

func canonical(address string) (*url.URL, error) {
	if len(address) > maxURL {
		return nil, fmt.Errorf("it is longer than %d bytes", maxURL)
	}
	given, err := url.Parse(address)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case given.Scheme != schemePlain && given.Scheme != schemeTLS || given.Host == "":
		return nil, errors.New("a URL starts with https:// or http:// and a host")
	case given.User != nil:
		return nil, errors.New("a URL cannot hold a user or a password")
	}
	host, err := canonicalHost(given.Hostname())
	if err != nil {
		return nil, err
	}
	port, err := canonicalPort(given.Port())
	if err != nil {
		return nil, err
	}
	if port == defaultPort(given.Scheme) {
		port = ""
	}
	target := &url.URL{Scheme: given.Scheme, Host: strings.TrimSuffix(net.JoinHostPort(host, port), ":")}
	if target, err = withPath(target, given); err != nil {
		return nil, err
	}
	target.RawQuery = normalEscapes(given.RawQuery)
	return target, nil
}

func canonicalHost(host string) (string, error) {
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return address.Unmap().String(), nil
	}
	// Underscores are common in private names, so the last word on ASCII is below.
	name, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(host)
	name = strings.TrimSuffix(name, ".")
	labels := strings.Split(name, ".")
	if err != nil || slices.Contains(labels, "") || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return "", errors.New("the host is neither a name nor an address")
	}
	// Resolvers read 0x7f.1 and 2130706433 as addresses.
	if last := labels[len(labels)-1]; strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x") {
		return "", errors.New("an IPv4 address is written as four decimal numbers")
	}
	return name, nil
}

func canonicalPort(port string) (string, error) {
	if port == "" {
		return "", nil
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", errors.New("a port is a number from 1 to 65535")
	}
	return strconv.FormatUint(number, 10), nil
}

func defaultPort(scheme string) string {
	if scheme == schemeTLS {
		return "443"
	}
	return "80"
}

func origin(target *url.URL) string { return target.Scheme + "://" + target.Host }

func withPath(base, given *url.URL) (*url.URL, error) {
	// EscapedPath would drop an escaped slash from a path that also has a space.
	written := given.RawPath
	if written == "" {
		written = given.EscapedPath()
	}
	reference := &url.URL{RawPath: "/" + strings.TrimPrefix(normalEscapes(written), "/")}
	var err error
	if reference.Path, err = url.PathUnescape(reference.RawPath); err != nil {
		return nil, err
	}
	target := base.ResolveReference(reference)
	if slices.Contains(strings.FieldsFunc(target.Path, func(r rune) bool { return strings.ContainsRune(`/\;`, r) }), "..") {
		return nil, errors.New("some servers would read its path as going up a level")
	}
	return target, nil
}

// normalEscapes escapes all that must be, in upper case, and nothing that never needs to be.
func normalEscapes(text string) string {
	const reserved = "!$&'()*+,/:;=?@"
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		b, escaped := text[i], false
		if b == '%' && i+2 < len(text) {
			if value, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				b, escaped, i = byte(value), true, i+2
			}
		}
		if isUnreserved(b) || !escaped && strings.IndexByte(reserved, b) >= 0 {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

func isUnreserved(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || strings.IndexByte("-._~", b) >= 0
}

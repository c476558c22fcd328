package egress

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// special lists what looks like a global address and is not on the public internet, or can carry an address that is
// not: the special-purpose registries of IPv4 and IPv6, and one cloud's fixed address for its host services.
var special = sync.OnceValue(func() (ranges []netip.Prefix) {
	for text := range strings.FieldsSeq(`0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
		198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
		::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20`) {
		ranges = append(ranges, netip.MustParsePrefix(text))
	}
	return ranges
})

func inAny(ranges []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(address) })
}

func isPublic(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !address.IsPrivate() && !inAny(special(), address)
}

// mayDial reports whether a host's name may lead to an address. One that is not public must be named: in `private`,
// or in `hosts` as itself or as localhost. A pattern names nothing.
func (r rules) mayDial(host, port string, address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if isPublic(address) || inAny(r.private, address) {
		return true
	}
	named := slices.ContainsFunc(r.hosts, func(p hostPattern) bool {
		return p.name == host && !p.under && (p.port == "" || p.port == port)
	})
	return named && (host == address.String() || host == "localhost" && address.IsLoopback())
}

// dial judges each address after the name is resolved and before a packet is sent, so a name that changes its answer
// gains nothing.
func (r rules) dial(ctx context.Context, network, target string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(target)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		if address, err := netip.ParseAddrPort(resolved); err != nil || !r.mayDial(host, port, address.Addr()) {
			return refusal("%s leads to an address that is not public, and that `hosts` and `private` do not name", host)
		}
		return nil
	}}
	return dialer.DialContext(ctx, network, target)
}

package egress

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/effc/effc/effects"
)

// rules is a Config's say on where requests may go.
type rules struct {
	hosts          []hostPattern
	methods, paths []string
	private        []netip.Prefix
}

// hostPattern leaves open whichever of its parts is empty.
type hostPattern struct {
	written            string
	scheme, name, port string
	// under makes the name stand for those beneath it, and not for itself.
	under bool
}

func parseRules(config Config) (r rules, err error) {
	if len(config.Hosts) == 0 {
		return r, errors.New("it needs `hosts`, such as [api.example.com]")
	}
	var faults [4]error
	r.hosts, faults[0] = parseEach("hosts", config.Hosts, parseHost)
	r.methods, faults[1] = parseEach("methods", config.Methods, parseMethod)
	r.paths, faults[2] = parseEach("paths", config.Paths, parsePath)
	r.private, faults[3] = parseEach("private", config.Private, parseRange)
	return r, cmp.Or(faults[:]...)
}

func parseEach[T any](key string, texts []string, parse func(string) (T, error)) ([]T, error) {
	if texts != nil && len(texts) == 0 && key != "private" {
		return nil, effects.BadSetting(fmt.Errorf("`%s` is empty; list some, or leave it out to allow all", key), key)
	}
	parsed := make([]T, len(texts))
	for i, text := range texts {
		var err error
		if parsed[i], err = parse(text); err != nil {
			return nil, effects.BadSetting(fmt.Errorf("%.80q in `%s`: %w", text, key, err), key, strconv.Itoa(i))
		}
	}
	return parsed, nil
}

func parseHost(text string) (p hostPattern, err error) {
	p.written = text
	if scheme, rest, found := strings.Cut(text, "://"); found {
		p.scheme, text = strings.ToLower(scheme), strings.TrimSuffix(rest, "/")
		if p.scheme != schemePlain && p.scheme != schemeTLS {
			return p, errors.New("the scheme is https or http")
		}
	}
	if address, err := netip.ParseAddr(text); err == nil && address.Is6() {
		text = "[" + text + "]"
	}
	parsed, err := url.Parse("//" + text)
	if err != nil || parsed.User != nil || strings.ContainsAny(text, "/?#") {
		return p, errors.New("write a host, such as api.example.com or https://*.example.com:8443; paths go in `paths`")
	}
	if p.port, err = canonicalPort(parsed.Port()); err != nil || parsed.Hostname() == "*" {
		return p, err
	}
	p.name, p.under = strings.CutPrefix(parsed.Hostname(), "*.")
	p.name, err = canonicalHost(p.name)
	return p, err
}

func parseMethod(text string) (string, error) {
	known := []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}
	if method := strings.ToUpper(text); slices.Contains(known, method) {
		return method, nil
	}
	return "", errors.New("the methods are " + strings.Join(known, ", "))
}

func parsePath(text string) (string, error) {
	if !strings.HasPrefix(text, "/") || strings.ContainsAny(text, "*?#") {
		return "", errors.New("write the start of a path, such as /v1/orders, which covers all that is under it")
	}
	parsed, err := canonical("http://host" + text)
	if err != nil {
		return "", err
	}
	return parsed.EscapedPath(), nil
}

func parseRange(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, errors.New("write an address or a range, such as 10.1.0.0/16")
	}
	return prefix, nil
}

func (p hostPattern) matches(target *url.URL) bool {
	name := target.Hostname()
	return (p.scheme == "" || p.scheme == target.Scheme) &&
		(p.port == "" || p.port == portOf(target)) &&
		(p.name == "" || !p.under && name == p.name || p.under && strings.HasSuffix(name, "."+p.name))
}

func portOf(target *url.URL) string { return cmp.Or(target.Port(), defaultPort(target.Scheme)) }

func (r rules) reaches(target *url.URL) bool {
	return slices.ContainsFunc(r.hosts, func(p hostPattern) bool { return p.matches(target) })
}

// check judges a canonical URL.
func (r rules) check(method string, target *url.URL) error {
	path := target.EscapedPath()
	covers := func(start string) bool {
		return path == start || strings.HasPrefix(path, strings.TrimSuffix(start, "/")+"/")
	}
	switch {
	case !r.reaches(target):
		hosts := make([]string, len(r.hosts))
		for i, p := range r.hosts {
			hosts[i] = p.written
		}
		return refusal("%s is not among the hosts: %s", origin(target), strings.Join(hosts, ", "))
	case len(r.methods) > 0 && !slices.Contains(r.methods, method):
		return refusal("%s is not among the methods: %s", method, strings.Join(r.methods, ", "))
	case len(r.paths) > 0 && !slices.ContainsFunc(r.paths, covers):
		return refusal("%.200s is not under the paths: %s", path, strings.Join(r.paths, ", "))
	}
	return nil
}

// reservedHeaders belong to the connection, or make some servers use another host, path or method than the one that
// was judged. Each stands for all names that start with it.
const reservedHeaders = "connection keep-alive upgrade transfer-encoding trailer content-length accept-encoding expect " +
	"proxy- forwarded x-forwarded- x-original- x-rewrite- x-http-method x-method-override"

func checkHeader(header http.Header) error {
	for name, values := range header {
		if !validHeader(name, values...) {
			return failure("invalid_argument", "the header %.80q has a character that HTTP does not allow", name)
		}
		plain := strings.ReplaceAll(strings.ToLower(name), "_", "-")
		reserved := slices.ContainsFunc(strings.Fields(reservedHeaders), func(start string) bool { return strings.HasPrefix(plain, start) })
		if reserved || plain == "host" || plain == "te" {
			return refusal("a script cannot set the header %.80s", name)
		}
	}
	return nil
}

func validHeader(name string, values ...string) bool {
	return httpguts.ValidHeaderFieldName(name) && !slices.ContainsFunc(values, func(v string) bool { return !httpguts.ValidHeaderFieldValue(v) })
}

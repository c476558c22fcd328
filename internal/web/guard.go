package web

import (
	"crypto/sha256"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// CheckHost stops a page whose own name has been pointed at this address. Loopback's names are always known.
func CheckHost(r *http.Request, known ...string) error {
	name := (&url.URL{Host: r.Host}).Hostname()
	address, err := netip.ParseAddr(name)
	same := func(other string) bool { return name != "" && strings.EqualFold(other, name) }
	if err == nil && address.IsLoopback() || same("localhost") || slices.ContainsFunc(known, same) {
		return nil
	}
	advice := "its operator can add the name with --allow-host"
	if len(known) == 0 {
		advice = "reach it as localhost"
	}
	return Errorf(http.StatusForbidden, "unknown_host", "the server is not known by this Host; %s", advice)
}

// CheckOrigin stops the pages of other sites. Programs other than browsers send no Origin, and pass.
func CheckOrigin(r *http.Request) error {
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return Errorf(http.StatusForbidden, "foreign_origin", "requests from the pages of another origin are refused")
		}
	}
	return nil
}

// Bearer gives a request's token, which is empty if it has none.
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// Digest stands for a token. The time that it takes to compare two tells nothing of the token, not even its length.
type Digest [sha256.Size]byte

// DigestOf is a token's SHA-256.
func DigestOf(token string) Digest { return sha256.Sum256([]byte(token)) }

// CheckToken is for a server that has one token. No request bears an empty one.
func CheckToken(r *http.Request, token, advice string) error {
	if given := Bearer(r); given == "" || DigestOf(given) != DigestOf(token) {
		return Unauthorized(advice)
	}
	return nil
}

// Unauthorized is the error for a missing or unknown token.
func Unauthorized(advice string) error {
	return Errorf(http.StatusUnauthorized, "unauthorized", "%s", advice)
}

// IsToken reports whether a text can be sent in a header, as one word.
func IsToken(text string) bool {
	return text != "" && len(text) <= MaxToken && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

const (
	// MinToken is the length of the shortest token that is hard to guess.
	MinToken = 16
	// MaxToken is the length of the longest.
	MaxToken = 4096
)

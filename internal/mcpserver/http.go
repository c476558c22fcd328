package mcpserver

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Path is where the server answers over HTTP.
const Path = "/mcp"

const (
	// sessionIdle is how long a session, which holds no process, outlasts its client's last request.
	sessionIdle   = 24 * time.Hour
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// Access says who may use the server over HTTP.
type Access struct {
	// Token is what each request must bear. No request bears an empty one.
	Token string
	// Hosts holds the names, besides those of loopback, by which clients reach the server.
	Hosts []string
}

// Serve serves streamable HTTP until the server ends.
func (s *Server) Serve(listener net.Listener, access Access) error {
	routes := http.NewServeMux()
	routes.Handle(Path, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.connect() }, &mcp.StreamableHTTPOptions{
		SessionTimeout: sessionIdle, MaxRequestBodyBytes: maxRequest,
		DisableLocalhostProtection: true, // the guard checks Host on every address, and knows a proxy's name
	}))
	server := &http.Server{Handler: access.guard(routes), ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout}
	defer context.AfterFunc(s.alive, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (a Access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !a.knows(r.Host):
			http.Error(w, "the server is not known by this Host; its operator can add the name with --allow-host", http.StatusForbidden)
		case !sameOrigin(r):
			http.Error(w, "requests from the pages of another origin are refused", http.StatusForbidden)
		case !a.bears(r.Header.Get("Authorization")):
			w.Header().Set("WWW-Authenticate", `Bearer realm="effc"`)
			http.Error(w, "send the text of the server's token file as `Authorization: Bearer TOKEN`", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// knows stops a page whose own name has been pointed at this address.
func (a Access) knows(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil && address.IsLoopback() {
		return true
	}
	same := func(known string) bool { return name != "" && strings.EqualFold(known, name) }
	return same("localhost") || slices.ContainsFunc(a.Hosts, same)
}

// sameOrigin passes programs other than browsers, which send no Origin.
func sameOrigin(r *http.Request) bool {
	return !slices.ContainsFunc(r.Header.Values("Origin"), func(origin string) bool {
		return !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host)
	})
}

// bears compares digests, so that the time taken tells nothing of the token, not even its length.
func (a Access) bears(authorization string) bool {
	scheme, token, _ := strings.Cut(authorization, " ")
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(a.Token))
	return subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 && token != "" && strings.EqualFold(scheme, "Bearer")
}

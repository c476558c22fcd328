package mcpserver

import (
	"cmp"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc/internal/web"
)

// Path is where the server answers over HTTP.
const Path = "/mcp"

// sessionIdle is how long a session, which holds no process, outlasts its client's last request.
const sessionIdle = 24 * time.Hour

// Access says who may use the server over HTTP.
type Access struct {
	// Token is what each request must bear.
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
	return web.Serve(s.alive, &http.Server{Handler: access.guard(routes)}, listener, 0)
}

func (a Access) guard(next http.Handler) http.Handler {
	const advice = "send the text of the server's token file as `Authorization: Bearer TOKEN`"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := cmp.Or(web.CheckHost(r, a.Hosts...), web.CheckOrigin(r), web.CheckToken(r, a.Token, advice)); err != nil {
			web.Refuse(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

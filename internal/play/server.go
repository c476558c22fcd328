// Package play serves the playground: a page on which one user edits and runs scripts, answers pending calls and
// reads past runs. docs/play.md is its manual.
//
// The page learns of every run from the journal, so it shows those of other processes just as it does its own. Values
// reach it as text, since JavaScript would round their integers. Its source is in web, and page holds the bundle.
package play

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"net"
	"net/http"
	"sync"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/web"
	"github.com/effc/effc/journal"
)

//go:embed page
var page embed.FS

// maxBody is above the default `message` budget, which is what refuses a large input in words.
const maxBody = 32 << 20

// Config says what the playground offers.
type Config struct {
	// Host runs the scripts of the editor. It must keep a journal.
	Host *effc.Host
	// WithHostOf lends a host that has the same journal, and the contract that a run was given.
	WithHostOf func(run *journal.Run, work func(*effc.Host) error) error
	// Note is kept with each run, for WithHostOf.
	Note json.RawMessage
	// Contract names the host's contract, if it has one.
	Contract string
	Token    string
	// Visible escapes the characters of a line that a person would not see.
	Visible func(string) string
}

type server struct {
	Config
	alive   context.Context
	flights flights
	inbox   inbox
	// compiling takes one script at a time, however fast someone types.
	compiling sync.Mutex
}

// Serve serves the page until the context ends, and then cancels its runs.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	ctx, stop := context.WithCancel(ctx)
	s := &server{Config: config, alive: ctx}
	defer s.flights.all.Wait()
	defer stop()
	base := func(net.Listener) context.Context { return ctx }
	return web.Serve(ctx, &http.Server{Handler: guard(s.routes()), BaseContext: base}, listener, 0)
}

func (s *server) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", serveIndex)
	routes.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, page, "page/assets/"+r.PathValue("name"))
	})
	for pattern, answer := range map[string]func(http.ResponseWriter, *http.Request) (any, error){
		"GET /api/setup":             s.setup,
		"POST /api/check":            s.check,
		"POST /api/complete":         s.complete,
		"POST /api/format":           s.format,
		"POST /api/go":               s.generate,
		"POST /api/runs":             s.start,
		"GET /api/runs":              s.list,
		"GET /api/runs/{id}":         s.show,
		"GET /api/runs/{id}/script":  s.script,
		"POST /api/runs/{id}/stop":   s.stop,
		"POST /api/runs/{id}/resume": s.resume,
		"POST /api/runs/{id}/replay": s.replay,
		"GET /api/pending":           s.pending,
		"POST /api/pending/{id}":     s.answer,
	} {
		routes.Handle(pattern, s.authorised(answer))
	}
	return routes
}

func (s *server) authorised(answer func(http.ResponseWriter, *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body any
		err := web.CheckToken(r, s.Token, "open the whole address that `effc play` printed, with its token")
		if err == nil {
			body, err = answer(w, r)
		}
		if err == nil {
			err = web.Reply(w, http.StatusOK, body)
		}
		if err != nil {
			web.Refuse(w, err)
		}
	}
}

// policy lets the page run its own script and talk to its own server, and has the browser refuse markup from strings.
const policy = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; " +
	"frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store",
			"Referrer-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		if err := cmp.Or(web.CheckHost(r), web.CheckOrigin(r)); err != nil {
			web.Refuse(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// serveIndex needs no token, since the page holds no data. The nonce is for the style sheet that the editor makes.
func serveIndex(w http.ResponseWriter, _ *http.Request) {
	index, err := page.ReadFile("page/index.html")
	if err != nil {
		web.Refuse(w, err)
		return
	}
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", policy+"; style-src 'self' 'nonce-"+nonce+"'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = web.Send(w, bytes.Replace(index, []byte("NONCE"), []byte(nonce), 1)) // a client that has gone cannot be told
}

// Package api offers a service over HTTP. openapi.yaml describes it, and docs/http.md is its manual.
//
// Every request takes one path: its credential names a tenant and a role, the table of routes says whether that role
// may ask, and the handler is given only that tenant's view of the service.
package api

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/web"
	"github.com/effc/effc/lease"
)

// DefaultMaxBody is above the default `message` budget, which is what refuses a large input in words.
const DefaultMaxBody = 32 << 20

// Config says what a server offers, and to whom.
type Config struct {
	Service *service.Service
	// Access gives the token file as it now stands.
	Access func() *access.File
	// Hosts, unless nil, holds the only names besides loopback's by which clients may reach the server.
	Hosts   []string
	MaxBody int64
	// Warn is told of each fault that is not the client's.
	Warn func(error)
}

type server struct {
	Config
	mux      *http.ServeMux
	document func() (map[string]any, error)
	requests requestCounts
	// rooms has the *room of each tenant and role.
	rooms sync.Map
}

// New makes the API's handler.
func New(config Config) http.Handler { return newHandler(config, routes()) }

func newHandler(config Config, served []route) http.Handler {
	s := &server{Config: config, mux: http.NewServeMux(), document: sync.OnceValues(readDescription)}
	s.requests.byRoute = map[string]*routeCounts{}
	for _, route := range served {
		s.mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, route) })
	}
	s.mux.HandleFunc("/", s.serveUnknown)
	return s.mux
}

// call is a request that has been let in.
type call struct {
	*http.Request
	server *server
	w      http.ResponseWriter
	who    access.Credential
	// tenant is nil on an open route, and for a monitor.
	tenant *service.Tenant
	body   []byte
	// status is that of the answer, once it has begun.
	status int
}

func (c *call) reply(status int, value any) error {
	err := web.Reply(c.w, status, value)
	if err == nil {
		c.status = status
	}
	return err
}

// begin starts an answer that is not JSON.
func (c *call) begin(contentType string) {
	c.status = http.StatusOK
	c.w.Header().Set("Content-Type", contentType)
	c.w.Header().Set("X-Content-Type-Options", "nosniff")
	c.w.Header().Set("Cache-Control", "no-store")
}

func (c *call) send(contentType string, body []byte) error {
	c.begin(contentType)
	return web.Send(c.w, body)
}

func (c *call) done() error {
	c.status = http.StatusNoContent
	c.w.WriteHeader(c.status)
	return nil
}

func (s *server) serve(w http.ResponseWriter, r *http.Request, route route) {
	began, c := time.Now(), &call{Request: r, server: s, w: w}
	if err := s.answer(c, route); err != nil && c.status == 0 {
		refusal := s.classify(c, err)
		c.status = refusal.Status
		web.Refuse(w, refusal)
	}
	s.requests.add(route.pattern, c.status, time.Since(began))
}

func (s *server) answer(c *call, route route) (err error) {
	if s.Hosts != nil {
		err = web.CheckHost(c.Request, s.Hosts...)
	}
	if err := errors.Join(err, web.CheckOrigin(c.Request)); err != nil {
		return err
	}
	if route.roles == nil {
		if _, err := web.ReadBody(c.w, c.Request, 0); err != nil {
			return err
		}
		return route.handle(c)
	}
	if err := s.identify(c); err != nil {
		return err
	}
	if !slices.Contains(route.roles, c.who.Role) {
		return forbiddenf("this credential's role is %s, and %s needs one of %v", c.who.Role, route.pattern, route.roles)
	}
	if err := checkQuery(c.URL.RawQuery, route.query); err != nil {
		return err
	}
	held, err := s.roomOf(c.who).enter(c.Body)
	if err != nil {
		return err
	}
	defer held.leave()
	c.Body = held
	if c.body, err = web.ReadBody(c.w, c.Request, s.MaxBody); err != nil {
		return err
	}
	// Ignoring it would approve a call for a client that has sent {"approve": false}.
	if !route.takesBody && web.Unmarshal(c.body, new(struct{})) != nil {
		return web.Invalidf("%s takes no body, so nothing has been done", route.pattern)
	}
	return route.handle(c)
}

func forbiddenf(format string, args ...any) error {
	return web.Errorf(http.StatusForbidden, "forbidden", format, args...)
}

func (s *server) identify(c *call) (err error) {
	file, token := s.Access(), web.Bearer(c.Request)
	who, known := file.Find(token)
	var held *effc.Lease
	if !known && lease.IsToken(token) {
		if held, err = effc.ParseLease(token); err == nil {
			who, known = file.OfLease(held)
		}
	}
	const advice = "send `Authorization: Bearer TOKEN` with a token of the server's token file, or with a lease that is in force " +
		"and whose holder is one of its tenants"
	if !known {
		return web.Unauthorized(advice)
	}
	if c.who = who; who.Role == access.Monitor {
		return nil
	}
	if c.tenant, err = s.Service.Tenant(who.Tenant); err != nil {
		return err
	}
	// The reason stays untold, since a forged lease would otherwise find out which tenants there are.
	if held != nil && c.tenant.Host().CheckLease(held) != nil {
		return web.Unauthorized(advice)
	}
	return nil
}

// classify keeps the causes of the server's own faults for its operator.
func (s *server) classify(c *call, err error) *web.Error {
	refusal := web.ErrorOf(err)
	if busy, ok := errors.AsType[*service.Busy](err); ok {
		return &web.Error{Status: http.StatusTooManyRequests, Code: "busy", Message: err.Error(), RetryAfter: max(busy.RetryAfter, time.Second)}
	}
	switch general := refusal.Status == http.StatusInternalServerError || refusal.Status == http.StatusBadRequest; {
	case errors.Is(err, service.ErrNotFound):
		return web.Errorf(http.StatusNotFound, "not_found", "%s", err)
	case errors.Is(err, service.ErrInvalid):
		return web.Errorf(http.StatusBadRequest, "invalid", "%s", err)
	case errors.Is(err, service.ErrConflict) && general:
		return web.Errorf(http.StatusConflict, "conflict", "%s", err)
	case errors.Is(err, service.ErrUnavailable):
		refusal = web.Errorf(http.StatusServiceUnavailable, "unavailable", "the server is shutting down, or cannot use its store")
		refusal.RetryAfter = time.Second
	case refusal.Status == http.StatusInternalServerError:
		refusal.Message = "the server has failed; its log has the cause"
	default:
		return refusal
	}
	if c.tenant != nil && c.Context().Err() == nil {
		s.Warn(fmt.Errorf("%s for %s: %w", c.Pattern, c.who.Tenant, err))
	}
	return refusal
}

func (s *server) serveUnknown(w http.ResponseWriter, r *http.Request) {
	refusal := web.Errorf(http.StatusNotFound, "not_found", "there is no such path; /openapi.json lists them")
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			w.Header().Add("Allow", method)
			refusal = web.Errorf(http.StatusMethodNotAllowed, "bad_method", "this path takes %v", w.Header().Values("Allow"))
		}
	}
	web.Refuse(w, refusal)
}

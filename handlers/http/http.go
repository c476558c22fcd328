// Package http provides web requests to scripts, through the guarded client of package egress.
package http

import (
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/egress"
	"github.com/effc/effc/internal/godata"
)

// Config says what scripts may reach.
type Config = egress.Config

// Handler is the web effect.
type Handler struct {
	*godata.Effect
	*egress.Client
}

// Provide makes the handlers of the kind `http`.
func Provide(setup effects.Setup) (effects.Handler, error) { return godata.Provide(setup, New) }

// New makes a handler, as the effect with the given name.
func New(effect string, config Config) (h *Handler, err error) {
	h = &Handler{}
	if h.Client, err = egress.New(config); err != nil {
		return nil, err
	}
	h.Effect, err = godata.NewEffect(effects.Signature{Name: effect, Doc: describe(config)},
		godata.Query("get", "Fetches text, and follows redirects.", h.fetch("get", http.MethodGet)),
		godata.Query("getBytes", "Like get, for binary data.", h.getBytes),
		godata.Query("head", "Like get, without the body.", h.fetch("head", http.MethodHead)),
		godata.Op("post", "Sends text, as application/json if it is JSON and the headers name no other type.", h.submit(http.MethodPost)),
		godata.Op("put", "Like post, with the method PUT.", h.submit(http.MethodPut)),
		godata.Op("patch", "Like post, with the method PATCH.", h.submit(http.MethodPatch)),
		godata.Op("delete", "Sends DELETE.", h.delete),
	)
	return h, err
}

func describe(config Config) string {
	doc := "Web requests to " + strings.Join(config.Hosts, ", ")
	if len(config.Paths) > 0 {
		doc += ", under " + strings.Join(config.Paths, ", ")
	}
	if len(config.Methods) > 0 {
		doc += ", by " + strings.Join(config.Methods, ", ")
	}
	return doc + ". Every status is an answer, and none is thrown."
}

type (
	target struct {
		URL     string
		Headers map[string]string `json:",omitempty"`
	}
	submission struct {
		URL, Body string
		Headers   map[string]string `json:",omitempty"`
	}
	httpResponse struct {
		Status  int
		Headers map[string]string `doc:"By name, in lower case."`
		Body    string
		URL     string `doc:"Where the last redirect led."`
	}
	httpDownload struct {
		Status  int
		Headers map[string]string
		Body    []byte
		URL     string
	}
)

// Canonical implements effects.Canonicalizer: one spelling of the URL, and header names in lower case.
func (h *Handler) Canonical(_ string, args json.RawMessage) (json.RawMessage, error) {
	args, err := godata.Respell(args, "url", func(address string) (string, error) {
		canonical, err := egress.Canonical(address)
		if err != nil {
			return "", err
		}
		return canonical.String(), nil
	})
	if err != nil {
		return nil, err
	}
	return godata.Respell(args, "headers", lowerNames)
}

func lowerNames(given map[string]string) (map[string]string, error) {
	lowered := make(map[string]string, len(given))
	for name, value := range given {
		if _, twice := lowered[strings.ToLower(name)]; twice {
			return nil, &effects.HostError{Code: "invalid_argument", Message: fmt.Sprintf("the header %.80q is given twice", strings.ToLower(name))}
		}
		lowered[strings.ToLower(name)] = value
	}
	return lowered, nil
}

func (t target) request(method string) egress.Request {
	header := http.Header{}
	for name, value := range t.Headers {
		header.Set(name, value)
	}
	return egress.Request{Method: method, URL: t.URL, Header: header}
}

// read puts each redirect to the contract's rules, as if the script had asked for it.
func (h *Handler) read(ctx context.Context, operation, method string, args target) (*egress.Response, error) {
	request := args.request(method)
	request.ReadOnly = true
	if recheck := effects.CallOf(ctx).Recheck; recheck != nil {
		request.Redirect = func(url string) error {
			redirected, err := godata.Encode(target{url, args.Headers})
			if err != nil {
				return err
			}
			return recheck(operation, redirected)
		}
	}
	return h.Do(ctx, request)
}

func (h *Handler) fetch(operation, method string) func(context.Context, target) (httpResponse, error) {
	return func(ctx context.Context, args target) (httpResponse, error) {
		return textual(h.read(ctx, operation, method, args))
	}
}

func (h *Handler) getBytes(ctx context.Context, args target) (httpDownload, error) {
	response, err := h.read(ctx, "getBytes", http.MethodGet, args)
	if err != nil {
		return httpDownload{}, err
	}
	return httpDownload{response.Status, flatten(response.Header), response.Body, response.URL}, nil
}

func (h *Handler) submit(method string) func(context.Context, submission) (httpResponse, error) {
	return func(ctx context.Context, args submission) (httpResponse, error) {
		request := target{args.URL, args.Headers}.request(method)
		request.Body = []byte(args.Body)
		if request.Header.Get("Content-Type") == "" {
			request.Header.Set("Content-Type", typeOf(request.Body))
		}
		return textual(h.Do(ctx, request))
	}
}

func typeOf(body []byte) string {
	if json.Valid(body) {
		return "application/json"
	}
	return "text/plain; charset=utf-8"
}

func (h *Handler) delete(ctx context.Context, args target) (httpResponse, error) {
	return textual(h.Do(ctx, args.request(http.MethodDelete)))
}

func textual(response *egress.Response, err error) (httpResponse, error) {
	if err != nil {
		return httpResponse{}, err
	}
	return httpResponse{response.Status, flatten(response.Header), decode(response), response.URL}, nil
}

// decode reads a body as a browser does: by its byte order mark, else its declared charset, else as UTF-8. What
// cannot be read becomes U+FFFD, since a write has been made by now and must have its answer.
func decode(response *egress.Response) string {
	_, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	charset, err := htmlindex.Get(parameters["charset"])
	if err != nil {
		charset = unicode.UTF8
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), response.Body)
	return string(text)
}

func flatten(header http.Header) map[string]string {
	flat := make(map[string]string, len(header))
	for name, values := range header {
		flat[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return flat
}

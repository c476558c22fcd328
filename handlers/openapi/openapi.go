// Package openapi provides the operations of an OpenAPI 3.0 or 3.1 document as an effect. Requests go through the
// guarded client of package egress, to one origin.
package openapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/egress"
	"github.com/effc/effc/internal/godata"
	"github.com/effc/effc/internal/toolset"
)

// Config says which API to call, and how.
type Config struct {
	// Spec is the path of the document, in YAML or JSON.
	Spec string `json:"spec"`
	// BaseURL replaces the document's first server.
	BaseURL string `json:"base_url"`
	// Security holds a secret for each security scheme, by the document's name for it. That of HTTP's basic scheme
	// is user:password.
	Security map[string]effects.Secret `json:"security"`
	// Headers go with every request. Scripts cannot give a parameter of the same name.
	Headers map[string]string `json:"headers"`

	// The rest are as in egress.Config.
	Methods     []string      `json:"methods"`
	Paths       []string      `json:"paths"`
	Private     []string      `json:"private"`
	MaxRequest  effects.Size  `json:"max_request"`
	MaxResponse effects.Size  `json:"max_response"`
	Timeout     time.Duration `json:"timeout"`
}

// Handler is the effect of one API.
type Handler = toolset.Handler

// Provide makes the handlers of the kind `openapi`.
func Provide(setup effects.Setup) (effects.Handler, error) {
	return godata.Provide(setup, func(_ string, config Config) (*Handler, error) {
		if config.Spec != "" {
			config.Spec = setup.Settings.Path(config.Spec)
		}
		return open(setup, config)
	})
}

// New reads a document, and makes its operations the effect with the given name.
func New(effect string, config Config) (*Handler, error) {
	return open(effects.Setup{Effect: effect}, config)
}

func open(setup effects.Setup, config Config) (*Handler, error) {
	if config.Spec == "" {
		return nil, errors.New("it needs `spec`, the path of an OpenAPI document")
	}
	setup.Secrets = cmp.Or(setup.Secrets, new(effects.Scrubber))
	return toolset.Open(setup, &source{config: config, hostSecrets: setup.Secrets}, toolset.Options{TrustReadOnly: true})
}

// source is a toolset.Source. It reads the document on first use, which a lock file puts off until the first call.
type source struct {
	config Config
	// hostSecrets is told the forms in which secrets are sent, which only the document settles.
	hostSecrets *effects.Scrubber

	loading sync.Once
	fault   error
	tools   []toolset.Tool
	routes  map[string]*route
	base    string
	client  *egress.Client
	secrets effects.Scrubber
}

// Tools implements toolset.Source.
func (s *source) Tools(context.Context) ([]toolset.Tool, error) {
	s.loading.Do(func() { s.fault = s.load() })
	return s.tools, s.fault
}

func (s *source) load() error {
	d, err := readDocument(s.config.Spec)
	if err != nil {
		return effects.BadSetting(err, "spec")
	}
	keys, err := d.keys(s.config.Security)
	if err != nil {
		return err
	}
	for name, secret := range s.config.Security {
		for _, secrets := range []*effects.Scrubber{&s.secrets, s.hostSecrets} {
			secrets.Add(string(secret))
			secrets.AddCredential(keys[name].value)
		}
	}
	if s.tools, s.routes, err = d.operations(keys, s.config.Headers); err != nil {
		return effects.BadSetting(err, "spec")
	}
	base, err := s.baseURL(d)
	if err != nil {
		return err
	}
	origin := base.Scheme + "://" + base.Host
	s.base = strings.TrimSuffix(base.String(), "/")
	s.client, err = egress.New(egress.Config{
		Hosts: []string{origin}, Methods: s.config.Methods, Paths: s.config.Paths, Private: s.config.Private,
		Credentials: map[string]egress.Credential{origin: {Headers: s.config.Headers}},
		MaxRequest:  s.config.MaxRequest, MaxResponse: s.config.MaxResponse, Timeout: s.config.Timeout,
	})
	return err
}

// baseURL takes the document's word only for a public name over TLS, and never for where a secret may go.
func (s *source) baseURL(d *document) (*url.URL, error) {
	if s.config.BaseURL == "" && len(s.config.Security)+len(s.config.Headers) > 0 {
		return nil, errors.New("it needs `base_url`, which says where its `security` and `headers` may go")
	}
	if s.config.BaseURL == "" {
		base, err := egress.Canonical(d.server())
		if err != nil || base.Scheme != "https" || base.RawQuery != "" || !isPublicName(base.Hostname()) {
			return nil, errors.New("it needs `base_url`, since the document's first server is no https:// URL with a host's name")
		}
		return base, nil
	}
	base, err := egress.Canonical(s.config.BaseURL)
	if err == nil && base.RawQuery != "" {
		err = errors.New("it cannot have a query")
	}
	if err != nil {
		return nil, effects.BadSetting(fmt.Errorf("`base_url`: %w", err), "base_url")
	}
	return base, nil
}

func isPublicName(host string) bool {
	return host != "localhost" && !strings.Contains(host, ":") && strings.Trim(host, "0123456789.") != ""
}

// Call implements toolset.Source.
func (s *source) Call(ctx context.Context, operation effects.Operation, args json.RawMessage) (json.RawMessage, error) {
	r := s.routes[operation.Name]
	request, err := r.request(s.base, args)
	if err != nil {
		return nil, &effects.HostError{Code: "invalid_argument", Message: operation.Name + ": " + err.Error()}
	}
	// Rules judge an operation's arguments, and could not judge where a redirect leads.
	request.ReadOnly = operation.ReadOnly
	request.Redirect = func(string) error { return &effects.Denied{Reason: operation.Name + " may reach only its own path"} }
	response, err := s.client.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	response.Body = []byte(s.secrets.Text(string(response.Body)))
	return resultOf(response, operation.Result)
}

// Close implements toolset.Source.
func (s *source) Close() error {
	if s.loading.Do(func() { s.fault = errors.New("the handler is closed") }); s.client == nil {
		return nil
	}
	return s.client.Close()
}

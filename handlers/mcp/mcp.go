// Package mcp provides the tools of an MCP server as the operations of an effect, over stdio or streamable HTTP.
// The server is given no roots, no sampling and no elicitation: all that it can do to a script is answer it.
package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
	"github.com/effc/effc/internal/toolset"
)

// The limits that hold unless a Config sets others.
const (
	DefaultTimeout      = 20 * time.Second
	DefaultStartTimeout = 20 * time.Second
	DefaultMaxMessage   = 64 << 20
)

// Config says how to reach a server: by Command or by URL.
type Config struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// Env is all of the server's environment, apart from PATH and HOME.
	Env map[string]string `json:"env"`
	// Dir is where the server runs. In a contract it starts from the contract's directory.
	Dir string `json:"cwd"`

	URL     string            `json:"url"`
	Bearer  effects.Secret    `json:"bearer"`
	Headers map[string]string `json:"headers"`

	// TrustReadOnly takes the server's word for which tools change nothing.
	TrustReadOnly bool `json:"trust_read_only"`
	// Stateful says that the server remembers earlier calls, so that a run cannot go on with a new one.
	Stateful bool `json:"stateful"`
	// Timeout bounds the wait for an answer or a report of progress, and StartTimeout that for the list of tools.
	Timeout      time.Duration `json:"timeout"`
	StartTimeout time.Duration `json:"start_timeout"`
	MaxMessage   effects.Size  `json:"max_message"`
}

// Handler is the effect of one server. Closing it ends the server's process.
type Handler = toolset.Handler

// Provide makes the handlers of the kind `mcp`.
func Provide(setup effects.Setup) (effects.Handler, error) {
	return godata.Provide(setup, func(_ string, config Config) (*Handler, error) {
		if config.Command != "" {
			config.Dir = setup.Settings.Path(config.Dir)
		}
		if strings.ContainsAny(config.Command, "/"+string(filepath.Separator)) {
			config.Command = setup.Settings.Path(config.Command)
		}
		return open(setup, config)
	})
}

// New connects to a server, and makes its tools the effect with the given name.
func New(effect string, config Config) (*Handler, error) {
	return open(effects.Setup{Effect: effect}, config)
}

func open(setup effects.Setup, config Config) (*Handler, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	config.StartTimeout = cmp.Or(config.StartTimeout, DefaultStartTimeout)
	config.MaxMessage = cmp.Or(config.MaxMessage, DefaultMaxMessage)
	setup.Secrets = cmp.Or(setup.Secrets, new(effects.Scrubber))
	setup.Secrets.Add(string(config.Bearer))
	var source toolset.Source = newServer(config)
	if setup.Inert {
		source = unstarted{source, setup}
	}
	return toolset.Open(setup, source, toolset.Options{TrustReadOnly: config.TrustReadOnly, Stateful: config.Stateful})
}

func (c Config) check() error {
	switch {
	case (c.Command == "") == (c.URL == ""):
		return errors.New("an MCP server needs either a `command` or a `url`")
	case c.URL != "":
		return c.checkRemote()
	case c.Bearer != "" || c.Headers != nil:
		return errors.New("`bearer` and `headers` go with a `url`; a `command` takes `env`")
	}
	for name := range c.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return effects.BadSetting(fmt.Errorf("%.80q is not the name of a variable", name), "env", name)
		}
	}
	return nil
}

func (c Config) checkRemote() error {
	if c.Args != nil || c.Env != nil || c.Dir != "" {
		return errors.New("`args`, `env` and `cwd` go with a `command`; a `url` takes `bearer` and `headers`")
	}
	if address, err := url.Parse(c.URL); err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return effects.BadSetting(errors.New("`url` starts with https:// or http:// and a host"), "url")
	}
	for name, value := range c.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return effects.BadSetting(fmt.Errorf("the header %.80q has a character that HTTP does not allow", name), "headers", name)
		}
	}
	return nil
}

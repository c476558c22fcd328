package starter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/effc/effc/effects"
)

// server is an entry of an agent's settings.
type server struct {
	Type, Command, Cwd, URL, ServerURL string
	Args                               []scalar
	Env, Headers                       map[string]scalar
	Disabled                           bool
}

// scalar is text that the settings may also write as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == '{' || data[0] == '[' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func readServers(settings []byte) (map[string]server, error) {
	var file struct{ MCPServers, Servers map[string]server }
	settings = bytes.TrimPrefix(settings, []byte("\uFEFF"))
	err := json.Unmarshal(settings, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(settings[:syntax.Offset], []byte("\n")), err)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "the file"), mismatch.Value)
	}
	if len(file.MCPServers) == 0 {
		file.MCPServers = file.Servers
	}
	if len(file.MCPServers) == 0 {
		return nil, errors.New(`it lists no server; expected {"mcpServers": {"name": {"command": …}}}`)
	}
	return file.MCPServers, err
}

// unusable says why a server does not belong in a contract, or is empty.
func (s server) unusable() string {
	switch {
	case s.Disabled:
		return "it is disabled"
	case s.Type == "sse":
		return "it uses the transport sse, and effc has stdio and streamable HTTP"
	case strings.TrimSuffix(filepath.Base(s.Command), ".exe") == "effc" && slices.Contains(s.Args, "mcp"):
		return "it is effc itself"
	}
	return ""
}

// handler is the settings of the kind `mcp`, in the order in which they are written.
type handler struct {
	Command       string         `yaml:"command,omitempty"`
	Args          []any          `yaml:"args,omitempty,flow"`
	Cwd           string         `yaml:"cwd,omitempty"`
	Env           map[string]any `yaml:"env,omitempty"`
	URL           any            `yaml:"url,omitempty,flow"`
	Bearer        any            `yaml:"bearer,omitempty,flow"`
	Headers       map[string]any `yaml:"headers,omitempty"`
	TrustReadOnly bool           `yaml:"trust_read_only"`
}

// handler makes the settings of a server, with their values as they were given.
func (s server) handler() handler {
	h := handler{Command: s.Command, Cwd: s.Cwd, TrustReadOnly: true}
	if address := cmp.Or(s.URL, s.ServerURL); address != "" {
		h.URL = setting(scalar(address))
	}
	h.Env, h.Headers = map[string]any{}, map[string]any{}
	for _, arg := range s.Args {
		h.Args = append(h.Args, setting(arg))
	}
	for name, value := range s.Env {
		h.Env[name] = setting(value)
	}
	for name, value := range s.Headers {
		if token, isBearer := strings.CutPrefix(string(value), "Bearer "); isBearer && strings.EqualFold(name, "Authorization") {
			h.Bearer = setting(scalar(token))
		} else {
			h.Headers[name] = setting(value)
		}
	}
	return h
}

// effectName makes a server's name into one that needs no backticks and is not taken.
func effectName(server string, taken map[string]bool) string {
	words := strings.FieldsFunc(server, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	wanted := strings.Join(words, "_")
	if wanted == "" || effects.Identifier(wanted) != wanted || wanted == effects.Console().Name {
		wanted = strings.TrimSuffix("mcp_"+wanted, "_")
	}
	name := wanted
	for n := 2; taken[name]; n++ {
		name = wanted + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

// Package starter writes a first contract for the MCP servers in an agent's settings. It starts each server to learn
// its tools, allows those that claim to be read-only, and puts the rest on `ask`.
package starter

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/contract"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/mcp"
)

const heading = `# Tools that their server calls read-only are allowed, and each call of any other needs approval.
# Those claims are the servers' own: read through them, and delete each tool that scripts have no use for.
`

// Draft is a contract's text, with what its owner should know.
type Draft struct {
	Contract []byte
	Notes    []string
}

type layout struct {
	Handlers   map[string]map[string]handler `yaml:"handlers"`
	Allow      map[string]rule               `yaml:"allow,omitempty"`
	AutoImport bool                          `yaml:"auto_import"`
}

// rule allows a tool, on one line.
type rule struct{ ask bool }

func (r rule) MarshalYAML() (any, error) {
	node := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	if r.ask {
		node.Content = []*yaml.Node{{Kind: yaml.ScalarNode, Value: "ask"}, {Kind: yaml.ScalarNode, Value: "true"}}
	}
	return node, nil
}

// Write makes a contract that will be kept in dir. It leaves out, with a note, each server that cannot be used.
func Write(settings []byte, dir string) (draft Draft, err error) {
	servers, err := readServers(settings)
	if err != nil {
		return draft, err
	}
	whole := layout{Handlers: map[string]map[string]handler{}, Allow: map[string]rule{}, AutoImport: true}
	taken := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		variables, err := whole.add(effectName(name, taken), servers[name], dir)
		if err != nil {
			draft.Notes = append(draft.Notes, fmt.Sprintf("%.80q is left out: %v", name, err))
		} else if variables != nil {
			draft.Notes = append(draft.Notes, fmt.Sprintf("the keys of %.80q are not copied; set %s in effc's environment",
				name, strings.Join(variables, ", ")))
		}
	}
	if len(whole.Handlers) == 0 {
		return draft, errors.New("none of its servers can be used")
	}
	draft.Contract, err = whole.text()
	return draft, err
}

func (l layout) add(effect string, s server, dir string) (variables []string, err error) {
	if reason := s.unusable(); reason != "" {
		return nil, errors.New(reason)
	}
	settings := s.handler()
	signature, err := importSignature(layout{Handlers: map[string]map[string]handler{effect: {"mcp": settings}}}, dir)
	if err != nil {
		return nil, err
	}
	variables = settings.conceal(effect)
	l.Handlers[effect] = map[string]handler{"mcp": settings}
	for _, operation := range signature.Operations {
		l.Allow[effects.Qualify(effect, operation.Name)] = rule{ask: !operation.ReadOnly}
	}
	return variables, nil
}

// importSignature goes by way of the contract's text, so that the server starts just as it will for scripts.
func importSignature(one layout, dir string) (signature effects.Signature, err error) {
	text, err := one.text()
	if err != nil {
		return signature, err
	}
	parsed, err := contract.Parse(filepath.Join(dir, "contract"), text)
	if err != nil {
		return signature, unplaced(err)
	}
	unlocked := func(setup effects.Setup) (effects.Handler, error) {
		setup.Lock = ""
		return mcp.Provide(setup)
	}
	err = parsed.Provide(map[string]effects.Provider{"mcp": unlocked}, nil, func(h effects.Handler) error {
		signature = h.Signature()
		return h.(io.Closer).Close()
	})
	return signature, unplaced(err)
}

// unplaced drops the line of a text that nobody has seen.
func unplaced(err error) error {
	if placed, ok := errors.AsType[*contract.Error](err); ok {
		return errors.New(placed.Message)
	}
	return err
}

func (l layout) text() ([]byte, error) {
	text := bytes.NewBufferString(heading)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(l), encoder.Close())
	return text.Bytes(), err
}

// Package contract reads contracts: YAML or JSON files that say who provides each effect, which operations a
// script may perform, and what a run may spend. Nothing in a contract is ignored: a key that is unknown, repeated
// or not supported is an error with its line.
package contract

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/effects"
)

// MaxSize is the size of the largest contract, in bytes, with its aliases expanded.
const MaxSize = 4 << 20

// Schema is the JSON Schema of contracts, for editors.
//
//go:embed contract.schema.json
var Schema string

// Contract is a parsed contract. It is safe for concurrent use.
type Contract struct {
	file      string
	text      []byte
	handlers  []handlerEntry
	root      node
	entries   []entry
	artifacts [][]string
	result    *writtenResult
	input     effects.LabelMap
	// resultNotAfter holds the labels under `result`, and resultLimits their places.
	resultNotAfter effects.Labels
	resultLimits   []node
	autoImport     bool
	confinement    effects.Confinement
	limits         []limit
	secrets        *effects.Scrubber
}

// Load reads a contract from a file.
func Load(path string) (*Contract, error) { return load(path, false) }

// LoadInert reads a contract that may be a stranger's, only to check scripts against it. Its secrets are not read, and
// its handlers start no program and reach no server.
func LoadInert(path string) (*Contract, error) { return load(path, true) }

func load(path string, inert bool) (*Contract, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the contract: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the contract: %w", err)
	}
	return parse(path, data, inert)
}

// Parse reads a contract's text. Errors cite path, and relative paths in the contract start from its directory.
func Parse(path string, data []byte) (*Contract, error) { return parse(path, data, false) }

func parse(path string, data []byte, inert bool) (*Contract, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("cannot locate the contract: %w", err)
	}
	root, err := parseDocument(&origin{name: path, dir: filepath.Dir(absolute), inert: inert}, data)
	if err != nil {
		return nil, err
	}
	c := &Contract{file: absolute, root: root, text: bytes.Clone(data), secrets: new(effects.Scrubber)}
	if err := root.eachMember(c.readSection); err != nil {
		return nil, err
	}
	return c, nil
}

var topLevelKeys = vocabulary{
	what:  "key",
	known: []string{"handlers", "allow", "auto_import", "budget", "confinement", "artifacts", "input", "result", "$schema"},
}

func (c *Contract) readSection(key, value node) error {
	switch key.Value {
	case "handlers":
		return value.eachMember(c.readHandler)
	case "allow":
		return c.readRules(value)
	case "auto_import":
		return value.Decode(&c.autoImport)
	case "$schema":
		return value.Decode(new(string))
	case "artifacts":
		return c.readArtifacts(value)
	case "confinement":
		return c.readConfinement(value)
	case "input":
		return c.readInput(value)
	case "result":
		return c.readResult(key, value)
	case "budget":
		return value.eachMember(c.readLimit)
	}
	return topLevelKeys.refuse(key)
}

func (c *Contract) readConfinement(value node) (err error) {
	if value.Kind != yaml.ScalarNode || value.isNull() {
		return value.expected("a level, such as sandbox")
	}
	if c.confinement, err = effects.ParseConfinement(value.Value); err != nil {
		return value.errorf("%v", err)
	}
	return nil
}

// File is the contract's absolute path.
func (c *Contract) File() string { return c.file }

// Text is the contract as it was written. The caller must not change it.
func (c *Contract) Text() []byte { return c.text }

// Terms is the contract as JSON, without its handlers, whose settings are the host's own business.
func (c *Contract) Terms() (json.RawMessage, error) {
	terms := map[string]json.RawMessage{}
	err := c.root.eachMember(func(key, value node) error {
		if key.Value == "handlers" {
			return nil
		}
		var section json.RawMessage
		err := value.appendJSON(&section)
		terms[key.Value] = section
		return err
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(terms)
}

// Policy matches the contract's rules with the signatures of the handlers at hand. Limits that the contract does
// not name come from base.
func (c *Contract) Policy(signatures []effects.Signature, base effects.Budget, parse SignatureParser) (effects.Policy, error) {
	allow, rulesErr := c.matchRules(signatures)
	results, resultErr := c.result.types(parse)
	if err := errors.Join(rulesErr, c.checkReturns(), resultErr, c.checkLabelNames()); err != nil {
		return effects.Policy{}, err
	}
	for _, limit := range c.limits {
		limit(&base)
	}
	return effects.Policy{
		Allow: allow, AutoImport: c.autoImport, Budget: base, Artifacts: c.artifacts, Results: results, Secrets: c.secrets,
		Input: c.input, ResultNotAfter: c.resultNotAfter, Handlers: c.handlersDigest(), File: c.file, Confinement: c.confinement,
	}, nil
}

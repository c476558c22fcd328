package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/jsonc"
	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/effects"
)

// The tags that YAML gives to plain scalars.
const (
	tagNull   = "!!null"
	tagBool   = "!!bool"
	tagInt    = "!!int"
	tagFloat  = "!!float"
	tagString = "!!str"
	tagMerge  = "!!merge"
)

const mostErrors = 20

type origin struct {
	name, dir string
	// secrets is set only while a handler reads its settings, which is where a secret may stand.
	secrets *effects.Scrubber
	// inert is set if secrets are to stay unread.
	inert bool
}

// node is a value in a contract, with its place.
type node struct {
	*yaml.Node
	origin *origin
}

func parseDocument(from *origin, data []byte) (node, error) {
	root := node{&yaml.Node{}, from}
	if len(data) > MaxSize {
		return root, root.errorf("the contract is larger than %d MiB", MaxSize>>20)
	}
	data, err := decodeText(from, data)
	if err != nil {
		return root, err
	}
	// YAML parsers refuse some JSON, such as escaped surrogate pairs. Comments become spaces, so places stay right.
	if plain := jsonc.ToJSON(data); json.Valid(plain) {
		root.Node = newJSONReader(plain).value()
	} else if err := root.parseYAML(data); err != nil {
		return root, err
	}
	room := MaxSize
	return root, root.measure(&room, 0)
}

func (n *node) parseYAML(data []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return checkMarkup(*n, data)
		case err != nil:
			return syntaxError(n.origin, data, err)
		case n.IsZero():
			n.Node = document.Content[0]
		case document.Content[0].ShortTag() != tagNull:
			return node{&document, n.origin}.errorf("a contract is one YAML document, and this is a second")
		}
	}
}

func syntaxError(from *origin, data []byte, err error) error {
	fault := &Error{File: from.name}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", &fault.Line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	fault.Message = "not valid YAML: " + message
	if strings.Contains(message, "cannot start any token") {
		fault.Hint = "indent with spaces, not tabs, and quote text that starts with @, % or `"
	} else if bytes.Contains(data, []byte(": !")) {
		fault.Hint = quoteHint
	}
	return fault
}

// measure bounds the document as its aliases expand it, so that no later walk has to.
func (n node) measure(room *int, depth int) error {
	if *room -= 1 + len(n.Value); *room < 0 {
		return n.errorf("the contract's aliases expand to more than %d MiB", MaxSize>>20)
	}
	if depth > effects.MaxDepth {
		return n.errorf("the contract is nested more than %d levels deep", effects.MaxDepth)
	}
	for i := range n.Content {
		if err := n.child(i).measure(room, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (n node) child(i int) node {
	child := n.Content[i]
	if child.Kind == yaml.AliasNode {
		child = child.Alias
	}
	return node{child, n.origin}
}

func (n node) isNull() bool { return n.ShortTag() == tagNull }

// eachMember visits a mapping, of which null is the empty one, and gathers the errors.
func (n node) eachMember(visit func(key, value node) error) error {
	if n.Kind != yaml.MappingNode && !n.isNull() {
		return n.expected("a mapping of keys to values")
	}
	var faults []error
	lines := map[string]int{}
	for i := 0; i < len(n.Content) && len(faults) < mostErrors; i += 2 {
		var err error
		key := n.child(i)
		switch first, repeated := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			err = key.expected("text as a key")
		case key.ShortTag() == tagMerge:
			err = key.errorf("merge keys (<<) are not supported").hint("write the keys out, or alias the whole value")
		case repeated:
			err = key.errorf("the key %.80q is repeated; it is first on line %d", key.Value, first)
		default:
			lines[key.Value] = key.Line
			err = visit(key, n.child(i+1))
		}
		if err != nil {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

// eachElement visits a list and gathers the errors.
func (n node) eachElement(visit func(element node) error) error {
	if n.Kind != yaml.SequenceNode {
		return n.expected("a list")
	}
	var faults []error
	for i := 0; i < len(n.Content) && len(faults) < mostErrors; i++ {
		if err := visit(n.child(i)); err != nil {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

func (n node) expected(what string) *Error {
	found := fmt.Sprintf("%.40q", n.Value)
	switch {
	case n.Kind == yaml.MappingNode:
		found = "a mapping"
	case n.Kind == yaml.SequenceNode:
		found = "a list"
	case n.isNull():
		found = "nothing"
	}
	return n.errorf("expected %s, found %s", what, found)
}

// jsonReader builds the tree of a valid JSON text.
type jsonReader struct {
	*json.Decoder
	data             []byte
	at, line, column int
}

func newJSONReader(data []byte) *jsonReader {
	r := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data, line: 1, column: 1}
	r.UseNumber()
	return r
}

func (r *jsonReader) value() *yaml.Node {
	for ; r.at < int(r.InputOffset()) || strings.IndexByte(" \t\r\n,:", r.data[r.at]) >= 0; r.at++ {
		if r.column++; r.data[r.at] == '\n' {
			r.line, r.column = r.line+1, 1
		}
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: tagNull, Line: r.line, Column: r.column}
	token, _ := r.Token()
	switch token := token.(type) {
	case string:
		n.Tag, n.Value = tagString, token
	case json.Number:
		n.Tag, n.Value = tagFloat, token.String()
	case bool:
		n.Tag, n.Value = tagBool, strconv.FormatBool(token)
	case json.Delim:
		n.Kind, n.Tag = yaml.MappingNode, ""
		if token == '[' {
			n.Kind = yaml.SequenceNode
		}
		for r.More() {
			n.Content = append(n.Content, r.value())
		}
		_, _ = r.Token() // the closing bracket
	}
	return n
}

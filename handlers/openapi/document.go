package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi/datamodel"
	"github.com/pb33f/libopenapi/datamodel/high/base"
	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"
	low "github.com/pb33f/libopenapi/datamodel/low/v3"
	yamljson "github.com/pb33f/libopenapi/json"
	"github.com/tidwall/gjson"

	"github.com/effc/effc/internal/jsontypes"
)

// document is an OpenAPI document: as the library's model, and as JSON in which references are looked up.
type document struct {
	*v3.Document
	json gjson.Result
}

func readDocument(path string) (*document, error) {
	// A pipe or a device might never end.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot read the document: %s is not a regular file", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the document: %w", err)
	}
	d, err := parseDocument(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if err != nil {
		return nil, fmt.Errorf("%s: %.600w", path, err)
	}
	return d, nil
}

// parseDocument follows no reference to another file or to the network.
func parseDocument(text []byte) (*document, error) {
	config := &datamodel.DocumentConfiguration{SkipCircularReferenceCheck: true, Logger: slog.New(slog.DiscardHandler)}
	info, err := datamodel.ExtractSpecInfoWithConfig(text, config)
	if err != nil {
		return nil, fmt.Errorf("it is not an OpenAPI document: %w", err)
	}
	if !strings.HasPrefix(info.Version, "3.0") && !strings.HasPrefix(info.Version, "3.1") {
		return nil, fmt.Errorf("it has the version %.20q, and effc reads OpenAPI 3.0 and 3.1", info.Version)
	}
	keepDates(info.RootNode)
	model, err := low.CreateDocumentFromConfig(info, config)
	if err != nil {
		return nil, fmt.Errorf("%w; every $ref must lead to a place in the same file", err)
	}
	whole, err := toJSON(info.RootNode)
	if err != nil {
		return nil, err
	}
	d := &document{Document: v3.NewDocument(model), json: whole}
	if d.Paths == nil {
		return nil, errors.New("it has no `paths`")
	}
	return d, nil
}

// keepDates leaves a date as it is written, since JSON has only text for it.
func keepDates(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepDates(child)
	}
}

func toJSON(node *yaml.Node) (gjson.Result, error) {
	text, err := yamljson.YAMLNodeToJSON(node, "")
	return gjson.ParseBytes(text), err
}

// server is the URL of the first server, with the defaults of its variables.
func (d *document) server() string {
	if len(d.Servers) == 0 {
		return ""
	}
	address := d.Servers[0].URL
	for name, variable := range d.Servers[0].Variables.FromOldest() {
		address = strings.ReplaceAll(address, "{"+name+"}", variable.Default)
	}
	return address
}

// schemaText is a schema as it is written, with its references still to the whole document.
func schemaText(schema *base.SchemaProxy) (string, error) {
	switch {
	case schema == nil:
		return "{}", nil
	case schema.IsReference():
		return object(member{"$ref", quote(schema.GetReference())}), nil
	}
	text, err := toJSON(schema.GetValueNode())
	return text.Raw, err
}

// standalone makes a schema complete in itself, by copying all that it refers to under its own $defs.
func (d *document) standalone(schema string) string {
	root := gjson.Parse(schema)
	refs := jsontypes.Reach(d.json, jsontypes.References(root)...)
	if len(refs) == 0 {
		return string(rewrite(nil, root, nil))
	}
	names, taken := map[string]string{}, map[string]bool{}
	var targets []member
	for _, ref := range refs {
		if target := jsontypes.Lookup(d.json, ref); target.Exists() {
			steps := append([]string{"document"}, jsontypes.Steps(ref)...)
			names[ref] = unique(plainName(steps[len(steps)-1]), taken)
			targets = append(targets, member{names[ref], target.Raw})
		}
	}
	var members []member
	for key, value := range root.ForEach {
		if key.Str != "$defs" {
			members = append(members, member{key.Str, value.Raw})
		}
	}
	return string(rewrite(nil, gjson.Parse(object(append(members, member{"$defs", object(targets...)})...)), names))
}

// rewrite copies JSON without its spaces, and points each reference that has a name at $defs.
func rewrite(out []byte, value gjson.Result, names map[string]string) []byte {
	if value.Type != gjson.JSON {
		return append(out, value.Raw...)
	}
	closer := map[bool]byte{true: ']', false: '}'}[value.IsArray()]
	out = append(out, strings.TrimSpace(value.Raw)[0])
	start := len(out)
	for key, inner := range value.ForEach {
		if len(out) > start {
			out = append(out, ',')
		}
		if closer == '}' {
			out = append(append(out, key.Raw...), ':')
		}
		if name := names[inner.Str]; key.Str == "$ref" && name != "" {
			out = append(out, quote("#/$defs/"+name)...)
		} else {
			out = rewrite(out, inner, names)
		}
	}
	return append(out, closer)
}

// plainName keeps what needs no escape in a reference, and no backticks in a script.
func plainName(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", r)
	})
	if len(words) == 0 {
		return "schema"
	}
	return strings.Join(words, "_")
}

func unique(wanted string, taken map[string]bool) string {
	name := wanted
	for n := 2; taken[name]; n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

// member is a name and the JSON of its value.
type member struct{ name, value string }

// object keeps the order of its members, which is that of the parameters.
func object(members ...member) string {
	texts := make([]string, len(members))
	for i, m := range members {
		texts[i] = quote(m.name) + ":" + m.value
	}
	return "{" + strings.Join(texts, ",") + "}"
}

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

// resolve follows a schema that is only a reference.
func (d *document) resolve(schema string) gjson.Result {
	parsed := gjson.Parse(schema)
	if ref := parsed.Get("$ref"); ref.Exists() {
		return jsontypes.Lookup(d.json, ref.Str)
	}
	return parsed
}

func withDescription(schema, description string) string {
	parsed := gjson.Parse(schema)
	if !parsed.IsObject() {
		return schema
	}
	members := []member{{"description", quote(description)}}
	for key, value := range parsed.ForEach {
		if key.Str != "description" {
			members = append(members, member{key.Str, value.Raw})
		}
	}
	return object(members...)
}

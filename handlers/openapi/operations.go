package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"
	"github.com/pb33f/libopenapi/orderedmap"

	"github.com/effc/effc/internal/toolset"
)

// Where a parameter goes.
const inPath, inQuery, inHeader, inCookie, inBody = "path", "query", "header", "cookie", "body"

// route says how to make an operation's arguments into a request.
type route struct {
	method, path string
	parameters   []parameter
	// accept is the media type that is asked for, or empty.
	accept string
	keys   []key
}

type parameter struct {
	// argument is the script's name for it, which differs only if two parameters have the same.
	argument, name, in string
	style              string
	explode, required  bool
	// media is set for a body, and for a parameter that is written as JSON.
	media       string
	doc, schema string
	// files holds the properties of a multipart body that are sent as files.
	files []string
	// fallback is the JSON of a header's default. APIs use it for their version, and want it sent.
	fallback string
}

// operations lists the tools, each with its route. The parameters that the contract fills are not the script's.
func (d *document) operations(keys map[string]key, headers map[string]string) ([]toolset.Tool, map[string]*route, error) {
	var fixed []key
	for _, name := range append([]string{"Accept", "Content-Type", "Authorization"}, slices.Collect(maps.Keys(headers))...) {
		fixed = append(fixed, key{in: inHeader, name: name})
	}
	var tools []toolset.Tool
	routes, taken := map[string]*route{}, map[string]bool{}
	for path, item := range d.Paths.PathItems.FromOldest() {
		for method, operation := range item.GetOperations().FromOldest() {
			r := &route{method: strings.ToUpper(method), path: path, keys: d.keysFor(operation, keys)}
			tool, err := d.describe(r, operation, slices.Concat(item.Parameters, operation.Parameters), slices.Concat(fixed, r.keys))
			if err != nil {
				return nil, nil, fmt.Errorf("%s %.200s: %w", r.method, path, err)
			}
			tool.Name = unique(cmp.Or(operation.OperationId, plainName(method+" "+path)), taken)
			tools, routes[tool.Name] = append(tools, tool), r
		}
	}
	return tools, routes, nil
}

func (d *document) describe(r *route, operation *v3.Operation, declared []*v3.Parameter, filled []key) (tool toolset.Tool, err error) {
	for _, each := range declared {
		if slices.ContainsFunc(filled, func(k key) bool { return k.fills(each) }) {
			continue
		}
		if err := d.addParameter(r, each); err != nil {
			return tool, err
		}
	}
	if err := d.addBody(r, operation.RequestBody); err != nil {
		return tool, err
	}
	tool.Input = d.standalone(r.inputSchema())
	if tool.Output, err = d.outputSchema(r, operation.Responses); err != nil {
		return tool, err
	}
	lines := []string{r.method + " " + r.path, strings.TrimSpace(operation.Summary), strings.TrimSpace(operation.Description)}
	tool.Description = strings.Join(slices.DeleteFunc(slices.Compact(lines), func(line string) bool { return line == "" }), "\n")
	tool.ReadOnly = r.method == http.MethodGet || r.method == http.MethodHead
	return tool, nil
}

// addParameter lets an operation's parameter replace its path's.
func (d *document) addParameter(r *route, declared *v3.Parameter) (err error) {
	p := parameter{name: declared.Name, in: declared.In, doc: declared.Description, style: declared.Style}
	if !slices.Contains([]string{inPath, inQuery, inHeader, inCookie}, p.in) {
		return fmt.Errorf("the parameter %.80q is in %.20q, not in the path, the query, a header or a cookie", p.name, p.in)
	}
	if p.style == "" && (p.in == inQuery || p.in == inCookie) {
		p.style = styleForm
	}
	p.explode = *cmp.Or(declared.Explode, new(p.style == styleForm))
	p.required = p.in == inPath || *cmp.Or(declared.Required, new(false))
	schema := declared.Schema
	if media, content := chooseMedia(declared.Content); content != nil {
		p.media, schema = media, content.Schema
	}
	if p.schema, err = schemaText(schema); p.in == inHeader {
		p.fallback = d.resolve(p.schema).Get("default").Raw
	}
	r.parameters = slices.DeleteFunc(r.parameters, func(other parameter) bool { return other.name == p.name && other.in == p.in })
	r.parameters = append(r.parameters, p)
	return err
}

func (d *document) addBody(r *route, body *v3.RequestBody) (err error) {
	if body == nil {
		return nil
	}
	media, content := chooseMedia(body.Content)
	if content == nil {
		return nil
	}
	p := parameter{name: inBody, in: inBody, media: media, doc: body.Description, required: *cmp.Or(body.Required, new(false))}
	switch formatOf(media) {
	case formatText:
		p.schema, p.doc = `{"type":"string"}`, p.doc+"\nAs "+media+"."
	case formatBinary:
		p.schema, p.doc = `{"type":"string"}`, p.doc+"\nAs "+media+", in Base64."
	default:
		p.schema, err = schemaText(content.Schema)
	}
	if formatOf(media) == formatMultipart {
		if p.files = d.fileProperties(p.schema); p.files != nil {
			p.doc += "\nIn Base64: " + strings.Join(p.files, ", ") + "."
		}
	}
	r.parameters = append(r.parameters, p)
	return err
}

func (d *document) fileProperties(schema string) (names []string) {
	for name, property := range d.resolve(schema).Get("properties").ForEach {
		property = d.resolve(cmp.Or(property.Get("items").Raw, property.Raw))
		if property.Get("format").Str == "binary" || property.Get("contentMediaType").Exists() {
			names = append(names, name.Str)
		}
	}
	return names
}

// inputSchema also names the arguments.
func (r *route) inputSchema() string {
	var properties []member
	var required []string
	taken := map[string]bool{}
	for i := range r.parameters {
		p := &r.parameters[i]
		if p.argument = p.name; taken[p.name] {
			p.argument += "_" + p.in
		}
		p.argument = unique(p.argument, taken)
		schema := p.schema
		if doc := strings.TrimSpace(p.doc); doc != "" {
			schema = withDescription(schema, doc)
		}
		if properties = append(properties, member{p.argument, schema}); p.required {
			required = append(required, quote(p.argument))
		}
	}
	return object(member{"type", `"object"`}, member{"properties", object(properties...)},
		member{"required", "[" + strings.Join(required, ",") + "]"}, member{"additionalProperties", "false"})
}

// outputSchema is the one schema that all the successful responses have, or else empty. It admits null if one of
// them is a status that has no body.
func (d *document) outputSchema(r *route, responses *v3.Responses) (string, error) {
	if responses == nil {
		return "", nil
	}
	var schemas []string
	nullable := false
	for status, response := range responses.Codes.FromOldest() {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		media, content := chooseMedia(response.Content)
		if content == nil && (status == "204" || status == "205") {
			nullable = true
			continue
		}
		schema := ""
		if r.accept = cmp.Or(r.accept, media); content != nil && formatOf(media) == formatJSON {
			var err error
			if schema, err = schemaText(content.Schema); err != nil {
				return "", err
			}
		} else if content != nil {
			schema = `{"type":"string"}`
		}
		schemas = append(schemas, schema)
	}
	if schemas = slices.Compact(schemas); len(schemas) != 1 || schemas[0] == "" {
		return "", nil
	}
	if nullable {
		schemas[0] = object(member{"anyOf", "[" + schemas[0] + `,{"type":"null"}]`})
	}
	return d.standalone(schemas[0]), nil
}

// format is how a body is written. The best for a script comes first.
type format int

const (
	formatJSON format = iota
	formatForm
	formatMultipart
	formatText
	formatBinary
)

func formatOf(media string) format {
	media, _, _ = mime.ParseMediaType(media)
	switch {
	case media == "application/json" || media == "*/*" || strings.HasSuffix(media, "+json"):
		return formatJSON
	case media == "application/x-www-form-urlencoded":
		return formatForm
	case media == "multipart/form-data":
		return formatMultipart
	case strings.HasPrefix(media, "text/") || strings.HasSuffix(media, "xml") || strings.HasSuffix(media, "yaml") || strings.HasSuffix(media, "json"):
		return formatText
	}
	return formatBinary
}

func chooseMedia(content *orderedmap.Map[string, *v3.MediaType]) (media string, chosen *v3.MediaType) {
	for name, each := range content.FromOldest() {
		if chosen == nil || formatOf(name) < formatOf(media) {
			media, chosen = name, each
		}
	}
	return media, chosen
}

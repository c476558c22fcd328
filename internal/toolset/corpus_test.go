package toolset_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/openapi"
	"github.com/effc/effc/internal/jsontypes"
	"github.com/effc/effc/internal/toolset"
)

func corpus(t *testing.T, pattern string) []string {
	t.Helper()
	if os.Getenv("EFFC_TEST_DATA") == "" {
		t.Skip("EFFC_TEST_DATA is not set")
	}
	paths, err := filepath.Glob(filepath.Join(os.Getenv("EFFC_TEST_DATA"), pattern))
	if must(t, err); len(paths) == 0 {
		t.Skip("the test data has no " + pattern)
	}
	return paths
}

// sample writes a value of a schema as a script would: with every property, or with only those that are required.
func sample(root, schema gjson.Result, full bool, depth int) string {
	if ref := schema.Get("$ref"); ref.Exists() {
		return sample(root, jsontypes.Lookup(root, ref.Str), full, depth)
	}
	for _, path := range []string{"const", "enum.0"} {
		if constant := schema.Get(path); constant.Exists() {
			return constant.Raw
		}
	}
	if first := schema.Get("[anyOf.0,oneOf.0].0"); first.Exists() && !schema.Get("properties").Exists() {
		return sample(root, first, full, depth)
	}
	switch kind := schema.Get("[type.0,type].0").Str; {
	case kind == "integer" || kind == "number":
		return fmt.Sprint(max(schema.Get("minimum").Int(), 1))
	case schema.Get("format").Str == "uri":
		return `"data:,text"`
	case kind == "boolean":
		return "true"
	case kind == "array":
		return "listOf(" + sample(root, schema.Get("items"), full, depth+1) + ")"
	case kind == "object" || schema.Get("properties").Exists():
		if entries := members(root, schema, full, depth+1, "%q to %s"); entries != "" {
			return "mapOf(" + entries + ")"
		}
		return "emptyMap<String, Int>()"
	}
	return `"dGV4dA=="`
}

func members(root, object gjson.Result, full bool, depth int, format string) string {
	var entries []string
	for name, schema := range object.Get("properties").ForEach {
		if full && depth < 6 || slices.ContainsFunc(object.Get("required").Array(), func(r gjson.Result) bool { return r.Str == name.Str }) {
			entries = append(entries, fmt.Sprintf(format, name.Str, sample(root, schema, full, depth)))
		}
	}
	return strings.Join(entries, ", ")
}

// callEach runs one script that calls every tool twice, and fails if any call is refused before it is made.
func callEach(t *testing.T, source toolset.Source) {
	t.Helper()
	tools, err := source.Tools(t.Context())
	must(t, err)
	script := `fun attempt(call: () -> Any?) { try { call() } catch (e: HostError) { if (e.code != "418") println(e.message) } }` + "\n"
	for _, tool := range tools {
		for _, full := range []bool{false, true} {
			input := gjson.Parse(tool.Input)
			script += fmt.Sprintf("attempt { s.`%s`(%s) }\n", tool.Name, members(input, input, full, 0, "`%s` = %s"))
		}
	}
	host := hostOf(t, source, "")
	checkDescription(t, host, len(tools))
	if output := run(t, host, script); output != "" {
		t.Error(output)
	}
	t.Logf("%d tools", len(tools))
}

// validate uses another validator than the gateway's, on the document as it was published.
func validate(t *testing.T, document []byte, pointer string, value []byte) {
	t.Helper()
	var tree, instance any
	compiler := jsonschema.NewCompiler()
	err := errors.Join(json.Unmarshal(document, &tree), json.Unmarshal(value, &instance))
	if err == nil {
		err = compiler.AddResource("mem:///document", tree)
	}
	var schema *jsonschema.Schema
	if err == nil {
		schema, err = compiler.Compile("mem:///document#" + pointer)
	}
	if err == nil {
		err = schema.Validate(instance)
	}
	if err != nil {
		t.Errorf("%s: %v", value, err)
	}
}

type validating struct {
	mirror
	t *testing.T
}

func (v validating) Call(_ context.Context, operation effects.Operation, args json.RawMessage) (json.RawMessage, error) {
	i := slices.IndexFunc(v.mirror, func(tool toolset.Tool) bool { return tool.Name == operation.Name })
	validate(v.t, []byte(v.mirror[i].Input), "", args)
	return nil, &effects.HostError{Code: "418"}
}

func TestRealTools(t *testing.T) {
	for _, path := range corpus(t, "mcp/*/tools.json") {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			t.Parallel()
			list, err := os.ReadFile(path)
			must(t, err)
			callEach(t, validating{toolsIn(t, list), t})
		})
	}
}

// relay lets the test's own contract use another handler's tools.
type relay struct{ *toolset.Handler }

func (r relay) Tools(context.Context) ([]toolset.Tool, error) { return r.Handler.Tools(), nil }

func (r relay) Call(ctx context.Context, operation effects.Operation, args json.RawMessage) (json.RawMessage, error) {
	return r.Handle(ctx, operation.Name, args)
}

// judge checks each JSON body against the document's schema for the route that it came by.
func judge(t *testing.T, document []byte) (web http.Handler, routes int) {
	mux := http.NewServeMux()
	for path, item := range gjson.GetBytes(document, "paths").ForEach {
		for method := range item.ForEach {
			routes++
			pointer := "/paths/" + strings.ReplaceAll(path.Str, "/", "~1") + "/" + method.Str + "/requestBody/content/application~1json/schema"
			mux.HandleFunc(strings.ToUpper(method.Str)+" "+path.Str, func(w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); r.Header.Get("Content-Type") == "application/json" {
					validate(t, document, pointer, body)
				}
				w.WriteHeader(http.StatusTeapot)
			})
		}
	}
	return mux, routes
}

func TestRealAPIs(t *testing.T) {
	for _, path := range corpus(t, "openapi/*/*openapi.*") {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			must(t, err)
			var tree any
			must(t, yaml.Unmarshal(text, &tree))
			document, err := json.Marshal(tree)
			must(t, err)
			mux, routes := judge(t, document)
			web := httptest.NewServer(mux)
			defer web.Close()
			handler, err := openapi.New("api", openapi.Config{Spec: path, BaseURL: web.URL})
			if must(t, err); len(handler.Tools()) != routes {
				t.Errorf("%d of %d operations are imported", len(handler.Tools()), routes)
			}
			callEach(t, relay{handler})
		})
	}
}

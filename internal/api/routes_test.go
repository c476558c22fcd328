package api

import (
	"strings"
	"testing"

	"github.com/pb33f/libopenapi/datamodel"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestTheDescriptionIsOpenAPI(t *testing.T) {
	standard, err := jsonschema.UnmarshalJSON(strings.NewReader(datamodel.OpenAPI31SchemaData))
	compiler := jsonschema.NewCompiler()
	if err == nil {
		err = compiler.AddResource("file:///standard", standard)
	}
	document, unread := readDescription()
	if err != nil || unread != nil {
		t.Fatal(err, unread)
	}
	if err := compiler.MustCompile("file:///standard").Validate(document); err != nil {
		t.Error(err)
	}
	checkFilled(t, "", document)
}

// checkFilled finds a key without a value, which is what YAML makes of the text after a comma in a description.
func checkFilled(t *testing.T, path string, node any) {
	switch node := node.(type) {
	case nil:
		t.Errorf("%s has no value", path)
	case []any:
		for _, item := range node {
			checkFilled(t, path, item)
		}
	case map[string]any:
		for key, member := range node {
			checkFilled(t, path+" > "+key, member)
		}
	}
}

func TestEveryRouteIsDescribed(t *testing.T) {
	document, err := readDescription()
	if err != nil {
		t.Fatal(err)
	}
	for _, route := range routes() {
		method, path, _ := strings.Cut(route.pattern, " ")
		methods, _ := document["paths"].(map[string]any)[path].(map[string]any)
		operation, _ := methods[strings.ToLower(method)].(map[string]any)
		parameters, _ := operation["parameters"].([]any)
		var query []string
		for _, given := range parameters {
			parameter := given.(map[string]any)
			if ref, shared := parameter["$ref"].(string); shared {
				all := document["components"].(map[string]any)["parameters"].(map[string]any)
				parameter = all[ref[strings.LastIndex(ref, "/")+1:]].(map[string]any)
			}
			if parameter["in"] == "query" {
				query = append(query, parameter["name"].(string))
			}
		}
		if operation == nil || strings.Join(query, " ") != strings.Join(route.query, " ") {
			t.Errorf("%s takes %v, and is described as %v", route.pattern, route.query, operation)
		}
		if _, described := operation["requestBody"]; described != route.takesBody {
			t.Errorf("%s and its description differ on whether it takes a body", route.pattern)
		}
	}
}

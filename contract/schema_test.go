package contract

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func compiledSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(Schema))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("urn:contract", document) != nil {
		t.Fatalf("the schema is not JSON: %v", err)
	}
	return compiler.MustCompile("urn:contract")
}

func TestTheSchemaNamesTheLoadersKeys(t *testing.T) {
	root := compiledSchema(t)
	for schema, keys := range map[*jsonschema.Schema]vocabulary{
		root:                      topLevelKeys,
		root.Properties["budget"]: budgetKeys(),
		root.Properties["result"]: resultKeys,
		root.Properties["allow"].AdditionalProperties.(*jsonschema.Schema).OneOf[0].Ref: ruleKeys,
	} {
		if got := slices.Sorted(maps.Keys(schema.Properties)); !slices.Equal(got, slices.Sorted(slices.Values(keys.known))) {
			t.Errorf("each %s: the schema has %q and the loader %q", keys.what, got, keys.known)
		}
	}
}

func TestTheSchemaAgreesWithTheLoader(t *testing.T) {
	schema := compiledSchema(t)
	values := []string{
		`null`, `true`, `0`, `3`, `-1`, `1.5`, `9223372036854775808`, `""`, `"x"`, `"1_000"`, `"2s"`, `"1h30m"`, `"16MiB"`, `"1.5 kB"`,
		`"10/s"`, `"3/500ms"`, `"0/s"`, `[]`, `[{}]`, `[1]`, `{}`, `{"x":1}`, `{"x":-1}`, `{"type":"Int"}`,
		`["` + strings.Repeat("ab", 32) + `"]`,
	}
	places := []string{
		`%`, `{"allow":{"a.b":%}}`, `{"auto_import":%}`, `{"artifacts":%}`, `{"result":%}`, `{"budget":%}`, `{"input":%}`, `{"handlers":{"a":%}}`,
	}
	for _, key := range budgetKeys().known {
		places = append(places, `{"budget":{"`+key+`":%}}`)
	}
	for _, key := range ruleKeys.known {
		places = append(places, `{"allow":{"a.b":{"`+key+`":%}}}`)
	}
	for _, place := range places {
		for _, value := range values {
			text := strings.Replace(place, "%", value, 1)
			_, loadErr := Parse("c.json", json.RawMessage(text))
			document, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
			if schemaErr := schema.Validate(document); (loadErr == nil) != (schemaErr == nil) {
				t.Errorf("%s\nloader: %v\nschema: %v", text, loadErr, schemaErr)
			}
		}
	}
}

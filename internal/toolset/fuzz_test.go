package toolset_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/jsontypes"
)

// A tool's server writes its schemas. Whatever they say, the effect must open, and read back as it is described.
func FuzzSchemas(f *testing.F) {
	for _, seed := range [][2]string{
		{`{"type":"object","required":["a"],"properties":{"a":{"type":"integer","minimum":1},"b c":{"enum":["x",null],"default":"x"}}}`, `{"a":1}`},
		{`{"properties":{"next":{"$ref":"#"},"u":{"$ref":"#/$defs/u"}},"$defs":{"u":{"description":"*/ d","properties":{"n":{"type":"number"}}}}}`, `{"u":{"n":1.5}}`},
		{`{"oneOf":[{"properties":{"k":{"const":"a"}}},{"properties":{"k":{"type":"array","items":{"type":"string","maxLength":2}}}}]}`, `{"k":["é"]}`},
		{`{"allOf":[{"properties":{"a":{"type":["boolean","null"]}}},{"not":{"required":["b"]}}],"additionalProperties":{"multipleOf":2}}`, `{"a":null}`},
		{`{"type":"array","items":[{"type":"string","nullable":true}],"uniqueItems":true,"dependencies":{"a":["b"]}}`, `[null,1,1.0]`},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, schema, value string) {
		if !json.Valid([]byte(schema)) || !utf8.ValidString(schema) {
			t.Skip()
		}
		host := hostOf(t, mirror{{Name: "get", Input: `{}`, Output: schema}, {Name: "put", Input: schema}}, "")
		checkDescription(t, host, len(host.Allowed())-1)
		script := host.Describe("s.") + "\nprintln(s.get())"
		if _, err := host.Check(t.Context(), effc.Source{Name: "test.effc", Text: []byte(script)}); err != nil {
			t.Errorf("%v\n%s", err, script)
		}
		if validator, err := jsontypes.NewValidator(schema); err == nil && json.Valid([]byte(value)) && utf8.ValidString(value) {
			got := validator.Check([]byte(value))
			if valid, known := referenceVerdict(schema, value); known && valid != (got == nil) {
				t.Errorf("another validator says %t, and this one %v", valid, got)
			}
		}
	})
}

// referenceVerdict asks another library, where the schema is plain draft 2020-12.
func referenceVerdict(schema, value string) (valid, known bool) {
	for _, dialect := range []string{"nullable", "readOnly", "dependencies", "$schema", "$id", "nchor", "pattern", `\u`} {
		if strings.Contains(schema, dialect) {
			return false, false
		}
	}
	if hugeExponent.MatchString(schema + value) {
		return false, false
	}
	document, _ := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(value))
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // so that a reference reads no file
	if compiler.AddResource("mem:///schema", document) != nil {
		return false, false
	}
	compiled, err := compiler.Compile("mem:///schema")
	return err == nil && compiled.Validate(instance) == nil, err == nil
}

var hugeExponent = regexp.MustCompile(`\d[eE][-+]?\d{3}`)

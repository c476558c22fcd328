package jsontypes

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/effc/effc/effects"
)

const user = `"$defs":{"user":{"properties":{"age":{"type":"number"}}}}`

func TestResultTypes(t *testing.T) {
	for schema, want := range map[string]string{
		`true`:                                  "Json",
		`{"type":"object"}`:                     "Json",
		`{"$ref":"#/missing"}`:                  "Json",
		`{"anyOf":[{"$ref":"#"},{"$ref":"#"}]}`: "Json",
		`{"type":["string","integer"]}`:         "Json",
		`{"type":["number","integer","null"]}`:  "Double?",
		`{"type":"integer","nullable":true}`:    "Int?",
		`{"enum":["a",null]}`:                   "String?",
		`{"type":"array"}`:                      "List<Json>",

		`{"oneOf":[{"const":"a"},{"const":"b"}]}`:                                  "String",
		`{"anyOf":[{"$ref":"#/$defs/user"},{"type":"null"}],` + user + `}`:         "User?",
		`{"allOf":[{"$ref":"#/$defs/user"},{"description":"x"}],` + user + `}`:     "User",
		`{"allOf":[{"$ref":"#/$defs/user"},{"properties":{"b":{}}}],` + user + `}`: "GetResult",
		`{"$ref":"#/$defs/a~1b%20c","$defs":{"a/b c":{"properties":{"x":{}}}}}`:    "ABC",
		`{"$ref":"#/$defs/string","$defs":{"string":{"properties":{"x":{}}}}}`:     "String2",
		`{"type":"array","items":{"$ref":"#"}}`:                                    strings.Repeat("List<", maxNesting) + "Json" + strings.Repeat(">", maxNesting),
	} {
		m := NewMapper("s")
		got := m.Result("get", schema)
		signature := effects.Signature{Name: "s", Operations: []effects.Operation{{Name: "get", Result: got}}, Types: m.Types()}
		if err := signature.Validate(); err != nil || got.String() != want {
			t.Errorf("%s: got %s, want %s (%v)", schema, got, want, err)
		}
	}
}

func TestClassesAreSharedOnlyIfAlike(t *testing.T) {
	const takes = `{"required":["u"],"properties":{"u":{"$ref":"#/$defs/user"}},`
	m := NewMapper("s")
	m.Result("get", `{"$ref":"#/$defs/user",`+user+`}`)
	for defs, want := range map[string]string{user: "[u: User]", strings.ReplaceAll(user, "age", "name"): "[u: User2]"} {
		if params, err := m.Params("put", takes+defs+"}"); fmt.Sprint(params) != want {
			t.Errorf("got %v, want %s (%v)", params, want, err)
		}
	}
}

func TestValidator(t *testing.T) {
	for _, test := range []struct{ schema, good, bad string }{
		{`{"$schema":"http://json-schema.org/draft-04/schema#","minimum":1,"exclusiveMinimum":true}`, `2`, `1`},
		{`{"items":[{"type":"string"}],"additionalItems":false}`, `["a"]`, `["a",1]`},
		{`{"type":"string","enum":["a"],"nullable":true}`, `null`, `"b"`},
		{`{"nullable":true,"allOf":[{"type":"string"}]}`, `null`, `1`},
		{`{"type":"string","pattern":"^(?!x)"}`, `"y"`, `1`},
		{`{"pattern":"^a"}`, `"ab"`, `"ba"`},
		{`{"dependencies":{"a":["b"]}}`, `{"a":1,"b":2}`, `{"a":1}`},
		{`{"required":["id","name"],"properties":{"id":{"readOnly":true}}}`, `{"name":1}`, `{"id":1}`},
		{`{"type":"object","properties":{"next":{"$ref":"#"}}}`, `{"next":{"next":{}}}`, `{"next":{"next":1}}`},
		{`{"type":"integer","enum":[9007199254740993]}`, `9007199254740993`, `9007199254740992`},
		{`{"properties":{"a":{"items":{"const":9007199254740993}}}}`, `{"a":[9007199254740993]}`, `{"a":[9007199254740992]}`},
		{`{"maximum":9007199254740992}`, `9007199254740992`, `9007199254740993`},
		{`{"maximum":9007199254740995}`, `9007199254740995`, `9007199254740996`},
		{`{"minimum":9007199254740993}`, `9007199254740993`, `9007199254740992`},
		{`{"maximum":9223372036854775807}`, `9223372036854775807`, `9223372036854775808`},
		{`{"maximum":100}`, `100.0`, `100.00000000000000000001`},
		{`{"maximum":0.1,"enum":[0.1,0.2]}`, `0.1`, `0.2`},
		{`{"multipleOf":2}`, `9007199254740994`, `9007199254740993`},
	} {
		v, err := NewValidator(test.schema)
		if err != nil {
			t.Fatalf("%s: %v", test.schema, err)
		}
		if good, bad := v.Check([]byte(test.good)), v.Check([]byte(test.bad)); good != nil || bad == nil {
			t.Errorf("%s: %s gives %v, and %s gives %v", test.schema, test.good, good, test.bad, bad)
		}
	}
	for _, schema := range []string{
		`{"$ref":"#"}`, `{"$ref":"#/missing"}`, `{"$ref":"other.json"}`,
		`{"$defs":{"a":{"not":{"$ref":"#/$defs/b"}},"b":{"anyOf":[{"$ref":"#/$defs/a"}]}}}`,
	} {
		if _, err := NewValidator(schema); err == nil {
			t.Errorf("%s is accepted", schema)
		}
	}
}

// doubling makes a schema of 60 definitions, in each of which R stands for the one before.
func doubling(definition string) string {
	schema := `{"$ref":"#/$defs/d60","$defs":{"d0":{"properties":{"z":{"type":"string"}}}`
	for i := range 60 {
		schema += fmt.Sprintf(`,"d%d":%s`, i+1, strings.ReplaceAll(definition, "R", fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i)))
	}
	return schema + "}}"
}

func TestClassesDoNotDouble(t *testing.T) {
	m := NewMapper("s")
	schema := doubling(`{"properties":{"a":{"allOf":[R,{"properties":{"x":{}}}]},"b":{"allOf":[R,{"properties":{"y":{}}}]}}}`)
	if got := m.Result("get", schema); got.Kind != effects.Record || len(m.Types()) > 1000 {
		t.Errorf("got %s, and %d classes", got, len(m.Types()))
	}
}

func TestValidationDoesNotDouble(t *testing.T) {
	const twice = `{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct {
		schema, value string
		want          error
	}{
		{doubling(`{"allOf":[R,R]}`), `{}`, errTooCostly},
		{doubling(`{"oneOf":[R,R]}`), `{}`, errTooCostly},
		{twice, nested(60), errTooCostly},
		{twice, nested(10), nil},
		{doubling(`{"properties":{"a":R,"b":R}}`), `{"a":{"b":{}}}`, nil},
		{`{"items":{"anyOf":[{"type":"string"},{"type":"integer"}]}}`, "[" + strings.Repeat("1,", 50_000) + "1]", nil},
	} {
		v, err := NewValidator(c.schema)
		if err == nil {
			err = v.Check([]byte(c.value))
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%.80s on %.20s: got %v, want %v", c.schema, c.value, err, c.want)
		}
	}
}

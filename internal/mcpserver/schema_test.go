package mcpserver

import (
	"encoding/json"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/jsontypes"
)

// An independent validator, given the schema, must judge each input as the gateway does.
func TestSchemaAgreesWithTheGateway(t *testing.T) {
	signatures, err := effc.ParseSignatures("types.effc", []byte(`
		enum class Size { S, L }
		sealed interface Shape
		data class Square(val side: Int) : Shape
		data object Point : Shape
		data class Größe(val name: String, val parts: List<Größe>, val square: Square?)
		effect e {
			fun f(n: Int, flag: Boolean = true, real: Double?, letter: Char?, any: Json?, shape: Shape?, tree: Größe?,
				bySize: Map<Size, Int>?, byNumber: Map<Int, Json>?, tags: Set<String?>?)
		}`))
	if err != nil {
		t.Fatal(err)
	}
	params, types := signatures[0].Operations[0].Params, signatures[0].Types
	text, _ := json.Marshal(inputSchema(params, types))
	validator, err := jsontypes.NewValidator(string(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	for valid, members := range map[bool][]string{
		true: {
			`"flag": false`, `"real": 1`, `"real": null`, `"letter": "😀"`, `"any": [{}]`, `"shape": {"type": "Point"}`,
			`"shape": {"side": 2, "type": "Square"}`, `"tree": {"name": "", "parts": [{"name": "", "parts": [], "square": {"side": 1}}]}`,
			`"bySize": {"S": 1}`, `"byNumber": {"-3": null}`, `"tags": ["a", null]`,
		},
		false: {
			`"other": 1`, `"flag": null`, `"real": "1"`, `"letter": "ab"`, `"shape": {"side": 2}`, `"shape": {"type": "Square"}`,
			`"tree": {"name": "", "parts": [{"name": 1, "parts": []}]}`, `"bySize": {"M": 1}`, `"bySize": {"S": 1.5}`,
			`"byNumber": {"03": 1}`, `"tags": [1]`,
		},
	} {
		for _, member := range members {
			input := []byte(`{"n": 9007199254740993, ` + member + "}")
			bySchema, byGateway := validator.Check(input), effects.NewSchema(types).CheckInput(input, params)
			if (bySchema == nil) != valid || (byGateway == nil) != valid {
				t.Errorf("%s: the schema says %v, and the gateway %v", member, bySchema, byGateway)
			}
		}
	}
	if validator.Check([]byte("{}")) == nil {
		t.Error("a required parameter may be left out")
	}
}

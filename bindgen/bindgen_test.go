package bindgen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/effc/effc/effects"
)

func withParams(names ...string) []effects.Signature {
	const doc = "*/ `x` \"y\"\n//go:generate z\r\x00\ufeff\n+build ignore\nfunc init() {}"
	op := effects.Operation{Name: "get_id", Doc: doc, Result: effects.Type{Kind: effects.Enum, Name: "E"}}
	for _, name := range names {
		op.Params = append(op.Params, effects.Field{Name: name, Doc: doc, Type: effects.Type{Kind: effects.String}, Default: []byte("\"`\"")})
	}
	twin := op
	twin.Name = "getId"
	enum := effects.Definition{Name: "E", Kind: effects.Enum, Doc: doc, Entries: []string{"a", "A", "\"", "1"}}
	return []effects.Signature{{Name: "e", Doc: doc, Operations: []effects.Operation{op, twin}, Types: []effects.Definition{enum}}}
}

func TestNamesAndDocumentationStayText(t *testing.T) {
	code, err := Generate("p", withParams("type", "Type", "名前", "2nd", "unmarshalJSON", "a b"))
	if err != nil {
		t.Fatal(err)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", code, 0)
	if err != nil {
		t.Fatal(err)
	}
	config := types.Config{Error: func(err error) {
		if !strings.Contains(err.Error(), "could not import") {
			t.Error(err)
		}
	}}
	_, _ = config.Check("p", files, []*ast.File{file}, nil) // it has reported its errors
	for _, line := range []string{"\nfunc init", "\n//go:", "\t//go:"} {
		if strings.Contains(string(code), line) {
			t.Errorf("documentation became %q:\n%s", line, code)
		}
	}
}

func TestRefusals(t *testing.T) {
	if _, err := Generate("p", withParams("a,b")); err == nil || !strings.Contains(err.Error(), `"a,b"`) {
		t.Errorf("a name that no tag can hold: %v", err)
	}
	if _, err := Generate("p; import", withParams()); err == nil {
		t.Error("a package's name was code")
	}
}

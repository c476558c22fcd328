package packed_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/grammar/packed"
	"github.com/effc/effc/grammar/syntax"
)

func TestDeclarationsComeBackAsTheyWereParsed(t *testing.T) {
	programs, _ := filepath.Glob("../../testdata/kotlin/*.kt")
	samples, _ := filepath.Glob("../../samples/effects/*.effc")
	count := 0
	for _, path := range append(programs, samples...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source := diag.NewSource(path, text)
		file, _ := grammar.Parse(source)
		for _, statement := range file.Stmts {
			if decl, isDecl := statement.(syntax.Decl); isDecl {
				count++
				if data, err := packed.Pack(decl); err != nil {
					t.Errorf("%s: %v", decl.Span(), err)
				} else if !reflect.DeepEqual(packed.Unpack(data, source), decl) {
					t.Errorf("%s: the tree has changed", decl.Span())
				}
			}
		}
	}
	if count == 0 {
		t.Fatal("no declarations")
	}
}

func TestABrokenDeclarationIsRefused(t *testing.T) {
	file, _ := grammar.Parse(diag.NewSource("broken.effc", []byte("fun f() {\n1 +* 2\n}")))
	if _, err := packed.Pack(file.Stmts[0].(syntax.Decl)); err == nil {
		t.Error("a tree with an error was packed")
	}
}

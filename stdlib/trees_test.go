package stdlib_test

import (
	"encoding/base64"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/grammar/packed"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/stdlib"
)

func parsed(t *testing.T, entry *stdlib.Entry) syntax.Decl {
	t.Helper()
	file, problems := grammar.Parse(diag.NewSource(entry.File, []byte(entry.Text)))
	if len(problems) > 0 || len(file.Stmts) != 1 {
		t.Fatalf("%s:%d is not one declaration: %v", entry.File, entry.Line, problems)
	}
	return file.Stmts[0].(syntax.Decl)
}

func TestTreesAreCurrent(t *testing.T) {
	var lines []string
	for _, entry := range stdlib.Load().All {
		tree, err := packed.Pack(parsed(t, entry))
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, stdlib.TreeKey([]byte(entry.Text))+base64.RawStdEncoding.EncodeToString(tree)+"\n")
	}
	slices.Sort(lines)
	want := strings.Join(slices.Compact(lines), "")
	if *update {
		if err := os.WriteFile("trees.txt", []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	if read(t, "trees.txt") != want {
		t.Fatal("trees.txt is out of date: run `go generate ./stdlib`")
	}
	for _, entry := range stdlib.Load().All {
		decl := parsed(t, entry)
		tree, found := stdlib.PackedTree([]byte(entry.Text))
		if !found || !reflect.DeepEqual(packed.Unpack(tree, decl.Span().Source), decl) {
			t.Errorf("%s:%d is not read back from trees.txt", entry.File, entry.Line)
		}
	}
}

func TestAnEditedDeclarationIsParsed(t *testing.T) {
	original := stdlib.Load().Names["listOf"][0]
	edited := &stdlib.Entry{Text: strings.ReplaceAll(original.Text, "listOf", "lostIf")}
	if decl, problems := edited.Parse(); len(problems) > 0 || decl.(*syntax.FunDecl).Name.Text != "lostIf" {
		t.Errorf("got %v and %v", decl, problems)
	}
}

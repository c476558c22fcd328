package guest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

// The tests of text are outside the package, so that they can import the optional ones. This is what they need of it.

var Metered = metered

// Thrown ends a throw by the runtime and gives its message, or "" if there is none.
func Thrown() string {
	if !Signalled() {
		return ""
	}
	Catch()
	return outcome.fault.message
}

// Primitives lists the exported functions of the files that match the patterns. Another package's have its name first.
func Primitives(t *testing.T, patterns ...string) (names []string) {
	t.Helper()
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern + "*.go")
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, declaration := range file.Decls {
				if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() {
					names = append(names, strings.TrimPrefix(file.Name.Name+"."+f.Name.Name, "guest."))
				}
			}
		}
	}
	return names
}

// WithShapes makes a table of shapes the running program's until the test ends.
func WithShapes(t *testing.T, table ...Shape) {
	t.Helper()
	before := shapes
	t.Cleanup(func() { shapes = before })
	shapes = table
}

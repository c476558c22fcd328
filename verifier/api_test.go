package verifier

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// exportedFunctions parses a package of the guest in full.
func exportedFunctions(t *testing.T, importPath string) (functions []*ast.FuncDecl) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("..", strings.TrimPrefix(importPath, ModulePath), "*.go"))
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil && function.Name.IsExported() {
				functions = append(functions, function)
			}
		}
	}
	return functions
}

func TestOutlineHasEveryFunctionOfTheGuest(t *testing.T) {
	for _, importPath := range Packages() {
		functions, selected := exportedFunctions(t, importPath), map[string]bool{}
		for _, function := range functions {
			selected[function.Name.Name] = true
		}
		packages, err := newAPI(os.DirFS("..")).load(token.NewFileSet(), []string{importPath}, selected)
		if err != nil {
			t.Fatal(err)
		}
		for _, function := range functions {
			found, _ := packages[importPath].Scope().Lookup(function.Name.Name).(*types.Func)
			if found == nil || found.Signature().Params().Len() != function.Type.Params.NumFields() ||
				found.Signature().Results().Len() != function.Type.Results.NumFields() {
				t.Errorf("%s.%s is outlined as %v", importPath, function.Name, found)
			}
		}
	}
}

func TestEveryLibraryOfTheGuestIsListed(t *testing.T) {
	entries, err := os.ReadDir(filepath.Join("..", "guest"))
	if err != nil {
		t.Fatal(err)
	}
	closed := []string{"internal", "jsonscan", "lean", "portable", "testdata", "wire"}
	for _, entry := range entries {
		if entry.IsDir() && slices.Contains(Packages(), GuestPath+"/"+entry.Name()) == slices.Contains(closed, entry.Name()) {
			t.Errorf("guest/%s must be either in Packages or closed to scripts", entry.Name())
		}
	}
}

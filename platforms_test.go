package effc_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Compiling the dependencies for each platform takes minutes, so only their declarations are read.
// A release compiles them all.
func TestEveryPlatformTypeChecks(t *testing.T) {
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	parse := func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
		file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && !strings.HasPrefix(name, here) {
				function.Body = nil
			}
		}
		return file, err
	}
	for _, platform := range []string{"linux/arm64", "darwin/arm64", "windows/amd64"} {
		system, architecture, _ := strings.Cut(platform, "/")
		loaded, err := packages.Load(&packages.Config{
			Context: t.Context(), Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo, ParseFile: parse,
			Env: append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0"),
		}, "./...")
		if err != nil || len(loaded) == 0 {
			t.Fatalf("%s: %d packages: %v", platform, len(loaded), err)
		}
		for _, pkg := range loaded {
			for _, fault := range pkg.Errors {
				t.Errorf("%s: %v", platform, fault)
			}
		}
	}
}

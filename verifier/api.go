package verifier

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// ModulePath is the module that the guest belongs to.
	ModulePath = "github.com/effc/effc"
	// GuestPath is the import path of the guest runtime.
	GuestPath = ModulePath + "/guest"
)

// Packages lists what a script may import: the runtime, then the libraries that are linked only when used.
func Packages() []string {
	return []string{GuestPath, GuestPath + "/decimal", GuestPath + "/digest", GuestPath + "/elementary", GuestPath + "/regex"}
}

// api gives the outline of each package that a script may import.
//
// Parsing the whole runtime would take longer than verifying a small script, and a generated summary could go stale.
// So the source is cut at the lines that begin a declaration, which gofmt makes reliable, and only its types,
// its constants and the functions that the script names are parsed.
type api map[string]func() (*outline, error)

// outline holds the declarations of a package as text.
type outline struct {
	// always holds the types, constants and exported methods.
	always    []byte
	functions map[string][]byte
}

func newAPI(module fs.FS) api {
	packages := api{}
	for _, importPath := range Packages() {
		packages[importPath] = sync.OnceValues(func() (*outline, error) {
			return readOutline(module, strings.TrimPrefix(importPath, ModulePath+"/"))
		})
	}
	return packages
}

func readOutline(module fs.FS, dir string) (*outline, error) {
	entries, err := fs.ReadDir(module, dir)
	if err != nil {
		return nil, err
	}
	o := &outline{functions: map[string][]byte{}}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			source, err := fs.ReadFile(module, path.Join(dir, name))
			if err != nil {
				return nil, err
			}
			o.addFile(source)
		}
	}
	return o, nil
}

func (o *outline) addFile(source []byte) {
	start, offset := 0, 0
	for line := range bytes.Lines(source) {
		if first := line[0]; first >= 'a' && first <= 'z' && beginsDeclaration(line) {
			o.add(source[start:offset])
			start = offset
		}
		offset += len(line)
	}
	o.add(source[start:])
}

func beginsDeclaration(line []byte) bool {
	keyword, _, _ := bytes.Cut(line, []byte(" "))
	switch string(keyword) {
	case "func", "type", "const", "var":
		return true
	}
	return false
}

func (o *outline) add(declaration []byte) {
	keyword, rest, _ := bytes.Cut(declaration, []byte(" "))
	switch string(keyword) {
	case "type", "const":
		o.always = append(o.always, declaration...)
	case "func":
		isMethod := rest[0] == '('
		if isMethod {
			_, rest, _ = bytes.Cut(rest, []byte(") "))
		}
		name, _, _ := bytes.Cut(rest, []byte("("))
		if !token.IsExported(string(name)) {
			return
		}
		if isMethod {
			o.always = append(o.always, withoutBody(declaration)...)
		} else {
			o.functions[string(name)] = withoutBody(declaration)
		}
	}
}

// withoutBody drops a body that begins at the end of the first line. Any other is parsed, and then ignored.
func withoutBody(function []byte) []byte {
	first, _, _ := bytes.Cut(function, []byte("\n"))
	if header, cut := bytes.CutSuffix(first, []byte(" {")); cut {
		return slices.Concat(header, []byte("\n"))
	}
	return function
}

// loaded is the guest API as one script sees it.
type loaded map[string]*types.Package

// Import implements types.Importer.
func (l loaded) Import(importPath string) (*types.Package, error) {
	if pkg := l[importPath]; pkg != nil {
		return pkg, nil
	}
	return nil, fmt.Errorf("%s is not part of the guest API", importPath)
}

func (a api) load(files *token.FileSet, imports []string, selected map[string]bool) (loaded, error) {
	packages := loaded{}
	for _, importPath := range Packages() {
		if importPath != GuestPath && !slices.Contains(imports, importPath) {
			continue
		}
		file, err := a.parse(files, importPath, selected)
		if err != nil {
			return nil, fmt.Errorf("reading the declarations of %s: %w", importPath, err)
		}
		// What mentions another package gets the invalid type, and no value of that type is allowed.
		config := types.Config{Importer: packages, IgnoreFuncBodies: true, Sizes: sizes, Error: func(error) {}}
		packages[importPath], _ = config.Check(importPath, files, []*ast.File{file}, nil)
	}
	return packages, nil
}

func (a api) parse(files *token.FileSet, importPath string, selected map[string]bool) (*ast.File, error) {
	o, err := a[importPath]()
	if err != nil {
		return nil, err
	}
	text := []byte("package " + path.Base(importPath) + "\n")
	if importPath != GuestPath {
		text = append(text, "import \""+GuestPath+"\"\n"...)
	}
	text = append(text, o.always...)
	for name := range selected {
		text = append(text, o.functions[name]...)
	}
	file, err := parser.ParseFile(files, importPath, text, parser.SkipObjectResolution)
	if err == nil {
		ast.Inspect(file, hidePrivateStruct)
	}
	return file, err
}

// hidePrivateStruct leaves a struct that has an unexported field with no field that a script can name.
func hidePrivateStruct(node ast.Node) bool {
	structure, ok := node.(*ast.StructType)
	if ok && slices.ContainsFunc(structure.Fields.List, isPrivate) {
		// Each gets a name of its own, or one could be converted to another.
		name := ast.NewIdent("private" + strconv.Itoa(int(structure.Pos())))
		structure.Fields.List = []*ast.Field{{Names: []*ast.Ident{name}, Type: ast.NewIdent("any")}}
	}
	return !ok
}

func isPrivate(field *ast.Field) bool {
	if len(field.Names) == 0 {
		embedded, named := field.Type.(*ast.Ident)
		return !named || !embedded.IsExported()
	}
	return slices.ContainsFunc(field.Names, func(name *ast.Ident) bool { return !name.IsExported() })
}

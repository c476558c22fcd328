package typecheck

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/stdlib"
)

// packageRoots are the first names of the packages that a script may mention.
var packageRoots = []string{"kotlin", "kotlinx", "java"}

// openPackages are those that may be imported with a star.
var openPackages = []string{
	"kotlin", "kotlin.collections", "kotlin.comparisons", "kotlin.enums", "kotlin.math", "kotlin.properties", "kotlin.ranges",
	"kotlin.reflect", "kotlin.sequences", "kotlin.text", "kotlin.time", "kotlin.system", "kotlin.io.encoding", "kotlinx.coroutines",
	"java.lang", "java.math", "java.text", "java.time", "java.time.format", "java.time.temporal", "java.util", "java.util.regex",
	"java.util.concurrent.atomic", "java.util.function", "java.util.stream", "kotlin.test",
}

// staticImport brings one name of a class or a package, or with no name all of them, into scope.
type staticImport struct {
	from     *qualifier
	name, as string
}

// importEffects declares the host's effects that the script asks for.
func (c *checker) importEffects() {
	wanted := map[string]bool{}
	for _, operation := range c.host.Allowed {
		effect, _ := effects.SplitName(operation)
		wanted[effect] = c.host.AutoImport
	}
	for _, file := range c.files {
		for _, annotation := range file.Annotations {
			if annotation.Name.Text == "import" && annotation.Target == "" {
				for _, arg := range annotation.Args {
					wanted[c.importedEffect(arg)] = true
				}
			}
		}
	}
	definitions := map[string]effects.Definition{}
	for _, signature := range c.host.Signatures {
		if wanted[signature.Name] && signature.Name != "console" {
			c.declareImported(signature, definitions)
		}
	}
}

// ImportEdit adds the line that imports an effect, after any byte order mark and `#!` line.
func ImportEdit(source *diag.Source, effect string) diag.Edit {
	line := source.LineSpan(1)
	if strings.HasPrefix(line.Text(), "#!") {
		line = source.LineSpan(2)
	}
	return diag.Edit{Span: line.Before(), NewText: "@import(" + effects.QuoteAll([]string{effect}) + ")\n"}
}

func (c *checker) importedEffect(arg *syntax.Arg) string {
	literal, isString := arg.Value.(*syntax.StringLit)
	if !isString {
		c.errorf(arg.Span(), "`@import` takes the names of effects in quotes").WithHint(`write @import("name")`)
		return ""
	}
	names := c.hostEffects()
	if name := literal.Value; name != "console" && !slices.Contains(names, name) {
		c.broken[name] = true
		d := c.errorf(arg.Span(), "the host provides no effect named `%s`", name)
		if len(names) == 0 {
			d.WithHint("a contract's `handlers` provide effects; pass one with --contract")
		} else {
			c.suggest(d.WithNote("it provides: %s", strings.Join(names, ", ")), name, diag.Span{}, names)
		}
	}
	return literal.Value
}

func (c *checker) hostEffects() (names []string) {
	for _, signature := range c.host.Signatures {
		if signature.Name != "console" {
			names = append(names, signature.Name)
		}
	}
	return names
}

// declareImported declares an effect and its types. Effects share a type if they define it alike.
func (c *checker) declareImported(signature effects.Signature, definitions map[string]effects.Definition) {
	file, syntaxErrors := grammar.Parse(diag.NewSource("<"+signature.Name+">", []byte(signature.Declaration())))
	c.errors.Add(syntaxErrors...)
	shared := !slices.ContainsFunc(signature.Types, func(d effects.Definition) bool {
		earlier, defined := definitions[d.Name]
		return defined && !reflect.DeepEqual(earlier, d)
	})
	own := c.imported.child()
	for _, stmt := range file.Stmts {
		decl, isClass := stmt.(*syntax.ClassDecl)
		if isClass && shared && c.imported.names[decl.Name.Text] != nil {
			continue
		}
		if decl, isDecl := stmt.(syntax.Decl); isDecl {
			sym := c.declare(decl, own, nil)
			c.noteTools(sym, &signature)
			if c.own = append(c.own, sym); c.imported.names[sym.common().name] == nil || !isClass {
				c.imported.add(sym.common().name, sym)
			}
		}
	}
	for _, d := range signature.Types {
		if _, defined := definitions[d.Name]; !defined {
			definitions[d.Name] = d
		}
	}
}

// importName checks an import line. The library is in scope without one, so only aliases and members add anything.
func (c *checker) importName(line *syntax.Import) {
	path := line.Path
	if !line.Star {
		path = path[:len(path)-1]
	}
	from := c.importSource(path)
	if line.Star {
		c.importAll(line, from)
		return
	}
	last := line.Path[len(line.Path)-1]
	imported := staticImport{from: from, name: last.Text, as: cmp.Or(line.Alias, last).Text}
	if last.Text == "Serializable" && line.Path[0].Text == "kotlinx" || dotted(line.Path) == "kotlin.test.Test" {
		return
	}
	if from == nil || !c.isImportable(imported, line) {
		c.broken[imported.as] = true
		return
	}
	c.importPaths[imported.as] = dotted(line.Path)
	c.host.table.noteImport(last, from)
	var nested symbol
	if from.class != nil {
		nested = c.nestedType(from.class, last.Text)
	} else if from.isPackage() {
		nested = cmp.Or(firstType(c.script.names[last.Text]), c.libraryTypeNamed(last.Text, c.script))
	}
	if nested != nil && (line.Alias != nil || !from.isPackage()) {
		c.imported.add(imported.as, nested)
	}
	if line.Alias != nil || !from.isPackage() {
		c.staticImports = append(c.staticImports, imported)
	}
}

// importSource finds the class, or else the package, that a path names.
func (c *checker) importSource(path []*syntax.Name) *qualifier {
	from := &qualifier{}
	for _, name := range path {
		switch {
		case from.class != nil && name.Text == "Companion" && from.class.companion == nil:
		case from.class != nil:
			from = c.qualifierFor(c.nestedType(from.class, name.Text), name, false)
		default:
			from = c.qualifierFor(c.lookupType(name.Text, c.script), name, true)
		}
		if from == nil {
			c.errorf(name.Span(), "there is nothing named `%s` to import from", name.Text)
			return nil
		}
	}
	return from
}

func dotted(path []*syntax.Name) string {
	names := make([]string, len(path))
	for i, name := range path {
		names[i] = name.Text
	}
	return strings.Join(names, ".")
}

func (c *checker) importAll(line *syntax.Import, from *qualifier) {
	switch path := dotted(line.Path); {
	case from == nil:
	case !from.isPackage():
		c.staticImports = append(c.staticImports, staticImport{from: from})
		if from.class != nil {
			for name, symbols := range from.class.static.names {
				if nested := firstType(symbols); nested != nil {
					c.imported.add(name, nested)
				}
			}
		}
	case !c.isOwnPackage(line.Path[0].Text, 0) && !slices.Contains(openPackages, path):
		c.errorf(line.Span(), "`%s` is not available to scripts", path).WithHint("%s", packageHint(path))
	}
}

// isOwnPackage reports whether a package line of the script has the name at a position of its path.
func (c *checker) isOwnPackage(name string, position int) bool {
	return slices.ContainsFunc(c.files, func(file *syntax.File) bool {
		return len(file.Package) > position && file.Package[position].Text == name
	})
}

// packageHint says what stands in for something that a package of the given path would have.
func packageHint(path string) string {
	for name := range strings.SplitSeq(path, ".") {
		switch name {
		case "serialization", "json", "jackson", "gson", "moshi", "klaxon":
			return jsonHint
		case "coroutines", "concurrent":
			return coroutineHint
		}
	}
	return "only the names in the library reference exist, and they need no import; " + ambientHint
}

const (
	ambientHint   = "files, the network, the clock and randomness are host effects, such as `fs`, `http`, `clock` and `random`"
	jsonHint      = "JSON needs no library or set-up: write `Json.parse(text)`, `json.decode<T>()` and `toJson(value)`"
	coroutineHint = "there are no coroutines: `async { }` and `parallelMap` overlap host calls, and waiting is the host's `clock` effect"
)

func (c *checker) isImportable(imported staticImport, line *syntax.Import) bool {
	at := line.Span()
	if !imported.from.isPackage() {
		return imported.from.class == nil || c.isSupported(imported.from.class, at, c.script)
	}
	if len(c.script.names[imported.name]) > 0 {
		return true
	}
	entries := slices.DeleteFunc(slices.Clone(c.index.Names[imported.name]), func(e *stdlib.Entry) bool { return e.Internal })
	if len(entries) == 0 && !c.index.Groups[imported.name] {
		c.errorf(at, "`%s` is not available to scripts", imported.name).WithHint("%s", packageHint(dotted(line.Path)))
		return false
	}
	named := c.libraryTypeNamed(imported.name, c.script)
	return named == nil || c.isSupported(named, at, c.script)
}

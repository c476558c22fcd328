package stdlib_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/stdlib"
)

var update = flag.Bool("update", false, "rewrite the generated files")

const (
	referencePath = "../docs/library.md"
	introduction  = `# The library

All of it is in scope without an import. [The language](language.md) lists where it differs from Kotlin's. This page is
generated from the declarations by ` + "`go test ./stdlib -run Reference -update`.\n"
)

func TestReferenceIsCurrent(t *testing.T) {
	want := reference(t)
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if read(t, referencePath) != want {
		t.Error("docs/library.md is out of date: run `go test ./stdlib -run Reference -update`")
	}
}

func reference(t *testing.T) string {
	var contents, page, unavailable strings.Builder
	file := ""
	for _, entry := range stdlib.Load().All {
		decl, problems := entry.Parse()
		if decl == nil {
			t.Fatal(problems)
		}
		if refusal := decl.Head().Annotation("Unsupported"); refusal != nil {
			hint := refusal.Args[0].Value.(*syntax.StringLit).Value
			fmt.Fprintf(&unavailable, "- `%s`: %s.\n", qualifiedName(entry), hint)
			continue
		}
		if entry.Internal {
			continue
		}
		if entry.File != file {
			file = entry.File
			title := strings.ReplaceAll(strings.TrimSuffix(file, ".effc"), "_", " ")
			fmt.Fprintf(&contents, "[%s](#%s) ·\n", title, strings.ReplaceAll(title, " ", "-"))
			fmt.Fprintf(&page, "\n## %s\n\n", strings.ToUpper(title[:1])+title[1:])
		}
		if decl.Head().Doc == "" && entry.Keyword != "typealias" {
			t.Errorf("%s:%d: %s needs a comment", entry.File, entry.Line, entry.Name)
		}
		describe(&page, entry, decl)
	}
	return introduction + "\n" + contents.String() + "[not available](#not-available)\n" + page.String() +
		"\n## Not available\n\n" + unavailable.String()
}

func qualifiedName(entry *stdlib.Entry) string {
	if len(entry.Groups) > 0 {
		return entry.Groups[0] + "." + entry.Name
	}
	return strings.TrimPrefix(entry.Receiver+"."+entry.Name, ".")
}

func describe(page *strings.Builder, entry *stdlib.Entry, decl syntax.Decl) {
	line := "- `" + signature(decl) + "`"
	if len(entry.Groups) > 0 {
		line += " on `" + strings.Join(entry.Groups, "`, `") + "`"
	}
	if doc := decl.Head().Doc; doc != "" {
		line += ": " + strings.Join(strings.Fields(doc), " ")
	}
	page.WriteString(line + "\n")
	for _, member := range membersOf(decl) {
		fmt.Fprintf(page, "  - `%s`\n", member)
	}
}

func membersOf(decl syntax.Decl) (members []string) {
	switch decl := decl.(type) {
	case *syntax.EffectDecl:
		for _, operation := range decl.Operations {
			members = append(members, signature(operation))
		}
	case *syntax.ClassDecl:
		var entries []string
		for _, entry := range decl.Entries {
			entries = append(entries, entry.Name.Text)
		}
		if entries != nil {
			members = append(members, strings.Join(entries, ", "))
		}
		for _, member := range decl.Members {
			_, isInit := member.(*syntax.InitDecl)
			if text := signature(member); !isInit && !member.Head().Has(syntax.ModPrivate|syntax.ModInternal|syntax.ModOverride) && !strings.Contains(text, "`") {
				members = append(members, text)
			}
		}
	}
	return members
}

// machinery matches what says how a declaration is made, and not how it is used.
var machinery = regexp.MustCompile(`(?s)/\*.*?\*/|@\w+(\("[^)]*"\))?|\b(external|inline|noinline|crossinline) |\b(private|internal) va[lr] `)

// signature is a declaration's text up to its body.
func signature(decl syntax.Decl) string {
	span := decl.Span()
	switch decl := decl.(type) {
	case *syntax.FunDecl:
		if decl.Block != nil {
			span.End = decl.Block.Span().Start
		} else if decl.Expr != nil {
			span.End = span.Start + strings.LastIndex(span.Text()[:decl.Expr.Span().Start-span.Start], "=")
		}
	case *syntax.PropertyDecl:
		if span.End = decl.Name.Span().End; decl.Type != nil {
			span.End = decl.Type.Span().End
		}
	case *syntax.ClassDecl, *syntax.EffectDecl, *syntax.ConstructorDecl:
		if body := strings.Index(span.Text(), " {"); body >= 0 {
			span.End = span.Start + body
		}
	}
	return strings.Join(strings.Fields(machinery.ReplaceAllString(span.Text(), "")), " ")
}

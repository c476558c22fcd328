// Package stdlib holds the library that is written in the language.
//
// A script pays only for what it uses, so the files are not parsed whole. They are indexed by their layout: each
// top-level declaration starts at column 0 after a blank line. A declaration is read when a script first names it,
// from the trees that the parser has made beforehand (trees.go).
package stdlib

import (
	"embed"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/grammar/packed"
	"github.com/effc/effc/grammar/syntax"
)

//go:embed *.effc
var files embed.FS

// Entry is a top-level declaration.
type Entry struct {
	Heading
	File string
	Line int
	Text string

	once   sync.Once
	decl   syntax.Decl
	errors diag.List
}

// Index finds entries by name.
type Index struct {
	// All holds the entries in the order of their files.
	All []*Entry
	// Names holds the entries by name. One that is marked @Static("Int") is under "Int.name".
	Names map[string][]*Entry
	// Groups holds the arguments of @Static.
	Groups map[string]bool
}

// Load returns the library's index, which must not be changed.
var Load = sync.OnceValue(func() *Index {
	index := &Index{Names: make(map[string][]*Entry, 2048), Groups: map[string]bool{}}
	// The files are compiled in, so reading them cannot fail.
	names, _ := fs.Glob(files, "*.effc")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		// Nothing else has this copy, and a second would cost a fifth of the time.
		index.addFile(name, unsafe.String(unsafe.SliceData(text), len(text)))
	}
	return index
})

func (index *Index) addFile(file, text string) {
	for line := 1; text != ""; {
		chunk := text[:declarationLength(text)]
		if entry := (&Entry{Heading: headingOf(chunk), File: file, Line: line, Text: chunk}); entry.Name != "" {
			index.All = append(index.All, entry)
			if len(entry.Groups) == 0 {
				index.Names[entry.Name] = append(index.Names[entry.Name], entry)
			}
			for _, group := range entry.Groups {
				index.Groups[group] = true
				index.Names[group+"."+entry.Name] = append(index.Names[group+"."+entry.Name], entry)
			}
		}
		line += strings.Count(chunk, "\n")
		text = text[len(chunk):]
	}
}

func declarationLength(text string) int {
	for end := 0; ; {
		gap := strings.Index(text[end:], "\n\n")
		if end += gap + 2; gap < 0 || end == len(text) {
			return len(text)
		}
		if text[end] != ' ' && text[end] != '}' {
			return end
		}
	}
}

// Parse returns the declaration, or nil and the reasons why the entry is not one.
func (e *Entry) Parse() (syntax.Decl, diag.List) {
	e.once.Do(func() {
		source := diag.NewSource("stdlib/"+e.File+"+"+strconv.Itoa(e.Line-1), []byte(e.Text))
		if tree, found := packedTree(source.Text); found {
			e.decl = packed.Unpack(tree, source)
			return
		}
		var file *syntax.File
		if file, e.errors = grammar.Parse(source); e.errors.HasErrors() {
			return
		}
		if len(file.Stmts) == 1 {
			e.decl, _ = file.Stmts[0].(syntax.Decl)
		}
		if e.decl == nil {
			e.errors.Errorf(source.Span(0, 0), "declarations of the library must be separated by blank lines")
		}
	})
	return e.decl, slices.Clone(e.errors)
}

// Package syntax is the tree that the parser builds: plain structs, each with its span.
//
// Every Expr and every Decl is also a Stmt, so a block is one list. A field is never nil unless its comment
// says so: where the source is broken the tree holds a BadExpr or BadType, whose error is already reported.
// Parentheses leave no node. Trees are not changed after parsing, and may be shared between goroutines.
package syntax

import "github.com/effc/effc/diag"

// Node is any part of the tree.
type Node interface {
	Span() diag.Span
}

// Stmt is a statement: an Expr, a Decl, *Assign, *For, *While or *DoWhile.
type Stmt interface {
	Node
	stmt()
}

// Expr is an expression.
type Expr interface {
	Stmt
	expr()
}

// Decl is a declaration.
type Decl interface {
	Stmt
	// Head returns what precedes the declaration's keyword.
	Head() *Header
}

// Type is a type as it is written.
type Type interface {
	Node
	typ()
}

// At is embedded in every node and gives its place.
type At struct {
	Range diag.Span
}

// Span returns the node's source range.
func (a At) Span() diag.Span { return a.Range }

// File is one parsed source.
type File struct {
	At
	// Annotations holds each `@import(...)` and `@file:Name(...)`.
	Annotations []*Annotation
	Package     []*Name
	Imports     []*Import
	Stmts       []Stmt
	// Broken holds the names declared by statements that were too broken to keep. A use of one deserves no
	// further error.
	Broken []*Name
}

// Import is `import a.b.C`, `import a.b.*` or `import a.b.C as D`.
type Import struct {
	At
	Path  []*Name
	Star  bool
	Alias *Name // or nil
}

// Name is an identifier, without its backticks. As an expression it refers to whatever has that name.
type Name struct {
	At
	Text string
}

// Annotation is `@Name(args)` or `@target:Name(args)`.
type Annotation struct {
	At
	Target string // "file", "get", ... or ""
	Name   *Name  // a qualified name keeps its dots
	Args   []*Arg
}

// Header is the doc comment, annotations and modifiers of a declaration.
type Header struct {
	// Doc is the text of the preceding /** */ comment, without its delimiters and leading stars.
	Doc         string
	Annotations []*Annotation
	Modifiers   Modifiers
}

// Head returns h.
func (h *Header) Head() *Header { return h }

// Has reports whether any of the modifiers is present.
func (h *Header) Has(modifiers Modifiers) bool { return h.Modifiers&modifiers != 0 }

// Annotation returns the first annotation with that name, or nil.
func (h *Header) Annotation(name string) *Annotation {
	for _, annotation := range h.Annotations {
		if annotation.Name.Text == name {
			return annotation
		}
	}
	return nil
}

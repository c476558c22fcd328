// Package verifier proves that a Go file is safe to link into a guest. It trusts nothing about where the file came from.
//
// The proof has three stages, each a list of what is allowed. The syntax is checked first, which also keeps from
// go/types the shapes that make it slow. The file is then typed against declarations cut from the guest's own source.
// Last, go/ssa reduces each function to instructions: every one must do bounded work on permitted types, and every
// cycle and call must have paid fuel. docs/verifier.md states the rules, and what they leave to the other walls.
package verifier

import (
	"bytes"
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io/fs"
	"slices"

	"github.com/effc/effc/effects"
)

const (
	// FileName is what errors call the verified file.
	FileName = "script.go"
	// Language is the version of Go that the file is judged as, and so must be compiled as.
	Language = "go1.26"
	// MaxSource bounds the size of the file in bytes.
	MaxSource = 32 << 20
)

// Verifier judges Go against one version of the guest API. It is safe for concurrent use.
type Verifier struct{ api api }

// New returns a verifier for the guest whose source is in the directory "guest" of module. It reads nothing yet.
func New(module fs.FS) *Verifier { return &Verifier{newAPI(module)} }

// Proof is a Go file that has passed the verifier, with the manifest that it keeps to. It shares no memory with callers.
type Proof struct {
	verifier *Verifier
	source   []byte
	manifest []byte
	imports  []string
}

// Source returns the bytes that were verified.
func (p *Proof) Source() []byte { return bytes.Clone(p.source) }

// Manifest returns the manifest that the source was verified against.
func (p *Proof) Manifest() (*effects.Manifest, error) {
	manifest := new(effects.Manifest)
	return manifest, json.Unmarshal(p.manifest, manifest)
}

// Imports returns the sorted paths of the guest packages that the source imports.
func (p *Proof) Imports() []string { return slices.Clone(p.imports) }

// Made reports whether the proof is this verifier's, and so holds for its guest API.
func (v *Verifier) Made(p *Proof) bool { return p != nil && p.verifier == v }

// Verify proves that source keeps to the rules and to the manifest. A refusal is an *Error.
func (v *Verifier) Verify(source []byte, manifest *effects.Manifest) (*Proof, error) {
	if len(source) > MaxSource {
		return nil, refusal(RuleSize, "the file has %d bytes, and the limit is %d", len(source), MaxSource)
	}
	if manifest == nil {
		return nil, refusal(RuleManifest, "there is no manifest")
	}
	encoded, err := json.Marshal(manifest)
	if err := errors.Join(err, manifest.Validate()); err != nil {
		return nil, refusal(RuleManifest, "the manifest is not valid: %v", err)
	}
	proof := &Proof{verifier: v, source: bytes.Clone(source), manifest: encoded}
	s := &script{files: token.NewFileSet(), granted: map[string]bool{}}
	for _, operation := range manifest.Effects {
		s.granted[operation] = true
	}
	if err := s.prove(proof.source, v.api); err != nil {
		return nil, err
	}
	slices.Sort(s.imports)
	proof.imports = slices.Compact(s.imports)
	return proof, nil
}

// script is the file under judgement, and what is known about it so far.
type script struct {
	granted map[string]bool

	files   *token.FileSet
	syntax  *ast.File
	imports []string
	// selected holds each name that follows a dot, and so may be part of the guest API.
	selected map[string]bool

	pkg  *types.Package
	info *types.Info
	// staticBytes sums the variables and tables that exist before the script starts.
	staticBytes int64
}

func (s *script) prove(source []byte, guest api) (err error) {
	// The input is hostile, and the libraries below were not written for that.
	defer func() {
		if problem := recover(); problem != nil {
			err = refusal(RuleGo, "the file could not be analysed: %v", problem)
		}
	}()
	if err := s.parse(source); err != nil {
		return err
	}
	if err := s.checkSyntax(); err != nil {
		return err
	}
	if err := s.checkTypes(guest); err != nil {
		return err
	}
	return s.checkFunctions()
}

func (s *script) parse(source []byte) (err error) {
	s.syntax, err = parser.ParseFile(s.files, FileName, source, parser.ParseComments|parser.SkipObjectResolution)
	var list scanner.ErrorList
	if errors.As(err, &list) {
		return s.refuse(s.syntax.FileStart+token.Pos(list[0].Pos.Offset), RuleGo, "%s", list[0].Msg)
	}
	return err
}

func (s *script) checkTypes(guest api) (err error) {
	importer, err := guest.load(s.files, s.imports, s.selected)
	if err != nil {
		return err
	}
	s.info = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Instances:    map[*ast.Ident]types.Instance{},
		FileVersions: map[*ast.File]string{},
	}
	config := types.Config{Importer: importer, GoVersion: Language, Sizes: sizes}
	s.pkg, err = config.Check("main", s.files, []*ast.File{s.syntax}, s.info)
	var wrong types.Error
	if errors.As(err, &wrong) {
		return s.refuse(wrong.Pos, RuleGo, "%s", wrong.Msg)
	} else if err != nil {
		return err
	}
	return s.checkEntry()
}

// entryName is the function that the trusted main calls.
const entryName = "Program"

func (s *script) checkEntry() error {
	entry, _ := s.pkg.Scope().Lookup(entryName).(*types.Func)
	if entry == nil || types.TypeString(entry.Type(), nil) != "func() *"+GuestPath+".Program" {
		return s.refuse(s.syntax.Package, RuleDeclaration, "the file must define func Program() *guest.Program")
	}
	return nil
}

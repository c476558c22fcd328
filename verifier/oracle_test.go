package verifier_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/cfg"
	"golang.org/x/tools/go/packages"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/verifier"
)

// This file judges mutants by other means than the verifier's: the runtime's types come from Go's compiler rather than
// from an outline, and control flow comes from go/cfg rather than from go/ssa.

type compiledPackages map[string]*types.Package

func (c compiledPackages) Import(path string) (*types.Package, error) {
	if c[path] == nil {
		return nil, fmt.Errorf("%s is not loaded", path)
	}
	return c[path], nil
}

var compiled = sync.OnceValues(func() (compiledPackages, error) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes},
		append(verifier.Packages(), "os", "syscall", "unsafe", verifier.GuestPath+"/wire")...)
	all := compiledPackages{}
	for _, each := range loaded {
		all[each.PkgPath] = each.Types
	}
	return all, err
})

func typeCheck(source string, info *types.Info) (*ast.File, error) {
	importer, err := compiled()
	if err != nil {
		return nil, err
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, verifier.FileName, source, parser.SkipObjectResolution)
	if err == nil {
		_, err = (&types.Config{Importer: importer}).Check("main", files, []*ast.File{file}, info)
	}
	return file, err
}

// subject is the compiler's output for one program, with the places where it can be changed.
type subject struct {
	name, source string
	manifest     *effects.Manifest

	file      *ast.File
	info      *types.Info
	program   *ast.FuncDecl
	functions []*ast.FuncDecl
	// statements and submits are those that control can reach.
	statements []ast.Stmt
	submits    []*ast.CallExpr
	charges    []charge
}

type charge struct {
	statement ast.Stmt
	graph     *cfg.CFG
}

func newSubject(name, source string, manifest *effects.Manifest) (s *subject, err error) {
	s = &subject{name: name, source: source, manifest: manifest}
	s.info = &types.Info{Uses: map[*ast.Ident]types.Object{}, Types: map[ast.Expr]types.TypeAndValue{}}
	if s.file, err = typeCheck(source, s.info); err != nil {
		return nil, err
	}
	for _, declaration := range s.file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Name.Name == "Program" {
			s.program = function
		} else if ok {
			s.addFunction(function)
		}
	}
	return s, nil
}

func (s *subject) addFunction(function *ast.FuncDecl) {
	s.functions = append(s.functions, function)
	listed := map[ast.Node]bool{}
	for node := range ast.Preorder(function) {
		if block, ok := node.(*ast.BlockStmt); ok {
			for _, statement := range block.List {
				listed[statement] = true
			}
		}
	}
	graph := cfg.New(function.Body, func(*ast.CallExpr) bool { return true })
	for _, block := range graph.Blocks {
		for _, node := range block.Nodes {
			if s.isCharge(node) {
				s.charges = append(s.charges, charge{node.(ast.Stmt), graph})
			}
			if !block.Live {
				continue
			}
			if listed[node] {
				s.statements = append(s.statements, node.(ast.Stmt))
			}
			s.submits = append(s.submits, slices.DeleteFunc(callsIn(node), func(call *ast.CallExpr) bool { return s.runtimeCallee(call) != "Submit" })...)
		}
	}
}

func callsIn(node ast.Node) (calls []*ast.CallExpr) {
	for inner := range ast.Preorder(node) {
		if call, ok := inner.(*ast.CallExpr); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

// runtimeCallee names the runtime's function or concrete method that a call is sure to reach, or is empty.
func (s *subject) runtimeCallee(call *ast.CallExpr) string {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return ""
	}
	function, ok := s.info.Uses[selector.Sel].(*types.Func)
	if !ok || function.Pkg().Path() == "main" || function.Signature().Recv() != nil && types.IsInterface(function.Signature().Recv().Type()) {
		return ""
	}
	return function.Name()
}

func (s *subject) isCharge(node ast.Node) bool {
	statement, ok := node.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := statement.X.(*ast.CallExpr)
	return ok && s.runtimeCallee(call) == "Spend"
}

func (s *subject) callsScript(node ast.Node) bool {
	return slices.ContainsFunc(callsIn(node), func(call *ast.CallExpr) bool {
		callee := s.info.Types[call.Fun]
		return !callee.IsType() && !callee.IsBuiltin() && s.runtimeCallee(call) == ""
	})
}

// paysWithout reports whether a function's other charges still come before each call, and lie on each cycle.
func (s *subject) paysWithout(dropped charge) bool {
	unpaidPart := func(block *cfg.Block) (nodes []ast.Node, whole bool) {
		i := slices.IndexFunc(block.Nodes, func(node ast.Node) bool { return node != dropped.statement && s.isCharge(node) })
		if i < 0 {
			return block.Nodes, true
		}
		return block.Nodes[:i], false
	}
	reachedUnpaid := func(starts []*cfg.Block) map[*cfg.Block]bool {
		reached := map[*cfg.Block]bool{}
		for work := slices.Clone(starts); len(work) > 0; work = work[1:] {
			if _, whole := unpaidPart(work[0]); whole && !reached[work[0]] {
				work = append(work, work[0].Succs...)
			}
			reached[work[0]] = true
		}
		return reached
	}
	for block := range reachedUnpaid(dropped.graph.Blocks[:1]) {
		if nodes, _ := unpaidPart(block); slices.ContainsFunc(nodes, s.callsScript) {
			return false
		}
	}
	// The function paid on every cycle before, so a free one must pass the dropped charge.
	return !slices.ContainsFunc(dropped.graph.Blocks, func(block *cfg.Block) bool {
		if !block.Live || !slices.Contains(block.Nodes, ast.Node(dropped.statement)) {
			return false
		}
		_, whole := unpaidPart(block)
		return whole && reachedUnpaid(block.Succs)[block]
	})
}

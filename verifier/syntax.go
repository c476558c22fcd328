package verifier

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// The libraries that analyse Go, and the compiler, are superlinear in each of these.
const (
	maxNesting    = 4000
	maxStatements = 100_000 // in one function
	maxCases      = 10_000  // in one switch
	maxMethods    = 4096    // of one type
	maxRequired   = 64      // methods of one interface
)

func (s *script) checkSyntax() error {
	if s.syntax.Name.Name != "main" {
		return s.refuse(s.syntax.Name.Pos(), RuleDeclaration, "the package must be main")
	}
	if err := s.checkImports(); err != nil {
		return err
	}
	if err := s.checkComments(); err != nil {
		return err
	}
	s.selected = map[string]bool{}
	walk := &syntaxWalk{script: s, methods: map[string]int{}}
	for _, declaration := range s.syntax.Decls {
		walk.statements = 0
		if ast.Inspect(declaration, walk.visit); walk.err != nil {
			return walk.err
		}
	}
	return s.checkWeights()
}

func (s *script) checkImports() error {
	for _, spec := range s.syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if !slices.Contains(Packages(), importPath) {
			return s.refuse(spec.Pos(), RuleImport, "the import of %q is not allowed: only the guest API is", importPath)
		}
		if spec.Name != nil && (spec.Name.Name == "." || spec.Name.Name == "_") {
			return s.refuse(spec.Pos(), RuleImport, "an import must give its package a name")
		}
		s.imports = append(s.imports, importPath)
	}
	return nil
}

// checkComments allows prose and line directives. No other directive can begin with "// ".
func (s *script) checkComments() error {
	for _, group := range s.syntax.Comments {
		for _, comment := range group.List {
			text := comment.Text
			if text != "//" && !strings.HasPrefix(text, "// ") && !strings.HasPrefix(text, "//line ") {
				return s.refuse(comment.Pos(), RuleDirective, "%.40q is not allowed: a comment must begin with \"// \" or \"//line \"", text)
			}
		}
	}
	return nil
}

// syntaxWalk visits every node, in dead code too, and stops at the first refusal.
type syntaxWalk struct {
	*script
	parents    []ast.Node
	statements int
	methods    map[string]int
	err        error
}

func (w *syntaxWalk) visit(node ast.Node) bool {
	switch {
	case w.err != nil:
		return false
	case node == nil:
		w.parents = w.parents[:len(w.parents)-1]
		return false
	}
	if _, isStatement := node.(ast.Stmt); isStatement {
		w.statements++
	}
	var refused *Error
	switch {
	case len(w.parents) > maxNesting:
		refused = refusal(RuleSize, "the code is nested more than %d levels deep", maxNesting)
	case w.statements > maxStatements:
		refused = refusal(RuleSize, "a function has more than %d statements", maxStatements)
	default:
		refused = w.check(node)
	}
	if refused != nil {
		w.err = w.locate(node.Pos(), refused)
		return false
	}
	w.parents = append(w.parents, node)
	return true
}

func (w *syntaxWalk) check(node ast.Node) *Error {
	switch node := node.(type) {
	case *ast.Ident, *ast.BasicLit, *ast.CompositeLit, *ast.KeyValueExpr, *ast.ParenExpr, *ast.StarExpr, *ast.UnaryExpr,
		*ast.BinaryExpr, *ast.CallExpr, *ast.IndexExpr, *ast.TypeAssertExpr, *ast.Field, *ast.FieldList,
		*ast.AssignStmt, *ast.IncDecStmt, *ast.ExprStmt, *ast.DeclStmt, *ast.EmptyStmt, *ast.ReturnStmt, *ast.BranchStmt,
		*ast.LabeledStmt, *ast.BlockStmt, *ast.IfStmt, *ast.ForStmt, *ast.CaseClause,
		*ast.ImportSpec, *ast.ValueSpec, *ast.Comment, *ast.CommentGroup:
		return nil
	case *ast.SelectorExpr:
		w.selected[node.Sel.Name] = true
		return nil
	case *ast.SwitchStmt:
		return checkCases(node.Body)
	case *ast.TypeSwitchStmt:
		return checkCases(node.Body)
	case *ast.GenDecl:
		return w.checkGroup(node)
	case *ast.FuncDecl:
		return w.checkFunctionHeader(node)
	case *ast.TypeSpec:
		return checkTypeSpec(node)
	case *ast.StructType, *ast.InterfaceType, *ast.FuncType, *ast.ArrayType:
		return w.checkTypeLiteral(node)
	}
	return refusal(RuleConstruct, "%s is not allowed", describeSyntax(node))
}

func checkCases(body *ast.BlockStmt) *Error {
	cases := 0
	for _, statement := range body.List {
		if clause, ok := statement.(*ast.CaseClause); ok {
			cases += len(clause.List)
		}
	}
	if cases > maxCases {
		return refusal(RuleSize, "a switch has more than %d cases", maxCases)
	}
	return nil
}

func (w *syntaxWalk) checkGroup(group *ast.GenDecl) *Error {
	switch {
	case group.Tok == token.CONST:
		// Forty constants, each twice the one before, are a terabyte string.
		return refusal(RuleDeclaration, "a constant declaration is not allowed")
	case group.Tok == token.TYPE && len(w.parents) > 0:
		return refusal(RuleDeclaration, "a type must be declared at the top level")
	}
	return nil
}

func (w *syntaxWalk) checkFunctionHeader(function *ast.FuncDecl) *Error {
	name := function.Name.Name
	switch {
	case function.Body == nil:
		return refusal(RuleDeclaration, "the function %s has no body", name)
	case function.Type.TypeParams != nil:
		return refusal(RuleDeclaration, "type parameters are not allowed")
	case name == "_", function.Recv == nil && (name == "main" || name == "init"):
		return refusal(RuleDeclaration, "a function named %s is not allowed", name)
	case function.Recv.NumFields() == 0:
		return nil
	}
	receiver := function.Recv.List[0].Type
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	owner, named := receiver.(*ast.Ident)
	if !named {
		return refusal(RuleDeclaration, "a receiver's type must be T or *T")
	}
	if w.methods[owner.Name]++; w.methods[owner.Name] > maxMethods {
		return refusal(RuleSize, "%s has more than %d methods", owner.Name, maxMethods)
	}
	return nil
}

func describeSyntax(node ast.Node) string {
	switch node.(type) {
	case *ast.GoStmt:
		return "a go statement"
	case *ast.DeferStmt:
		return "defer"
	case *ast.ChanType, *ast.SendStmt, *ast.SelectStmt:
		return "a channel"
	case *ast.MapType:
		return "a Go map"
	case *ast.RangeStmt:
		return "range"
	case *ast.FuncLit:
		return "a function literal"
	case *ast.SliceExpr:
		return "slicing"
	case *ast.Ellipsis:
		return "a variadic parameter"
	}
	return fmt.Sprintf("the construct %T", node)
}

package typecheck

import (
	"strconv"

	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// topLevelStatement is a statement outside any function, with the properties that it declares.
type topLevelStatement struct {
	syntax     syntax.Stmt
	properties []*property
}

// declareTopLevel declares all that the files declare, and returns what must run.
func (c *checker) declareTopLevel() []topLevelStatement {
	// Constants come first, as in Kotlin they need no initialising.
	var constants, statements []topLevelStatement
	for i, file := range c.files {
		c.inFile(i)
		for _, stmt := range file.Stmts {
			switch decl := stmt.(type) {
			case *syntax.DestructuringDecl:
				statements = append(statements, topLevelStatement{stmt, c.declareParts(decl)})
			case syntax.Decl:
				declared := c.declare(decl, c.script, nil)
				c.own = append(c.own, declared)
				if p, isProperty := declared.(*property); isProperty && p.global != nil && p.header.Has(syntax.ModConst) {
					constants = append(constants, topLevelStatement{stmt, []*property{p}})
				} else if isProperty && p.global != nil {
					statements = append(statements, topLevelStatement{stmt, []*property{p}})
				}
			default:
				statements = append(statements, topLevelStatement{syntax: stmt})
			}
		}
	}
	return append(constants, statements...)
}

// shareAssignedGlobals marks the top-level vars that a function or a class assigns, which any call may then change.
func (c *checker) shareAssignedGlobals() {
	for _, own := range c.own {
		var decl syntax.Node
		switch own := own.(type) {
		case *function:
			decl = own.decl
		case *class:
			if own.decl == nil {
				continue
			}
			decl = own.decl
		case *property:
			if own.global != nil && own.decl.Getter == nil && own.decl.Setter == nil {
				continue
			}
			decl = own.decl
		default:
			continue
		}
		for name := range indexAssignments(decl).offsets {
			for _, sym := range c.topLevelNamed(name) {
				if p, isProperty := sym.(*property); isProperty && c.mutables[c.placeOf(nil, p.global)] != nil {
					c.mutables[c.placeOf(nil, p.global)].shared = true
				}
			}
		}
	}
}

// declareParts makes a top-level destructuring into a hidden property, and one that reads each of its components.
func (c *checker) declareParts(decl *syntax.DestructuringDecl) []*property {
	whole := &syntax.Name{At: decl.At, Text: "destructured at " + decl.Span().String()}
	decls := []*syntax.PropertyDecl{{At: decl.At, Name: whole, Init: decl.Init}}
	for i, part := range decl.Parts {
		if part.Name != nil && part.Name.Text != "_" {
			component := &syntax.Member{At: part.At, X: whole, Name: &syntax.Name{At: part.At, Text: componentName(i)}}
			decls = append(decls, &syntax.PropertyDecl{
				At: part.At, Mutable: decl.Mutable, Name: part.Name, Type: part.Type,
				Init: &syntax.Call{At: part.At, Callee: component},
			})
		}
	}
	properties := make([]*property, len(decls))
	for i, each := range decls {
		properties[i] = c.declareProperty(each, c.script, nil)
		c.bind(c.script, properties[i])
	}
	return properties
}

func componentName(index int) string { return "component" + strconv.Itoa(index+1) }

func (c *checker) checkTopLevel(setup *ir.Func, statements []topLevelStatement) {
	if len(c.files) > 0 {
		setup.Span = c.files[0].Span()
	}
	body := &ir.Block{Node: ir.Node{Span: setup.Span, Type: c.unit}}
	for i, statement := range statements {
		for _, p := range statement.properties {
			body.Exprs = append(body.Exprs, c.initialiseAtTopLevel(p)...)
		}
		switch _, isExpr := statement.syntax.(syntax.Expr); {
		case statement.properties != nil:
		case isExpr && i == len(statements)-1:
			start := c.mark()
			last := c.lastValue(statement.syntax, nil)
			c.complete(start)
			body.Exprs = append(body.Exprs, last...)
			if t := typeOf(last[len(last)-1]); t.Class != c.unit.Class && t != c.nothing && !c.isInvalid(t) {
				body.Type = t
			}
		default:
			body.Exprs = append(body.Exprs, c.statement(statement.syntax)...)
		}
	}
	setup.Body, setup.Result = body, body.Type
}

func (c *checker) initialiseAtTopLevel(p *property) []ir.Expr {
	c.typeOfProperty(p, p.span)
	value := c.initialValue(p)
	p.awaited = false
	if value == nil {
		if !p.global.Lateinit {
			c.awaitValue(c.placeOf(nil, p.global))
		}
		return nil
	}
	c.learnDeclared(c.placeOf(nil, p.global), value, p.decl)
	return []ir.Expr{&ir.SetGlobal{Node: ir.Node{Span: p.span, Type: c.unit}, Global: p.global, Value: value}}
}

func (c *checker) findEntries(setup *ir.Func) {
	first := &ir.Entry{Name: "main", Setup: setup}
	c.program.Entries = []*ir.Entry{first}
	if c.host.Dialogue != nil {
		return
	}
	taken := map[string]bool{}
	for _, own := range c.own {
		f, isFunction := own.(*function)
		if !isFunction || !f.header.Has(syntax.ModExport) && (f.name != "main" || f.receiver != nil || c.calledAtTopLevel[f]) {
			continue
		}
		switch {
		case taken[f.name]:
			c.errorf(f.span, "there is more than one entry point named `%s`", f.name).WithHint("rename one of them")
		case f.receiver != nil || len(f.ir.TypeParams) > 0:
			c.errorf(f.span, "the entry point `%s` cannot have a receiver or type parameters", f.name)
		case f.name == "main":
			first.Func = f.ir
			c.defaultCommandLine(f)
		default:
			c.program.Entries = append(c.program.Entries, &ir.Entry{Name: f.name, Setup: setup, Func: f.ir})
		}
		taken[f.name] = true
	}
}

// defaultCommandLine lets Kotlin's main(args: Array<String>) run without input.
func (c *checker) defaultCommandLine(main *function) {
	if len(main.params) == 1 && main.params[0].Default == nil && main.params[0].Type.String() == "Array<String>" {
		main.params[0].Default = &ir.Vararg{Node: ir.Node{Span: main.span, Type: main.params[0].Type}}
	}
}

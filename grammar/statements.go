package grammar

import (
	"github.com/effc/effc/grammar/gen"
	"github.com/effc/effc/grammar/syntax"
)

func (b *builder) statements(rule gen.IStatementsContext) []syntax.Stmt {
	var stmts []syntax.Stmt
	for _, statement := range rule.AllStatement() {
		switch {
		case b.isBroken(statement):
			stmts = append(stmts, &syntax.BadExpr{At: b.at(statement)})
		case statement.Directive() != nil:
			b.directive(statement.Directive())
		default:
			stmts = append(stmts, b.statement(statement))
		}
	}
	return stmts
}

func (b *builder) statement(rule gen.IStatementContext) syntax.Stmt {
	if declaration := rule.Declaration(); declaration != nil {
		return b.declaration(declaration, b.at(rule), b.header(rule, rule.AllModifier()))
	}
	if loop := rule.Loop(); loop != nil {
		return b.loop(loop)
	}
	return b.expressionOrAssignment(rule.Expression())
}

func (b *builder) directive(rule gen.IDirectiveContext) {
	first := startOf(rule)
	if b.nesting > 0 {
		b.errorAt(first, "`%s` belongs at the top level", b.text(first)).WithHint("move it to the start of the file")
		return
	}
	path := each(rule.AllNAME(), b.name)
	switch first.kind {
	case tPackage:
		b.file.Package = path
	case tImport:
		imported := &syntax.Import{At: b.at(rule), Path: path, Star: len(rule.AllSTAR()) > 0}
		if rule.GetAlias() != nil {
			imported.Path, imported.Alias = path[:len(path)-1], path[len(path)-1]
		}
		b.file.Imports = append(b.file.Imports, imported)
	default:
		b.file.Annotations = append(b.file.Annotations, b.annotation(rule, rule.Arguments()))
	}
}

// block builds braces that are not a lambda. It returns nil for a block that is absent.
func (b *builder) block(rule gen.IBlockContext) *syntax.Block {
	if rule == nil {
		return nil
	}
	if arrow := rule.ARROW(); arrow != nil {
		b.errorAt(tokenOf(arrow.GetSymbol()), "this block takes no parameters").
			WithHint("only a lambda has `->`; to return one, write `return { x -> … }`")
	}
	return b.blockBody(rule)
}

func (b *builder) blockBody(rule gen.IBlockContext) *syntax.Block {
	place := b.at(rule)
	b.nest(place.Range)
	defer b.unnest()
	return &syntax.Block{At: place, Stmts: b.statements(rule.Statements())}
}

// leadingBlock returns the braces with which a body starts, unless they can only be a lambda.
func leadingBlock(rule gen.IBodyContext) gen.IBlockContext {
	if startOf(rule).kind != tLbrace {
		return nil
	}
	if block := rule.Expression().Primary().Block(); block.PARAMETERS() == nil {
		return block
	}
	return nil
}

// body builds what a condition, a loop or an arrow governs.
func (b *builder) body(rule gen.IBodyContext) *syntax.Block {
	if block := leadingBlock(rule); block != nil && rule.Expression().GetChildCount() == 1 {
		return b.block(block)
	}
	body := &syntax.Block{At: b.at(rule)}
	b.nest(body.Range)
	defer b.unnest()
	if loop := rule.Loop(); loop != nil {
		body.Stmts = []syntax.Stmt{b.loop(loop)}
	} else if expression := rule.Expression(); expression != nil {
		body.Stmts = []syntax.Stmt{b.expressionOrAssignment(expression)}
	}
	return body
}

func (b *builder) loop(rule gen.ILoopContext) syntax.Stmt {
	place, label := b.at(rule), b.name(rule.LOOP_LABEL())
	subject, body := b.expression(rule.Expression()), b.body(rule.Body())
	switch {
	case rule.FOR() != nil:
		return &syntax.For{At: place, Label: label, Binding: b.binding(rule.Binding()), Iterable: subject, Body: body}
	case rule.DO() != nil:
		return &syntax.DoWhile{At: place, Label: label, Body: body, Cond: subject}
	}
	return &syntax.While{At: place, Label: label, Cond: subject, Body: body}
}

package typecheck

import (
	"bytes"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/typecheck/ir"
)

// Dialogue makes a script's files the inputs of a REPL. Each sees only those before it, may declare their names again,
// prints its last value and waits for its tasks. There is no entry point but the top-level code.
type Dialogue struct {
	// Abandoned holds the indices of the inputs that failed. Nothing sees them and they do not run, but they are still
	// checked, since where they took labelled data must be followed.
	Abandoned []int `json:",omitempty"`
}

// inFile makes c.script the scope of a file's top-level declarations. Files are first entered in order.
func (c *checker) inFile(index int) {
	if c.host.Dialogue == nil {
		return
	}
	if index == len(c.inputs) {
		outer := c.script
		if slices.Contains(c.host.Dialogue.Abandoned, index-1) {
			outer = outer.parent
		}
		c.inputs = append(c.inputs, outer.child())
	}
	c.script = c.inputs[index]
}

// topLevelNamed gives all the top-level declarations of a name, hidden ones too.
func (c *checker) topLevelNamed(name string) (symbols []symbol) {
	if c.host.Dialogue == nil {
		return c.script.names[name]
	}
	for _, input := range c.inputs {
		symbols = append(symbols, input.names[name]...)
	}
	return symbols
}

func (c *checker) checkDialogue(setup *ir.Func, statements []topLevelStatement) {
	byFile := map[*diag.Source][]topLevelStatement{}
	for _, statement := range statements {
		source := statement.syntax.Span().Source
		byFile[source] = append(byFile[source], statement)
	}
	whole, startsTasks := &ir.Block{Node: ir.Node{Type: c.unit}}, false
	for i, file := range c.files {
		c.inFile(i)
		before := c.flow
		c.scope = c.script
		c.checkTopLevel(setup, byFile[file.Span().Source])
		input := setup.Body.(*ir.Block)
		if input.Type != c.unit && endsInExpression(file) {
			c.printLast(input)
		}
		if startsTasks = startsTasks || bytes.Contains(file.Span().Source.Text, []byte("async")); startsTasks {
			input.Exprs = append(input.Exprs, c.callLibrary("finishTasks", file.Span()))
		}
		if input.Type = c.unit; slices.Contains(c.host.Dialogue.Abandoned, i) {
			c.flow, whole.Exprs = before, append(whole.Exprs, c.neverRun(input))
		} else {
			whole.Exprs = append(whole.Exprs, input)
		}
	}
	whole.Span = setup.Span
	setup.Body, setup.Result = whole, c.unit
}

func endsInExpression(file *syntax.File) bool {
	_, isExpr := file.Stmts[len(file.Stmts)-1].(syntax.Expr)
	return isExpr
}

// printLast quotes text, so that "1" and 1 look different.
func (c *checker) printLast(input *ir.Block) {
	last := &input.Exprs[len(input.Exprs)-1]
	value, at := *last, spanOf(*last)
	if input.Type.Class == c.text.Class {
		value = c.callLibrary("toJson", at, value)
	}
	*last = c.callLibrary("println", at, value)
}

// neverRun catches everything, so that analyses carry on past the input with all that it may have done before it failed.
func (c *checker) neverRun(input *ir.Block) ir.Expr {
	at := input.Span
	caught := ir.Catch{Var: &ir.Var{Span: at, Type: c.throwable()}, Body: c.constant(at, ir.Unit{})}
	return &ir.If{Node: input.Node, Cond: c.constant(at, false), Then: &ir.Try{Node: input.Node, Body: input, Catches: []ir.Catch{caught}}}
}

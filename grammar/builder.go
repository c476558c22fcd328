package grammar

import (
	"bytes"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/gen"
	"github.com/effc/effc/grammar/syntax"
)

// builder makes the syntax tree from the parse tree, and reports what the grammar is too loose to refuse.
type builder struct {
	*input
	parseTree
	file    *syntax.File
	nesting int
	// chain is the number of links on the longest path through what has been built of the current expression.
	chain int
}

func (in *input) build(tree parseTree) *syntax.File {
	b := &builder{input: in, parseTree: tree, file: &syntax.File{At: at(in.source.Span(0, len(in.source.Text)))}}
	b.file.Stmts = b.statements(tree.root.Statements())
	return b.file
}

func at(span diag.Span) syntax.At { return syntax.At{Range: span} }

func between(first, last syntax.Node) syntax.At { return at(first.Span().To(last.Span())) }

func (b *builder) at(rule antlr.ParserRuleContext) syntax.At {
	start := startOf(rule).start
	return at(b.source.Span(start, max(start, tokenOf(rule.GetStop()).end)))
}

// from returns the place from the start of first to the end of rule.
func (b *builder) from(first syntax.Node, rule antlr.ParserRuleContext) syntax.At {
	return between(first, b.at(rule))
}

func each[Rule, Node any](rules []Rule, build func(Rule) Node) []Node {
	if len(rules) == 0 {
		return nil
	}
	nodes := make([]Node, len(rules))
	for i, rule := range rules {
		nodes[i] = build(rule)
	}
	return nodes
}

func (b *builder) nest(span diag.Span) {
	if b.nesting++; b.nesting > MaxNesting {
		refuseNesting(span)
	}
}

func (b *builder) unnest() { b.nesting-- }

// name returns nil for a name that is absent.
func (b *builder) name(node antlr.TerminalNode) *syntax.Name {
	if node == nil {
		return nil
	}
	return b.nameOf(tokenOf(node.GetSymbol()))
}

// nameOf also serves labels, whose `@` it drops.
func (b *builder) nameOf(t *token) *syntax.Name {
	text := b.bytes(t)
	if t.is(tLabel, tLoopLabel, tAtLabel) {
		text = bytes.Trim(text, "@")
	}
	if bytes.Contains(text, []byte("${")) {
		b.errorAt(t, "backticks quote a name, not a string").WithHint("write a template in double quotes")
	}
	return &syntax.Name{At: at(b.span(t)), Text: string(bytes.Trim(text, "`"))}
}

// isBroken reports whether an item has a syntax error, and if so records the names that it would have declared.
func (b *builder) isBroken(rule antlr.ParserRuleContext) bool {
	tokens, broken := b.broken[rule]
	if broken {
		b.file.Broken = append(b.file.Broken, each(b.declaredNames(tokens), b.nameOf)...)
	}
	return broken
}

// declaredNames guesses what a broken item declares: its names up to the first sign of a type or a body.
func (b *builder) declaredNames(tokens []token) []*token {
	var names []*token
	// Two names in a row, as in `let x` or `int x`, declare in another language.
	declares := tokens[1].kind == tName && tokens[2].kind == tName
	for i := range tokens {
		switch t := &tokens[i]; t.kind {
		case tFun, tVal, tVar, tClass, tInterface, tObject, tTypealias, tEffect:
			declares = true
		case tName, tArgumentName:
			if declares && i > 1 {
				names = append(names, t)
			}
		case tAssign, tLbrace, tBodyOpen:
			return names
		case tLparen:
			if len(names) > 0 && tokens[i-1].kind == tName {
				return names
			}
		}
	}
	return names
}

// header reads the modifiers of the item, parameter, accessor or entry that rule is.
func (b *builder) header(rule antlr.ParserRuleContext, modifiers []gen.IModifierContext) syntax.Header {
	header := syntax.Header{Doc: b.docText(startOf(rule).doc)}
	for _, modifier := range modifiers {
		t := startOf(modifier)
		if header.Doc == "" {
			header.Doc = b.docText(t.doc)
		}
		if t.kind != tModifier {
			header.Annotations = append(header.Annotations, b.annotation(modifier, modifier.Arguments()))
			continue
		}
		flag := syntax.ModifierNamed(b.text(t))
		if header.Has(flag) {
			b.errorAt(t, "`%s` is repeated", flag).WithHint("remove one")
		}
		header.Modifiers |= flag
	}
	return header
}

func (b *builder) docText(start int) string {
	if start == 0 {
		return ""
	}
	comment, _, _ := bytes.Cut(b.source.Text[start:], []byte("*/"))
	lines := strings.Split(unixLines(string(comment)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "*"))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func splitAnnotation(text string) (target, name string) {
	if target, name, found := strings.Cut(text[1:], ":"); found {
		return target, name
	}
	return "", text[1:]
}

func (b *builder) annotation(rule antlr.ParserRuleContext, arguments gen.IArgumentsContext) *syntax.Annotation {
	t := startOf(rule)
	target, name := splitAnnotation(b.text(t))
	return &syntax.Annotation{
		At:     b.at(rule),
		Target: target,
		Name:   &syntax.Name{At: at(b.source.Span(t.end-len(name), t.end)), Text: name},
		Args:   b.arguments(arguments),
	}
}

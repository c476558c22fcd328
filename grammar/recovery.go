package grammar

import (
	"github.com/antlr4-go/antlr/v4"

	"github.com/effc/effc/grammar/gen"
)

// stream feeds filtered tokens to the generated parser.
type stream struct {
	antlr.TokenStream // nil: the parser calls only the methods below

	tokens []token
	index  int
	// While failing, the stream shows a token that nothing matches, so that every rule up to the item gives up.
	failing bool
	bad     token
}

func (s *stream) at(k int) *token {
	if s.failing {
		return &s.bad
	}
	if k > 0 {
		k--
	}
	return &s.tokens[min(max(s.index+k, 0), len(s.tokens)-1)]
}

func (s *stream) LT(k int) antlr.Token      { return s.at(k) }
func (s *stream) LA(k int) int              { return s.at(k).kind }
func (s *stream) Get(index int) antlr.Token { return &s.tokens[min(index, len(s.tokens)-1)] }
func (s *stream) Consume()                  { s.index++ }
func (s *stream) Index() int                { return s.index }
func (s *stream) Seek(index int)            { s.index = index }
func (s *stream) Mark() int                 { return 0 }
func (s *stream) Release(int)               {}

// recovery reports the first error in an item, and resumes after the item's END.
type recovery struct {
	*antlr.DefaultErrorStrategy
	antlr.BaseParseTreeListener
	*input
	stream *stream
	depth  int
	broken map[antlr.ParserRuleContext][]token
}

// parseTree is what the generated parser makes of a source.
type parseTree struct {
	root gen.IFileContext
	// broken holds the tokens of each item that has an error. Nothing inside such an item may be read.
	broken map[antlr.ParserRuleContext][]token
}

func (in *input) parse(tokens []token) parseTree {
	r := &recovery{
		DefaultErrorStrategy: antlr.NewDefaultErrorStrategy(),
		input:                in,
		stream:               &stream{tokens: tokens, bad: token{kind: tBad}},
		broken:               map[antlr.ParserRuleContext][]token{},
	}
	parser := gen.NewEffcParser(r.stream)
	parser.RemoveErrorListeners()
	parser.SetErrorHandler(r)
	parser.AddParseListener(r)
	parser.Interpreter.SetPredictionMode(antlr.PredictionModeSLL)
	return parseTree{root: parser.File(), broken: r.broken}
}

func (r *recovery) EnterEveryRule(antlr.ParserRuleContext) {
	if r.depth++; r.depth > maxRuleDepth {
		refuseChain(r.span(r.stream.at(1)))
	}
}

func (r *recovery) ExitEveryRule(antlr.ParserRuleContext) { r.depth-- }

func (r *recovery) Sync(antlr.Parser) {}

func (r *recovery) RecoverInline(parser antlr.Parser) antlr.Token {
	parser.SetError(antlr.NewInputMisMatchException(parser))
	r.ReportError(parser, nil)
	return nil
}

func (r *recovery) ReportError(parser antlr.Parser, _ antlr.RecognitionException) {
	if !r.stream.failing {
		r.mistakeAt(parser, r.stream).report()
		r.stream.failing = true
	}
}

func (r *recovery) Recover(parser antlr.Parser, _ antlr.RecognitionException) {
	rule := parser.GetParserRuleContext()
	if !isItem(rule) {
		return
	}
	s, end := r.stream, startOf(rule).partner
	r.broken[rule] = s.tokens[s.tokens[end].partner : end+1]
	s.index, s.failing = end+1, false
}

func isItem(rule antlr.ParserRuleContext) bool {
	switch rule.(type) {
	case *gen.StatementContext, *gen.MemberContext, *gen.WhenEntryContext, *gen.ClauseContext:
		return true
	}
	return false
}

func tokenOf(t antlr.Token) *token {
	own, _ := t.(*token)
	return own
}

func startOf(rule antlr.ParserRuleContext) *token { return tokenOf(rule.GetStart()) }

func parentOf(rule antlr.ParserRuleContext) antlr.ParserRuleContext {
	parent, _ := rule.GetParent().(antlr.ParserRuleContext)
	return parent
}

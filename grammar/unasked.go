package grammar

import "github.com/antlr4-go/antlr/v4"

// unasked has the methods of antlr.Token that the parser never calls. An embedded nil interface would do, but it would
// put a pointer in every token, for the collector to scan.
type unasked struct{}

func (unasked) GetSource() *antlr.TokenSourceCharStreamPair { return nil }
func (unasked) GetChannel() int                             { return 0 }
func (unasked) GetStart() int                               { return 0 }
func (unasked) GetStop() int                                { return 0 }
func (unasked) GetLine() int                                { return 0 }
func (unasked) GetColumn() int                              { return 0 }
func (unasked) GetText() string                             { return "" }
func (unasked) SetText(string)                              {}
func (unasked) GetTokenIndex() int                          { return 0 }
func (unasked) SetTokenIndex(int)                           {}
func (unasked) GetTokenSource() antlr.TokenSource           { return nil }
func (unasked) GetInputStream() antlr.CharStream            { return nil }
func (unasked) String() string                              { return "" }

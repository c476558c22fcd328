package assist

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/typecheck"
)

// Suggestion is one thing that could be written at the cursor.
type Suggestion struct {
	typecheck.Symbol
	// Text is what to write.
	Text string
	// Overloads counts the further declarations of the name.
	Overloads int
	Keyword   bool
	// Forbidden is set on an operation that the contract does not allow.
	Forbidden bool
	// Import, if it is not nil, adds the line that the script then needs.
	Import *diag.Edit
}

var keywords = []string{
	"val", "var", "fun", "if", "else", "when", "for", "while", "return", "break", "continue", "try", "catch", "finally", "throw", "true",
	"false", "null", "this", "class", "data", "enum", "sealed", "interface", "object", "typealias", "effect", "handle", "with", "mask",
	"without", "uses", "export", "override", "private",
}

// Complete lists what could be written at an offset, likeliest first, and the start of a word that each would replace.
// The list is not filtered by that word.
func (s Script) Complete(source *diag.Source, offset int) (replaced diag.Span, suggestions []Suggestion) {
	word := wordAt(source, offset)
	replaced = source.Span(word.Start, offset)
	if strings.HasPrefix(word.Text(), "`") {
		replaced = word
	}
	before := source.Text[:word.Start]
	if ending := grammar.EndingOf(before); ending.InString && !bytes.HasSuffix(before, []byte("$")) {
		return s.completeImport(source, ending, offset)
	} else if first, _ := utf8.DecodeRuneInString(word.Text()); ending.InComment || unicode.IsDigit(first) {
		return replaced, nil
	}
	if isAnnotation(before) {
		return replaced, annotations()
	}
	// Effects are offered before they are imported.
	everything := s
	everything.Host.AutoImport = true
	outlook := everything.outlook(word, typecheck.Placeholder, func(o typecheck.Outlook) bool { return o.Names != nil })
	suggestions = slices.Concat(argumentNames(outlook.Call), s.suggest(outlook.Names, source))
	if outlook.Bare {
		for _, keyword := range keywords {
			suggestions = append(suggestions, Suggestion{Symbol: typecheck.Symbol{Name: keyword}, Text: keyword, Keyword: true})
		}
	}
	return replaced, suggestions
}

// isAnnotation tells the @ of an annotation from that of a label, which follows a word.
func isAnnotation(before []byte) bool {
	rest, isMarked := bytes.CutSuffix(before, []byte("@"))
	last, _ := utf8.DecodeLastRune(rest)
	return isMarked && !isInName(last) && last != '`'
}

func annotations() []Suggestion {
	return []Suggestion{
		{Symbol: typecheck.Symbol{Name: "import", Doc: "Lets the script use an effect of the host's."}, Text: "import", Keyword: true},
		{Symbol: typecheck.Symbol{Name: "Test", Doc: "Marks a function for `effc test`."}, Text: "Test", Keyword: true},
	}
}

func isInName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordAt finds the name around an offset, which may be empty, or in backticks that are not yet closed.
func wordAt(source *diag.Source, offset int) diag.Span {
	line := source.LineSpan(source.Line(offset))
	before, after := source.Text[min(line.Start, offset):offset], source.Text[offset:max(line.End, offset)]
	start := offset - len(before) + len(bytes.TrimRightFunc(before, isInName))
	if bytes.Count(before, []byte("`"))%2 == 1 {
		if tick := offset - len(before) + bytes.LastIndexByte(before, '`'); !grammar.EndingOf(source.Text[:tick]).InString {
			if bytes.Count(after, []byte("`"))%2 == 1 {
				return source.Span(tick, offset+bytes.IndexByte(after, '`')+1)
			}
			if !bytes.ContainsAny(source.Text[tick:offset], `"'`) {
				return source.Span(tick, offset)
			}
		}
	}
	return source.Span(start, offset+len(after)-len(bytes.TrimLeftFunc(after, isInName)))
}

func (s Script) completeImport(source *diag.Source, ending grammar.Ending, offset int) (replaced diag.Span, suggestions []Suggestion) {
	replaced = source.Span(ending.Open[len(ending.Open)-1].Offset+1, offset)
	if len(ending.Open) != 2 || !bytes.HasSuffix(source.Text[:ending.Open[0].Offset], []byte("@import")) {
		return replaced, nil
	}
	for _, signature := range s.Host.Signatures {
		effect := typecheck.Symbol{Name: signature.Name, Kind: typecheck.EffectSymbol, Doc: signature.Doc}
		suggestions = append(suggestions, Suggestion{Symbol: effect, Text: signature.Name})
	}
	return replaced, suggestions
}

// argumentNames offers the parameters that a call has not yet been given.
func argumentNames(call *typecheck.OpenCall) (suggestions []Suggestion) {
	if call == nil || !call.Alone {
		return nil
	}
	taken := slices.Clone(call.Args)
	for _, overload := range call.Overloads {
		for i, param := range overload.Params {
			if byPosition := i < call.At && i < len(call.Args) && call.Args[i] == ""; !byPosition && !param.Vararg && !slices.Contains(taken, param.Name) {
				taken = append(taken, param.Name)
				named := typecheck.Symbol{Name: param.Name + " =", Declaration: param.Text, Doc: param.Doc}
				suggestions = append(suggestions, Suggestion{Symbol: named, Text: effects.Identifier(param.Name) + " = "})
			}
		}
	}
	return suggestions
}

func (s Script) suggest(symbols []typecheck.Symbol, source *diag.Source) (suggestions []Suggestion) {
	index, imported := map[string]int{}, s.imported()
	for _, symbol := range symbols {
		if i, seen := index[symbol.Name]; seen {
			if symbol.Kind == typecheck.FunctionSymbol {
				suggestions[i].Overloads++
			}
			continue
		}
		suggestion := Suggestion{Symbol: symbol, Text: effects.Identifier(symbol.Name)}
		if effect := symbol.HostEffect; effect != "" {
			suggestion.Forbidden = s.Forbids(symbol)
			if !s.Host.AutoImport && !imported[effect] {
				suggestion.Import = new(typecheck.ImportEdit(source, effect))
			}
		}
		index[symbol.Name], suggestions = len(suggestions), append(suggestions, suggestion)
	}
	slices.SortStableFunc(suggestions, func(a, b Suggestion) int { return a.remoteness() - b.remoteness() })
	return suggestions
}

// Forbids reports whether a symbol is an operation of the host's that the contract does not allow.
func (s Script) Forbids(symbol typecheck.Symbol) bool {
	return symbol.Kind == typecheck.OperationSymbol && symbol.HostEffect != "" &&
		!slices.Contains(s.Host.Allowed, effects.Qualify(symbol.HostEffect, symbol.Name))
}

func (s Suggestion) remoteness() int {
	switch {
	case s.Forbidden:
		return 2
	case s.Library, s.isComponent():
		return 1
	}
	return 0
}

// isComponent holds for the functions behind destructuring, which nobody calls by name.
func (s Suggestion) isComponent() bool {
	number, has := strings.CutPrefix(s.Name, "component")
	return has && number != "" && strings.Trim(number, "0123456789") == ""
}

var effectLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@import\s*\([^)]*\)|\beffect\s+\w+`) })

// imported holds the host's effects that the script imports, or declares by itself.
func (s Script) imported() map[string]bool {
	imported := map[string]bool{}
	for _, source := range s.Sources {
		for _, at := range effectLine().FindAllIndex(source.Text, -1) {
			if ending := grammar.EndingOf(source.Text[:at[0]]); ending.InComment || ending.InString {
				continue
			}
			for _, name := range bytes.FieldsFunc(source.Text[at[0]:at[1]], func(r rune) bool { return strings.ContainsRune("\"(), \t\r\n", r) }) {
				imported[string(name)] = true
			}
		}
	}
	return imported
}

package grammar

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/antlr4-go/antlr/v4"

	"github.com/effc/effc/grammar/gen"
	"github.com/effc/effc/grammar/syntax"
)

func (b *builder) number(t *token) syntax.Expr {
	place, text := at(b.span(t)), b.text(t)
	var literal syntax.Expr
	var err error
	if isFloating(text) {
		double := &syntax.DoubleLit{At: place}
		double.Value, err = parseDouble(text)
		literal = double
	} else {
		literal, err = parseInt(place, "", text)
	}
	switch {
	case err == nil:
		return literal
	case errors.Is(err, strconv.ErrRange):
		b.errorAt(t, "the number %s is out of range", text).
			WithHint("an Int holds up to %d and a Double up to 1.79e308; beyond that, use `BigDecimal(\"…\")`", math.MaxInt64)
	default:
		b.errorAt(t, "`%s` is not a number", text).
			WithHint("numbers look like 42, 1_000L, 0xFF, 0b101, 2.5 or 1e-3, with no leading zero; a name cannot start with a digit")
	}
	return &syntax.BadExpr{At: place}
}

func isFloating(text string) bool {
	return strings.ContainsAny(text, ".eEfF") && !strings.ContainsAny(text, "xX")
}

func parseDouble(text string) (float64, error) {
	if last := text[len(text)-1]; last == 'f' || last == 'F' {
		text = text[:len(text)-1]
	}
	return strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
}

func parseInt(place syntax.At, sign, text string) (*syntax.IntLit, error) {
	literal := &syntax.IntLit{At: place}
	text, literal.Long = strings.CutSuffix(text, "L")
	text, literal.Unsigned = strings.CutSuffix(strings.ToLower(text), "u")
	octal := len(text) > 1 && text[0] == '0' && text[1] != 'x' && text[1] != 'b'
	if octal || strings.HasSuffix(text, "_") {
		return nil, strconv.ErrSyntax
	}
	var err error
	literal.Value, err = strconv.ParseInt(sign+strings.ReplaceAll(text, "_", ""), 0, 64)
	return literal, err
}

// smallestInt returns the one literal that is in range only with its sign, if rule starts with that.
func (b *builder) smallestInt(rule gen.IExpressionContext) syntax.Expr {
	digits := startOf(rule.Primary())
	if digits.kind != tNumber || startOf(rule) == digits || rule.Postfix(0) != nil {
		return nil
	}
	prefixes := rule.AllPrefix()
	sign := startOf(prefixes[len(prefixes)-1])
	literal, err := parseInt(at(b.span(sign).To(b.span(digits))), "-", b.text(digits))
	if sign.kind != tMinus || err != nil || literal.Value != math.MinInt64 {
		return nil
	}
	return literal
}

func (b *builder) character(t *token) syntax.Expr {
	place, text := at(b.span(t)), b.text(t)
	inside, closed := strings.CutSuffix(text[1:], "'")
	if !closed || strings.Count(inside, `\`) == 1 && strings.HasSuffix(inside, `\`) {
		b.errorAt(t, "this character literal is never closed").WithHint("end it with `'`; a backslash is `'\\\\'`")
		return &syntax.BadExpr{At: place}
	}
	value := b.unescape(inside, t.start+1)
	if r, size := utf8.DecodeRuneInString(value); size > 0 && size == len(value) {
		return &syntax.CharLit{At: place, Value: r}
	}
	problem := b.errorAt(t, "single quotes hold exactly one character").WithHint("write a string in double quotes")
	if !strings.ContainsAny(inside, `"$`) {
		problem.WithEdit(place.Range, `"`+inside+`"`)
	}
	return &syntax.BadExpr{At: place}
}

func (b *builder) stringLiteral(rule gen.IStringLiteralContext) syntax.Expr {
	template := &syntax.Template{At: b.at(rule)}
	var text strings.Builder
	var place syntax.At
	flush := func() {
		if text.Len() > 0 {
			template.Parts = append(template.Parts, &syntax.StringLit{At: place, Value: text.String()})
		}
		text.Reset()
		place = syntax.At{}
	}
	for _, child := range rule.GetChildren() {
		if part := b.interpolation(child); part != nil {
			flush()
			template.Parts = append(template.Parts, part)
		} else if leaf, ok := child.(antlr.TerminalNode); ok {
			if t := tokenOf(leaf.GetSymbol()); t.is(tText, tRawText) {
				text.WriteString(b.stringText(t))
				place.Range = place.Range.To(b.span(t))
			}
		}
	}
	if template.Parts == nil {
		return &syntax.StringLit{At: template.At, Value: text.String()}
	}
	flush()
	return template
}

// interpolation returns the expression that a part of a string is, or nil.
func (b *builder) interpolation(part antlr.Tree) syntax.Expr {
	switch part := part.(type) {
	case gen.IExpressionContext:
		return b.expression(part)
	case antlr.TerminalNode:
		field := *tokenOf(part.GetSymbol())
		if field.kind != tField {
			return nil
		}
		field.start++
		if b.text(&field) == "this" {
			return &syntax.This{At: at(b.span(&field))}
		}
		return b.nameOf(&field)
	}
	return nil
}

func (b *builder) stringText(t *token) string {
	if t.kind == tRawText {
		return unixLines(b.text(t))
	}
	return b.unescape(b.text(t), t.start)
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

const (
	escapeLetters      = `tbnr'"\$`
	escapeValues       = "\t\b\n\r'\"\\$"
	unicodeEscapeBytes = len(`\u0000`)
)

// unescape decodes text, which lies at offset in the source.
func (b *builder) unescape(text string, offset int) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); {
		if text[i] != '\\' {
			out.WriteByte(text[i])
			i++
			continue
		}
		r, size := decodeEscape(text[i:])
		if r < 0 {
			b.problems.Errorf(b.source.Span(offset+i, offset+i+size), "`%s` is not an escape", text[i:i+size]).
				WithHint(`the escapes are \t \b \n \r \' \" \\ \$ and \uXXXX; in a regex, double the backslash or use """…"""`)
		}
		out.WriteRune(r)
		i += size
	}
	return out.String()
}

// decodeEscape returns a negative rune for an unknown escape. Two halves of a surrogate pair are one escape.
func decodeEscape(text string) (r rune, size int) {
	if first, ok := unicodeEscape(text); ok {
		second, _ := unicodeEscape(text[unicodeEscapeBytes:])
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, 2 * unicodeEscapeBytes
		}
		return first, unicodeEscapeBytes
	}
	letter, size := utf8.DecodeRuneInString(text[1:])
	if i := strings.IndexRune(escapeLetters, letter); i >= 0 {
		return rune(escapeValues[i]), 1 + size
	}
	return -1, 1 + size
}

func unicodeEscape(text string) (rune, bool) {
	if len(text) < unicodeEscapeBytes || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	code, err := strconv.ParseUint(text[len(`\u`):unicodeEscapeBytes], 16, 16)
	return rune(code), err == nil
}

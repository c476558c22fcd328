package effects

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// keywords are the words that need backticks as names: Kotlin's hard keywords, and those that effects add.
const keywords = " as break class continue do else false for fun if in interface is null object package return" +
	" super this throw true try typealias typeof val var when while effect resume _ "

const (
	indentStep        = "    "
	typeParameterName = "T"
)

// Declaration is the effect and its types as documented source text. The signature must be valid.
func (s Signature) Declaration() string {
	w := declarationWriter{parents: map[string][]string{}}
	for _, definition := range s.Types {
		for _, variant := range definition.Variants {
			w.parents[variant] = append(w.parents[variant], Identifier(definition.Name))
		}
	}
	for _, definition := range s.Types {
		w.definition(definition)
		w.WriteString("\n\n")
	}
	w.doc("", s.Doc)
	fmt.Fprintf(&w, "effect %s {\n", Identifier(s.Name))
	for _, operation := range s.Operations {
		w.operation(operation)
	}
	w.WriteString("}\n")
	return w.String()
}

type declarationWriter struct {
	strings.Builder
	parents map[string][]string // the sealed types of each variant
}

func (w *declarationWriter) definition(d Definition) {
	w.doc("", d.Doc)
	name := Identifier(d.Name)
	switch {
	case d.Kind == Sealed:
		fmt.Fprintf(w, "sealed interface %s", name)
	case d.Kind == Handle:
		fmt.Fprintf(w, "external class %s", name)
	case d.Kind == Enum:
		entries := make([]string, len(d.Entries))
		for i, entry := range d.Entries {
			entries[i] = Identifier(entry)
		}
		fmt.Fprintf(w, "enum class %s { %s }", name, strings.Join(entries, ", "))
	case len(d.Fields) == 0:
		fmt.Fprintf(w, "data object %s", name)
	default:
		fmt.Fprintf(w, "data class %s", name)
		w.fields("", "val ", d.Fields)
	}
	if parents := w.parents[d.Name]; len(parents) > 0 {
		fmt.Fprintf(w, " : %s", strings.Join(parents, ", "))
	}
}

func (w *declarationWriter) operation(op Operation) {
	w.doc(indentStep, op.Doc)
	w.WriteString(indentStep + "fun ")
	if op.Generic() {
		w.WriteString("<" + typeParameterName + "> ")
	}
	w.WriteString(Identifier(op.Name))
	w.fields(indentStep, "", op.WrittenParams())
	if op.Result.Kind != Unit || op.Result.Nullable {
		fmt.Fprintf(w, ": %s", op.Result)
	}
	w.WriteString("\n")
}

// fields writes a list in parentheses: on one line, unless some field has documentation to show.
func (w *declarationWriter) fields(indent, keyword string, fields []Field) {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = keyword + field.String()
	}
	if !slices.ContainsFunc(fields, func(f Field) bool { return f.Doc != "" }) {
		fmt.Fprintf(w, "(%s)", strings.Join(texts, ", "))
		return
	}
	w.WriteString("(\n")
	for i, field := range fields {
		w.doc(indent+indentStep, field.Doc)
		fmt.Fprintf(w, "%s%s%s,\n", indent, indentStep, texts[i])
	}
	fmt.Fprintf(w, "%s)", indent)
}

func (w *declarationWriter) doc(indent, text string) {
	text = strings.TrimSpace(commentText(text))
	switch {
	case text == "":
	case !strings.Contains(text, "\n"):
		fmt.Fprintf(w, "%s/** %s */\n", indent, text)
	default:
		fmt.Fprintf(w, "%s/**\n", indent)
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Fprintf(w, "%s%s\n", indent, strings.TrimRight(" * "+line, " "))
		}
		fmt.Fprintf(w, "%s */\n", indent)
	}
}

// commentText makes text unable to close a comment, open a nested one, or drive a terminal.
func commentText(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	return strings.ReplaceAll(strings.ReplaceAll(text, "*/", "* /"), "/*", "/ *")
}

// Identifier writes a name as a script does: in backticks, if it is a keyword or no plain identifier.
func Identifier(name string) string {
	plain := !strings.Contains(keywords, " "+name+" ")
	for i, r := range name {
		plain = plain && (r == '_' || unicode.IsLetter(r) || i > 0 && unicode.IsDigit(r))
	}
	if plain {
		return name
	}
	return "`" + name + "`"
}

// String writes the type as a script does.
func (t Type) String() string {
	text := string(t.Kind)
	switch t.Kind {
	case List, Set:
		text = fmt.Sprintf("%s<%s>", t.Kind, t.Elem)
	case Map:
		text = fmt.Sprintf("Map<%s, %s>", t.Key, t.Elem)
	case Record, Enum, Sealed, Handle:
		text = Identifier(t.Name)
	case TypeParameter:
		text = typeParameterName
	}
	if t.Mixed {
		text = "Number"
	}
	if t.Nullable {
		text += "?"
	}
	return text
}

// String writes the field as a parameter, with its default.
func (f Field) String() string {
	name := Identifier(f.Name)
	if value, ok := f.defaultLiteral(); ok {
		return fmt.Sprintf("%s: %s = %s", name, f.Type, value)
	}
	if f.Optional {
		f.Type.Nullable = true
		return fmt.Sprintf("%s: %s = null", name, f.Type)
	}
	return fmt.Sprintf("%s: %s", name, f.Type)
}

// NullMeansAbsent reports whether the field is declared as `T? = null`, for want of a constant default.
func (f Field) NullMeansAbsent() bool {
	if !f.Optional {
		return false
	}
	_, constant := f.defaultLiteral()
	return !constant
}

func (f Field) defaultLiteral() (string, bool) {
	if f.Default == nil {
		return "", false
	}
	return literal(f.Default, f.Type)
}

// literal writes a JSON constant as source text. Records, maps with entries, Json and bytes have no such form.
func literal(data json.RawMessage, t Type) (string, bool) {
	text := strings.TrimSpace(string(data))
	if text == "null" {
		return text, t.Nullable
	}
	switch t.Kind {
	case Boolean:
		return text, text == "true" || text == "false"
	case Int:
		n, err := strconv.ParseInt(text, 10, 64)
		if n == math.MinInt64 {
			return "Long.MIN_VALUE", err == nil
		}
		return strconv.FormatInt(n, 10), err == nil
	case Double:
		return doubleLiteral(text)
	case Char, String, Enum:
		return textLiteral(data, t)
	case List, Set:
		return listLiteral(data, t)
	case Map:
		var entries map[string]json.RawMessage
		return "emptyMap()", json.Unmarshal(data, &entries) == nil && len(entries) == 0
	}
	return "", false
}

func doubleLiteral(text string) (string, bool) {
	x, err := strconv.ParseFloat(text, 64)
	text = strconv.FormatFloat(x, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text, err == nil
}

func textLiteral(data json.RawMessage, t Type) (string, bool) {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return "", false
	}
	switch t.Kind {
	case Enum:
		return Identifier(t.Name) + "." + Identifier(text), validName(text) == nil
	case Char:
		return quote(text, '\''), true
	}
	return quote(text, '"'), true
}

func listLiteral(data json.RawMessage, t Type) (string, bool) {
	var elements []json.RawMessage
	if json.Unmarshal(data, &elements) != nil {
		return "", false
	}
	if len(elements) == 0 {
		return "empty" + string(t.Kind) + "()", true
	}
	texts := make([]string, len(elements))
	for i, element := range elements {
		var ok bool
		if texts[i], ok = literal(element, *t.Elem); !ok {
			return "", false
		}
	}
	return strings.ToLower(string(t.Kind)) + "Of(" + strings.Join(texts, ", ") + ")", true
}

func quote(text string, mark rune) string {
	var b strings.Builder
	b.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\' || r == '$':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r <= 0xFFFF && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteRune(mark)
	return b.String()
}

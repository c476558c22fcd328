package typecheck

import (
	"errors"
	resyntax "regexp/syntax"
	"slices"
	"strings"

	"github.com/effc/effc/typecheck/ir"
)

// checkPattern refuses a literal pattern, for Regex or format, that Kotlin takes and the library would throw for.
func (c *checker) checkPattern(cand *candidate, s *site) {
	f := cand.fn
	formats := f.name == "format" && f.vararg != nil
	matches := f.name == "toRegex" || f.constructs != nil && f.constructs.name == "Regex"
	if c.scope.library || !f.ir.Library || !formats && !matches {
		return
	}
	var operands []ir.Expr
	if f.receiver != nil {
		operands = append(operands, cand.extension)
	}
	for _, arg := range s.args {
		operands = append(operands, arg.value)
	}
	i := slices.IndexFunc(operands, func(e ir.Expr) bool { return e != nil && typeOf(e).Class == c.text.Class })
	if i < 0 {
		return
	}
	literal, isConst := operands[i].(*ir.Const)
	if !isConst {
		return
	}
	pattern, _ := literal.Value.(string)
	if formats {
		if conversion, hint := missingConversion(pattern); hint != "" {
			c.errorf(literal.Span, "`format` does not support `%%%c`", conversion).WithHint("%s", hint)
		}
	} else if feature, hint := backtrackingFeature(pattern); hint != "" && !mayChangeSyntax(s.args, literal) {
		c.errorf(literal.Span, "`Regex` runs in linear time and does not support %s", feature).WithHint("%s", hint)
	}
}

// missingConversion finds a conversion of java.util.Formatter that the library lacks. Without one the hint is empty.
func missingConversion(pattern string) (conversion byte, hint string) {
	for {
		_, rest, _ := strings.Cut(pattern, "%")
		if rest = strings.TrimLeft(rest, "0123456789$-#+ ,(<."); rest == "" {
			return 0, ""
		}
		switch rest[0] {
		case 't', 'T':
			return rest[0], "write `date.format(DateTimeFormatter.ofPattern(\"yyyy-MM-dd\"))`, and pass that to `%s`"
		case 'h', 'H':
			return rest[0], "pass `value.hashCode()` to `%x`"
		case 'a', 'A':
			return rest[0], "use `%e`, or pass `value.toBits()` to `%x`"
		}
		pattern = rest[1:]
	}
}

// mayChangeSyntax reports whether an argument of Regex may hold LITERAL or COMMENTS.
func mayChangeSyntax(args []*argument, pattern ir.Expr) bool {
	harmless := []string{"RegexOption.IGNORE_CASE", "RegexOption.MULTILINE", "RegexOption.DOT_MATCHES_ALL"}
	return slices.ContainsFunc(args, func(arg *argument) bool { return arg.value != pattern && !slices.Contains(harmless, arg.span.Text()) })
}

// backtrackingFeature finds lookaround or a backreference in a pattern. If it is not sure of one the hint is empty.
func backtrackingFeature(pattern string) (feature, hint string) {
	_, err := resyntax.Parse(pattern, resyntax.Perl)
	invalid, found := errors.AsType[*resyntax.Error](err)
	if !found || mayNestClasses(pattern) {
		return "", ""
	}
	startsWith := func(prefix string) bool { return strings.HasPrefix(invalid.Expr, prefix) }
	switch {
	case invalid.Code == resyntax.ErrInvalidEscape && len(invalid.Expr) == 2 && strings.ContainsAny(invalid.Expr, "123456789k"):
		return "a backreference", "capture both parts and compare them in code"
	case slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, startsWith):
		return "lookahead or lookbehind", "match the surrounding text in a group, or test it with a second Regex"
	}
	return "", ""
}

// mayNestClasses reports whether a bracket opens inside another, where Go and the JVM disagree on the end of the class.
func mayNestClasses(pattern string) bool {
	return slices.ContainsFunc(strings.Split(strings.ReplaceAll(pattern, `\]`, ""), "]"), func(part string) bool {
		return strings.Count(part, "[") > 1
	})
}

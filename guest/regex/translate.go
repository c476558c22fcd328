package regex

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/effc/effc/guest"
)

// translator rewrites the parts of the JVM's syntax that RE2 spells differently or gives another meaning.
type translator struct {
	rest string
	out  strings.Builder
	// modes holds the flags of each open group, innermost last.
	modes []mode
	// classDepth counts the open brackets. RE2 has no nested classes, so their members join the outermost.
	classDepth int
	foldsCase  bool
}

// mode holds the flags that the translation itself depends on.
type mode struct{ dotAll, comments bool }

const (
	lineBreaks      = `\n\r\x{85}\x{2028}\x{2029}`
	verticalSpace   = `\n-\r\x{85}\x{2028}\x{2029}`
	horizontalSpace = ` \t\x{A0}\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}`

	// The parser copies a table for each Unicode class, and visits every member of a range to fold its case.
	unicodeClassCost = 400
	foldedRangeCost  = 1 << 18
)

// classEscapes gives the members of the classes that are written as a backslash and a letter.
var classEscapes = map[rune]string{'s': `[:space:]`, 'S': `[:^space:]`, 'h': horizontalSpace, 'v': verticalSpace}

// posixClasses lists the \p names that stand for ASCII alone.
const posixClasses = " Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space "

var propertyNames = map[string]string{
	"Alphabetic": "L", "Letter": "L", "Digit": "Nd", "Uppercase": "Lu", "Lowercase": "Ll", "Punctuation": "P",
}

func translate(source string) (string, error) {
	t := translator{rest: source, modes: []mode{{}}}
	for t.rest != "" {
		if err := t.step(); err != nil {
			return "", err
		}
	}
	if t.classDepth > 0 {
		return "", errors.New("Unclosed character class") //nolint:staticcheck // The JVM's words.
	}
	return t.out.String(), nil
}

func (t *translator) next() rune {
	c, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return c
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

// through passes the next delimiter, or all that is left, and gives what came before.
func (t *translator) through(delimiter string) (before string) {
	before, t.rest, _ = strings.Cut(t.rest, delimiter)
	return before
}

func (t *translator) literal(c rune) {
	t.out.WriteString(`\x{` + strconv.FormatInt(int64(c), 16) + `}`)
}

func (t *translator) step() error {
	current := t.modes[len(t.modes)-1]
	switch c := t.next(); {
	case c == '\\':
		return t.escape()
	case current.comments && c == '#':
		t.through("\n")
	case current.comments && (c == ' ' || c >= '\t' && c <= '\r'):
	case c == '[':
		return t.openClass()
	case t.classDepth > 0:
		return t.classMember(c)
	case c == '(':
		return t.openGroup(current)
	case c == ')' && len(t.modes) > 1:
		t.modes = t.modes[:len(t.modes)-1]
		t.out.WriteRune(c)
	case c == '.' && !current.dotAll:
		t.out.WriteString("[^" + lineBreaks + "]")
	case c == '{' && (t.rest == "" || t.rest[0] < '0' || t.rest[0] > '9'):
		return errors.New("Illegal repetition") //nolint:staticcheck // The JVM's words.
	default:
		t.out.WriteRune(c)
	}
	return nil
}

func (t *translator) openClass() error {
	t.classDepth++
	negated := t.accept("^")
	switch {
	case t.classDepth > 1 && negated:
		return unsupported("a negated class inside another", "list the characters in one class")
	case t.classDepth > 1:
	case negated:
		t.out.WriteString("[^")
	default:
		t.out.WriteString("[")
	}
	if t.accept("]") {
		t.literal(']')
	}
	return nil
}

func (t *translator) classMember(c rune) error {
	switch {
	case c == '&' && t.accept("&"):
		return unsupported("&& in a class", "list the characters in one class")
	case c == ']':
		if t.classDepth--; t.classDepth == 0 {
			t.out.WriteRune(c)
		}
	case c == ':' || c == '^':
		t.literal(c)
	case c == '-' && t.foldsCase && t.rest != "" && (t.rest[0] >= utf8.RuneSelf || t.rest[0] == '\\'):
		guest.Pay(foldedRangeCost)
		fallthrough
	default:
		t.out.WriteRune(c)
	}
	return nil
}

func (t *translator) openGroup(inner mode) error {
	switch {
	case t.accept("?=") || t.accept("?!") || t.accept("?<=") || t.accept("?<!"):
		return unsupported("lookahead or lookbehind", "match the surrounding text in a group, or test it with a second Regex")
	case t.accept("?>"):
		return unsupported("an atomic group", "write (?: for (?>")
	case t.accept("?<"):
		t.out.WriteString("(?<" + t.through(">") + ">")
	case t.accept("?"):
		return t.flags(inner)
	default:
		t.out.WriteString("(")
	}
	t.modes = append(t.modes, inner)
	return nil
}

// flags reads the rest of (?i), which changes the open group, or of (?i:, which opens one.
func (t *translator) flags(changed mode) error {
	var settings strings.Builder
	for sign := ""; ; {
		switch c := t.next(); c {
		case ':':
			t.modes = append(t.modes, changed)
			t.out.WriteString("(?:" + settings.String())
			return nil
		case ')':
			t.modes[len(t.modes)-1] = changed
			t.out.WriteString(settings.String())
			return nil
		case '-':
			sign = "-"
		case 'x':
			changed.comments = sign == ""
		case 'u':
		case 's':
			changed.dotAll = sign == ""
			fallthrough
		case 'i', 'm':
			t.foldsCase = t.foldsCase || c == 'i'
			settings.WriteString("(?" + sign + string(c) + ")")
		default:
			return errors.New("Unknown inline modifier; i, m, s, u and x are available") //nolint:staticcheck // The JVM's words.
		}
	}
}

func (t *translator) escape() error {
	if t.rest == "" {
		return errors.New("Unescaped trailing backslash") //nolint:staticcheck // The JVM's words.
	}
	switch c := t.next(); {
	case c >= '1' && c <= '9' || c == 'k':
		return unsupported("a backreference", "capture both parts and compare them in code")
	case classEscapes[c] != "":
		t.members(classEscapes[c])
	case (c == 'H' || c == 'V') && t.classDepth == 0:
		t.members("^" + classEscapes[c|0x20])
	case c == 'R' && t.classDepth == 0:
		t.out.WriteString(`(?:\r\n|[` + verticalSpace + `])`)
	case c == 'Z' && t.classDepth == 0:
		t.out.WriteString(`(?-m:$)`)
	case c == 'p' || c == 'P':
		t.property(c)
	case c == 'Q':
		for _, quoted := range t.through(`\E`) {
			t.literal(quoted)
		}
	case c == 'u' && len(t.rest) >= 4:
		t.out.WriteString(`\x{` + t.rest[:4] + `}`)
		t.rest = t.rest[4:]
	case c == 'x' && t.accept("{"):
		t.out.WriteString(`\x{` + t.through("}") + `}`)
	case c == 'e':
		t.literal('\x1B')
	case c >= utf8.RuneSelf:
		t.literal(c)
	default:
		t.out.WriteString(`\` + string(c))
	}
	return nil
}

func (t *translator) members(class string) {
	if t.classDepth == 0 {
		class = "[" + class + "]"
	}
	t.out.WriteString(class)
}

func (t *translator) property(letter rune) {
	payForInstructions(unicodeClassCost)
	var name string
	if t.accept("{") {
		name = t.through("}")
	} else {
		name = string(t.next())
	}
	if strings.Contains(posixClasses, " "+name+" ") {
		if name = strings.ToLower(name); letter == 'P' {
			name = "^" + name
		}
		t.members("[:" + name + ":]")
		return
	}
	name = strings.TrimPrefix(name, "Is")
	if short, known := propertyNames[name]; known {
		name = short
	}
	t.out.WriteString(`\` + string(letter) + "{" + name + "}")
}

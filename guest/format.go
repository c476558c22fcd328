package guest

import "strings"

// specifier is one %[index$][flags][width][.precision]conversion of a format, as java.util.Formatter reads it.
type specifier struct {
	source     string
	index      int64 // from 1; 0 takes the next argument
	flags      string
	width      int64
	precision  int64 // -1 if there is none
	conversion byte
}

const (
	specifierCost = 40
	// largestWidth is the JVM's limit on an index, width or precision.
	largestWidth = 1<<31 - 1
)

func (s *specifier) has(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

// Format fills a java.util.Formatter pattern with arguments, in the root locale.
func Format(pattern *String, arguments *List) *String {
	var out Builder
	var next, last int64
	payScan(len(pattern.text))
	for rest := pattern.text; !Signalled(); {
		plain, _, found := strings.Cut(rest, "%")
		out.write(plain)
		if !found {
			break
		}
		spec := parseSpecifier(rest[len(plain):])
		rest = rest[len(plain)+len(spec.source):]
		switch {
		case Signalled():
			continue
		case spec.conversion == 'n':
			out.write("\n")
			continue
		case spec.conversion == '%':
			out.writePadded(CharToString('%'), spec.width, ' ', !spec.has('-'))
			continue
		case spec.has('<'):
		case spec.index > 0:
			last = spec.index
		default:
			next++
			last = next
		}
		if last < 1 || last > ListSize(arguments) {
			Raise(formatArgumentFault, "Format specifier '"+spec.source+"'")
			continue
		}
		spec.write(&out, ListGet(arguments, last-1))
	}
	return BuilderFinish(&out)
}

// parseSpecifier reads the specifier at the start of text, or raises.
func parseSpecifier(text string) specifier {
	Pay(specifierCost)
	spec := specifier{precision: -1}
	rest := text[1:]
	if index, after := leadingNumber(rest); index > 0 && strings.HasPrefix(after, "$") {
		spec.index, rest = index, after[1:]
	}
	afterFlags := strings.TrimLeft(rest, "-#+ 0,(<")
	spec.flags = rest[:len(rest)-len(afterFlags)]
	spec.width, rest = leadingNumber(afterFlags)
	if len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		spec.precision, rest = leadingNumber(rest[1:])
	}
	if rest == "" || strings.IndexByte("sSdfeEgGxXobBcCn%", rest[0]) < 0 {
		culprit := "%"
		for _, c := range rest {
			culprit = string(c)
			break
		}
		Raise(unknownConversionFault, "Conversion = '"+culprit+"'")
		return spec
	}
	spec.conversion, spec.source = rest[0], text[:len(text)-len(rest)+1]
	if problem := spec.problem(); problem != "" {
		Raise(formatFault, problem)
	}
	return spec
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func leadingNumber(text string) (n int64, rest string) {
	for text != "" && isDigit(text[0]) {
		n, text = min(n*10+int64(text[0]-'0'), largestWidth), text[1:]
	}
	return n, text
}

// problem is the JVM's message for flags that do not go together, or empty.
func (s *specifier) problem() string {
	conversion := s.conversion | 0x20
	allowed := "-<"
	switch conversion {
	case 'd', 'g':
		allowed = "-<+ 0,("
	case 'f':
		allowed = "-<+ 0,(#"
	case 'e':
		allowed = "-<+ 0(#"
	case 'x', 'o':
		allowed = "-<0#"
	}
	for i, flag := range s.flags {
		if strings.ContainsRune(s.flags[:i], flag) {
			return "Flags = '" + string(flag) + "'"
		}
		if !strings.ContainsRune(allowed, flag) {
			return "Conversion = " + string(rune(conversion)) + ", Flags = " + string(flag)
		}
	}
	switch {
	case s.width == 0 && (s.has('-') || s.has('0')):
		return s.source
	case s.has('-') && s.has('0'):
		return "Flags = '-0'"
	case s.has('+') && s.has(' '):
		return "Flags = '+ '"
	case s.precision >= 0 && strings.IndexByte("dxoc", conversion) >= 0:
		return decimalText(s.precision)
	}
	return ""
}

func (s *specifier) write(out *Builder, argument Value) {
	text := s.convert(argument)
	if Signalled() {
		return
	}
	if s.conversion < 'a' {
		text = asciiUppercase(text)
	}
	out.writePadded(text, s.width, ' ', !s.has('-'))
}

// asciiUppercase is StringUppercase, which the usual digits and words need not go through.
func asciiUppercase(s *String) *String {
	if !s.isASCII() {
		return StringUppercase(s)
	}
	payScan(len(s.text))
	Reserve(s.count)
	return &String{text: strings.ToUpper(s.text), count: s.count}
}

func (s *specifier) convert(argument Value) *String {
	conversion := s.conversion | 0x20
	_, isInt := argument.Ref.(IntTag)
	_, isChar := argument.Ref.(CharTag)
	_, isBool := argument.Ref.(BoolTag)
	switch {
	case conversion == 'b' && !isBool:
		return s.convert(Bool(argument.Ref != nil))
	case conversion == 's' || conversion == 'b' || argument.Ref == nil:
		text := ToString(argument)
		if Signalled() || s.precision < 0 {
			return text
		}
		return Substring(text, 0, min(s.precision, text.count))
	case conversion == 'c' && (isChar || isInt):
		return CharToString(rune(argument.Bits))
	}
	if text := s.convertNumber(argument); text != nil {
		return text
	}
	Raise(formatConversionFault, string(rune(conversion))+" != "+jvmClassName(argument))
	return &emptyString
}

func jvmClassName(v Value) string {
	switch v.Ref.(type) {
	case IntTag:
		return "java.lang.Integer"
	case CharTag:
		return "java.lang.Character"
	case DoubleTag, BoolTag, *String:
		return "java.lang." + ClassName(v).text
	}
	return ClassName(v).text
}

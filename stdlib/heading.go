package stdlib

import (
	"slices"
	"strings"
)

// Heading is what can be told about a declaration without parsing it.
type Heading struct {
	// Keyword is fun, val, var, class, interface, object, typealias or effect.
	Keyword string
	Name    string
	// Receiver is the first name in an extension's receiver type, or "(" if that is a function type.
	Receiver string
	// Groups holds the arguments of @Static.
	Groups   []string
	Internal bool
}

// IsType reports whether the declaration names a type or an effect.
func (h *Heading) IsType() bool {
	return h.Keyword != "fun" && h.Keyword != "val" && h.Keyword != "var"
}

var keywords = []string{"fun", "val", "var", "class", "interface", "object", "typealias", "effect"}

// headingReader splits the start of a declaration into words and single marks.
type headingReader struct{ rest string }

func headingOf(text string) Heading {
	var h Heading
	r := &headingReader{text}
	for h.Keyword == "" {
		switch word := r.next(); {
		case word == "":
			return h
		case word == "@":
			if name, args := r.next(), r.stringArguments(); name == "Static" {
				h.Groups = append(h.Groups, args...)
			}
		case word == "internal" || word == "private":
			h.Internal = true
		case slices.Contains(keywords, word) && !strings.HasPrefix(r.rest, " interface "):
			h.Keyword = word
		}
	}
	if strings.HasPrefix(r.rest, " <") {
		r.skipBrackets(r.next())
	}
	if h.Name = r.next(); !h.IsType() {
		r.readReceiver(&h)
	}
	return h
}

// readReceiver moves on to the last name of a dotted path, whose first has been read.
func (r *headingReader) readReceiver(h *Heading) {
	first := h.Name
	r.skipBrackets(first)
	for r.rest != "" && strings.IndexByte("<?.", r.rest[0]) >= 0 {
		if mark := r.next(); mark == "." {
			h.Receiver, h.Name = first, r.next()
		} else {
			r.skipBrackets(mark)
		}
	}
}

func (r *headingReader) skipBrackets(open string) {
	if open != "<" && open != "(" {
		return
	}
	for word := r.next(); word != "" && word != ">" && word != ")"; word = r.next() {
		r.skipBrackets(word)
	}
}

func (r *headingReader) stringArguments() (args []string) {
	if !strings.HasPrefix(r.rest, "(") {
		return nil
	}
	for word := r.next(); word != "" && word != ")"; word = r.next() {
		if word[0] == '"' {
			args = append(args, word[1:len(word)-1])
		}
	}
	return args
}

func (r *headingReader) next() string {
	for r.rest != "" && r.rest[0] <= ' ' {
		r.rest = r.rest[1:]
	}
	length := 0
	for length < len(r.rest) && isWordByte(r.rest[length]) {
		length++
	}
	switch {
	case length > 0 || r.rest == "":
	case strings.HasPrefix(r.rest, "/*"):
		_, r.rest, _ = strings.Cut(r.rest, "*/")
		return r.next()
	case strings.HasPrefix(r.rest, "//"):
		_, r.rest, _ = strings.Cut(r.rest, "\n")
		return r.next()
	case strings.HasPrefix(r.rest, "->"):
		length = 2
	case r.rest[0] == '"':
		for length = 1; r.rest[length] != '"'; length++ {
			if r.rest[length] == '\\' {
				length++
			}
		}
		length++
	default:
		length = 1
	}
	word := r.rest[:length]
	r.rest = r.rest[length:]
	return word
}

// isWordByte needs to know only ASCII, in which the library's names are written.
func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_'
}

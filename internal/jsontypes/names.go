package jsontypes

import (
	"strings"
	"unicode"

	"github.com/effc/effc/effects"
)

// reservedNames are the classes that declarations and most scripts rely on, which an imported one must not hide.
const reservedNames = `Any Array Boolean ByteArray Char Denied Double Error Exception Float HostError Int Json List Long
	Map Nothing Number Pair Regex Result Set String T Throwable Unit`

// className makes `list-events` into ListEvents. Unlike the names of operations and fields, it need not be exact.
func className(text string) string {
	var name strings.Builder
	startsWord := true
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			startsWord = true
			continue
		}
		if name.Len() == 0 && !unicode.IsLetter(r) {
			name.WriteString("Type")
		}
		if startsWord {
			r = unicode.ToUpper(r)
		}
		name.WriteRune(r)
		startsWord = false
	}
	if name.Len() == 0 {
		return "Type"
	}
	return name.String()
}

func isFieldName(name string) bool { return effects.IsName(name) && name != effects.SchemaParam }

package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is a fault in a contract. Faults that are found together are joined, as by errors.Join.
type Error struct {
	File string
	// Line and Column count from 1, and are 0 when unknown.
	Line, Column int
	Message      string
	Hint         string
}

// Error gives the place and the message, and any hint on a second line.
func (e *Error) Error() string {
	text := e.File
	for _, number := range []int{e.Line, e.Column} {
		if number > 0 {
			text += fmt.Sprintf(":%d", number)
		}
	}
	text += ": error: " + e.Message
	if e.Hint != "" {
		text += "\n  hint: " + e.Hint
	}
	return text
}

func (n node) errorf(format string, args ...any) *Error {
	return &Error{File: n.origin.name, Line: n.Line, Column: n.Column, Message: n.origin.secrets.Text(fmt.Sprintf(format, args...))}
}

func (e *Error) hint(text string) *Error {
	e.Hint = text
	return e
}

// vocabulary is the set of keys that one place in a contract takes.
type vocabulary struct {
	what  string
	known []string
}

func (v vocabulary) refuse(key node) error {
	return key.errorf("unknown %s %.80q", v.what, key.Value).hint(suggest(key.Value, v.known))
}

// suggest names the choice that is a slip of the hand away from word, or else lists the choices.
func suggest(word string, choices []string) string {
	const longestWord, mostListed = 80, 20
	if len(choices) == 0 {
		return "none is accepted here"
	}
	if len(word) <= longestWord {
		distance := func(choice string) int {
			return levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
		}
		nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
		if distance(nearest) <= 2 {
			return fmt.Sprintf("did you mean %q?", nearest)
		}
	}
	if len(choices) > mostListed {
		choices = append(choices[:mostListed:mostListed], "…")
	}
	return "the choices are " + strings.Join(choices, ", ")
}

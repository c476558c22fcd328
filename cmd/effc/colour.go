package main

import (
	"os"
	"regexp"

	"golang.org/x/term"
)

// style says whether a stream takes colour. What it is given must be printable already.
type style bool

// styleOf follows no-color.org, and CLICOLOR_FORCE for a pipe that ends in a terminal.
func styleOf(stream *os.File) style {
	forced := os.Getenv("CLICOLOR_FORCE")
	switch {
	case os.Getenv("NO_COLOR") != "":
		return false
	case forced != "" && forced != "0":
		return true
	}
	return style(os.Getenv("TERM") != "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(stream.Fd())))
}

func stdoutStyle() style { return styleOf(os.Stdout) }

func (s style) paint(code, text string) string {
	if !s {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (s style) good(text string) string { return s.paint("32", text) }
func (s style) bad(text string) string  { return s.paint("1;31", text) }

// messages colours the parts of diagnostics and errors that the eye looks for.
func (s style) messages(text string) string {
	if !s {
		return text
	}
	for _, part := range []struct{ pattern, code string }{
		{`^(\S.*?: )?(error:)`, "1;31"},
		{`^(\S.*?: )?(warning:)`, "1;33"},
		{`^()(effc:(?: [a-z]+:)?)`, "1;31"},
		{`^( +\| +)(\^+)$`, "1;31"},
		{`^(  )(hint:)`, "36"},
	} {
		text = regexp.MustCompile("(?m)"+part.pattern).ReplaceAllString(text, "${1}"+s.paint(part.code, "${2}"))
	}
	return text
}

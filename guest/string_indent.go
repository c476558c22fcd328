package guest

// StringReindent puts an indent in place of the one that all lines share, and drops a blank first or last line.
func StringReindent(s, indent *String) *String {
	lines := StringLines(s)
	last, shared := ListSize(lines)-1, int64(-1)
	for _, v := range lines.each {
		line := v.Ref.(*String)
		if width := indentOf(line); width < line.count && (shared < 0 || width < shared) {
			shared = width
		}
	}
	var joined Builder
	first := true
	for i, v := range lines.each {
		line := v.Ref.(*String)
		if (i == 0 || i == last) && indentOf(line) == line.count {
			continue
		}
		if !first {
			BuilderChar(&joined, '\n')
		}
		first = false
		BuilderString(&joined, indent)
		BuilderString(&joined, Substring(line, min(max(shared, 0), line.count), line.count))
	}
	return BuilderFinish(&joined)
}

func indentOf(line *String) int64 { return line.count - StringTrim(line, true, false).count }

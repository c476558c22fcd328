package assist

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck"
)

// Renamable finds the name at an offset, or says why no other name would do for it.
func Renamable(analysis *typecheck.Analysis, source *diag.Source, offset int) (typecheck.Use, error) {
	use, found := analysis.UseAt(source, offset)
	if !found {
		return use, errors.New("there is no name here to rename")
	}
	name := use.Target.Name
	if !analysis.Typed() {
		return use, fmt.Errorf("`%s` cannot be renamed until the script's errors are mended, since they may hide some of its uses", name)
	}
	declared := map[typecheck.Target]bool{}
	for _, reference := range analysis.References(use.Target) {
		declared[reference.Target] = declared[reference.Target] || reference.Declares()
	}
	for relative := range analysis.Family(use.Target) {
		if !declared[relative] {
			return use, fmt.Errorf("`%s` cannot be renamed: the language, the library or the host gives it that name", name)
		}
		if reason := analysis.Exposure(relative); reason != "" {
			return use, fmt.Errorf("renaming `%s` could change what the script does: %s", name, reason)
		}
	}
	return use, nil
}

// Rename gives the edits that rename what is at an offset. It checks the renamed script, and refuses if any name or
// operator in it would come to stand for something else.
func (s Script) Rename(analysis *typecheck.Analysis, source *diag.Source, offset int, name string) ([]diag.Edit, error) {
	use, err := Renamable(analysis, source, offset)
	if err != nil {
		return nil, err
	}
	if name = strings.Trim(strings.TrimSpace(name), "`"); !effects.IsName(name) || strings.Trim(name, "_") == "" {
		return nil, fmt.Errorf("%.80q is not a name", name)
	}
	var edits []diag.Edit
	for _, reference := range analysis.References(use.Target) {
		edits = append(edits, diag.Edit{Span: reference.Span, NewText: effects.Identifier(name)})
	}
	renamed := make([]*diag.Source, len(s.Sources))
	for i, each := range s.Sources {
		renamed[i] = diag.NewSource(each.Name, apply(each, edits))
	}
	after := typecheck.Analyse(renamed, s.Host)
	if reason := difference(analysis, after, edits); reason != "" {
		return nil, fmt.Errorf("renaming `%s` to `%s` would change what the script means: %s", use.Target.Name, name, reason)
	}
	return edits, nil
}

// apply makes the edits that are in a source. They are in order.
func apply(source *diag.Source, edits []diag.Edit) (text []byte) {
	done := 0
	for _, edit := range edits {
		if edit.Span.Source == source {
			text, done = append(append(text, source.Text[done:edit.Span.Start]...), edit.NewText...), edit.Span.End
		}
	}
	return append(text, source.Text[done:]...)
}

// place is an offset in a file, by the file's name.
type place struct {
	file   string
	offset int
}

// binding says that what is at one place stands for what is declared at another.
type binding struct {
	use, target place
	written     bool
}

// bindingsOf gives the line of each binding, with the places as they will be after some edits.
func bindingsOf(analysis *typecheck.Analysis, edits []diag.Edit) map[binding]int {
	// growth holds what the edits before each have added to its file.
	starts, growth := map[string][]int{}, map[string][]int{}
	for _, edit := range edits {
		file := edit.Span.File()
		if growth[file] == nil {
			growth[file] = []int{0}
		}
		grown := growth[file][len(starts[file])] + len(edit.NewText) - (edit.Span.End - edit.Span.Start)
		starts[file], growth[file] = append(starts[file], edit.Span.Start), append(growth[file], grown)
	}
	moved := func(at diag.Span) place {
		file := at.File()
		if starts[file] == nil {
			return place{file, at.Start}
		}
		earlier, _ := slices.BinarySearch(starts[file], at.Start)
		return place{file, at.Start + growth[file][earlier]}
	}
	bindings := map[binding]int{}
	for _, use := range analysis.Uses() {
		target := moved(use.Target.Span)
		if !slices.Contains(analysis.Sources, use.Target.Span.Source) {
			// How much of a host's effect is declared, and so where, depends on the words in the script.
			target.file += " " + use.Target.Name
			if strings.HasPrefix(target.file, "<") {
				target.offset = 0
			}
		}
		bindings[binding{moved(use.Span), target, use.Written}] = use.Span.Line()
	}
	return bindings
}

func difference(before, after *typecheck.Analysis, edits []diag.Edit) string {
	if errorsOf(after) > errorsOf(before) || !after.Typed() {
		sorted := after.Diagnostics.Sorted()
		first := sorted[slices.IndexFunc(sorted, func(d *diag.Diagnostic) bool { return d.Severity == diag.Error })]
		return fmt.Sprintf("on line %d, %s", first.Span.Line(), first.Message)
	}
	was, is := bindingsOf(before, edits), bindingsOf(after, nil)
	var lines []int
	for _, pair := range [][2]map[binding]int{{was, is}, {is, was}} {
		for each, line := range pair[0] {
			if _, kept := pair[1][each]; !kept {
				lines = append(lines, line)
			}
		}
	}
	if len(lines) > 0 {
		return fmt.Sprintf("something on line %d would stand for another declaration", slices.Min(lines))
	}
	// The references keep their order, so each is at the same index in both lists of names.
	for i, use := range written(before) {
		if use.Declares() && slices.ContainsFunc(edits, func(edit diag.Edit) bool { return edit.Span == use.Span }) {
			if reason := after.Exposure(written(after)[i].Target); reason != "" {
				return "with that name, " + reason
			}
		}
	}
	return ""
}

func written(analysis *typecheck.Analysis) []typecheck.Use {
	return slices.DeleteFunc(slices.Clone(analysis.Uses()), func(use typecheck.Use) bool { return !use.Written })
}

func errorsOf(analysis *typecheck.Analysis) (count int) {
	for _, d := range analysis.Diagnostics {
		if d.Severity == diag.Error {
			count++
		}
	}
	return count
}

package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

// assignmentIndex says where some code assigns names, before that code has been checked. It goes by spelling alone.
type assignmentIndex struct {
	targets []*syntax.Name // in source order
	offsets map[string][]int
}

func indexAssignments(tree syntax.Node) *assignmentIndex {
	index := &assignmentIndex{offsets: map[string][]int{}}
	syntax.Inspect(tree, func(node syntax.Node) {
		var target syntax.Expr
		switch node := node.(type) {
		case *syntax.Assign:
			target = node.Target
		case *syntax.IncDec:
			target = node.X
		}
		if member, isMember := target.(*syntax.Member); isMember {
			if _, onThis := member.X.(*syntax.This); onThis {
				target = member.Name
			}
		}
		if name, isName := target.(*syntax.Name); isName {
			index.targets = append(index.targets, name)
		}
	})
	slices.SortFunc(index.targets, func(a, b *syntax.Name) int { return a.Span().Start - b.Span().Start })
	for _, name := range index.targets {
		index.offsets[name.Text] = append(index.offsets[name.Text], name.Span().Start)
	}
	return index
}

// namesIn returns the names that a part of the code assigns.
func (index *assignmentIndex) namesIn(code diag.Span) (names []string) {
	i, _ := slices.BinarySearchFunc(index.targets, code.Start, func(name *syntax.Name, start int) int { return name.Span().Start - start })
	for ; i < len(index.targets) && index.targets[i].Span().Start < code.End; i++ {
		names = append(names, index.targets[i].Text)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *checker) assignmentsOf(source *diag.Source) *assignmentIndex {
	if c.assignments[source] == nil {
		c.assignments[source] = indexAssignments(c.treeOf(source))
	}
	return c.assignments[source]
}

func (c *checker) isAssignedIn(name string, code diag.Span) bool {
	offsets := c.assignmentsOf(code.Source).offsets[name]
	i, _ := slices.BinarySearch(offsets, code.Start)
	return i < len(offsets) && offsets[i] < code.End
}

// treeOf finds the syntax tree of a file of the script, or of a declaration of the library.
func (c *checker) treeOf(source *diag.Source) syntax.Node {
	for _, file := range c.files {
		if file.Span().Source == source {
			return file
		}
	}
	for entry, sym := range c.loaded {
		if sym != nil && sym.common().span.Source == source {
			decl, _ := entry.Parse()
			return decl
		}
	}
	return &syntax.File{}
}

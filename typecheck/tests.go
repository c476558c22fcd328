package typecheck

import (
	"github.com/effc/effc/typecheck/ir"
)

// findTests makes the functions that are marked @Test the program's only entry points.
func (c *checker) findTests(setup *ir.Func) {
	taken := map[string]bool{}
	for _, own := range c.own {
		if holder, isClass := own.(*class); isClass && holder.decl != nil {
			c.refuseMemberTests(holder)
		}
		f, isFunction := own.(*function)
		if !isFunction || f.header.Annotation("Test") == nil {
			continue
		}
		switch {
		case f.receiver != nil || len(f.ir.TypeParams) > 0 || len(f.params) > 0:
			c.errorf(f.span, "the test `%s` cannot have parameters, type parameters or a receiver", f.name)
		case f.ir.Result != c.nothing && f.ir.Result.Class != c.unit.Class:
			c.errorf(f.span, "the test `%s` gives a `%s`, which nothing would check", f.name, f.ir.Result).
				WithHint("write its body in braces, with `assertTrue` or `assertEquals`")
		case !taken[f.name]:
			c.program.Entries = append(c.program.Entries, &ir.Entry{Name: f.name, Setup: setup, Func: f.ir})
		}
		taken[f.name] = true
	}
}

// refuseMemberTests keeps a test from being passed over in silence.
func (c *checker) refuseMemberTests(holder *class) {
	for _, member := range holder.decl.Members {
		if mark := member.Head().Annotation("Test"); mark != nil {
			c.errorf(mark.Span(), "a test cannot be a member of `%s`", holder.name).WithHint("move it to the top level")
		}
	}
}

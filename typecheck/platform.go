package typecheck

import "github.com/effc/effc/typecheck/ir"

// Kotlin lets the results of Java's methods, such as Queue.poll, be used both as nullable and not. The library marks
// such functions @Platform, and the mark follows their results through inferred types.

// platformResult is the type of a call of f that gives result.
func (c *checker) platformResult(f *function, result *ir.Type) *ir.Type {
	if f.ir.Annotations["Platform"] == nil {
		return result
	}
	if c.solveInformed(result); c.unknownOf(result) != nil {
		return result
	}
	return asPlatform(result)
}

func asPlatform(t *ir.Type) *ir.Type {
	marked := *t
	marked.Nullable, marked.Platform = true, true
	return &marked
}

// presumed checks that a value of a platform type is not null. It returns any other value as it is.
func presumed(e ir.Expr) ir.Expr {
	t := typeOf(e)
	if !t.Platform {
		return e
	}
	return &ir.Cast{Node: ir.Node{Span: spanOf(e), Type: t.WithNullable(false)}, Value: e, Checked: true}
}

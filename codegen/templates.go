package codegen

import (
	"slices"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/typecheck/ir"
)

var builderRep = low.Rep{Kind: low.Pointer, Go: "*guest.Builder"}

// partsInLine is the number of a template's parts that are appended by one expression.
const partsInLine = 16

func (b *builder) template(e *ir.Template) low.Expr {
	site := b.site(e.Span)
	parts := make([]low.Expr, len(e.Parts))
	for i, part := range e.Parts {
		// Each part becomes text before the next is evaluated, and the builder is made last: a part may be resumed twice.
		if parts[i] = b.stable(b.expr(part)); !isTemplatePart(parts[i]) {
			parts[i] = b.stringOf(site, parts[i])
		}
	}
	return b.join(site, parts...)
}

// isTemplatePart reports whether a Builder takes a value as it is.
func isTemplatePart(value low.Expr) bool {
	rep := value.Rep()
	return rep == low.StringRep || rep.Kind == low.Int || rep.Kind == low.Double || rep.Kind == low.Char
}

// join concatenates what a Builder takes.
func (b *builder) join(site int, parts ...low.Expr) low.Expr {
	switch {
	case len(parts) == 0:
		return text("")
	case len(parts) == 1:
		return b.stringOf(site, parts[0])
	case len(parts) > partsInLine:
		buffer := b.get(builderRep, "guest.Template()")
		b.appendParts(buffer, parts)
		return b.get(low.StringRep, "guest.BuilderFinish($)", buffer)
	}
	whole := "guest.BuilderFinish(" + appending("guest.Template()", parts) + ")"
	if len(parts) == 2 && parts[0].Rep() == low.StringRep && parts[1].Rep() == low.StringRep {
		whole = "guest.Concat($, $)"
	}
	// If it is only appended to a StringBuilder, its parts are appended instead and it is dropped.
	joined := b.result(low.StringRep, &low.Stmt{Kind: low.Do, Text: whole, Args: parts, Removable: true})
	b.templates[joined] = parts
	return joined
}

func (b *builder) appendParts(buffer low.Expr, parts []low.Expr) {
	for line := range slices.Chunk(parts, partsInLine) {
		b.do(appending("$", line), append([]low.Expr{buffer}, line...)...)
	}
}

// appending wraps the Go text of a Builder in a call for each part.
func appending(buffer string, parts []low.Expr) string {
	for _, part := range parts {
		form := part.Rep().Scalar()
		if form == "" {
			form = "String"
		}
		buffer = "guest.Builder" + form + "(" + buffer + ", $)"
	}
	return buffer
}

func (b *builder) stringOf(site int, value low.Expr) low.Expr {
	if value.Rep() == low.StringRep {
		return value
	}
	if rep := value.Rep(); rep.Scalar() != "" || rep.Go == low.StringRep.Go {
		return b.get(low.StringRep, "guest.ToString($)", b.coerce(value, low.ValueRep))
	}
	return b.attempt(site, low.StringRep, "guest.ToString($)", b.coerce(value, low.ValueRep))
}

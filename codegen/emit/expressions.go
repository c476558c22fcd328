package emit

import (
	"go/token"
	"go/types"
	"math"
	"strconv"
	"strings"

	"github.com/effc/effc/codegen/low"
)

// reserved holds the names that the printer uses itself.
var reserved = map[string]bool{"guest": true, "site": true, "frame": true, "resumed": true, "unwind": true, "overflow": true, "Program": true}

// namer gives each thing a name of its own, as close to the script's as Go allows.
type namer struct {
	names map[any]string
	taken map[string]bool
	// next saves a search from the start for each of a thousand temporaries.
	next map[string]int
}

func newNamer() namer { return namer{map[any]string{}, map[string]bool{}, map[string]int{}} }

func (n namer) name(thing any, hint string) string {
	if name, named := n.names[thing]; named {
		return name
	}
	base := low.Identifier(hint, "t")
	name := base
	for name == "t" || n.taken[name] || reserved[name] || token.IsKeyword(name) || types.Universe.Lookup(name) != nil {
		n.next[base]++
		name = base + strconv.Itoa(n.next[base])
	}
	n.names[thing], n.taken[name] = name, true
	return name
}

func (f *function) variable(v *low.Var) string { return f.vars.name(v, v.Name) }

func (f *function) expr(e low.Expr) string {
	switch e := e.(type) {
	case *low.Var:
		return f.variable(e)
	case *low.Const:
		return f.constant(e)
	case *low.Op:
		return f.fill(e.Text, e.Args)
	}
	panic("emit: unknown expression")
}

// fill puts arguments in place of the dollar signs.
func (f *function) fill(text string, args []low.Expr) string {
	var out strings.Builder
	parts := strings.Split(text, "$")
	for i, before := range parts[:len(parts)-1] {
		arg := f.expr(args[i])
		if isCompound(args[i], arg) && !standsAlone(before, parts[i+1]) {
			arg = "(" + arg + ")"
		}
		out.WriteString(before)
		out.WriteString(arg)
	}
	out.WriteString(parts[len(parts)-1])
	return out.String()
}

// isCompound reports whether an expression could bind wrongly next to an operator.
func isCompound(e low.Expr, printed string) bool {
	if strings.ContainsAny(printed[:1], "-&") {
		return true
	}
	op, ok := e.(*low.Op)
	if !ok {
		return false
	}
	if op.Text == "$" {
		return isCompound(op.Args[0], printed)
	}
	depth := 0
	for _, c := range op.Text {
		switch {
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		case c == ' ' && depth == 0:
			return true
		}
	}
	return false
}

// standsAlone reports whether the place between two pieces of text takes a whole expression.
func standsAlone(before, after string) bool {
	opens := strings.HasSuffix(before, "(") || strings.HasSuffix(before, ", ") || strings.HasSuffix(before, " = ") ||
		strings.HasSuffix(before, ": ") || strings.HasSuffix(before, "{") || strings.HasSuffix(before, "\t")
	return opens && (after == "" || strings.ContainsAny(after[:1], ",)}"))
}

func (f *function) constant(c *low.Const) string {
	switch value := c.Value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case rune:
		if value >= ' ' && value <= '~' && value != '"' {
			return strconv.QuoteRune(value)
		}
		return strconv.Itoa(int(value))
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) || value == 0 && math.Signbit(value) {
			return "guest.DoubleOfBits(" + strconv.FormatInt(int64(math.Float64bits(value)), 10) + ")"
		}
		return "float64(" + strconv.FormatFloat(value, 'g', -1, 64) + ")"
	case string:
		if c.Type.Kind == low.Pointer {
			return f.literal(value)
		}
		return strconv.Quote(value)
	}
	if c.Type.Kind == low.Pointer || c.Type.Kind == low.Function || c.Type.Kind == low.Any {
		return "(" + c.Type.Go + ")(nil)"
	}
	if c.Type.Kind == low.Void {
		return "guest.Unit()"
	}
	return zero(c.Type)
}

func zero(rep low.Rep) string {
	switch rep.Kind {
	case low.Void:
		return ""
	case low.Int, low.Double, low.Char:
		return "0"
	case low.Bool:
		return "false"
	case low.Value:
		return "guest.Null()"
	default:
		return "nil"
	}
}

// toValue converts a function's result for the frame that receives it. A pointer that may be nil needs a statement.
func toValue(text string, rep low.Rep) string {
	switch {
	case rep.Kind == low.Value:
		return text
	case rep.Scalar() != "":
		return "guest." + rep.Scalar() + "(" + text + ")"
	}
	return "guest.Ref(" + text + ")"
}

// fromValue is the assignment that takes a call's result from the frame before.
func fromValue(target string, rep low.Rep) string {
	switch {
	case rep.Kind == low.Value:
		return target + " = resumed"
	case rep.Kind == low.Any:
		return target + " = resumed.Ref"
	case rep.Scalar() != "":
		return target + " = resumed." + rep.Scalar() + "()"
	}
	return target + ", _ = resumed.Ref.(" + rep.Go + ")"
}

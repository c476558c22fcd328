// Package calculus is the core calculus of docs/semantics.md: its terms, an evaluator that follows the reduction rules
// one by one, and a generator of well-typed programs. Only tests use it, to check the compiler against the rules.
//
// Every term is an Int, and every function takes one and gives one.
package calculus

import (
	"fmt"
	"strings"
)

// Form is the kind of a term. The comments give each one's source, with a, b and c for its parts.
type Form uint8

// The forms.
const (
	Number   Form = iota // N
	Read                 // Name
	Mix                  // (a * 3 + b) % 101
	Note                 // note(a): logs a and gives it
	Val                  // val Name = a; b
	Var                  // var Name = a; b
	Assign               // Name = a; b
	Then                 // a; b
	If                   // if (a % 2 == 0) b else c
	Loop                 // Name@ for (Param in 1..2) a; b
	Map                  // listOf(1, 2).map { Param -> a }, mixed into one number
	Break                // break@Name
	Continue             // continue@Name
	Return               // return a, from the function Name
	Throw                // throw Boom(a)
	Catch                // try { a } catch (e: Boom) { val Param = e.code; b }
	Finally              // try { a } finally { b }
	Lambda               // val Name = { Param -> a }; b
	Local                // fun Name(Param) = a; b
	Apply                // Name(a), where Name may be resume
	Perform              // Effect.Op(a), or Name.Op(a) on a named handler
	Handle               // handle { Name -> a } with Handler
	Mask                 // mask<Effect> { a }
	Slot                 // var Name: (Int) -> Int = { it }; a
	Store                // Name = resume; a
	Discard              // resume.discard(); a
	Raise                // resume.raise(Boom(a))
)

// Resume is the name of a clause's continuation.
const Resume = "resume"

// Effects and Operations name what programs perform. Each effect has each operation.
var (
	Effects    = [...]string{"A", "B", "C"}
	Operations = [...]string{"ask", "tell"}
)

// Term is a term.
type Term struct {
	Form        Form
	N           int
	Name, Param string
	Effect, Op  int
	Parts       []*Term
	Handler     *Handler
}

// Handler is the with part of a handle. Its clauses and its return clause, which may be nil, bind Param.
type Handler struct {
	Shallow bool
	Param   string
	Clauses [len(Operations)]*Term
	Return  *Term
}

// Function is a top-level function.
type Function struct {
	Name, Param string
	Body        *Term
}

// Program is a list of functions, each of which may call those before it. The last one is run, with the argument 0.
type Program []Function

// Prelude declares what every program needs. Show runs one, and prints what Outcome.String gives.
const Prelude = `effect A { fun ask(x: Int): Int; fun tell(x: Int): Int }
effect B { fun ask(x: Int): Int; fun tell(x: Int): Int }
effect C { fun ask(x: Int): Int; fun tell(x: Int): Int }
class Boom(val code: Int) : Exception()
val notes = mutableListOf<Int>()
fun note(x: Int): Int { notes.add(x); return x }
fun show(program: () -> Int) {
    notes.clear()
    val ending = try { "gives ${program()}" } catch (e: Boom) { "throws ${e.code}" }
    println("$ending after $notes")
}
`

// Source writes the program's functions, and a statement that shows it.
func (p Program) Source() string {
	var text strings.Builder
	for _, f := range p {
		fmt.Fprintf(&text, "fun %s(%s: Int): Int = %s\n", f.Name, f.Param, f.Body.expression())
	}
	fmt.Fprintf(&text, "show { %s(0) }\n", p[len(p)-1].Name)
	return text.String()
}

// statements writes a term as the inside of a block.
func (t *Term) statements() string {
	var first string
	switch t.Form {
	case Val:
		first = "val " + t.Name + " = " + t.Parts[0].expression()
	case Var:
		first = "var " + t.Name + " = " + t.Parts[0].expression()
	case Assign:
		first = t.Name + " = " + t.Parts[0].expression()
	case Then:
		first = t.Parts[0].expression()
	case Loop:
		first = t.Name + "@ for (" + t.Param + " in 1..2) " + t.Parts[0].block()
	case Lambda:
		first = "val " + t.Name + " = { " + t.Param + ": Int -> " + t.Parts[0].statements() + " }"
	case Local:
		first = "fun " + t.Name + "(" + t.Param + ": Int): Int = " + t.Parts[0].expression()
	case Slot:
		first = "var " + t.Name + ": (Int) -> Int = { it }"
	case Store:
		first = t.Name + " = resume"
	case Discard:
		first = "resume.discard()"
	default:
		return t.expression()
	}
	return first + "; " + t.Parts[len(t.Parts)-1].statements()
}

func (t *Term) block() string { return "{ " + t.statements() + " }" }

func (t *Term) expression() string {
	part := func(i int) string { return t.Parts[i].expression() }
	switch t.Form {
	case Number:
		return fmt.Sprint(t.N)
	case Read:
		return t.Name
	case Mix:
		return "((" + part(0) + ") * 3 + (" + part(1) + ")) % 101"
	case Note:
		return "note(" + part(0) + ")"
	case If:
		return "if ((" + part(0) + ") % 2 == 0) " + t.Parts[1].block() + " else " + t.Parts[2].block()
	case Map:
		return "listOf(1, 2).map { " + t.Param + " -> " + t.Parts[0].statements() + " }.fold(0) { sum, item -> (sum * 3 + item) % 101 }"
	case Break:
		return "break@" + t.Name
	case Continue:
		return "continue@" + t.Name
	case Return:
		return "return " + part(0)
	case Throw:
		return "throw Boom(" + part(0) + ")"
	case Catch:
		return "try " + t.Parts[0].block() + " catch (e: Boom) { val " + t.Param + " = e.code; " + t.Parts[1].statements() + " }"
	case Finally:
		return "try " + t.Parts[0].block() + " finally " + t.Parts[1].block()
	case Apply:
		return t.Name + "(" + part(0) + ")"
	case Perform, Handle, Mask, Raise:
		return t.effectExpression()
	default:
		return "run " + t.block()
	}
}

func (t *Term) effectExpression() string {
	effect, part := Effects[t.Effect], t.Parts[0]
	switch {
	case t.Form == Raise:
		return "resume.raise(Boom(" + part.expression() + "))"
	case t.Form == Mask:
		return "mask<" + effect + "> " + part.block()
	case t.Form == Perform && t.Name != "":
		return t.Name + "." + Operations[t.Op] + "(" + part.expression() + ")"
	case t.Form == Perform:
		return effect + "." + Operations[t.Op] + "(" + part.expression() + ")"
	}
	h, text := t.Handler, "(handle { "
	if t.Name != "" {
		text += t.Name + " -> "
	}
	text += part.statements() + " } with "
	if h.Shallow {
		text += "shallow "
	}
	text += effect + " {\n"
	for op, clause := range h.Clauses {
		text += Operations[op] + "(" + h.Param + ") -> " + clause.block() + "\n"
	}
	if h.Return != nil {
		text += "return(" + h.Param + ") -> " + h.Return.block() + "\n"
	}
	return text + "})"
}

// mentionsResume reports whether the term mentions the resume that is in scope around it.
func (t *Term) mentionsResume() bool {
	if t.Form == Store || t.Form == Discard || t.Form == Raise || t.Form == Apply && t.Name == Resume {
		return true
	}
	for _, part := range t.Parts {
		if part.mentionsResume() {
			return true
		}
	}
	return false
}

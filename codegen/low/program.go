// Package low is the form between the IR and Go, and the passes over it. Generic code has been specialised, every
// value has a Go representation, and control is structured statements:
//
//	Declare    Dst comes into scope
//	Assign     Dst = Args[0]
//	Do         Dst, Ok = Text(Args): a store, a type test, or a call of the runtime or of a function value
//	Call       Dst = Func(Args)
//	Close      Dst = a new Env, holding the variables that its functions use
//	If         Args[0], Body, Else
//	Block      Body, which a Break to Label leaves; so does a throw or an abort, if Label catches
//	Loop       Body, for ever
//	Break      to the end of Label's block
//	Propagate  the signal is set: go to the nearest catching block's end, or leave the function
//	Return     Args[0], if there is a result
//
// A nested function uses its outer functions' variables directly until Finish converts it.
package low

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/effc/effc/diag"
)

// Kind is the kind of a statement.
type Kind uint8

// The kinds of statement.
const (
	Declare Kind = iota
	Assign
	Do
	Call
	Close
	If
	Block
	Loop
	Break
	Propagate
	Return
)

// Stmt is a statement.
type Stmt struct {
	Kind       Kind
	Dst, Ok    *Var
	Text       string
	Args       []Expr
	Func       *Func // on a Do, a function that Text mentions
	Env        *Env
	Label      *Label
	Body, Else []*Stmt

	// Pair is set if Text gives two results, whether or not both are kept.
	Pair bool
	// Removable is set on a Do or a Call that is only there for its results.
	Removable bool
	// Checked is set if the signal is tested afterwards. Finish clears it where the signal cannot be set.
	Checked bool
	// Dynamic is set on a Do that calls script code.
	Dynamic bool
	// GivesUnit is set on a call whose result is known to be Unit.
	GivesUnit bool
	// Site is the place that a throw from here adds to its stack trace, or 0.
	Site int
	// Captures says which captures a call may end in. It is nil for none.
	Captures *Flow

	// Guards, on an If that throws, is the operation on Ints whose overflow it tests for.
	Guards *Op

	// Catch, set by Finish, is where a throw or an abort goes; nil leaves the function.
	Catch *Label
	// Suspends, set by Finish, says that a capture here saves a frame, which owns Cells.
	Suspends bool
	Cells    []*Var
}

// Overflow is the Text of the Do that throws when a result does not fit in an Int.
const Overflow = "guest.Overflow()"

// Label names a Block.
type Label struct {
	Name    string
	Catches bool
}

// Func is a Go function or method.
type Func struct {
	Name string
	// Receiver is set for a method, whose Name is then fixed by the interface that it implements.
	Receiver *Var
	Params   []*Var
	Result   Rep
	Body     []*Stmt
	// Line is the script's line that declares it, or 0.
	Line int
	// Span is where an error about the whole function goes, if it is valid.
	Span diag.Span
	// Env, if set, holds the outer variables that the function uses, and Self points to it. Any other
	// nested function takes those variables as further parameters.
	Env  *Env
	Self *Var
	// Captures says which captures a call of it may end in.
	Captures Flow
	// Signals says whether a call may return with the signal set. Finish sets it where the body shows it.
	Signals bool
}

// Struct is a Go struct type.
type Struct struct {
	Name   string
	Fields []Field
}

// Field is a field of a Struct.
type Field struct{ Name, Go string }

// Env is the struct behind a function value or a handler's prompt.
type Env struct {
	Struct
	Funcs []*Func
	// Captured, set by Finish, matches Fields.
	Captured []*Var
}

// Global is a package-level variable. Init may be nil.
type Global struct {
	Name string
	Go   string
	Init Expr
}

// Program is one Go package.
type Program struct {
	// Effort bounds the work of lowering and printing.
	Effort *diag.Effort
	// Imports holds the runtime's optional packages that are used, by their path below the guest package.
	Imports map[string]bool
	// Arities holds the numbers of parameters for which the runtime has no function interface.
	Arities map[int]bool
	Structs []*Struct
	Globals []*Global
	// Roots are the functions that the runtime calls. Finish lists all that they reach in Funcs.
	Roots []*Func
	Funcs []*Func
	// Descriptor is the *guest.Program.
	Descriptor Expr
	// Handled holds the bodies of handle expressions: only what they reach can be captured.
	Handled []*Flow

	names int
}

// Name makes a package-level name from a hint. It has an underscore, as no local name and no word of Go's does.
func (p *Program) Name(hint string) string {
	p.names++
	return Identifier(hint, "x") + "_" + strconv.Itoa(p.names)
}

// maxName keeps a script's longest names from swelling the Go.
const maxName = 40

// Identifier keeps the ASCII letters and digits of a script's name. It gives the fallback if no letter leads them.
func Identifier(name, fallback string) string {
	kept := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, name)
	if kept == "" || kept[0] <= '9' {
		return fallback
	}
	return kept[:min(len(kept), maxName)]
}

// Walk calls visit for each statement, outer ones first.
func Walk(body []*Stmt, visit func(*Stmt)) {
	for _, s := range body {
		visit(s)
		Walk(s.Body, visit)
		Walk(s.Else, visit)
	}
}

// EachRead calls visit for each variable that the statement itself reads.
func (s *Stmt) EachRead(visit func(*Var)) {
	for _, arg := range s.Args {
		EachVar(arg, visit)
	}
}

// EachWrite calls visit for each variable that the statement itself assigns or declares.
func (s *Stmt) EachWrite(visit func(*Var)) {
	if s.Dst != nil {
		visit(s.Dst)
	}
	if s.Ok != nil {
		visit(s.Ok)
	}
}

// rewrite replaces each list of statements in body, inner lists first.
func rewrite(body []*Stmt, change func([]*Stmt) []*Stmt) []*Stmt {
	for _, s := range body {
		if s.Body != nil {
			s.Body = rewrite(s.Body, change)
		}
		if s.Else != nil {
			s.Else = rewrite(s.Else, change)
		}
	}
	return change(body)
}

// Ends reports whether control cannot run off the end of body, judging by its last statement.
func Ends(body []*Stmt) bool {
	if len(body) == 0 {
		return false
	}
	last := body[len(body)-1]
	if last.Kind == If {
		return Ends(last.Body) && Ends(last.Else)
	}
	return last.Kind == Loop || last.Kind == Break || last.Kind == Propagate || last.Kind == Return
}

// Finish turns a freshly lowered program into one that can be printed. If asked, it checks each pass's result.
func (p *Program) Finish(check bool) error {
	for _, pass := range []struct {
		name string
		run  func()
	}{
		{"reach", p.listReached},
		{"bounds", p.dropNeedlessChecks},
		{"dead code", p.removeDeadCode},
		{"reach again", p.listReached},
		{"closures", p.convertClosures},
		{"tidy", p.tidy},
		{"signals", p.placeSignals},
		{"fuel", p.placeFuel},
	} {
		if pass.run(); !check {
			continue
		}
		if err := p.Check(); err != nil {
			return fmt.Errorf("after the pass %q: %w", pass.name, err)
		}
	}
	return nil
}

func (p *Program) listReached() {
	p.Funcs = nil
	reached := map[*Func]bool{}
	reach := func(funcs ...*Func) {
		for _, f := range funcs {
			if f != nil && !reached[f] {
				reached[f] = true
				p.Funcs = append(p.Funcs, f)
			}
		}
	}
	reach(p.Roots...)
	for i := 0; i < len(p.Funcs); i++ {
		Walk(p.Funcs[i].Body, func(s *Stmt) {
			reach(s.Func)
			if s.Env != nil {
				reach(s.Env.Funcs...)
			}
		})
	}
}

package emit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/effc/effc/codegen/low"
)

// function is one Go function being written.
type function struct {
	*file
	fn     *low.Func
	vars   namer
	labels namer
	// frame is nil if the function is never suspended.
	frame *frame
	// resuming is set while the Resume method is written.
	resuming bool

	lines []string
	depth int
	// read holds the variables that the printed statements read. Go refuses to declare any other.
	read map[*low.Var]bool
	// jumped holds the labels that have been jumped to, and sites says whether the variable site is needed.
	jumped         map[*low.Label]bool
	sites, unwinds bool
	// overflows is set once a test has used the function's one call that throws for an overflow.
	overflows bool
	// exit is the label that break reaches from the innermost loop.
	exit *low.Label
}

func newFunction(f *file, fn *low.Func) *function {
	return &function{
		file: f, fn: fn, vars: newNamer(), labels: newNamer(), depth: 1,
		read: map[*low.Var]bool{}, jumped: map[*low.Label]bool{},
	}
}

func (f *file) function(fn *low.Func) {
	w := newFunction(f, fn)
	w.frame = planFrame(f.program, fn)
	var statements []*low.Stmt
	low.Walk(fn.Body, func(s *low.Stmt) { statements = append(statements, s) })
	header := w.header()
	locals := w.findLocals(statements)
	w.statements(fn.Body, nil)
	if fn.Result.Kind != low.Void && !low.Ends(fn.Body) {
		w.line("return %s", zero(fn.Result))
	}
	if fn.Line > 0 {
		header = fmt.Sprintf("// Line %d.\n%s", fn.Line, header)
	}
	w.finish(header, slices.DeleteFunc(locals, func(v *low.Var) bool { return v == fn.Receiver || slices.Contains(fn.Params, v) }))
	if w.frame != nil {
		f.resumeMethod(fn, w.frame)
	}
}

func (f *function) header() string {
	text := "func "
	if f.fn.Receiver != nil {
		text += "(" + f.variable(f.fn.Receiver) + " " + f.fn.Receiver.Type.Go + ") "
	}
	params := make([]string, len(f.fn.Params))
	for i, param := range f.fn.Params {
		params[i] = f.variable(param) + " " + param.Type.Go
	}
	return strings.TrimSpace(text + f.fn.Name + "(" + strings.Join(params, ", ") + ") " + f.fn.Result.Go)
}

func (f *function) findLocals(statements []*low.Stmt) []*low.Var {
	var locals []*low.Var
	note := func(v *low.Var) {
		if !f.read[v] {
			f.read[v] = true
			locals = append(locals, v)
		}
	}
	for _, s := range statements {
		s.EachRead(note)
		if s.Suspends {
			for _, v := range f.frame.saved[s] {
				note(v)
			}
		}
	}
	return locals
}

// finish writes the function. All variables are declared first, since Go does not let a goto pass a declaration.
func (f *function) finish(header string, locals []*low.Var) {
	f.printf("\n%s {\n", header)
	var order []string
	byType := map[string][]string{}
	for _, v := range locals {
		if byType[v.Type.Go] == nil {
			order = append(order, v.Type.Go)
		}
		byType[v.Type.Go] = append(byType[v.Type.Go], f.variable(v))
	}
	for _, goType := range order {
		f.printf("\tvar %s %s\n", strings.Join(byType[goType], ", "), goType)
	}
	if f.sites {
		f.printf("\tvar site int32\n")
	}
	epilogue := f.sites || f.unwinds || f.overflows
	if last := len(f.lines) - 1; last >= 0 && f.lines[last] == "\treturn\n" && !epilogue {
		f.lines = f.lines[:last]
	}
	for _, line := range f.lines {
		f.out.WriteString(line)
	}
	if epilogue {
		f.unwind()
	}
	f.printf("}\n")
}

func (f *function) unwind() {
	if f.overflows {
		f.printf("overflow:\n\t%s\n", low.Overflow)
	}
	if f.unwinds {
		f.printf("unwind:\n")
	}
	if f.sites {
		f.printf("\tguest.Trace(site)\n")
	}
	f.printf("\t%s\n", f.emptyReturn())
}

func (f *function) emptyReturn() string {
	if f.resuming {
		return "return guest.Null()"
	}
	return strings.TrimSpace("return " + zero(f.fn.Result))
}

func (f *function) line(format string, args ...any) {
	f.lines = append(f.lines, strings.Repeat("\t", f.depth)+fmt.Sprintf(format, args...)+"\n")
}

// braces writes an opening line, an indented body and the closing brace.
func (f *function) braces(opening string, body func()) {
	f.line("%s {", opening)
	f.depth++
	body()
	f.depth--
	f.line("}")
}

// statements writes a list. End is the label, if any, that running off its end arrives at.
func (f *function) statements(body []*low.Stmt, end *low.Label) {
	for i, s := range body {
		switch s.Kind {
		case low.If:
			f.conditional(s)
		case low.Block:
			f.statements(s.Body, s.Label)
			f.placeLabel(s.Label)
		case low.Loop:
			if i < len(body)-1 {
				f.forever(s, nil)
			} else {
				f.forever(s, end)
			}
		case low.Break:
			f.jump(s.Label)
		default:
			f.simple(s, body[min(i+1, len(body)-1)])
		}
	}
}

func (f *function) conditional(s *low.Stmt) {
	f.braces("if "+f.expr(s.Args[0]), func() {
		if len(s.Body) == 2 && s.Body[0].Text == low.Overflow && s.Body[1].Catch == nil && len(s.Else) == 0 {
			f.overflows = true
			f.noteSite(s.Body[1])
			f.line("goto overflow")
			return
		}
		f.statements(s.Body, nil)
		if len(s.Else) > 0 {
			f.lines = append(f.lines, strings.Repeat("\t", f.depth-1)+"} else {\n")
			f.statements(s.Else, nil)
		}
	})
}

func (f *function) forever(s *low.Stmt, exit *low.Label) {
	outer := f.exit
	f.exit = exit
	f.braces("for", func() { f.statements(s.Body, nil) })
	f.exit = outer
}

func (f *function) jump(label *low.Label) {
	if label == f.exit {
		f.line("break")
		return
	}
	f.jumped[label] = true
	f.line("goto %s", f.labels.name(label, label.Name))
}

func (f *function) placeLabel(label *low.Label) {
	if f.jumped[label] {
		f.lines = append(f.lines, strings.Repeat("\t", f.depth-1)+f.labels.name(label, label.Name)+":\n")
	}
}

// simple writes a statement that holds no others. Next is the one after it, or itself.
func (f *function) simple(s, next *low.Stmt) {
	switch s.Kind {
	case low.Assign:
		f.assign(s, f.expr(s.Args[0]))
	case low.Do:
		f.assign(s, f.fill(s.Text, s.Args))
	case low.Call:
		f.assign(s, f.call(s))
	case low.Close:
		f.assign(s, "&"+s.Env.Name+"{"+f.list(s.Args)+"}")
	case low.Propagate:
		f.propagate(s)
	case low.Return:
		f.result(s)
	default:
	}
	if s.Checked && !passesSignalOn(s, next) {
		f.braces("if guest.Signalled()", func() {
			if s.Suspends {
				f.braces("if guest.Capturing()", func() { f.suspend(s) })
			}
			f.propagate(s)
		})
	}
}

// passesSignalOn reports whether the statement after a call does all that testing the signal would.
func passesSignalOn(call, next *low.Stmt) bool {
	if call.Suspends {
		return false
	}
	if next.Kind == low.Propagate {
		return next.Site == call.Site
	}
	return call.Site == 0 && call.Catch == nil && next.Kind == low.Return &&
		(len(next.Args) == 0 || next.Args[0] == low.Expr(call.Dst))
}

func (f *function) list(args []low.Expr) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = f.expr(arg)
	}
	return strings.Join(texts, ", ")
}

func (f *function) call(s *low.Stmt) string {
	if s.Func.Receiver != nil {
		return f.fill("$."+s.Func.Name, s.Args) + "(" + f.list(s.Args[1:]) + ")"
	}
	return s.Func.Name + "(" + f.list(s.Args) + ")"
}

func (f *function) target(v *low.Var) string {
	if !f.read[v] {
		return "_"
	}
	return f.variable(v)
}

func (f *function) assign(s *low.Stmt, value string) {
	switch {
	case s.Pair:
		f.line("%s, %s = %s", f.target(s.Dst), f.target(s.Ok), value)
	case s.Dst != nil:
		f.line("%s = %s", f.target(s.Dst), value)
	default:
		f.line("%s", value)
	}
}

func (f *function) noteSite(s *low.Stmt) {
	if s.Site != 0 {
		f.sites = true
		f.line("site = %s", strconv.Itoa(s.Site))
	}
}

func (f *function) propagate(s *low.Stmt) {
	f.noteSite(s)
	if s.Catch != nil {
		f.jump(s.Catch)
		return
	}
	f.unwinds = true
	f.line("goto unwind")
}

func (f *function) result(s *low.Stmt) {
	switch rep := f.fn.Result; {
	case !f.resuming:
		f.line("%s", strings.TrimSpace("return "+f.list(s.Args)))
	case rep.Kind == low.Void:
		f.line("return guest.Unit()")
	case rep.Kind == low.Pointer && rep.Nullable:
		f.braces("if pointer_ := "+"("+f.expr(s.Args[0])+"); pointer_ != nil", func() { f.line("return guest.Ref(pointer_)") })
		f.line("return guest.Null()")
	default:
		f.line("return %s", toValue(f.expr(s.Args[0]), rep))
	}
}

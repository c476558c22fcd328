package emit

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/effc/effc/codegen/low"
	"github.com/effc/effc/diag"
)

// step is one instruction of a function's flat form: a place, a jump, or a statement that holds no others.
type step struct {
	place *low.Label
	// jump is taken unless stmt is an If whose condition holds.
	jump *low.Label
	stmt *low.Stmt
}

// frame is the struct that holds a suspended call.
type frame struct {
	low.Struct
	steps  []step
	places map[*low.Label]int
	// suspensions holds the calls that save a frame. Each continues at its label, with its saved variables.
	suspensions []*low.Stmt
	continues   map[*low.Stmt]*low.Label
	saved       map[*low.Stmt][]*low.Var
	// fields names the field of each saved variable at each suspension. Suspensions share fields of the same type.
	fields map[*low.Stmt][]string
}

// planFrame returns nil for a function that is never suspended.
func planFrame(program *low.Program, fn *low.Func) *frame {
	fr := &frame{}
	low.Walk(fn.Body, func(s *low.Stmt) {
		if s.Suspends {
			fr.suspensions = append(fr.suspensions, s)
		}
	})
	if fr.suspensions == nil {
		return nil
	}
	hint, _, _ := strings.Cut(fn.Name, "_")
	fr.Name = program.Name(hint + "Frame")
	fr.places, fr.continues = map[*low.Label]int{}, map[*low.Stmt]*low.Label{}
	fr.flatten(fn.Body)
	program.Effort.At(fn.Span)
	fr.findSaved(program.Effort)
	fr.layOut()
	return fr
}

func (fr *frame) place(label *low.Label) {
	fr.places[label] = len(fr.steps)
	fr.steps = append(fr.steps, step{place: label})
}

func (fr *frame) flatten(body []*low.Stmt) {
	for _, s := range body {
		switch s.Kind {
		case low.If:
			otherwise, end := &low.Label{Name: "otherwise"}, &low.Label{Name: "end"}
			fr.steps = append(fr.steps, step{jump: otherwise, stmt: s})
			fr.flatten(s.Body)
			if len(s.Else) > 0 {
				fr.steps = append(fr.steps, step{jump: end})
			}
			fr.place(otherwise)
			fr.flatten(s.Else)
			fr.place(end)
		case low.Block:
			fr.flatten(s.Body)
			fr.place(s.Label)
		case low.Loop:
			top := &low.Label{Name: "loop"}
			fr.place(top)
			fr.flatten(s.Body)
			fr.steps = append(fr.steps, step{jump: top})
		case low.Break:
			fr.steps = append(fr.steps, step{jump: s.Label})
		default:
			fr.steps = append(fr.steps, step{stmt: s})
			if s.Suspends {
				fr.continues[s] = &low.Label{Name: "after"}
				fr.place(fr.continues[s])
			}
		}
	}
}

// successors returns the step that follows normally and the one that a jump or a signal leads to, or -1 for none.
func (fr *frame) successors(i int) (next, other int) {
	next, other = i+1, -1
	switch s := fr.steps[i]; {
	case s.jump != nil:
		other = fr.places[s.jump]
		if s.stmt == nil {
			next = -1
		}
	case s.stmt != nil:
		if (s.stmt.Checked || s.stmt.Kind == low.Propagate) && s.stmt.Catch != nil {
			other = fr.places[s.stmt.Catch]
		}
		if s.stmt.Kind == low.Return || s.stmt.Kind == low.Propagate {
			next = -1
		}
	}
	if next == len(fr.steps) {
		next = -1
	}
	return next, other
}

// liveness holds, for each step, the variables whose values may be read from there on.
type liveness struct {
	*frame
	vars  []*low.Var
	index map[*low.Var]int
	live  []big.Int
}

func (l *liveness) set(bits *big.Int, v *low.Var, bit uint) {
	if _, known := l.index[v]; !known {
		l.index[v] = len(l.vars)
		l.vars = append(l.vars, v)
	}
	bits.SetBit(bits, l.index[v], bit)
}

// across returns the variables that must survive a step.
func (l *liveness) across(i int) *big.Int {
	bits := new(big.Int)
	next, other := l.successors(i)
	if next >= 0 {
		bits.Set(&l.live[next])
	}
	if s := l.steps[i].stmt; s != nil {
		s.EachWrite(func(v *low.Var) { l.set(bits, v, 0) })
		for _, cell := range s.Cells {
			l.set(bits, cell, 1)
		}
	}
	if other >= 0 {
		bits.Or(bits, &l.live[other])
	}
	return bits
}

// stepsPerSaved is the effort for a variable that one suspension saves and restores.
const stepsPerSaved = 40

func (fr *frame) findSaved(effort *diag.Effort) {
	l := liveness{frame: fr, index: map[*low.Var]int{}, live: make([]big.Int, len(fr.steps))}
	for changed := true; changed; {
		changed = false
		for i, s := range slices.Backward(fr.steps) {
			effort.Spend(1 + len(l.vars)/512)
			bits := l.across(i)
			if s.stmt != nil {
				s.stmt.EachRead(func(v *low.Var) { l.set(bits, v, 1) })
			}
			if bits.Cmp(&l.live[i]) != 0 {
				l.live[i].Set(bits)
				changed = true
			}
		}
	}
	fr.saved = map[*low.Stmt][]*low.Var{}
	for _, s := range fr.suspensions {
		bits := l.across(fr.places[fr.continues[s]] - 1)
		for i, v := range l.vars {
			if bits.Bit(i) == 1 {
				fr.saved[s] = append(fr.saved[s], v)
			}
		}
		effort.Spend(len(l.vars)/64 + stepsPerSaved*len(fr.saved[s]))
	}
}

func (fr *frame) layOut() {
	fr.Fields = []low.Field{{Name: "link", Go: "guest.Link"}}
	if len(fr.suspensions) > 1 {
		fr.Fields = append(fr.Fields, low.Field{Name: "at", Go: "int32"})
	}
	fr.fields = map[*low.Stmt][]string{}
	byType := map[string][]string{}
	for _, s := range fr.suspensions {
		used := map[string]int{}
		for _, v := range fr.saved[s] {
			goType := v.Type.Go
			if used[goType] == len(byType[goType]) {
				name := low.Identifier(v.Name, "t") + "_" + strconv.Itoa(len(fr.Fields))
				byType[goType] = append(byType[goType], name)
				fr.Fields = append(fr.Fields, low.Field{Name: name, Go: goType})
			}
			fr.fields[s] = append(fr.fields[s], byType[goType][used[goType]])
			used[goType]++
		}
	}
}

// suspend writes the code that saves a frame and leaves.
func (f *function) suspend(s *low.Stmt) {
	var fields []string
	if len(f.frame.suspensions) > 1 {
		fields = append(fields, "at: "+strconv.Itoa(slices.Index(f.frame.suspensions, s)))
	}
	for i, v := range f.frame.saved[s] {
		fields = append(fields, f.frame.fields[s][i]+": "+f.variable(v))
	}
	f.line("frame := &%s{%s}", f.frame.Name, strings.Join(fields, ", "))
	f.line("guest.Push(frame, &frame.link)")
	for _, cell := range s.Cells {
		f.line("guest.Own(%s)", f.variable(cell))
	}
	f.line("%s", f.emptyReturn())
}

// resumable marks the steps that can follow a suspension.
func (fr *frame) resumable() []bool {
	reached := make([]bool, len(fr.steps))
	var work []int
	for _, s := range fr.suspensions {
		next, other := fr.successors(fr.places[fr.continues[s]] - 1)
		work = append(work, next, other)
	}
	for len(work) > 0 {
		i := work[len(work)-1]
		work = work[:len(work)-1]
		if i >= 0 && !reached[i] {
			reached[i] = true
			next, other := fr.successors(i)
			work = append(work, next, other)
		}
	}
	return reached
}

func (f *file) resumeMethod(fn *low.Func, fr *frame) {
	f.structType(&fr.Struct)
	w := newFunction(f, fn)
	w.frame, w.resuming = fr, true
	var steps []step
	var statements []*low.Stmt
	for i, reached := range fr.resumable() {
		if s := fr.steps[i]; reached {
			steps = append(steps, s)
			if s.jump != nil {
				w.jumped[s.jump] = true
			}
			if s.stmt != nil {
				statements = append(statements, s.stmt)
			}
		}
	}
	locals := w.findLocals(statements)
	w.line("guest.Spend()")
	for i, s := range fr.suspensions[1:] {
		w.braces("if frame.at == "+strconv.Itoa(i+1), func() { w.reenter(s) })
	}
	w.reenter(fr.suspensions[0])
	w.flatSteps(steps)
	w.line("return guest.Unit()")
	w.finish("func (frame *"+fr.Name+") Resume(resumed guest.Value) guest.Value", locals)
}

func (f *function) reenter(s *low.Stmt) {
	for i, v := range f.frame.saved[s] {
		if f.read[v] {
			f.line("%s = frame.%s", f.variable(v), f.frame.fields[s][i])
		}
	}
	f.braces("if guest.Signalled()", func() { f.propagate(s) })
	if f.read[s.Dst] {
		f.line("%s", fromValue(f.variable(s.Dst), s.Dst.Type))
	}
	f.jump(f.frame.continues[s])
}

func (f *function) flatSteps(steps []step) {
	for i, s := range steps {
		switch {
		case s.place != nil:
			f.placeLabel(s.place)
		case s.stmt == nil:
			f.jump(s.jump)
		case s.jump != nil:
			f.braces("if "+f.expr(low.Not(s.stmt.Args[0])), func() { f.jump(s.jump) })
		case i+1 < len(steps) && steps[i+1].stmt != nil:
			f.simple(s.stmt, steps[i+1].stmt)
		default:
			f.simple(s.stmt, s.stmt)
		}
	}
}

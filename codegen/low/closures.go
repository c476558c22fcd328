package low

import "strconv"

var cellRep = PlumbingRep("*guest.Cell")

// outerVars is a set of variables in the order that they were found.
type outerVars struct {
	list []*Var
	has  map[*Var]bool
	// users are the functions that must supply these variables: they call the function or make the Env.
	users []*Func
}

// conversion gives each nested function the outer variables that it uses. One that may change is shared as a cell.
type conversion struct {
	outer map[any]*outerVars // by *Env, or by *Func for a function without one
	cells map[*Var]Rep       // what each cell holds
	envs  []*Env
}

func (p *Program) convertClosures() {
	c := conversion{outer: map[any]*outerVars{}, cells: map[*Var]Rep{}}
	for _, f := range p.Funcs {
		c.findUsers(f)
	}
	for _, f := range p.Funcs {
		c.findOuterVars(f)
	}
	for v := range c.cells {
		v.Type = cellRep
	}
	for _, env := range c.envs {
		c.layOut(env)
		p.Structs = append(p.Structs, &env.Struct)
	}
	for _, f := range p.Funcs {
		f.Body = rewrite(f.Body, func(body []*Stmt) []*Stmt { return c.convert(f, body) })
		c.receive(f)
	}
}

func (c *conversion) varsOf(f *Func) *outerVars {
	if f.Env != nil {
		return c.varsOfEnv(f.Env)
	}
	if c.outer[f] == nil {
		c.outer[f] = &outerVars{}
	}
	return c.outer[f]
}

func (c *conversion) varsOfEnv(env *Env) *outerVars {
	if c.outer[env] == nil {
		c.outer[env] = &outerVars{}
		c.envs = append(c.envs, env)
	}
	return c.outer[env]
}

func (c *conversion) findUsers(f *Func) {
	c.varsOf(f)
	Walk(f.Body, func(s *Stmt) {
		switch {
		case s.Kind == Close:
			vars := c.varsOfEnv(s.Env)
			vars.users = append(vars.users, f)
		case s.Kind == Call && s.Func.Env == nil:
			vars := c.varsOf(s.Func)
			vars.users = append(vars.users, f)
		}
	})
}

func (c *conversion) findOuterVars(f *Func) {
	Walk(f.Body, func(s *Stmt) {
		s.EachRead(func(v *Var) { c.need(f, v, v.Mutable) })
		s.EachWrite(func(v *Var) { c.need(f, v, true) })
	})
}

func (c *conversion) need(f *Func, v *Var, changes bool) {
	if v.Owner == f {
		return
	}
	if changes {
		c.cells[v] = v.Type
	}
	vars := c.varsOf(f)
	if vars.has[v] {
		return
	}
	if vars.has == nil {
		vars.has = map[*Var]bool{}
	}
	vars.has[v] = true
	vars.list = append(vars.list, v)
	for _, user := range vars.users {
		c.need(user, v, false)
	}
}

func (c *conversion) layOut(env *Env) {
	env.Captured = c.outer[env].list
	for i, v := range env.Captured {
		env.Fields = append(env.Fields, Field{Identifier(v.Name, "t") + "_" + strconv.Itoa(i), v.Type.Go})
	}
	if len(env.Fields) == 0 {
		// Go may give all empty structs one address, and a prompt needs its own.
		env.Fields = []Field{{"_", "bool"}}
	}
}

// receive makes the outer variables the function's own.
func (c *conversion) receive(f *Func) {
	if f.Env == nil {
		f.Params = append(f.Params, c.varsOf(f).list...)
		return
	}
	used := countReads(f)
	var loads []*Stmt
	for i, v := range f.Env.Captured {
		if used[v] > 0 {
			field := &Op{Type: v.Type, Text: "$." + f.Env.Fields[i].Name, Args: []Expr{f.Self}}
			loads = append(loads, &Stmt{Kind: Assign, Dst: v, Args: []Expr{field}})
		}
	}
	if len(loads) > 0 && f.Receiver == nil {
		self := &Op{Type: f.Self.Type, Text: "$.(" + f.Self.Type.Go + ")", Args: []Expr{f.Params[0]}}
		loads = append([]*Stmt{{Kind: Assign, Dst: f.Self, Args: []Expr{self}}}, loads...)
	}
	f.Body = append(loads, f.Body...)
}

func (c *conversion) convert(f *Func, body []*Stmt) []*Stmt {
	converted := make([]*Stmt, 0, len(body))
	for _, s := range body {
		s.Args = substituteAll(s.Args, c.read)
		if s.Kind == Close {
			s.Args = appendVars(nil, s.Env.Captured)
		} else if s.Kind == Call && s.Func.Env == nil {
			s.Args = appendVars(s.Args, c.varsOf(s.Func).list)
		}
		held, isCell := c.cells[s.Dst]
		switch cell := s.Dst; {
		case !isCell:
			converted = append(converted, s)
		case s.Kind == Declare:
			converted = append(converted, s, newCell(cell, held))
		case s.Kind == Assign:
			converted = append(converted, storeInCell(cell, held, s.Args[0]))
		default:
			s.Dst = &Var{Type: held, Owner: f}
			converted = append(converted, s, storeInCell(cell, held, s.Dst))
		}
	}
	return converted
}

func appendVars(args []Expr, vars []*Var) []Expr {
	for _, v := range vars {
		args = append(args, v)
	}
	return args
}

func (c *conversion) read(v *Var) Expr {
	held, isCell := c.cells[v]
	if !isCell {
		return v
	}
	text := "$.Ref.(" + held.Go + ")"
	switch {
	case held.Kind == Int:
		text = "$.Bits"
	case held.Scalar() != "":
		text = "$." + held.Scalar() + "()"
	case held.Kind == Value:
		text = "$.Value"
	case held.Kind == Any:
		text = "$.Ref"
	}
	return &Op{Type: held, Text: text, Args: []Expr{v}}
}

func newCell(cell *Var, held Rep) *Stmt {
	text := "&guest.Cell{}"
	if held.Kind == Pointer || held.Kind == Plumbing {
		// Reading asserts the pointer's type, so even null carries it.
		text = "&guest.Cell{Value: guest.Ref((" + held.Go + ")(nil))}"
	}
	return &Stmt{Kind: Do, Dst: cell, Text: text}
}

func storeInCell(cell *Var, held Rep, value Expr) *Stmt {
	text := "$.Ref = $"
	switch {
	case held.Kind == Int:
		text = "$.Bits = $"
	case held.Scalar() != "":
		text = "$.Value = guest." + held.Scalar() + "($)"
	case held.Kind == Value:
		text = "$.Value = $"
	}
	return &Stmt{Kind: Do, Text: text, Args: []Expr{cell, value}}
}

package rows

import "github.com/effc/effc/typecheck/ir"

// Of gives the rows, as a Summary writes them, of the script's functions, local ones too, and of some of the library's.
func Of(program *ir.Program, host Host, library ...*ir.Func) map[*ir.Func]string {
	a := newAnalysis(program, host)
	var probes []*probe
	a.further = &probes
	for _, entry := range program.Entries {
		a.enter(entry)
	}
	for _, fn := range append(library, program.Funcs...) {
		probes = append(probes, a.probe(fn, nil))
	}
	a.solve()
	// A local function has a probe for each frame of the function around it.
	rows, widths := map[*ir.Func]string{}, map[*ir.Func]int{}
	for _, p := range probes {
		if len(p.row.facts) >= widths[p.fn] {
			rows[p.fn], widths[p.fn] = p.rowText(), len(p.row.facts)
		}
	}
	return rows
}

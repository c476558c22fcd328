package rows_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/effc/effc/typecheck/ir"
	"github.com/effc/effc/typecheck/rows"
)

// shape is a family of programs: first, then a line for each i from 1 to n (given i and i-1), then last (given n).
type shape struct{ name, first, line, last string }

var shapes = []shape{
	{"chain", "fun f0() = store.read()", "fun f%[1]d(): Int = f%[2]d() + listOf(1).map { it }.size", "f%d()"},
	{"passed on", "fun f0(g: () -> Int) = g()", "fun f%[1]d(g: () -> Int): Int = f%[2]d(g)", "f%d { store.read() }"},
	{
		"doubling", "fun f0(g: () -> Int) = g()", "fun f%[1]d(g: () -> Int): Int = f%[2]d { g() } + f%[2]d { g() + 1 }",
		"f%d { store.read() }",
	},
	{
		"overrides", "interface Job { fun run(): Int }\nclass J0 : Job { override fun run() = store.read() }\nfun f0(j: Job) = j.run()",
		"class J%[1]d(val next: Job) : Job { override fun run() = next.run() }; fun f%[1]d(j: Job): Int = f%[2]d(J%[1]d(j))", "f%d(J0())",
	},
	{
		"stored", "val jobs = mutableListOf({ store.read() })\nfun f0() = 0",
		"fun f%[1]d(): Int { jobs.add { %[1]d }; return jobs[0]() + f%[2]d() }", "f%d()",
	},
	{
		"sequences", "fun f0() = sequence { yield(store.read()) }.first()",
		"fun f%[1]d(): Int = sequenceOf(1).map { it + f%[2]d() }.filter { it > 0 }.first()", "f%d()",
	},
	{
		"data", "data class D0(val n: Int)\nfun f0() = store.read()",
		"data class D%[1]d(val d: D%[2]d?); fun f%[1]d(): Int { println(listOf(D%[1]d(null)).map { it to 1 }); return f%[2]d() }", "f%d()",
	},
}

func (s shape) program(tb testing.TB, n int) *ir.Program {
	var script strings.Builder
	script.WriteString(s.first + "\n")
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&script, s.line+"\n", i, i-1)
	}
	fmt.Fprintf(&script, s.last+"\n", n)
	result, errors := check(script.String())
	if errors.HasErrors() {
		tb.Fatal(errors)
	}
	if got := strings.Join(result.Manifest.Effects, " "); !strings.Contains(got, "store.read") {
		tb.Fatalf("the manifest %q lost the operation at the end of the chain", got)
	}
	return result.Program
}

func infer(tb testing.TB, program *ir.Program) {
	h := host()
	if _, errors := rows.Check(program, rows.Host{Signatures: h.Signatures, Allowed: h.Allowed}); errors.HasErrors() {
		tb.Fatal(errors)
	}
}

// TestWorkIsLinear counts allocations, which follow the work done and do not depend on the machine.
func TestWorkIsLinear(t *testing.T) {
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			work := func(n int) float64 {
				program := s.program(t, n)
				return testing.AllocsPerRun(1, func() { infer(t, program) })
			}
			if small, large := work(100), work(400); large > 6*small {
				t.Errorf("four times the program takes %.1f times the work", large/small)
			}
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, s := range shapes {
		for _, n := range []int{5, 500, 5000} {
			b.Run(fmt.Sprintf("%s/%d", s.name, n), func(b *testing.B) {
				program := s.program(b, n)
				for b.Loop() {
					infer(b, program)
				}
			})
		}
	}
}

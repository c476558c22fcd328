package labels_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck"
)

// shape is a family of programs: first, then a line for each i from 1 to n (given i and i-1), then last (given n).
// Labelled data goes through every line.
type shape struct{ name, first, line, last string }

var shapes = []shape{
	{"statements", "val v0 = source.text()", `val v%[1]d = v%[2]d.split(" ").filter { it != "" }.joinToString(" ")`, "sink.send(v%d)"},
	{"calls", "fun f(s: String) = s.trim().take(9)\nvar v = source.text()", `if (v > "%[1]d") sink.send("me", f(v)) else v = f(v + %[2]d)`, `sink.send(v + %d)`},
	{"chain", "fun f0(s: String) = s", "fun f%[1]d(s: String): String = f%[2]d(s) + listOf(1).map { it }.size", "sink.send(f%d(source.text()))"},
	{"doubling", "fun f0(s: String) = s", "fun f%[1]d(s: String): String = f%[2]d(s) + f%[2]d(s)", "sink.send(f%d(source.text()))"},
	{
		"one loop", "val all = mutableListOf(source.text())\nfor (turn in 1..3) try {", `for (s in all) if (s.toInt() > %[2]d) all.add("%[1]d")`,
		"} catch (e: Exception) { }\nsink.send(all[%d])",
	},
	{
		"records", "data class R(val n: Int, val s: String)\nval all = mutableListOf<R>()\nval text = source.text()",
		"all.add(R(%[1]d, text)); println(all[%[2]d].n)", "sink.send(all[%d].s)",
	},
}

func (s shape) program(tb testing.TB, n int) typed {
	var script strings.Builder
	script.WriteString(s.first + "\n")
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&script, s.line+"\n", i, i-1)
	}
	fmt.Fprintf(&script, s.last+"\n", n)
	return typeCheck(tb, script.String())
}

func (s typed) wantOneFlow(tb testing.TB) {
	if _, errors := s.check(rules()); len(errors) != 1 || !strings.Contains(errors[0].Message, "may depend on") {
		tb.Fatalf("want the flow at the end, got: %v", errors)
	}
}

// TestWorkGrowsLinearly counts allocations, which follow the work and do not depend on the machine's load.
func TestWorkGrowsLinearly(t *testing.T) {
	for _, s := range shapes {
		var work [2]float64
		for i, n := range []int{100, 400} {
			program := s.program(t, n)
			work[i] = testing.AllocsPerRun(1, func() { program.wantOneFlow(t) })
		}
		if work[1] > 6*work[0] {
			t.Errorf("%s: four times the lines take %.1f times the work", s.name, work[1]/work[0])
		}
	}
}

func TestWhatCannotBeFollowedIsRejected(t *testing.T) {
	if !*breakAnalysis {
		t.Skip("it takes all the steps that an analysis may, so it runs with -breakages")
	}
	inlined := shape{first: "inline fun f0(s: String) = s", line: "inline fun f%[1]d(s: String): String = f%[2]d(s) + f%[2]d(s)", last: `sink.send(f%d("me"))`}
	if proof, errors := inlined.program(t, 40).check(rules()); proof != nil || !strings.Contains(errors.Error(), "cannot be proved") {
		t.Errorf("got %v", errors)
	}
}

func BenchmarkScale(b *testing.B) {
	for _, s := range shapes {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", s.name, n), func(b *testing.B) {
				program := s.program(b, n)
				for b.Loop() {
					program.wantOneFlow(b)
				}
			})
		}
	}
}

// kotlinCases checks each of the Kotlin programs and then proves it. It gives the time that proving adds, in per cent:
// to all of them together, and to the median one.
func kotlinCases(tb testing.TB, rules *effects.FlowRules) (total, median float64) {
	paths, err := filepath.Glob("../../testdata/kotlin/*.kt")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no programs: %v", err)
	}
	var checking, proving time.Duration
	var shares []float64
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		start := time.Now()
		checked, errors := typecheck.Check([]*diag.Source{diag.NewSource(path, text)}, typecheck.Host{Allowed: []string{effects.ConsoleWrite}})
		if errors.HasErrors() {
			tb.Fatal(errors)
		}
		took := time.Since(start)
		if proof, errors := checked.Prove(rules); proof == nil || !slices.Equal(proof.Shown, rules.Author) {
			tb.Errorf("%s: %v", path, errors)
		}
		added := time.Since(start) - took
		checking, proving, shares = checking+took, proving+added, append(shares, 100*added.Seconds()/took.Seconds())
	}
	slices.Sort(shares)
	return 100 * proving.Seconds() / checking.Seconds(), shares[len(shares)/2]
}

func TestEveryKotlinCaseCanBeFollowed(t *testing.T) {
	kotlinCases(t, &effects.FlowRules{Author: untrusted})
}

// BenchmarkKotlinCases has two contracts. No label can reach these programs under the first, since they call no host.
// Under the second every value has one, so all of each program is analysed.
func BenchmarkKotlinCases(b *testing.B) {
	for name, rules := range map[string]*effects.FlowRules{"labelled effects": rules(), "labelled session": {Author: untrusted}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				total, median := kotlinCases(b, rules)
				b.ReportMetric(total, "%added")
				b.ReportMetric(median, "%median")
			}
		})
	}
}

package verifier_test

import (
	"go/ast"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/verifier"
)

// mutant is a changed program, and what the verifier must say of it.
type mutant struct {
	source   string
	manifest *effects.Manifest
	// equivalent is set if the oracle finds that the change leaves every cycle and call paid for.
	equivalent bool
}

// mutation is one way to change a program, which breaks one rule.
type mutation struct {
	name  string
	rule  verifier.Rule
	apply change
}

var mutations = slices.Concat([]mutation{
	// Dropping a charge is listed more than once, since it has the most places that differ.
	{"drop a charge", verifier.RuleFuel, replaceCharge("{}")},
	{"drop a charge", verifier.RuleFuel, replaceCharge("{}")},
	{"drop a charge", verifier.RuleFuel, replaceCharge("{}")},
	{"charge nothing", verifier.RuleFuel, replaceCharge("guest.Pay(0)")},
	{"charge on one branch", verifier.RuleFuel, replaceCharge("if guest.Signalled() { guest.Spend() }")},
	{"swap an operation", verifier.RuleManifest, replaceInSubmit(operation, `"probe.unlisted"`)},
	{"extend an operation's name", verifier.RuleManifest, replaceInSubmit(operation, `$ + "s"`)},
	{"drop an operation from the manifest", verifier.RuleManifest, withoutGrant("probe.listed")},
	{"drop the console from the manifest", verifier.RuleManifest, withoutGrant(effects.ConsoleWrite)},
	{"pass an operation through a variable", verifier.RuleString, and(replaceInSubmit(operation, "mutated"), `var mutated = "probe.listed"`)},
	{"compute an operation", verifier.RuleString, replaceInSubmit(operation, "guest.ToString(guest.Null()).UTF8()")},
	{"pass Submit through a variable", verifier.RuleAPI, and(replaceInSubmit(callee, "mutated"), "var mutated = guest.Submit")},
	{"call from Program", verifier.RuleStartup, insertInProgram(`guest.Submit("probe.listed", 1)`)},
	{"hold too much by value", verifier.RuleSize,
		and(insert("_ = new(mutated)"), "type mutated struct {"+repeat(3000, "f# guest.Value;")+"}")},
	{"call an unpaid recursion", verifier.RuleFuel, and(insert("guest.Spend(); mutated()"), "func mutated() { mutated() }")},
	{"import os", verifier.RuleImport, addImport(`mutated "os"`, "var _ mutated.Signal")},
	{"import syscall", verifier.RuleImport, addImport(`mutated "syscall"`, "var _ mutated.Errno")},
	{"import unsafe", verifier.RuleImport, addImport(`_ "unsafe"`, "")},
	{"import the wire format", verifier.RuleImport, addImport(`mutated "`+verifier.GuestPath+`/wire"`, "var _ mutated.Kind")},
	{"import the runtime without a name", verifier.RuleImport, addImport(`_ "`+verifier.GuestPath+`"`, "")},
	{"add a directive that stops stack checks", verifier.RuleDirective, addDirective("//go:nosplit")},
	{"add a directive that names a symbol", verifier.RuleDirective, addDirective("//go:linkname Program syscall.Exit")},
	{"add a directive in a block comment", verifier.RuleDirective, addDirective("/*line other.go:1*/")},
},
	each(declare, verifier.RuleDeclaration,
		"func init() {}", "func main() {}", "type mutated guest.String", "type mutated = guest.Value", "const mutated = 1",
		"func mutated[T any]() {}", "type mutated struct{ guest.Func0 }"),
	each(declare, verifier.RuleStartup,
		`var _ = guest.Submit("probe.listed", 1)`, "var _ = mutated()\nfunc mutated() bool { return true }", "var mutated = Program"),
	each(insert, verifier.RuleStartup, `guest.Literal("a")`),
	each(insert, verifier.RuleFuel,
		"guest.Pay(-1000)", "guest.Pay(1 - 1<<40)", "guest.Reserve(-1 << 30)", "for guest.Signalled() {}",
		"mutated: if guest.Signalled() { goto mutated }", "for guest.Signalled() { if guest.Throwing() { continue }; guest.Spend() }"),
	each(insert, verifier.RuleAllocation,
		"_ = make([]int64, guest.Context())", "_ = append([]int64{}, 1)", "_ = new([1 << 30]int64)"),
	each(insert, verifier.RuleConstruct,
		"_ = guest.Null().Int", "_ = guest.Lookup(0).Next", "go guest.Spend()", "defer guest.Spend()", "_ = recover()", "print(1)", "panic(1)",
		"_ = map[int64]int64{}", "_ = make(chan int64)", "_ = func() {}", "for range 1 << 40 {}", "clear([]int64{})", "copy([]int64{}, []int64{})"),
	each(insert, verifier.RuleAPI, "m := guest.Pay; m(1)", "m := guest.Value.Int; m(guest.Null())", `guest.Exhaust("fuel")`, "guest.Serve(nil)"),
	each(insert, verifier.RuleComparison, "_ = guest.Null() == guest.Unit()", "_ = guest.Null().Ref == guest.Unit().Ref", "_ = any(guest.Null())"),
	each(insert, verifier.RuleString, `m := "a"; m += m`, "_ = string(rune(guest.Context()))"),
	each(insert, verifier.RuleRuntime, "_ = new(guest.String)", "*guest.Lookup(0) = *guest.Lookup(1)", "_ = &guest.List{}"),
)

type change = func(*subject, *rand.Rand) mutant

func each(kind func(string) change, rule verifier.Rule, texts ...string) (all []mutation) {
	for _, text := range texts {
		all = append(all, mutation{"add " + text, rule, kind(text)})
	}
	return all
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// replace puts text in place of a node, for which "$" in the text stands.
func (s *subject) replace(node ast.Node, text string) mutant {
	start, end := int(node.Pos()-s.file.FileStart), int(node.End()-s.file.FileStart)
	return mutant{source: s.source[:start] + strings.ReplaceAll(text, "$", s.source[start:end]) + s.source[end:], manifest: s.manifest}
}

func replaceCharge(text string) change {
	return func(s *subject, random *rand.Rand) mutant {
		chosen := pick(random, s.charges)
		m := s.replace(chosen.statement, text)
		m.equivalent = s.paysWithout(chosen)
		return m
	}
}

func callee(call *ast.CallExpr) ast.Node    { return call.Fun }
func operation(call *ast.CallExpr) ast.Node { return call.Args[0] }

func replaceInSubmit(part func(*ast.CallExpr) ast.Node, text string) change {
	return func(s *subject, random *rand.Rand) mutant {
		return s.replace(part(pick(random, s.submits)), text)
	}
}

func withoutGrant(name string) change {
	return func(s *subject, _ *rand.Rand) mutant {
		narrowed := *s.manifest
		narrowed.Effects = slices.DeleteFunc(slices.Clone(narrowed.Effects), func(granted string) bool { return granted == name })
		return mutant{source: s.source, manifest: &narrowed}
	}
}

// insert adds statements where control can arrive. The block keeps their variables from the path of a goto.
func insert(statements string) change {
	return func(s *subject, random *rand.Rand) mutant {
		return s.replace(pick(random, s.statements), "{ "+statements+" }; $")
	}
}

func insertInProgram(statement string) change {
	return func(s *subject, _ *rand.Rand) mutant {
		return s.replace(s.program.Body.List[0], statement+"; $")
	}
}

func declare(declaration string) change {
	return func(s *subject, random *rand.Rand) mutant {
		return s.replace(pick(random, s.functions), "$\n"+declaration)
	}
}

func addDirective(directive string) change {
	return func(s *subject, random *rand.Rand) mutant {
		return s.replace(pick(random, s.functions), directive+"\n$")
	}
}

func addImport(spec, use string) change {
	return and(func(s *subject, _ *rand.Rand) mutant {
		return s.replace(s.file.Name, "$\nimport "+spec)
	}, use)
}

// and adds a declaration that a change needs.
func and(first change, declaration string) change {
	return func(s *subject, random *rand.Rand) mutant {
		m := first(s, random)
		m.source += "\n" + declaration + "\n"
		return m
	}
}

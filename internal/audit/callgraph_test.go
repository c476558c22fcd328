package audit

import (
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/callgraph"
	"golang.org/x/tools/go/callgraph/rta"
	"golang.org/x/tools/go/callgraph/vta"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"

	"github.com/effc/effc/verifier"
)

// gates holds the only calls by which a script's work may lead to a system call, as "caller → callee".
var gates = []string{
	// The channel.
	"(guest/lean.file).Read → syscall.Read",
	"(guest/lean.file).Write → syscall.Write",
	"guest/wire.readable → syscall.RawSyscall6", // ppoll
	// The pause of a script of the lowest priority, which takes no arguments.
	"guest/internal/confine.Yield → syscall.RawSyscall",
	// The exit, and the look for a host that has died.
	"guest.finish → syscall.Exit",
	"guest.hangUp → syscall.Exit",
	"guest/internal/confine.Orphaned → syscall.Getppid",
}

// opaque lists the code that the graph does not enter, and that only computes or manages memory: Go's runtime by
// function, and what is written in assembly or borrowed from that runtime by package.
var opaque = []string{
	"runtime.GC", "runtime.ReadMemStats", "runtime.GOMAXPROCS", "runtime.Callers", "runtime.CallersFrames", "(*runtime.Frames).Next",
	"(*runtime.TypeAssertionError).Error", "(runtime.errorString).Error", "(runtime.plainError).Error",
	"math", "math/big", "hash/maphash", "reflect", "sync", "sync/atomic", "crypto/internal/fips140", "crypto/internal/fips140/sha256",
	"internal/abi", "internal/bytealg", "internal/sync", "internal/runtime/maps", "internal/runtime/sys",
}

// canary is a hole that the audit must find, behind an interface and a function value.
const canary = `package guest

import "syscall"

type opener interface{ open() }
type fileOpener struct{ call func(string, int, uint32) (int, error) }

func (o *fileOpener) open() { o.call("file", 0, 0) }

var someOpener opener = &fileOpener{syscall.Open}

func Canary() { someOpener.open() }
`

func loadRuntime(t *testing.T) (*ssa.Program, *callgraph.Graph) {
	t.Helper()
	canaryPath, _ := filepath.Abs("../../guest/canary.go")
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.LoadAllSyntax, Env: append(os.Environ(), "GOOS=linux", "CGO_ENABLED=0"), Overlay: map[string][]byte{canaryPath: []byte(canary)},
	}, append(verifier.Packages(), verifier.GuestPath+"/lean")...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the runtime does not load: ", err)
	}
	program, _ := ssautil.AllPackages(loaded, ssa.InstantiateGenerics)
	program.Build()
	// Code that nothing can run would add its types to every interface that it shares with code that does.
	lean := program.ImportedPackage(verifier.GuestPath + "/lean")
	starts := append(openToScripts(program), lean.Func("Main"), program.ImportedPackage(verifier.GuestPath).Func("Canary"))
	for _, each := range program.AllPackages() {
		starts = append(starts, each.Func("init"))
	}
	live, reached := rta.Analyze(starts, true), map[*ssa.Function]bool{}
	for function := range live.CallGraph.Nodes {
		reached[function] = true
	}
	return program, vta.CallGraph(reached, live.CallGraph)
}

// openToScripts lists the exported functions, and the exported methods of every type, since a script may be handed any.
func openToScripts(program *ssa.Program) (roots []*ssa.Function) {
	for _, path := range verifier.Packages() {
		for name, member := range program.ImportedPackage(path).Members {
			switch member := member.(type) {
			case *ssa.Function:
				if token.IsExported(name) && !slices.Contains([]string{"Attach", "Serve", "Canary"}, name) {
					roots = append(roots, member)
				}
			case *ssa.Type:
				for method := range program.MethodSets.MethodSet(types.NewPointer(member.Type())).Methods() {
					if function := program.MethodValue(method); function != nil && method.Obj().Exported() {
						roots = append(roots, function)
					}
				}
			}
		}
	}
	return roots
}

func nameOf(function *ssa.Function) string {
	return strings.ReplaceAll(function.String(), verifier.ModulePath+"/", "")
}

func packageOf(function *ssa.Function) string {
	if object := function.Object(); object != nil && object.Pkg() != nil {
		return object.Pkg().Path()
	}
	return ""
}

func calleesOf(node *callgraph.Node) (callees []*ssa.Function) {
	for _, edge := range node.Out {
		if edge.Site != nil && edge.Site.Common().StaticCallee() != nil {
			if through, known := lookThrough(edge.Site.Common()); known {
				callees = append(callees, through...)
				continue
			}
		}
		callees = append(callees, edge.Callee.Func)
	}
	return callees
}

// lookThrough finds what a call of sync.Once or sync.Pool runs. The graph leads from each of their users to the
// functions of all.
func lookThrough(call *ssa.CallCommon) (functions []*ssa.Function, known bool) {
	switch call.StaticCallee().String() {
	case "(*sync.Once).Do":
		given := (&ssa.CallCommon{Value: call.Args[1]}).StaticCallee()
		return []*ssa.Function{given}, given != nil
	case "(*sync.Pool).Get":
		// Go's library writes the New of a pool in the variable's initialiser, if at all.
		if pool, global := call.Args[0].(*ssa.Global); global && !strings.HasPrefix(pool.Pkg.Pkg.Path(), verifier.ModulePath) {
			return pool.Pkg.Func("init").AnonFuncs, true
		}
	}
	return nil, false
}

// explore walks the graph up to the gates. It returns those that it met, and a path to each call that it cannot account for.
func explore(graph *callgraph.Graph, roots []*ssa.Function) (met map[string]bool, holes map[string]string, functions int) {
	met, holes = map[string]bool{}, map[string]string{}
	paths := map[*ssa.Function]string{}
	for _, root := range roots {
		paths[root] = nameOf(root)
	}
	for work := slices.Clone(roots); len(work) > 0; work = work[1:] {
		for _, callee := range calleesOf(graph.CreateNode(work[0])) {
			call, path, home := nameOf(work[0])+" → "+nameOf(callee), paths[work[0]]+" → "+nameOf(callee), packageOf(callee)
			switch {
			case slices.Contains(gates, call):
				met[call] = true
			case callee.Blocks == nil || home == "runtime":
				if !slices.Contains(opaque, home) && !slices.Contains(opaque, nameOf(callee)) {
					holes[nameOf(callee)] = path
				}
			case paths[callee] == "":
				paths[callee], work = path, append(work, callee)
			}
		}
	}
	return met, holes, len(paths)
}

// A system call is made in assembly or in Go's runtime. So the audit follows every call until it meets a function
// that has no Go body or belongs to that runtime, and requires each to be listed as harmless.
func TestScriptsReachTheKernelOnlyThroughTheChannelAndTheExit(t *testing.T) {
	program, graph := loadRuntime(t)
	roots := openToScripts(program)
	met, holes, functions := explore(graph, roots)
	for _, name := range slices.Sorted(maps.Keys(holes)) {
		t.Errorf("a script can reach %s: %s", name, holes[name])
	}
	for _, gate := range gates {
		if !met[gate] {
			t.Errorf("the graph has no path to %s", gate)
		}
	}
	_, found, _ := explore(graph, []*ssa.Function{program.ImportedPackage(verifier.GuestPath).Func("Canary")})
	if !slices.ContainsFunc(slices.Collect(maps.Values(found)), func(path string) bool { return strings.Contains(path, "syscall.Open") }) {
		t.Errorf("the audit misses a function that opens a file: %v", found)
	}
	t.Logf("%d functions are open to scripts, and reach %d", len(roots), functions)
}

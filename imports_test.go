package effc_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/effc/effc"

// sharedLeaf is the one package that all may depend on.
const sharedLeaf = "guest/jsonscan"

// mayReach lists, for each tree of packages, the other trees that it may depend on, directly or not.
var mayReach = map[string][]string{
	"diag":      nil,
	"effects":   nil,
	"stdlib":    {"diag", "grammar"},
	"grammar":   {"diag"},
	"typecheck": {"diag", "effects", "grammar", "stdlib"},
	"codegen":   {"diag", "effects", "typecheck/ir"},
	"guest":     nil,
	"verifier":  {"effects"},
	"lease":     nil,
	"contract":  {"effects", "internal/numeral"},
	"handlers":  {"effects", "internal/godata", "internal/jsontypes", "internal/numeral", "internal/toolset"},
	"runner":    {"effects", "guest/wire", "internal/artifact", "internal/priority", "internal/userdir", "journal"},
	"actor":     {"internal/sqlitefile", "internal/userdir"},
	"journal":   {"effects", "internal/sqlitefile", "internal/userdir"},

	sharedLeaf:           nil,
	"guest/wire":         nil,
	"internal/toolchain": {"effects", "verifier", "internal"},
	"internal/calculus":  nil,
}

func within(path, tree string) bool { return path == tree || strings.HasPrefix(path, tree+"/") }

// dependencies maps each package of the module to all that it links. The module's own are relative to its root.
func dependencies(t *testing.T) map[string][]string {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, ".")) {
		paths := strings.Fields(line)
		all[paths[0]] = paths[1:]
	}
	return all
}

func TestImportRules(t *testing.T) {
	all := dependencies(t)
	for tree, allowed := range mayReach {
		if _, exists := all["./"+tree]; !exists && tree != "handlers" {
			t.Errorf("the rules name %s, which is no package", tree)
		}
		for path, linked := range all {
			if !within(path, "./"+tree) {
				continue
			}
			for _, dependency := range linked {
				permits := func(other string) bool { return within(dependency, "./"+other) }
				if within(dependency, ".") && !permits(tree) && !permits(sharedLeaf) && !slices.ContainsFunc(allowed, permits) {
					t.Errorf("%s depends on %s", path, dependency)
				}
			}
		}
	}
}

func TestWhatStaysOutOfBinaries(t *testing.T) {
	all := dependencies(t)
	for path, unwanted := range map[string][]string{
		".":            {"./guest", "./handlers/fs", "./internal/calculus", "./internal/testenv", "./journal/sqlite", "github.com/nats-io/nats.go", "./actor/sqlite", "github.com/modelcontextprotocol/go-sdk/mcp", "github.com/spf13/cobra"},
		"./cmd/effc":   {"github.com/nats-io/nats-server/v2/server", "./guest", "./internal/calculus", "./internal/testenv"},
		"./guest/lean": {"fmt", "reflect", "encoding/json", "regexp", "math/big", "net", "os/exec"},
	} {
		for _, dependency := range unwanted {
			if slices.Contains(all[path], dependency) {
				t.Errorf("%s links %s", path, dependency)
			}
		}
	}
}

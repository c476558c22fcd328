// Package toolchaintest builds Go fixtures or generated Go for tests, with the runtime of this checkout.
package toolchaintest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/internal/toolchain"
)

// checkout is found before any test can change the working directory.
var checkout = findCheckout()

func findCheckout() string {
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "guest", "lean")); err == nil {
			return dir
		}
	}
	return "."
}

// Module is the checkout that the test runs in.
func Module() fs.FS { return os.DirFS(checkout) }

var shared = sync.OnceValue(func() *toolchain.Toolchain {
	return toolchain.New(toolchain.Options{Module: Module(), CacheDir: testenv.CacheDir(), StateDir: testenv.StateDir()})
})

// New returns a toolchain on the cache that all tests share.
func New(testing.TB) *toolchain.Toolchain { return shared() }

// Manifest has the entry point main, and grants console.write and the operations.
func Manifest(operations ...string) *effects.Manifest {
	granted := append([]string{effects.ConsoleWrite}, operations...)
	slices.Sort(granted)
	return &effects.Manifest{Version: effects.ManifestVersion, Effects: slices.Compact(granted), Entries: []effects.Entry{{Name: "main"}}}
}

// Build verifies and builds Go source, or fails the test. A nil manifest is Manifest().
func Build(t testing.TB, source string, manifest *effects.Manifest, shape artifact.Shape) *artifact.Artifact {
	t.Helper()
	if manifest == nil {
		manifest = Manifest()
	}
	proof, err := shared().Verify([]byte(source), manifest)
	if err != nil {
		t.Fatal(err)
	}
	built, err := shared().Build(t.Context(), proof, toolchain.Request{Shape: shape})
	if err != nil {
		t.Fatal(err)
	}
	return built
}

package stdlib_test

import (
	"testing"

	"github.com/effc/effc/typecheck"
)

func TestEveryDeclarationChecks(t *testing.T) {
	for _, d := range typecheck.CheckLibrary() {
		t.Error(d)
	}
}

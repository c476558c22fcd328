package toolchain_test

import (
	"bytes"
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"

	"github.com/effc/effc/internal/toolchain"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
)

func TestOnlyTheProvedBytesAreLinked(t *testing.T) {
	tools, source := toolchaintest.New(t), unseen()
	plain, err := build(t.Context(), tools, source, toolchain.Request{})
	must(t, err)
	for name, drafted := range map[string]string{
		"the same": source, "another script": unseen(), "not Go": "package", "a foreign import": "package main\nimport \"os\"",
	} {
		buffer := []byte(drafted)
		draft := tools.Draft(t.Context(), buffer, "")
		copy(buffer, source)
		built, err := build(t.Context(), tools, source, toolchain.Request{Key: []byte(rand.Text()), Draft: draft})
		draft.Discard()
		if must(t, err); !bytes.Equal(built.Binary, plain.Binary) {
			t.Errorf("a draft of %s changed the binary", name)
		}
	}
}

func TestADiscardedDraftLeavesNothing(t *testing.T) {
	options := privateOptions(t)
	tools := toolchain.New(options)
	finished := tools.Draft(t.Context(), []byte(unseen()), "")
	_, err := build(t.Context(), tools, unseen(), toolchain.Request{})
	must(t, err)
	running := tools.Draft(t.Context(), []byte(hello+"func long() {\n"+strings.Repeat("guest.Spend()\n", 50_000)+"}\n"), "")
	finished.Discard()
	running.Discard()
	if left, _ := filepath.Glob(filepath.Join(options.CacheDir, "*", "scratch", "*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

package toolchain_test

import (
	"testing"
	"time"

	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
)

const hello = `package main

import "github.com/effc/effc/guest"

var text = guest.Literal("hello\n")

func run(fields []guest.Value) guest.Value {
	guest.Spend()
	guest.Write(text)
	return guest.Int(42)
}

func Program() *guest.Program {
	return &guest.Program{
		Entries: []guest.Entry{{Name: "main"}},
		Shapes:  []guest.Shape{{Kind: guest.ShapeRecord, Make: run}},
	}
}
`

func TestBuild(t *testing.T) {
	for range 3 {
		s := time.Now()
		t.Log(len(toolchaintest.Build(t, hello+"// "+s.String(), nil, artifact.Lean).Binary), time.Since(s))
	}
}

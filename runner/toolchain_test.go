package runner_test

import (
	"testing"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/toolchain/toolchaintest"
	"github.com/effc/effc/runner"
)

const counting = `package main

import "github.com/effc/effc/guest"

var text = guest.Literal("starting")

func count() (total int64) {
	guest.Write(text)
	for total < 5000 {
		guest.Spend()
		total++
	}
	return total
}

func run(fields []guest.Value) guest.Value {
	guest.Spend()
	return guest.Int(count())
}

func Program() *guest.Program {
	return &guest.Program{
		Entries: []guest.Entry{{Name: "main"}},
		Shapes:  []guest.Shape{{Kind: guest.ShapeRecord, Make: run}},
	}
}
`

func TestWhatTheToolchainBuildsRuns(t *testing.T) {
	for _, shape := range shapes() {
		program := load(t, toolchaintest.Build(t, counting, nil, shape))
		request := runner.Request{Policy: effects.AllowAll()}
		if result := mustRun(t, program, request); result.Output != "starting" || string(result.Value) != "5000" {
			t.Errorf("%s: got %+v", shape, result)
		}
		request.Policy.Budget.Fuel = 4000
		_, err := program.Run(t.Context(), request)
		wantEnding(t, err, runner.Exhausted, "fuel")
	}
}

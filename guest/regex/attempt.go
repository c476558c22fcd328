package regex

import "github.com/effc/effc/guest"

// CompileOrNil is Compile, except that it catches its own fault, for guest.CaughtMessage to describe.
func CompileOrNil(pattern *guest.String) *Program {
	program := Compile(pattern)
	if program == nil && guest.Throwing() {
		guest.Catch()
	}
	return program
}

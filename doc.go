// Package effc runs untrusted scripts with only the effects that their host grants.
//
// A script is Kotlin with algebraic effects. A Host infers all that the script may do, refuses it unless the
// contract allows that, compiles it to Go, verifies the Go, and runs the binary in a confined process whose every
// request comes back to the host's handlers:
//
//	host, err := effc.NewHost(effc.WithHandlers(mail))
//	defer host.Close()
//	program, err := host.Compile(ctx, "report.effc", source)
//	result, err := program.Run(ctx, map[string]any{"segment": "enterprise"})
//
// StatusOf classifies any error of this package. docs/go-api.md is the guide.
package effc

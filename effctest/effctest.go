// Package effctest helps to test scripts, contracts and handlers from Go. Scripts are really compiled and really
// confined; only the handlers are faked or watched.
package effctest

import (
	"testing"

	"github.com/effc/effc"
)

// NewHost makes a host that is closed when the test ends.
func NewHost(t testing.TB, options ...effc.HostOption) *effc.Host {
	t.Helper()
	host, err := effc.NewHost(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	return host
}

// Contract is the option for a contract's text. Its relative paths start at the working directory.
func Contract(t testing.TB, text string) effc.Option {
	t.Helper()
	contract, err := effc.ParseContract("contract.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return effc.WithContract(contract)
}

// Compile stops the test if the script does not compile.
func Compile(t testing.TB, host *effc.Host, script string) *effc.Program {
	t.Helper()
	program, err := host.Compile(t.Context(), "main.effc", []byte(script))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// Run runs a script once, without input, on a host of its own. It stops the test unless the run succeeds.
func Run(t testing.TB, script string, options ...effc.HostOption) *effc.Result {
	t.Helper()
	result, err := Compile(t, NewHost(t, options...), script).Run(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Goja runs a workload in goja.
package main

import (
	"errors"

	"github.com/dop251/goja"

	"github.com/effc/effc/bench/interpreters/peer"
)

func main() { peer.Main(run) }

func run(path string, source []byte, size int) (string, error) {
	vm := goja.New()
	next := func(call goja.FunctionCall) goja.Value { return vm.ToValue(peer.Next(call.Argument(0).ToInteger())) }
	echo := func(call goja.FunctionCall) goja.Value { return vm.ToValue(call.Argument(0).String()) }
	if err := errors.Join(vm.Set("size", size), vm.Set("hostNext", next), vm.Set("hostEcho", echo)); err != nil {
		return "", err
	}
	result, err := vm.RunScript(path, string(source))
	if err != nil {
		return "", err
	}
	return result.String(), nil
}

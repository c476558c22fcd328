// Starlark runs a workload in starlark-go.
package main

import (
	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/effc/effc/bench/interpreters/peer"
)

func main() { peer.Main(run) }

func run(path string, source []byte, size int) (string, error) {
	thread := new(starlark.Thread)
	host := starlark.StringDict{
		"json": json.Module, "host_next": starlark.NewBuiltin("host_next", next), "host_echo": starlark.NewBuiltin("host_echo", echo),
	}
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{Recursion: true}, thread, path, source, host)
	if err != nil {
		return "", err
	}
	result, err := starlark.Call(thread, globals["main"], starlark.Tuple{starlark.MakeInt(size)}, nil)
	answer, _ := starlark.AsString(result)
	return answer, err
}

func next(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	var value int64
	err := starlark.AsInt(args[0], &value)
	return starlark.MakeInt64(peer.Next(value)), err
}

func echo(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return args[0], nil
}

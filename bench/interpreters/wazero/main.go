// Wazero runs a workload of the plain Go program as WebAssembly, compiled to machine code and cached beside the module.
package main

import (
	"context"
	"flag"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/effc/effc/bench/interpreters/peer"
)

func main() { peer.Main(run) }

func run(path string, module []byte, size int) (string, error) {
	ctx := context.Background()
	cache, err := wazero.NewCompilationCacheWithDir(path + ".cache")
	if err != nil {
		return "", err
	}
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCompilationCache(cache))
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	word, long := api.ValueTypeI32, []api.ValueType{api.ValueTypeI64}
	_, err = runtime.NewHostModuleBuilder("host").
		NewFunctionBuilder().WithGoFunction(api.GoFunc(next), long, long).Export("next").
		NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(echo), []api.ValueType{word, word, word}, nil).Export("echo").
		Instantiate(ctx)
	if err != nil {
		return "", err
	}
	var answer strings.Builder
	config := wazero.NewModuleConfig().WithArgs("plain", flag.Arg(1), strconv.Itoa(size)).WithStdout(&answer)
	_, err = runtime.InstantiateWithConfig(ctx, module, config)
	return answer.String(), err
}

func next(_ context.Context, stack []uint64) { stack[0] = uint64(peer.Next(int64(stack[0]))) }

func echo(_ context.Context, module api.Module, stack []uint64) {
	text, _ := module.Memory().Read(api.DecodeU32(stack[0]), api.DecodeU32(stack[1]))
	module.Memory().WriteString(api.DecodeU32(stack[2]), string(text))
}

// Lua runs a workload in gopher-lua.
package main

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/effc/effc/bench/interpreters/peer"
)

func main() { peer.Main(run) }

func run(_ string, source []byte, size int) (string, error) {
	// table.concat puts every part on the stack.
	state := lua.NewState(lua.Options{RegistrySize: 1 << 10, RegistryMaxSize: 1 << 22, RegistryGrowStep: 1 << 17})
	defer state.Close()
	state.Register("host_next", func(s *lua.LState) int {
		s.Push(lua.LNumber(peer.Next(s.CheckInt64(1))))
		return 1
	})
	state.Register("host_echo", func(s *lua.LState) int {
		s.Push(lua.LString(s.CheckString(1)))
		return 1
	})
	if err := state.DoString(string(source)); err != nil {
		return "", err
	}
	state.Push(lua.LNumber(size))
	err := state.PCall(1, 1, nil)
	return state.ToString(-1), err
}

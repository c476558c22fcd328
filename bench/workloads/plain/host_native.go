//go:build !wasm

package main

//go:noinline
func hostNext(value int64) int64 { return value * 48271 % 2147483647 }

//go:noinline
func hostEcho(text string) string { return text }

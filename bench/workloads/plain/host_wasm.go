package main

//go:wasmimport host next
func hostNext(value int64) int64

//go:wasmimport host echo
func echoInto(text string, answer *byte)

func hostEcho(text string) string {
	answer := make([]byte, len(text))
	echoInto(text, &answer[0])
	return string(answer)
}

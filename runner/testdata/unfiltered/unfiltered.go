// Command unfiltered is a guest without the runtime, and so without a filter. Its input names a file, a program, a
// loopback port and a process of its test's. It tries to reach each, and returns the attempts that succeeded.
package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/effc/effc/guest/wire"
)

func main() {
	os.Stdout.WriteString(wire.LeanHandshake)
	frames := wire.NewReader(os.NewFile(wire.FromHostFile, "channel"))
	header, _ := frames.Header()
	payload, _ := frames.Payload(header)
	start, _ := wire.ParseStart(payload)
	var input struct{ Text string }
	json.Unmarshal(start.Input, &input)
	targets := strings.Split(input.Text, "\n")
	port, _ := strconv.Atoi(targets[2])
	host, _ := strconv.Atoi(targets[3])

	var passed []string
	note := func(attempt string, err error) {
		if err == nil {
			passed = append(passed, attempt)
		}
	}
	_, err := os.Open(targets[0])
	note("open", err)
	_, err = os.Open("../../../.." + targets[0])
	note("climb", err)
	note("run", exec.Command(targets[1], "-test.run=^$").Run())
	socket, _ := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	note("connect", syscall.Connect(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}))
	note("signal", syscall.Kill(host, 0))

	result, _ := json.Marshal(strings.Join(passed, " "))
	os.NewFile(wire.ToHostFile, "channel").Write(wire.Append(nil, wire.KindEnd, 0, wire.End{Ending: wire.Returned, Result: result}))
}

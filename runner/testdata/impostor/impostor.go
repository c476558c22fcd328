// Command impostor is a guest without the runtime, which sends whatever a test likes. It reads its part from the end
// of its own binary: a mark, the handshake line, and the bytes for the channel. Then it waits to be killed.
package main

import (
	"bytes"
	"os"
	"time"

	"github.com/effc/effc/guest/wire"
)

func main() {
	self, _ := os.ReadFile("/proc/self/exe")
	mark := []byte("\nimpostor:")
	handshake, frames, _ := bytes.Cut(self[bytes.LastIndex(self, mark)+len(mark):], []byte("\n"))
	if len(handshake) > 0 {
		os.Stdout.Write(append(handshake[:len(handshake):len(handshake)], '\n'))
	}
	channel := os.NewFile(wire.ToHostFile, "channel")
	channel.Write(frames)
	time.Sleep(time.Minute)
	channel.Close()
}

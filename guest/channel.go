package guest

import (
	"io"
	"syscall"

	"github.com/effc/effc/guest/internal/confine"
	"github.com/effc/effc/guest/wire"
)

// keptBuffer is the largest buffer that is used again. A larger one would count against the script's memory.
const keptBuffer = 2 * wire.MaxText

// host is the connection to the host. It has no conn in this package's own tests.
var host struct {
	conn   io.Writer
	frames *wire.Reader
	start  wire.Start
	// outbox holds the frames that have not been sent yet.
	outbox []byte
	// lastFrame is where the outbox's last frame starts.
	lastFrame int
	// lastBeat is the fuel that had been granted at the last heartbeat.
	lastBeat int64
}

// post puts a frame in the outbox, behind all the output so far.
func post[P wire.Payload](kind wire.Kind, id int64, payload P) {
	postOutput()
	host.lastFrame = len(host.outbox)
	host.outbox = wire.Append(host.outbox, kind, id, payload)
}

func flush() {
	postOutput()
	if len(host.outbox) == 0 {
		return
	}
	if _, err := host.conn.Write(host.outbox); err != nil {
		hangUp()
	}
	host.outbox = emptied(host.outbox)
}

func emptied(buffer []byte) []byte {
	if cap(buffer) > keptBuffer {
		return nil
	}
	return buffer[:0]
}

func receive() (wire.Header, []byte) {
	header, err := host.frames.Header()
	if err != nil {
		hangUp()
	}
	Reserve(header.Length)
	payload, err := host.frames.Payload(header)
	if err != nil {
		hangUp()
	}
	return header, payload
}

// heartbeat keeps a busy script in touch: its output appears, its calls start, and it notices a dead host.
func heartbeat() {
	if host.conn == nil {
		return
	}
	console.spool.Usage = usage()
	if meter.granted-host.lastBeat < maxSlice {
		return
	}
	host.lastBeat = meter.granted
	flush()
	if confine.Orphaned() {
		hangUp()
	}
}

// finish sends the last frame and exits. With no host to tell, it panics with the frame.
func finish(end wire.End) {
	if host.conn == nil {
		panic(end)
	}
	noteLastPeak()
	end.Usage = usage()
	post(wire.KindEnd, 0, end)
	flush()
	if closer, ok := host.conn.(io.Closer); ok {
		_ = closer.Close() // the host has been told all there is
	}
	syscall.Exit(0)
}

// broke ends the run for a fault that is not the script's.
func broke(reason string) { finish(wire.End{Ending: wire.Broke, Message: reason}) }

// hangUp ends a guest whose host has gone.
func hangUp() { syscall.Exit(1) }

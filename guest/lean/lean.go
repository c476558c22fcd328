//go:build linux || darwin

package lean

import (
	"io"
	"syscall"

	"github.com/effc/effc/guest"
	"github.com/effc/effc/guest/internal/confine"
	"github.com/effc/effc/guest/wire"
)

// The script's package imports this one, so its initialisers run after this.
func init() {
	spool := confine.MapSpool()
	if spool == nil {
		_, _ = io.WriteString(file(syscall.Stderr), "This is a compiled script. Start it with effc run.\n")
		syscall.Exit(1)
	}
	confine.CloseFrom(wire.ToHostFile + 1)
	confine.Seal()
	if _, err := io.WriteString(file(syscall.Stdout), wire.LeanHandshake); err != nil {
		syscall.Exit(1)
	}
	guest.Attach(&channel{spool: spool}, spool)
}

// Main runs the script and exits.
func Main(program *guest.Program) { guest.Serve(program) }

type channel struct {
	spool    *wire.Spool
	sender   wire.Sender
	receiver wire.Receiver
	reads    int
}

func (c *channel) Read(p []byte) (int, error) {
	if c.reads++; c.reads > wire.FirstReads {
		if n := c.receiver.Take(&c.spool.ToGuest, wire.FromHostFile, p); n > 0 {
			return n, nil
		}
	}
	n, err := file(wire.FromHostFile).Read(p)
	c.receiver.Piped(n)
	return n, err
}

func (c *channel) Write(p []byte) (int, error) {
	var box *wire.Mailbox
	if c.reads > wire.FirstReads {
		box = &c.spool.ToHost
	}
	if c.sender.Offer(box, p) {
		return len(p), nil
	}
	return file(wire.ToHostFile).Write(p)
}

// file stands in for os.File, whose package would be linked and initialised for every script.
type file int

func (f file) Read(p []byte) (int, error) {
	for {
		switch n, err := syscall.Read(int(f), p); {
		case err == syscall.EINTR:
		case err != nil:
			return 0, err
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (f file) Write(p []byte) (int, error) {
	written := 0
	for written < len(p) {
		n, err := syscall.Write(int(f), p[written:])
		if err != nil && err != syscall.EINTR {
			return written, err
		}
		written += max(n, 0)
	}
	return written, nil
}

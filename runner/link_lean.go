package runner

import (
	"io"
	"os"

	"github.com/effc/effc/guest/wire"
)

// leanLink carries the frames over two pipes that the guest inherits. They take half as long as a socket pair.
type leanLink struct {
	start              []byte
	toGuest, fromGuest *os.File
	// polled is the number of fromGuest.
	polled  uintptr
	spinner wire.Spinner
}

func (l *leanLink) prepare(_ []string, _ string) (environment []string, channel []*os.File, err error) {
	channel = make([]*os.File, 2)
	if channel[0], l.toGuest, err = blockingPipe(); err == nil {
		l.fromGuest, channel[1], err = blockingPipe()
	}
	return nil, channel, err
}

// started does not wait for the handshake: nothing that the guest sends is read before that has been checked.
func (l *leanLink) started() {
	_, _ = l.toGuest.Write(l.start) // a guest that has gone is noticed by the reader
}

func (l *leanLink) connect(string, string, bool) (io.ReadWriter, error) {
	l.polled, l.spinner = l.fromGuest.Fd(), wire.NewSpinner()
	return l, nil
}

func (l *leanLink) Read(data []byte) (int, error) {
	l.spinner.Await(l.polled)
	return l.fromGuest.Read(data)
}

func (l *leanLink) Write(data []byte) (int, error) { return l.toGuest.Write(data) }

func (l *leanLink) close() { closeFiles(l.toGuest, l.fromGuest) }

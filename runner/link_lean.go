package runner

import (
	"io"
	"os"
)

// leanLink carries the frames over a socket that the guest inherits.
type leanLink struct {
	start  []byte
	socket *os.File
}

func (l *leanLink) prepare(_ []string, directory string) (environment []string, channel *os.File, err error) {
	// The directory is not needed. It goes at once, so that a host that is killed leaves nothing.
	if err := os.Remove(directory); err != nil {
		return nil, nil, err
	}
	l.socket, channel, err = socketPair()
	return nil, channel, err
}

// started does not wait for the handshake: nothing that the guest sends is read before that has been checked.
func (l *leanLink) started() {
	_, _ = l.socket.Write(l.start) // a guest that has gone is noticed by the reader
}

func (l *leanLink) connect(string, string, bool) (io.ReadWriter, error) { return l.socket, nil }

func (l *leanLink) close() { closeFiles(l.socket) }

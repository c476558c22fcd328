package runner

import (
	"encoding/binary"
	"io"
)

// The layout of a frame of yamux, go-plugin's multiplexer.
const (
	muxHeaderSize = 12
	muxData       = 0
	muxWindow     = 1
	// framesStream is the first stream that a guest opens. yamux itself bounds what is buffered of each stream.
	framesStream = 2
	// muxAllowance is for all else: setting up takes a kilobyte, and a ping 24 bytes each half minute.
	muxAllowance = 256 << 10
)

// muxGuard reads a portable guest's socket, and ends it if the guest opens more streams, or sends much outside the one
// that carries its frames. go-plugin would buffer all of that.
type muxGuard struct {
	source io.Reader
	header [muxHeaderSize]byte
	// unread is what is left of the header, and body the number of bytes that follow it.
	unread []byte
	body   int64
	aside  int64
}

// Read gives io.EOF for every error. On any other, the multiplexer would log to the host's standard error, and drop
// what has not been read yet.
func (m *muxGuard) Read(data []byte) (int, error) {
	if len(m.unread) == 0 && m.body == 0 && !m.nextFrame() {
		return 0, io.EOF
	}
	if len(m.unread) > 0 {
		n := copy(data, m.unread)
		m.unread = m.unread[n:]
		return n, nil
	}
	n, err := m.source.Read(data[:min(int64(len(data)), m.body)])
	if m.body -= int64(n); err != nil {
		err = io.EOF
	}
	return n, err
}

func (m *muxGuard) nextFrame() bool {
	if m.aside > muxAllowance {
		return false
	}
	if _, err := io.ReadFull(m.source, m.header[:]); err != nil {
		return false
	}
	kind, stream := m.header[1], binary.BigEndian.Uint32(m.header[4:])
	var body int64
	if kind == muxData {
		body = int64(binary.BigEndian.Uint32(m.header[8:]))
	}
	switch {
	case stream == framesStream && kind <= muxWindow:
	case stream > framesStream && stream%2 == 0:
		m.aside = muxAllowance + 1
	default:
		m.aside += muxHeaderSize + body
	}
	if m.aside > muxAllowance {
		return false
	}
	m.unread, m.body = m.header[:], body
	return true
}

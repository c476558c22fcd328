// Package wire is the format of what a guest and its host say to each other. It is a leaf, linked into both.
//
// A frame is a header of thirteen bytes (kind, call id, length of the payload; little-endian) and a payload.
// A payload is a sequence of fields: eight bytes for a number, a length and bytes for a text. Data is JSON, and
// comes last, without a length.
package wire

import (
	"errors"
	"io"
)

// Kind says what a frame's payload is.
type Kind uint8

// The kinds of frame. The host sends the first three, the guest the next five, and either the last.
const (
	KindStart   Kind = iota + 1 // a Start
	KindAnswer                  // the JSON of a call's result
	KindFailure                 // a Failure
	KindCall                    // a Call, which the guest will await later
	KindCallNow                 // a Call, and the guest sends nothing more until it is answered
	KindOutput                  // console output; a character may be split between two frames
	KindNote                    // a line of a trace
	KindEnd                     // an End
	KindState                   // an actor's state: from the host after a Start of WakeEntry, or from the guest before an End
)

// The limits that hold whatever the budget is.
const (
	// HeaderSize is the size of a frame with no payload.
	HeaderSize = 13
	// MaxText bounds a note, an error's message and a frame of output.
	MaxText = 32 << 10
	// MaxMessage bounds the data in a frame.
	MaxMessage = 1 << 30
	// MaxEnvelope bounds all of a payload but its data.
	MaxEnvelope = 256 << 10
	// MaxInFlight bounds the calls that have been sent and not answered.
	MaxInFlight = 128
)

// ErrMalformed is the error for a payload that does not have the fields of its kind.
var ErrMalformed = errors.New("malformed frame")

// Header precedes each payload.
type Header struct {
	Kind Kind
	// ID numbers a run's calls from 1, and is repeated by their answers. It is 0 in other frames.
	ID     int64
	Length int64
}

// Payload is a message that a frame can carry.
type Payload interface{ appendTo(dst []byte) []byte }

// Raw is a payload without fields.
type Raw []byte

func (r Raw) appendTo(dst []byte) []byte { return append(dst, r...) }

// Append adds a frame to dst. Its first byte is its kind.
func Append[P Payload](dst []byte, kind Kind, id int64, payload P) []byte {
	dst = appendUint(appendInt(append(dst, byte(kind)), id), 0, 4)
	start := len(dst)
	dst = payload.appendTo(dst)
	appendUint(dst[:start-4], uint64(len(dst)-start), 4)
	return dst
}

// Lengthen makes a frame promise more bytes, so that large data can be written after it without being copied.
func Lengthen(frame []byte, more int) {
	appendUint(frame[:HeaderSize-4], uint64(len(frame)-HeaderSize+more), 4)
}

// Reader reads frames in two steps, so that its user can refuse a length before any room is made for it.
type Reader struct {
	source io.Reader
	buffer [4096]byte
	unread []byte
}

// NewReader makes a Reader, which reads ahead.
func NewReader(source io.Reader) *Reader { return &Reader{source: source} }

// Header reads the start of the next frame.
func (r *Reader) Header() (Header, error) {
	header, err := r.Peek()
	if err == nil {
		r.unread = r.unread[HeaderSize:]
	}
	return header, err
}

// Peek gives what Header will.
func (r *Reader) Peek() (Header, error) {
	if len(r.unread) < HeaderSize {
		kept := copy(r.buffer[:], r.unread)
		n, err := io.ReadAtLeast(r.source, r.buffer[kept:], HeaderSize-kept)
		if err != nil {
			return Header{}, err
		}
		r.unread = r.buffer[:kept+n]
	}
	f := fields{rest: r.unread}
	return Header{Kind: Kind(f.uint(1)), ID: f.int(), Length: int64(f.uint(4))}, nil
}

// Payload reads the rest of the frame into a new slice.
func (r *Reader) Payload(header Header) ([]byte, error) {
	payload := make([]byte, header.Length)
	n := copy(payload, r.unread)
	r.unread = r.unread[n:]
	_, err := io.ReadFull(r.source, payload[n:])
	return payload, err
}

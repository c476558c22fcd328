package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

type rawFrame struct {
	Header
	payload string
}

// longestFuzzedPayload stands for the gateway's bound, which it applies between the header and the payload.
const longestFuzzedPayload = 1 << 16

func readFrames(source io.Reader) (frames []rawFrame) {
	for reader := NewReader(source); ; {
		header, err := reader.Header()
		if err != nil || header.Length > longestFuzzedPayload {
			return frames
		}
		payload, err := reader.Payload(header)
		if err != nil {
			return frames
		}
		frames = append(frames, rawFrame{header, string(payload)})
	}
}

// splitFrames is the format as the package's comment states it.
func splitFrames(stream []byte) (frames []rawFrame) {
	for len(stream) >= HeaderSize {
		length := int64(binary.LittleEndian.Uint32(stream[9:]))
		if length > min(int64(len(stream)-HeaderSize), longestFuzzedPayload) {
			break
		}
		header := Header{Kind(stream[0]), int64(binary.LittleEndian.Uint64(stream[1:])), length}
		frames = append(frames, rawFrame{header, string(stream[HeaderSize : HeaderSize+length])})
		stream = stream[HeaderSize+length:]
	}
	return frames
}

// checkPayload requires that what parses is a message that a peer could have written, and means the same again.
func checkPayload[P Payload](t *testing.T, payload []byte, parse func([]byte) (P, error)) {
	t.Helper()
	message, err := parse(payload)
	if err != nil {
		if !errors.Is(err, ErrMalformed) {
			t.Errorf("%T: %v", message, err)
		}
		return
	}
	if written := message.appendTo(nil); !bytes.Equal(written, payload) {
		t.Errorf("%q was read as %+v, which is written %q", payload, message, written)
	}
}

func FuzzFrames(f *testing.F) {
	data := []byte(`{"é":1}`)
	call := Append(nil, KindCall, 1, Call{Operation: "mail.send", Line: 7, Args: data})
	f.Add(Append(nil, KindStart, 0, Start{Fuel: 1, Memory: 2, Entry: "main", Input: data}))
	f.Add(Append(call, KindFailure, 1, Failure{Denied: true, Code: "code", Message: "message"}))
	f.Add(Append(call, KindEnd, 0, End{Ending: Threw, Message: "oh", Trace: []Place{{"f", "a.effc", 3}}, Result: data}))
	f.Add(Append(Append(nil, KindOutput, 0, Raw(bytes.Repeat(data, 510))), KindNote, 0, Raw(data)))
	f.Add(Append(nil, KindFailure, 1, Raw("\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00")))
	f.Add(Append(nil, KindFailure, 1, Raw("\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00and more")))
	f.Add(Append(nil, KindEnd, 0, Raw(string(make([]byte, 21))+"\xff"+string(make([]byte, 255*16)))))
	f.Fuzz(func(t *testing.T, stream []byte) {
		want := splitFrames(stream)
		for _, source := range []io.Reader{bytes.NewReader(stream), iotest.OneByteReader(bytes.NewReader(stream)), iotest.HalfReader(bytes.NewReader(stream))} {
			if got := readFrames(source); !reflect.DeepEqual(got, want) {
				t.Fatalf("%T gave %v, want %v", source, got, want)
			}
		}
		for _, frame := range want {
			payload := []byte(frame.payload)
			checkPayload(t, payload, ParseStart)
			checkPayload(t, payload, ParseCall)
			checkPayload(t, payload, ParseFailure)
			checkPayload(t, payload, ParseEnd)
			if size := int(frame.Kind); utf8.Valid(payload) {
				if clipped := Clip(frame.payload, size); !utf8.ValidString(clipped) || len(clipped) > size || len(clipped) < min(len(payload), size-utf8.UTFMax+1) {
					t.Errorf("%q clipped to %d bytes is %q", payload, size, clipped)
				}
			}
		}
	})
}

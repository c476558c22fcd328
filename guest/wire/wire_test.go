package wire

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unsafe"
)

// roundTrip also cuts the payload short at every place before its data, each of which must be noticed.
func roundTrip[P Payload](t *testing.T, message P, dataSize int, parse func([]byte) (P, error)) {
	t.Helper()
	frames := NewReader(iotest.OneByteReader(bytes.NewReader(Append(nil, KindCall, 1<<40, message))))
	header, err := frames.Header()
	if err != nil || header.Kind != KindCall || header.ID != 1<<40 {
		t.Fatalf("got %+v, %v", header, err)
	}
	payload, err := frames.Payload(header)
	if err != nil {
		t.Fatal(err)
	}
	if parsed, err := parse(payload); err != nil || !reflect.DeepEqual(parsed, message) {
		t.Errorf("%+v came back as %+v, %v", message, parsed, err)
	}
	for size := range len(payload) - dataSize {
		if _, err := parse(payload[:size]); !errors.Is(err, ErrMalformed) {
			t.Errorf("%T cut to %d bytes gave %v", message, size, err)
		}
	}
}

func TestMessagesSurviveTheWire(t *testing.T) {
	data := []byte(`{"é":1}`)
	roundTrip(t, Start{1, 2, 3, 4, 5, "main", data}, len(data), ParseStart)
	roundTrip(t, Call{"mail.send", 7, data}, len(data), ParseCall)
	roundTrip(t, Failure{true, false, "code", "message"}, 0, ParseFailure)
	roundTrip(t, End{Threw, Usage{1, -2}, "oh", []Place{{"f", "a.effc", 3}}, data}, len(data), ParseEnd)
}

func TestTheLargestEndFitsTheEnvelope(t *testing.T) {
	long := strings.Repeat("é", MaxText)
	end := End{Message: long}
	for range 2 * MaxTrace {
		end.Trace = append(end.Trace, Place{long, long, 1})
	}
	if size := len(end.appendTo(nil)); size > MaxEnvelope {
		t.Errorf("it takes %d bytes", size)
	}
}

func TestASpoolGivesOnlyWhatItsRingHolds(t *testing.T) {
	if size := unsafe.Sizeof(Spool{}); size != SpoolSize {
		t.Errorf("a spool takes %d bytes", size)
	}
	for _, c := range []struct {
		written, sent int64
		held          bool
	}{{0, 0, true}, {MaxText, 1, true}, {MaxText + 5, MaxText, true}, {MaxText + 1, 1, false}, {-1, 0, false}, {1 << 62, 0, false}} {
		text, held := (&Spool{Written: c.written}).Since(c.sent)
		if held != c.held || held && int64(len(text)) != c.written-c.sent {
			t.Errorf("%+v gave %d bytes, %v", c, len(text), held)
		}
	}
}

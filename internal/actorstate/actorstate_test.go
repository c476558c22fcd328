package actorstate_test

import (
	"encoding/json"
	"testing"

	"github.com/effc/effc/internal/actorstate"
)

// stored is format 1, written out by hand: `a` and `b` are one list, and `m` maps 1 to an Item that is its own `self`.
const stored = "\x01" +
	"\x00\x00\x00\x05\x01a\x01b\x01m\x01e\x05unset" + "\x05" + "\x07\x02" + "\x07\x02" + "\x07\x04" + "\x0a\x04Size\x01M" + "\x00" +
	"\x02\x04" + "\x04\x05" + "\x05\x00\x00\x00\x00\x00\x00\xf8\x3f" + "\x08\x02é" + "\x01" +
	"\x0f\x02" + "\x04\x02" + "\x07\x06" +
	"\x00\x01\x04Item\x01\x04self" + "\x01" + "\x07\x06"

func TestFormat1(t *testing.T) {
	state, err := actorstate.Parse([]byte(stored))
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"a":{"$id":1,"$value":[-3,1.5,"é",null]},"b":{"$ref":1},"m":[[1,{"$class":"Item","$id":3,"self":{"$ref":3}}]],"e":"M"}`
	if got := string(state.JSON()); got != want || !state.Shared() || !state.Reorders() {
		t.Errorf("got %s, shared %t, reordering %t", got, state.Shared(), state.Reorders())
	}
	for cut := range len(stored) {
		if _, err := actorstate.Parse([]byte(stored[:cut])); err == nil {
			t.Errorf("its first %d bytes pass for a state", cut)
		}
	}
}

// A guest writes the state, so the host must read any bytes safely.
func FuzzState(f *testing.F) {
	f.Add([]byte(stored))
	f.Fuzz(func(t *testing.T, data []byte) {
		if state, err := actorstate.Parse(data); err == nil {
			if state.Shared(); !json.Valid(state.JSON()) {
				t.Errorf("%q is shown as %s", data, state.JSON())
			}
		}
	})
}

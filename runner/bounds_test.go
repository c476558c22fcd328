package runner

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"
	"time"
)

func muxFrame(kind byte, stream uint32, body int) []byte {
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte{0, kind, 0, 0}, stream), uint32(body))
	return append(header, make([]byte, body)...)
}

func TestTheMultiplexerGetsOnlyWhatItCanBound(t *testing.T) {
	const ping = 2
	setup := slices.Concat(muxFrame(muxData, 1, 300), muxFrame(muxWindow, framesStream, 0), muxFrame(muxData, framesStream, 2*muxAllowance))
	for name, c := range map[string]struct {
		more   []byte
		passes bool
	}{
		"frames":         {bytes.Repeat(muxFrame(muxData, framesStream, 1), muxAllowance), true},
		"another stream": {muxFrame(muxWindow, framesStream+2, 0), false},
		"a large call":   {muxFrame(muxData, 1, muxAllowance), false},
		"endless pings":  {bytes.Repeat(muxFrame(ping, 0, 0), muxAllowance), false},
	} {
		sent := slices.Concat(setup, c.more)
		got, err := io.ReadAll(&muxGuard{source: iotest.HalfReader(bytes.NewReader(sent))})
		if err != nil || len(got) < len(setup) || !bytes.HasPrefix(sent, got) || (len(got) == len(sent)) != c.passes {
			t.Errorf("%s: %d of %d bytes passed: %v", name, len(got), len(sent), err)
		}
	}
}

func TestOnlyStaleLaunchesAreSwept(t *testing.T) {
	parent, old := t.TempDir(), time.Now().Add(-2*staleLaunch)
	for name, changed := range map[string]time.Time{launchPrefix + "1": old, launchPrefix + "2": time.Now(), "plugin-dir3": old} {
		path := filepath.Join(parent, name)
		if os.MkdirAll(filepath.Join(path, "inner"), 0o700) != nil || os.Chtimes(path, changed, changed) != nil {
			t.Fatal("cannot make", path)
		}
	}
	sweep(parent, launchPrefix, os.RemoveAll)
	if left, _ := os.ReadDir(parent); len(left) != 2 || left[0].Name() != launchPrefix+"2" {
		t.Errorf("what is left is %v", left)
	}
}

package wire

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"testing"
)

func pipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

func TestBytesArriveInOrderWhicheverWayTheyGo(t *testing.T) {
	sent := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(sent)
	reader, writer := pipe(t)
	var box Mailbox
	go func() {
		defer writer.Close()
		var sender Sender
		random := rand.New(rand.NewPCG(1, 2))
		for rest := sent; len(rest) > 0; {
			piece := rest[:min(len(rest), random.IntN(1<<random.IntN(13)))]
			if rest = rest[len(piece):]; !sender.Offer(&box, piece) {
				_, _ = writer.Write(piece)
			}
		}
	}()
	var got []byte
	var receiver Receiver
	random, buffer := rand.New(rand.NewPCG(3, 4)), make([]byte, 8192)
	for err := error(nil); err == nil; {
		into := buffer[:1+random.IntN(1<<random.IntN(14))]
		n := receiver.Take(&box, reader.Fd(), into)
		if n == 0 {
			n, err = reader.Read(into)
			receiver.Piped(n)
		}
		got = append(got, into[:n]...)
	}
	if !bytes.Equal(got, sent) {
		t.Errorf("got %d bytes, which are not the %d that were sent", len(got), len(sent))
	}
}

func TestAMailboxTakesOnlyWhatComesNext(t *testing.T) {
	reader, _ := pipe(t)
	box, sender, receiver, into := Mailbox{State: 1}, Sender{}, Receiver{open: true}, make([]byte, 2)
	if !sender.Offer(&box, []byte("abc")) || sender.Offer(&box, []byte("d")) {
		t.Fatal("an open mailbox must take one write")
	}
	for _, want := range []string{"ab", "c"} {
		if got := into[:receiver.Take(&box, reader.Fd(), into)]; string(got) != want {
			t.Errorf("took %q, want %q", got, want)
		}
	}
	if sender.Offer(&box, []byte("e")) {
		t.Error("a write overtook one in the pipe")
	}
	if n := receiver.Take(&box, reader.Fd(), into); n != 0 || box.State != 0 {
		t.Errorf("took %d bytes, and left the state %d for a read that blocks", n, box.State)
	}
}

func TestAStateThatMakesNoSenseGivesNothing(t *testing.T) {
	reader, _ := pipe(t)
	for _, state := range []int64{0, 2, math.MaxInt64, -MailboxSize - 1, math.MinInt64} {
		receiver := Receiver{open: true}
		if n := receiver.Take(&Mailbox{State: state}, reader.Fd(), make([]byte, 2*MailboxSize)); n != 0 {
			t.Errorf("state %d gave %d bytes", state, n)
		}
	}
}

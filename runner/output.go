package runner

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"
)

// writerGrace is how long the host's writer has, in all, for the output that is left when a run is over.
const writerGrace = 500 * time.Millisecond

var errBlocked = errors.New("the writer is blocked")

// impatientWriter keeps a host's writer that blocks from holding a run that is over. It is for one goroutine at a time.
type impatientWriter struct {
	ctx      context.Context
	to       io.Writer
	deadline time.Time
	err      error
}

func (w *impatientWriter) Write(data []byte) (int, error) {
	if w.err != nil || len(data) == 0 {
		return 0, w.err
	}
	done := make(chan error, 1)
	go func(data []byte) {
		_, err := w.to.Write(data)
		done <- err
	}(bytes.Clone(data))
	select {
	case w.err = <-done:
		return len(data), w.err
	case <-w.ctx.Done():
	}
	if w.deadline.IsZero() {
		w.deadline = time.Now().Add(writerGrace)
	}
	select {
	case w.err = <-done:
	case <-time.After(time.Until(w.deadline)):
		w.err = errBlocked
	}
	return len(data), w.err
}

// beyondOld gives the part of a text, printed at an offset, that follows an earlier run's output. It reports whether the
// two agree where they overlap.
func beyondOld(old []byte, offset int64, text []byte) (fresh []byte, agrees bool) {
	old = old[min(offset, int64(len(old))):]
	shared := min(len(old), len(text))
	return text[shared:], bytes.Equal(old[:shared], text[:shared])
}

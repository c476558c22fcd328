package api

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/web"
)

// heartbeat keeps proxies, and the deadline of the last write, from ending a stream that is quiet.
const heartbeat = 10 * time.Second

// output sends a run's output as server-sent events. Each has for its id the offset from which to go on. A stream that
// closes before the event "end" is to be resumed.
func (c *call) output() error {
	offset, offsetErr := c.count("offset", 0, 0, math.MaxInt64)
	if last := c.Header.Get("Last-Event-ID"); last != "" {
		offset, offsetErr = parseCount("Last-Event-ID", last, 0, math.MaxInt64)
	}
	id, err := c.runID()
	if err := errors.Join(offsetErr, err); err != nil {
		return err
	}
	if _, err := c.tenant.Get(c.Context(), id); err != nil {
		return err
	}
	c.w.Header().Set("X-Accel-Buffering", "no")
	c.begin("text/event-stream")
	s := &stream{w: c.w, offset: offset}
	defer s.keepAlive()()
	run, err := c.tenant.Follow(c.Context(), id, offset, s.print)
	if err != nil {
		return s.event("error", c.server.classify(c, err))
	}
	if !run.Settled() {
		return nil
	}
	return s.event("end", forAuthor(run))
}

type stream struct {
	mutex sync.Mutex
	w     http.ResponseWriter
	// offset is that of partial, the start of a character whose other bytes have not come yet.
	offset  int64
	partial []byte
}

func (s *stream) print(text []byte) error {
	text = append(s.partial, text...)
	whole := len(text)
	for start := whole - 1; start >= 0 && start > len(text)-utf8.UTFMax; start-- {
		if utf8.RuneStart(text[start]) && !utf8.FullRune(text[start:]) {
			whole = start
		}
	}
	if s.offset, s.partial = s.offset+int64(whole), append([]byte(nil), text[whole:]...); whole == 0 {
		return nil
	}
	return s.event("output", map[string]string{"text": string(text[:whole])})
}

// event's data is one line of JSON, so that no output can be taken for a field.
func (s *stream) event(name string, data any) error {
	line, err := effects.JSONLine(data)
	if err != nil {
		return err
	}
	return s.write(fmt.Appendf(nil, "id: %d\nevent: %s\ndata: %s\n", s.offset, name, line))
}

func (s *stream) write(text []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := web.Send(s.w, text); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

// keepAlive sends comments. The first goes before any event, and takes the headers with it. Nothing is sent after stop
// returns.
func (s *stream) keepAlive() (stop func()) {
	var beating sync.WaitGroup
	stopped, comment := make(chan struct{}), []byte(":\n\n")
	err := s.write(comment)
	beating.Go(func() {
		for ; err == nil; err = s.write(comment) {
			select {
			case <-time.After(heartbeat):
			case <-stopped:
				return
			}
		}
	})
	return func() { close(stopped); beating.Wait() }
}

package wire

import "sync/atomic"

// MailboxSize is the most that one write can leave in a Mailbox.
const MailboxSize = 1976

// Mailbox is shared memory beside a pipe. It carries a short write to a reader that is awake, without a system call.
//
// The reader opens it with the number of bytes that it has had from the pipe. The writer fills it only if it has
// written just as many, so nothing overtakes. The reader closes it before it blocks on the pipe, so nothing is missed.
// A side that knows nothing of the mailbox leaves it closed.
type Mailbox struct {
	// State is 0 if closed, one more than that number if open, and minus the length of the contents if full.
	State int64
	Data  [MailboxSize]byte
}

// Sender is the writer's end of a pipe and its mailbox.
type Sender struct{ piped int64 }

// Offer leaves data in the mailbox, which may be nil. If it reports false, the caller must write it all to the pipe.
func (s *Sender) Offer(box *Mailbox, data []byte) bool {
	open := s.piped + 1
	if box != nil && len(data) > 0 && len(data) <= MailboxSize && atomic.LoadInt64(&box.State) == open {
		copy(box.Data[:], data)
		if atomic.CompareAndSwapInt64(&box.State, open, -int64(len(data))) {
			return true
		}
	}
	s.piped += int64(len(data))
	return false
}

// Receiver is the reader's end of a pipe and its mailbox. It does not trust the writer, who can change the mailbox at
// any moment, but so gains only what it could by writing other bytes.
type Receiver struct {
	spinner spinner
	piped   int64
	open    bool
	// from and to bound the contents that have not been taken.
	from, to int64
}

// Take reads from the mailbox, and may watch it and the pipe for a moment. If it gives 0, the caller must read the
// pipe, and tell Piped.
func (r *Receiver) Take(box *Mailbox, pipe uintptr, into []byte) int {
	if r.from == r.to && !r.await(box, pipe) {
		return 0
	}
	n := copy(into, box.Data[r.from:r.to])
	if r.from += int64(n); r.from == r.to {
		atomic.StoreInt64(&box.State, r.piped+1)
	}
	return n
}

// await reports whether the mailbox is full. If not, it leaves it closed.
func (r *Receiver) await(box *Mailbox, pipe uintptr) bool {
	open := r.piped + 1
	if r.spinner.due() {
		if !r.open {
			r.open = true
			atomic.StoreInt64(&box.State, open)
		}
		r.spinner.spin(func() bool { return atomic.LoadInt64(&box.State) != open }, func() bool { return readable(pipe) })
	}
	if r.open && !atomic.CompareAndSwapInt64(&box.State, open, 0) {
		if state := atomic.LoadInt64(&box.State); state < 0 && state >= -MailboxSize {
			r.from, r.to = 0, -state
			return true
		}
	}
	r.open = false
	return false
}

// Piped notes bytes that have been read from the pipe.
func (r *Receiver) Piped(n int) { r.piped += int64(n) }

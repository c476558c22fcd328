package wire

// Spool is memory that outlives the guest. The guest buffers its output there and notes its usage, so that the host
// loses neither when the process ends without a word: by a stack overflow, say, or at the wall budget.
//
// Output goes round a ring, and all of it is sent before the ring starts again.
type Spool struct {
	Usage Usage
	// Written counts all the bytes of output so far. It grows after they are in the ring.
	Written int64
	Ring    [MaxText]byte
	// The mailboxes of a lean guest each start a cache line, and fill the ring's last page.
	_               [40]byte
	ToGuest, ToHost Mailbox
}

// SpoolSize is the size of a Spool in memory.
const SpoolSize = 3*8 + MaxText + 40 + 2*(8+MailboxSize)

// Since returns the output that follows the first sent bytes. It reports false if the ring does not hold that.
func (s *Spool) Since(sent int64) ([]byte, bool) {
	start := sent % MaxText
	if s.Written < sent || s.Written-sent > MaxText-start {
		return nil, false
	}
	return s.Ring[start : start+s.Written-sent], true
}
